/**
 * Three shortcuts for runs of chosen tests: a clock that jumps over waits, loading only the test files that have to do with the
 * audited code, and starting with the session's fixtures set up. A group gets each only if its tests behave the same under it.
 */
import type { Report, Worker } from '../runner/worker.ts';
import { unique } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { TrialContext } from './context.ts';
import { namesAuditedFile } from './nearness.ts';
import { carryOut, isSpotless, reachesAll, type Wish } from './orders.ts';
import { judges, nearTestsOf, timeOf, waitsOf, type GroupProfile, type TestProfile } from './profile.ts';

/** Leaving files out saves little where the near ones hold more than this share of the tests. */
const MOST_TESTS_NEAR = 2 / 3;
/** The shortcut is checked by one more run of the near files. If that takes longer than this, their share of the time counts too. */
const LONG_RUN_MS = 2000;
const WORTH_SKIPPING_MS = 50;

export async function tryJumpingClock(worker: Worker, group: GroupProfile, context: TrialContext): Promise<void> {
  const waiting = [...group.tests.values()].filter((test) => judges(test) && test.waitedMs > 0);
  const reaching = waiting.filter(({ reached }) => reached.size > 0);
  // A server has a clock of its own, by which its keys and its locks expire.
  const hasServer = context.jail.meetsServer || context.jail.services.holdData;
  if (waitsOf(group, reaching) < WORTH_SKIPPING_MS || hasServer) return;
  group.jumps = true;
  const wish: Wish = { rung: 'reload', mutants: [], tests: waiting, trace: true };
  const report = await carryOut(worker, group, context.language, wish);
  // Tests that ran side by side were each credited with what all reached.
  const reachedByAny = new Set(report.tests.flatMap(({ reached = [] }) => reached));
  const reachesAsMuch = reaching.every(({ reached }) => reachesAll([...reachedByAny], reached));
  if (isSpotless(group, wish, report) && reachesAsMuch) return;
  group.jumps = false;
  worker.forgetLoad(group.name);
}

/** For a group that holds a whole suite. */
export async function trySuiteShortcuts(
  worker: Worker,
  group: GroupProfile,
  baseline: Report,
  context: TrialContext,
): Promise<void> {
  if (group.path !== undefined || group.state === 'new') return;
  group.nearFiles = group.files ? undefined : nearFilesOf(group, context);
  const nearRun = group.nearFiles && (await runIfUnchanged(worker, group, context));
  if (!nearRun) group.nearFiles = undefined;

  // What a fixture puts into a server is not in the memory that a fork copies.
  if (context.jail.meetsServer || context.jail.services.holdData) return;
  group.sessionFixtures = (nearRun ?? baseline).sessionFixtures;
  if (group.sessionFixtures && !(await runIfUnchanged(worker, group, context))) group.sessionFixtures = undefined;
}

/** The files with a test that reaches the audited code, and those that name an audited file, as one does to import a constant. */
function nearFilesOf(group: GroupProfile, context: TrialContext): string[] | undefined {
  const all = [...group.tests.values()];
  const reaching = all.filter(({ reached }) => reached.size > 0).map(({ id }) => id.file);
  const naming = unique(all.map(({ id }) => id.file)).filter(namesAuditedFile(context));
  const near = new Set([...reaching, ...naming]);
  const nearTests = all.filter(({ id }) => near.has(id.file));
  const areFew = nearTests.length > 0 && nearTests.length <= MOST_TESTS_NEAR * all.length;
  const areQuick = timeOf(group, nearTests) <= Math.max(LONG_RUN_MS, MOST_TESTS_NEAR * timeOf(group, all));
  return areFew && areQuick ? [...near].sort() : undefined;
}

export function reachesTheSame(test: TestProfile | undefined, reached: number[]): boolean {
  return reached.length === (test?.reached.size ?? 0) && reachesAll(reached, test?.reached ?? []);
}

/** Whether each test of a profile of some tests reaches just what it does among all, and no test was seen to be flaky there. */
export function runsAsIn(some: GroupProfile, whole: GroupProfile): boolean {
  const isSteady = [...whole.tests.values()].every(({ flaky }) => flaky === undefined);
  return isSteady && [...some.tests].every(([key, { reached }]) => reachesTheSame(whole.tests.get(key), [...reached]));
}

/** Runs the tests under the shortcuts that the group now has. Undefined unless each passes, and reaches just what it did in the baseline. */
async function runIfUnchanged(worker: Worker, group: GroupProfile, { language }: TrialContext): Promise<Report | undefined> {
  const tests = nearTestsOf(group) ?? [...group.tests.values()].filter(judges);
  const wish: Wish = { rung: 'reload', mutants: [], tests, trace: true };
  const report = await carryOut(worker, group, language, wish);
  const runsTheSame = report.tests.every(({ id, reached = [] }) => reachesTheSame(group.tests.get(showTest(id)), reached));
  const loadsTheSame = group.state !== 'shared' || reachesAll(report.atLoad, group.atLoad);
  if (isSpotless(group, wish, report) && runsTheSame && loadsTheSame) return report;
  worker.forgetLoad(group.name);
  return undefined;
}
