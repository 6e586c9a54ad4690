/** Turns a wish to run some of a group's tests into an order for a worker, with limits from the group's profile. */
import type { Language } from '../languages/language.ts';
import { timedAfterStepsFor, deadlineFor, stepLimitFor } from '../runner/limits.ts';
import { failuresIn, passesIn } from '../runner/protocol.ts';
import type { Order, Report, Rung, Worker } from '../runner/worker.ts';
import { sum } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import { nearTestsOf, type GroupProfile, judges, leftOut, type TestProfile } from './profile.ts';
import { retestsOf } from './repeats.ts';

/** A limit of a hundred times this share still lets a runner that counts a whole run finish it. */
const EARLY_LIMIT_SHARE = 25;
/** A wait this much longer than the group's slowest test is taken for a hang. */
export const HANG_MARGIN_MS = 250;

export interface Wish extends Partial<Pick<Order, 'bail' | 'trace' | 'files'>> {
  rung: Rung;
  mutants: number[];
  /** Default: the whole group. */
  tests?: TestProfile[] | undefined;
  /** Whether loops get the whole step limit. Default: true. */
  patient?: boolean;
  /** Whether the runner is to run a test that fails again. */
  retests?: boolean;
}

export function orderFor(group: GroupProfile, language: Language, wish: Wish): Order {
  const { rung, mutants, tests, files, bail = true, trace = false, patient = true } = wish;
  const all = [...group.tests.values()];
  /** What the group costs outside its tests, as in hooks, falls on any selection. */
  const costOf = (whole: number, own: (test: TestProfile) => number): number =>
    tests ? Math.max(0, whole - sum(all.map(own))) + sum(tests.map(own)) : whole;
  // In most runners each test has the limit to itself, so the early limit goes by the costliest.
  const allSteps = costOf(group.steps, (test) => test.steps);
  const most = (tests ?? all).reduce((found, test) => Math.max(found, test.steps), 0);
  const steps = patient ? allSteps : Math.min(allSteps, most + allSteps / EARLY_LIMIT_SHARE);
  const retestsMs = wish.retests ? slowestMs(tests ?? []) + costOf(group.ms.tests, ({ ms }) => ms) : 0;
  return {
    group: group.name,
    rung,
    mutants,
    actsAfterLoad: mutants.every((number) => group.reach.get(number)?.scope !== 'load'),
    tests: tests?.map((test) => (wish.retests ? { ...test.id, retests: retestsOf(test, group) } : test.id)),
    files: files ?? (areAllNear(group, tests) ? group.nearFiles : group.files),
    // A teardown may object to what a mutant has done, and a fork has nothing to lose by running it.
    toTheEnd: group.state === 'forked' && rung === 'reload' && !files && tests?.length === nearTestsOf(group)?.length,
    jumps: group.jumps === true && rung !== 'clean',
    hangsAfterMs: slowestMs(all) + HANG_MARGIN_MS,
    timedAfterSteps: timedAfterStepsFor(allSteps, language),
    imports: tests && group.lateImports,
    fixtures: tests && fixturesFor(group, mutants),
    skip: tests ? group.setAside.map(({ id }) => id) : leftOut(group),
    bail,
    trace,
    stepLimit: stepLimitFor(steps, language, patient),
    deadlineMs: { load: deadlineFor(group.ms.load), tests: deadlineFor(costOf(group.ms.tests, ({ ms }) => ms) + retestsMs) },
  };
}

function slowestMs(tests: TestProfile[]): number {
  return tests.reduce((most, { ms }) => Math.max(most, ms), 0);
}

function areAllNear({ nearFiles = [] }: GroupProfile, tests: TestProfile[] = []): boolean {
  return tests.length > 0 && tests.every(({ id }) => nearFiles.includes(id.file));
}

/** A mutant that may act in a session's fixture, and is not on from the load, needs the fixtures set up in its own run. */
function fixturesFor({ sessionFixtures, reach }: GroupProfile, mutants: number[]): Order['fixtures'] {
  const areShared = mutants.every((number) => reach.get(number)?.scope !== 'group');
  return sessionFixtures && { list: sessionFixtures, areShared };
}

/** Every pass counts against a test's being flaky, whatever was switched on. */
export function notePasses(group: GroupProfile, report: Report): Report {
  group.note ??= report.note;
  for (const { id, status } of [...report.tests, ...report.retests]) {
    const test = status === 'passed' ? group.tests.get(showTest(id)) : undefined;
    if (test) test.passes++;
  }
  return report;
}

export async function carryOut(worker: Worker, group: GroupProfile, language: Language, wish: Wish): Promise<Report> {
  const report = notePasses(group, await worker.run(orderFor(group, language, wish)));
  // What keeps a process alive would go on running beside later mutants.
  const ranManyMutated = wish.rung === 'reload' && wish.mutants.length > 0 && wish.tests?.length !== 1;
  if (ranManyMutated && report.lingering > group.lingering) await worker.restart();
  return report;
}

/** Whether the tests that were due all ran and passed, and the run ended as one with no mutant does. */
export function isSpotless(group: GroupProfile, { tests, files, rung }: Wish, report: Report): boolean {
  const due = tests ?? [...group.tests.values()].filter((test) => judges(test) && (files?.includes(test.id.file) ?? true));
  const leavesMore = report.lingering > group.lingering || (rung === 'clean' && report.leftovers > group.leftovers);
  return (
    failuresIn(report).length === 0 && report.stray === undefined && passesIn(report) >= due.length && !(!tests && leavesMore)
  );
}

/** Whether a traced test reached less than it did in the baseline, as when state that a run left spares it some work. */
export function missedCode(group: GroupProfile, { tests }: Report): boolean {
  return tests.some(({ id, reached }) => !reachesAll(reached, group.tests.get(showTest(id))?.reached ?? []));
}

export function reachesAll(reached: number[] | undefined, expected: Iterable<number>): boolean {
  const seen = new Set(reached);
  return [...expected].every((number) => seen.has(number));
}
