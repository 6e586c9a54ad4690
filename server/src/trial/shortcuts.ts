/**
 * Two shortcuts for runs of chosen tests, where one process holds the whole suite: to load only the test files that have to do
 * with the audited code, and to start with the session's fixtures set up. A group gets each only if its tests behave the same under it.
 */
import { Mentions } from '../project/mentions.ts';
import type { Report, Worker } from '../runner/worker.ts';
import { unique } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { TrialContext } from './context.ts';
import { carryOut, isSpotless, reachesAll, type Wish } from './orders.ts';
import { type GroupProfile, judges, nearTestsOf } from './profile.ts';

/** Leaving files out saves little where the near ones hold more than this share of the tests. */
const MOST_NEAR = 2 / 3;

export async function findShortcuts(worker: Worker, group: GroupProfile, baseline: Report, context: TrialContext): Promise<void> {
  if (group.path !== undefined || group.state === 'new' || group.reach.size === 0) return;

  group.nearFiles = nearFilesOf(group, context);
  const nearRun = group.nearFiles && (await runIfUnchanged(worker, group, context));
  if (!nearRun) group.nearFiles = undefined;

  // What a fixture puts into a server is not in the memory that a fork copies.
  if (context.jail.meetsServer || context.jail.services.holdData) return;
  group.sessionFixtures = (nearRun ?? baseline).sessionFixtures;
  if (group.sessionFixtures && !(await runIfUnchanged(worker, group, context))) group.sessionFixtures = undefined;
}

/** The files with a test that reaches the audited code, and those that name an audited file, as one does to import a constant. */
function nearFilesOf({ tests }: GroupProfile, { board, declarations }: TrialContext): string[] | undefined {
  const all = [...tests.values()];
  const audited = board.files.map(({ source }) => source.path);
  const mentions = new Mentions(audited, (path) => declarations.sourceOf(path)?.text ?? '');
  const reaching = all.filter(({ reached }) => reached.size > 0).map(({ id }) => id.file);
  const naming = unique(all.map(({ id }) => id.file)).filter((path) => mentions.namedBy(path).length > 0);
  const near = new Set([...reaching, ...naming]);
  const share = all.filter(({ id }) => near.has(id.file)).length / all.length;
  return share > 0 && share <= MOST_NEAR ? [...near] : undefined;
}

/** Runs the tests under the shortcuts that the group now has. Undefined unless each passes, and reaches just what it did in the baseline. */
async function runIfUnchanged(worker: Worker, group: GroupProfile, { language }: TrialContext): Promise<Report | undefined> {
  const tests = nearTestsOf(group) ?? [...group.tests.values()].filter(judges);
  const wish: Wish = { rung: 'reload', mutants: [], tests, trace: true };
  const report = await carryOut(worker, group, language, wish);
  const reachesTheSame = report.tests.every(({ id, reached = [] }) => {
    const before = group.tests.get(showTest(id))?.reached ?? new Set();
    return reached.length === before.size && reachesAll(reached, before);
  });
  const loadsTheSame = group.state !== 'shared' || reachesAll(report.atLoad, group.atLoad);
  if (isSpotless(group, wish, report) && reachesTheSame && loadsTheSame) return report;
  worker.forgetLoad(group.name);
  return undefined;
}
