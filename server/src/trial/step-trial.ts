/** Tries mutants against one step of a plan. Whatever cannot use the fast rungs steps down by itself: a function, or a test. */
import type { Step } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { type Region, Switchboard } from '../mutation/switchboard.ts';
import { deadlineFor } from '../runner/limits.ts';
import { type FastStep, hasRunner, withPool } from '../runner/open-pool.ts';
import { failuresIn } from '../runner/protocol.ts';
import { unhurried } from '../runner/worker.ts';
import { unique } from '../support/collections.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Reason } from '../verdict/verdict.ts';
import { UNTRIED } from './budget.ts';
import { ColdPath } from './cold-path.ts';
import { tryCold } from './cold-trial.ts';
import { withCause } from './command-output.ts';
import type { TrialContext } from './context.ts';
import { findCulprits } from './culprits.ts';
import { FailingTests, lacksDatabase } from './failing-tests.ts';
import { tryFast } from './fast-trial.ts';
import type { SetAside } from './profile.ts';
import type { StepResult } from './step-result.ts';

const MOST_STEPS_DOWN = 6;

export async function tryStep(
  given: TrialContext,
  step: Step,
  open: [PlantedFile, Mutant][],
  coldOnly: boolean,
): Promise<StepResult> {
  const cold = new ColdPath(given, step);
  if (given.budget.isSpent) {
    const results = new Map(open.map(([, mutant]) => [mutant, UNTRIED]));
    return { step, context: given, results, reached: undefined, loaded: new Set(given.board.files), notes: [], cold };
  }
  if (coldOnly) return tryCold(given, step, cold, open, undefined);
  if (!hasRunner(step)) return tryCold(given, step, cold, open, withoutRunner(step));
  const [setAside, notes] = [new Map<string, SetAside[]>(), [] as Reason[]];
  let context = given;
  for (let round = 0; ; round++) {
    const found = await tryFast({ context, step, cold, open, setAside }).catch(refusalIn);
    if (!(found instanceof Refusal)) return { ...found, notes: [...notes, ...found.notes] };
    await checkThatTheCommandPasses(cold, found);

    context.say('Finding out which functions cannot use the fast runner');
    const group = found instanceof FailingTests ? found.group : undefined;
    const mayBeLocal = round < MOST_STEPS_DOWN && (group !== undefined || found.reason.code === 'runner-failed');
    const passes = (plain: Region[]): Promise<boolean> => passesWith(context, step, cold, found, plain);
    const culprits = mayBeLocal ? await findCulprits(context.board.files, context.board.plain, passes) : undefined;
    if (culprits) {
      context = { ...context, board: new Switchboard(context.board.files, [...context.board.plain, ...culprits]) };
      const note = noteOn(culprits, found);
      notes.push(note);
      await cold.warn(note.message, open.filter(([, mutant]) => context.board.numberOf(mutant) === undefined).length);
    } else if (mayBeLocal && found instanceof FailingTests && group !== undefined) {
      const own = found.failures.map(({ id, message = '' }): SetAside => ({ id, message, why: 'runner' }));
      setAside.set(group, [...(setAside.get(group) ?? []), ...own]);
    } else {
      context.say('Running the whole test command for each fault');
      const why = `${withCause(`Corral's fast runner for ${step.runner.framework} could not be used`, found.reason.output || found.message)}.`;
      const note = { ...found.reason, code: 'stepped-down', message: `${why} Every fault was tried the slow way.` };
      return { ...(await tryCold(given, step, cold, open, why)), notes: [note] };
    }
  }
}

export function withoutRunner({ command }: Step): string {
  return `Corral has no fast runner for \`${command}\`.`;
}

/** If the plain command fails too, the runner's account is the better one: it names the tests. */
async function checkThatTheCommandPasses(cold: ColdPath, refusal: Refusal): Promise<void> {
  if (refusal.reason.code === 'flaky-suite' || (refusal instanceof FailingTests && refusal.failures.every(lacksDatabase)))
    throw refusal;
  await cold.control().catch((error: unknown) => {
    throw refusal instanceof FailingTests && error instanceof Refusal ? refusal : error;
  });
  if (refusal.reason.code === 'no-tests') throw refusal;
}

/** Whether what failed passes, with these regions left plain. */
async function passesWith(
  context: TrialContext,
  step: FastStep,
  cold: ColdPath,
  failure: Refusal,
  plain: Region[],
): Promise<boolean> {
  const project = { ...context, board: new Switchboard(context.board.files, plain) };
  const deadline = 10 * deadlineFor(await cold.plainMs());
  const passed = await withPool(project, step, 1, async (pool) => {
    if (!(failure instanceof FailingTests) || failure.group === undefined) return true;
    const ids = new Set(failure.failures.map(({ id }) => showTest(id)));
    const files = failure.failures.some(({ id }) => id.name === '')
      ? undefined
      : unique(failure.failures.map(({ id }) => id.file));
    const rung = pool.ready.abilities.restarts ? 'reload' : 'clean';
    const order = unhurried(failure.group, { rung, files, trace: false, deadlineMs: { load: deadline, tests: deadline } });
    const report = await pool.run(order.group, 'first', (worker) => worker.run(order));
    return !report.died && !failuresIn(report).some(({ id }) => ids.has(showTest(id)));
  }).catch(refusalIn);
  return passed === true;
}

function noteOn(culprits: Region[], failure: Refusal): Reason {
  const names = culprits.map(({ file: { source }, part }) =>
    part === 'whole' ? source.path : part === 'rest' ? `the top level of ${source.path}` : `\`${part.name}\``,
  );
  const tests = failure instanceof FailingTests ? failure.failures.map(({ id }) => showTest(id)) : [];
  const effect = tests.length > 0 ? `${tests[0]} fails` : failure.message;
  const message = `${withCause(`With switches in ${names.join(', ')}, ${effect}`, failure.reason.output)}. Faults there are tried the slow way.`;
  return { ...failure.reason, code: 'stepped-down', message };
}
