/** What the baseline measured of one group of tests, and what its runs have shown of those tests since. */
import type { SessionFixture, Abilities, Group } from '../runner/protocol.ts';
import { sum } from '../support/collections.ts';
import { showTest, type TestId } from '../verdict/test-id.ts';

/** Waits this long cost more than a new process does. */
export const LONG_WAIT_MS = 1000;

/** What the text of a test, or of the code that it reaches, shows that it touches. */
export type Exposure = 'none' | 'clock' | 'chance';

/** How a run with no mutant went. It `differs` if it passed by another way through the code than the baseline took. */
export type Control = 'passes' | 'differs' | 'fails';

export interface TestProfile {
  id: TestId;
  /** For a subtest, the name of its test. */
  within?: string | undefined;
  skipped: boolean;
  /** Where the runner saw it declared. */
  line?: number | undefined;
  /** For a property, how many examples its body passed. */
  examples: number | undefined;
  reached: ReadonlySet<number>;
  /** The mutants that it reaches and that change no value in it. It runs under those exactly as it does with none. */
  uninfected: Set<number>;
  /** For each mutant in a comparison of numbers, the two that came closest. */
  nearest: ReadonlyMap<number, [left: number, right: number]>;
  /** Its cost in counts, which chooses the order of runs. */
  steps: number;
  waitedMs: number;
  usesChild?: boolean | undefined;
  /** Its time, which sets deadlines and may choose an order. */
  ms: number;
  exposure: Exposure;
  /** It passes again on what is loaded, and reaches as much. Only such a test runs on the warm rung. */
  rerunnable: boolean;

  passes: number;
  /** What it said, once it has been seen both to pass and to fail with no mutant. */
  flaky?: string;
  investigated?: true;
  /** Where runs share no state: how it did by itself, with no mutant. */
  alone?: Control;
}

export interface Reach {
  /** The tests that reach the switch, and those of them that its mutant may infect. */
  covering: TestProfile[];
  tests: TestProfile[];
  /**
   * Where the switch's effect can show: in the tests that reach it; in any test of the group, since it runs in a shared
   * fixture, a child process or only the first time; or only if the code is loaded with it on.
   */
  scope: 'test' | 'group' | 'load';
}

export interface GroupProfile extends Group {
  state: Abilities['state'];
  /** By the shown form of their ids. */
  tests: Map<string, TestProfile>;
  reach: Map<number, Reach>;
  atLoad: number[];
  lateImports?: string[] | undefined;
  /** Where only some of a suite's files were profiled, as a first look: those files. */
  files?: string[] | undefined;
  /** Its tests behave the same on a clock that jumps over their waits. */
  jumps?: boolean;
  /** In a group of many files: those that have to do with the audited code. Runs of their tests load no other. */
  nearFiles?: string[] | undefined;
  /** Runs of chosen tests start with these set up. */
  sessionFixtures?: SessionFixture[] | undefined;
  /** The whole group's cost. */
  steps: number;
  ms: { load: number; tests: number };
  /** What a run with no mutant leaves behind: timers, sockets or threads, and files. */
  lingering: number;
  leftovers: number;
  /** Code waits to run when the process ends. */
  hasEndHooks: boolean;
  /** A server outside the jail keeps what any run leaves, so no rung starts afresh. */
  meetsServer?: boolean;
  /** The tests that judge nothing, each with what it said when it failed. */
  setAside: SetAside[];
  /** Why only the project's own command can say that a mutant survives it. */
  needsCold?: string | undefined;
  /** Whether it failed on the planted certain failure. Unknown if another group had already done so. */
  seesSabotage?: boolean;
  /** Unknown until a run on the reload rung fails with no mutant. */
  reloads?: boolean;
  investigated?: true;
  note?: string | undefined;
}

/** A group, or some of the files of one that holds a whole suite. */
export type Part = Group & Pick<GroupProfile, 'files'>;

export interface SetAside {
  id: TestId;
  /** It never loads the audited code; no example gets through its filters; or it passes only without the runner. */
  why: 'unrelated' | 'starved' | 'runner';
  message: string;
}

export function judges({ skipped, flaky }: TestProfile): boolean {
  return !skipped && flaky === undefined;
}

/** The tests that judge in the group's `nearFiles`. Undefined where it has no others worth leaving out. */
export function nearTestsOf({ tests, nearFiles }: GroupProfile): TestProfile[] | undefined {
  return nearFiles && [...tests.values()].filter((test) => judges(test) && nearFiles.includes(test.id.file));
}

/** How long these tests really wait on the warm and the reload rung. */
export function waitsOf({ jumps }: GroupProfile, tests: Iterable<TestProfile>): number {
  return jumps ? 0 : sum([...tests].map(({ waitedMs }) => waitedMs));
}

/** How long these tests take on those rungs. */
export function timeOf({ jumps }: GroupProfile, tests: TestProfile[]): number {
  return sum(tests.map(({ ms, waitedMs }) => (jumps ? Math.max(1, ms - waitedMs) : ms)));
}

/** Its tests ask to wait so long that one clean run costs less than a cheap run before it saves. */
export function waitsLong(group: GroupProfile): boolean {
  return waitsOf(group, group.tests.values()) >= LONG_WAIT_MS;
}

export function spareUninfected({ reach }: GroupProfile, gates: ReadonlyMap<number, number[]>): void {
  for (const [number, each] of reach) {
    const own = gates.get(number);
    if (own && each.scope === 'test') noteUngated(number, each, own, reach);
    each.tests = each.covering.filter(({ uninfected }) => !uninfected.has(number));
    if (own?.every((probe) => !reach.has(probe))) Object.assign(each, { scope: 'test', tests: [] });
  }
}

/** A gate that is reached apart from its mutant, as by a thread that outlives a test, does not say which tests it spares. */
function noteUngated(number: number, { covering }: Reach, gates: number[], reach: GroupProfile['reach']): void {
  const passed = gates.flatMap((probe) => reach.get(probe) ?? []);
  if (!passed.every((gate) => gate.scope === 'test' && gate.covering.every(({ reached }) => reached.has(number)))) return;
  for (const test of covering) if (!gates.some((probe) => test.reached.has(probe))) test.uninfected.add(number);
}

/** The tests that no run of the whole group takes. */
export function leftOut({ setAside, tests }: GroupProfile): TestId[] {
  return [...setAside, ...[...tests.values()].filter(({ flaky }) => flaky !== undefined)].map(({ id }) => id);
}

/** Whether they are the same test, or parts of the same. */
export function areOneTest(a: Pick<TestProfile, 'id' | 'within'>, b: Pick<TestProfile, 'id' | 'within'>): boolean {
  return a.id.file === b.id.file && (a.within ?? a.id.name) === (b.within ?? b.id.name);
}

/** A test is left out of later runs with all its subtests, so they are flaky together. */
export function markFlaky({ tests }: GroupProfile, id: TestId, message: string): void {
  const test = tests.get(showTest(id));
  for (const each of tests.values()) if (test && areOneTest(each, test)) each.flaky = message;
}
