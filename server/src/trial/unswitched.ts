/**
 * Runs the tests that reach the audited code on that code exactly as the user wrote it. Every other run has switches in,
 * and a test can pass only because of those: they keep a compiler from inlining a function that the test patches, for example.
 */
import * as z from 'zod';
import { Jail } from '../jail/jail.ts';
import type { Toolchain } from '../jail/toolchain.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { type Region, Switchboard } from '../mutation/switchboard.ts';
import { type FastStep, withPool } from '../runner/open-pool.ts';
import { type TestResult, failuresIn } from '../runner/protocol.ts';
import { unhurried } from '../runner/worker.ts';
import { digestOf } from '../support/hash.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import { testIdSchema, showTest } from '../verdict/test-id.ts';
import type { TrialContext } from './context.ts';
import { FailingTests } from './failing-tests.ts';
import { type GroupProfile, leftOut, markFlaky } from './profile.ts';

/** A failing test is run this many times more, to tell a flaky one from a broken one. */
const RETRIES = 4;

export const reachingTestsSchema = z.array(
  z.object({ group: z.string(), files: z.array(z.string()).optional(), skip: z.array(testIdSchema) }),
);
export type ReachingTests = z.infer<typeof reachingTestsSchema>;

interface Code {
  jail: Jail;
  toolchain: Toolchain;
  files: PlantedFile[];
}

export function reachingTestsOf(groups: GroupProfile[]): ReachingTests {
  return groups
    .filter(({ reach }) => reach.size > 0)
    .map((group) => ({ group: group.name, files: group.nearFiles ?? group.files, skip: leftOut(group) }));
}

/** Returns the tests that fail. */
export function runUnswitched(code: Code, step: FastStep, tests: ReachingTests): Promise<TestResult[]> {
  if (tests.length === 0) return Promise.resolve([]);
  const plain = code.files.map((file): Region => ({ file, part: 'whole' }));
  const orders = tests.map(({ group, ...selection }) => unhurried(group, { ...selection, trace: false }));
  return withPool({ ...code, board: new Switchboard(code.files, plain) }, step, 1, (pool) =>
    pool.run('', 'clean', async (worker) => (await worker.runClean(orders)).flatMap(failuresIn)),
  );
}

/** Whether the tests have passed on this very code with no switches. The baseline then shows that they still pass. */
export async function havePassedUnswitched({ outcomes, board }: TrialContext, step: FastStep): Promise<boolean> {
  return (await outcomes?.ofCode(board))?.get(digestOf('unswitched', step), z.boolean()) ?? false;
}

async function rememberPass({ outcomes, board }: TrialContext, step: FastStep): Promise<void> {
  (await outcomes?.ofCode(board))?.set(digestOf('unswitched', step), true);
}

/** Whether a whole group passes. This needs no profile, so it can run beside the baseline. If it fails, `checkUnswitched` finds out why. */
export async function passesUnswitched(context: TrialContext, step: FastStep, group: string): Promise<boolean> {
  const { jail, toolchain, board } = context;
  const failures = await runUnswitched({ jail, toolchain, files: board.files }, step, [{ group, skip: [] }]).catch(refusalIn);
  if (failures instanceof Refusal || failures.length > 0) return false;
  await rememberPass(context, step);
  return true;
}

/** Refuses if a test keeps failing. One that fails and then passes is marked as flaky. */
export async function checkUnswitched(context: TrialContext, step: FastStep, groups: GroupProfile[]): Promise<void> {
  const { jail, toolchain, board } = context;
  const run = (): Promise<TestResult[]> => runUnswitched({ jail, toolchain, files: board.files }, step, reachingTestsOf(groups));
  const first = await run();
  if (first.length === 0) return rememberPass(context, step);
  let failing = first;
  for (let retry = 0; retry < RETRIES && failing.length > 0; retry++) {
    const again = new Set((await run()).map(({ id }) => showTest(id)));
    failing = failing.filter(({ id }) => again.has(showTest(id)));
  }
  if (failing.length > 0) throw new FailingTests(failing);
  // One overrun may be the machine's doing.
  for (const { id, message = '' } of first.filter(({ cause }) => cause !== 'timeout'))
    for (const group of groups) markFlaky(group, id, message);
}
