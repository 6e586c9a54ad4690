/** Runs a group with no mutant, and makes its profile. */
import { HARMLESS } from '../languages/switches.ts';
import { type Abilities, failuresIn, type Group, type TestResult } from '../runner/protocol.ts';
import { type Order, type Report, type Rung, unhurried, type Worker } from '../runner/worker.ts';
import { groupBy, unique, without } from '../support/collections.ts';
import { Refusal } from '../verdict/refusal.ts';
import { showTest, type TestId } from '../verdict/test-id.ts';
import { withCause } from './command-output.ts';
import { FailingTests, lacksDatabase, NO_DATABASE } from './failing-tests.ts';
import { areOneTest, type GroupProfile, type Part, type Reach, type SetAside, type TestProfile } from './profile.ts';

const RETRIES_OF_A_FAILURE = 4;
const MOST_ROUNDS = 5;
/** Where the files of failing tests take longer than this, the later retries run just those tests. */
const SLOW_FILES_MS = 2000;

export interface Baseline {
  profile: GroupProfile;
  /** The first pass in which every test that judges passed. */
  report: Report;
  order: Order;
}

const isStarved = ({ gaveUp, examples }: TestResult): boolean => gaveUp === true && examples === 0;
const aside =
  (why: SetAside['why']) =>
  ({ id, message = '' }: TestResult): SetAside => ({ id, why, message });

/** Whether the run touched audited code. Assume that a crashed run did. */
function reachesAny({ atLoad = [], outside, elsewhere, tests, died = false }: Report): boolean {
  return died || atLoad.length + outside.length + elsewhere.length > 0 || tests.some(({ reached }) => reached?.length);
}

/** `known` are tests that an earlier round has set aside. */
export async function takeBaseline(worker: Worker, group: Part, abilities: Abilities, known: SetAside[]): Promise<Baseline> {
  const { state, restarts } = abilities;
  const [setAside, flaky] = [[...known], [] as TestProfile[]];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const skip = [...setAside, ...flaky].map(({ id }) => id);
    // The first load of a group is as clean as the plain command's, and leaves the worker warm.
    const order = unhurried(group.name, {
      skip,
      files: group.files,
      compares: true,
      bailOn: round === 0 ? NO_DATABASE : undefined,
      rung: restarts ? 'reload' : 'clean',
      mutants: state === 'shared' ? [] : [HARMLESS],
    });
    const report = await worker.run(order);
    const failures = failuresIn(report);
    if (failures.length > 0 && group.path !== undefined && !reachesAny(report) && !failures.some(isStarved)) {
      // A file that fails to load, or bails out, may stop short of the audited code. So it gets a second try.
      if (round === 0 && failures.some((each) => each.id.name === '' || lacksDatabase(each))) continue;
      const tests = report.tests.filter((each) => !failures.includes(each));
      return {
        profile: profileOf(group, state, { ...report, tests }, [...setAside, ...failures.map(aside('unrelated'))], flaky),
        report,
        order,
      };
    }
    if (failures.length === 0) return { profile: profileOf(group, state, report, setAside, flaky), report, order };
    // With its only files set aside a group may not load at all, and what they said is the cause.
    const isEmptied = setAside.length > known.length && report.tests.every(({ id }) => id.name === '');
    if (isEmptied) throw new FailingTests(setAside.slice(known.length), group.name);
    const sorted = await sortFailures(worker, order, failures, round);
    setAside.push(...sorted.setAside);
    flaky.push(...sorted.flaky);
    await worker.restart();
  }
  throw new Refusal('unsteady-tests', `different tests of ${group.name} fail on each run`);
}

/** What another process reaches is not compared, so it may infect any test. */
export function testProfileOf(result: TestResult, elsewhere: number[]): TestProfile {
  const { id, status, examples, reached, uninfected = [], nearest = [], steps = 0, waitedMs = 0, ms = 0 } = result;
  return {
    id,
    within: result.within,
    skipped: status === 'skipped',
    line: result.line,
    examples,
    reached: new Set(reached),
    uninfected: new Set(without(uninfected, elsewhere)),
    nearest: new Map(nearest.map(([number, left, right]) => [number, [left, right]])),
    steps,
    waitedMs,
    usesChild: result.usesChild,
    ms,
    exposure: 'none',
    rerunnable: true,
    passes: 1,
  };
}

function profileOf(
  group: Group,
  state: Abilities['state'],
  report: Report,
  setAside: SetAside[],
  flaky: TestProfile[],
): GroupProfile {
  const { atLoad = [], outside, elsewhere, steps, ms, lingering, leftovers, note, stray, lateImports } = report;
  const passed = report.tests.map((result) => testProfileOf(result, elsewhere));
  const tests = new Map([...passed, ...flaky].map((test) => [showTest(test.id), test]));
  const reach = new Map<number, Reach>();
  const reachOf = (number: number): Reach => {
    const found = reach.get(number) ?? { covering: [], tests: [], scope: 'test' };
    reach.set(number, found);
    return found;
  };
  for (const test of tests.values()) for (const number of test.reached) reachOf(number).covering.push(test);
  for (const number of [...outside, ...atLoad]) reachOf(number);
  for (const each of reach.values()) each.tests = each.covering;
  for (const number of [...without(outside, report.uninfected), ...elsewhere]) reachOf(number).scope = 'group';
  for (const number of without(atLoad, without(report.uninfectedAtLoad, elsewhere))) reachOf(number).scope = 'load';

  const underRunner = setAside.find(({ why }) => why === 'runner');
  const needsCold = underRunner
    ? withCause(`${showTest(underRunner.id)} passes only outside Corral's runner`, underRunner.message)
    : stray && withCause('its runner meets an error that belongs to no test', stray);
  const hasEndHooks = report.hasEndHooks ?? false;
  return {
    ...group,
    state,
    tests,
    reach,
    atLoad,
    lateImports,
    steps,
    ms,
    lingering,
    leftovers,
    hasEndHooks,
    setAside,
    needsCold,
    note,
  };
}

/** Sorts failing tests into flaky and unrelated. One that loads the audited code and always fails ends the baseline. */
async function sortFailures(
  worker: Worker,
  order: Order,
  failures: TestResult[],
  round: number,
): Promise<{ flaky: TestProfile[]; setAside: SetAside[] }> {
  const runOn = async (rung: Rung, files: string[], tests?: TestId[]): Promise<Report> => {
    if (order.rung === 'clean') await worker.restart();
    return worker.run({ ...order, rung, files, tests });
  };
  const [flaky, setAside] = [[] as TestProfile[], failures.filter(isStarved).map(aside('starved'))];

  /** Whether these tests fail every retry when run without the rest of their files. One that passes so may still fail after other tests. */
  const keepFailingAlone = async (ids: TestId[]): Promise<boolean> => {
    for (let retry = 1; retry < RETRIES_OF_A_FAILURE; retry++) {
      const failed = failuresIn(await runOn('clean', unique(ids.map(({ file }) => file)), ids)).map(({ id }) => showTest(id));
      if (!ids.every((id) => failed.includes(showTest(id)))) return false;
    }
    return true;
  };

  let failing = failures.filter((failure) => !isStarved(failure));
  for (let retry = 0; retry < RETRIES_OF_A_FAILURE && !failing.every(lacksDatabase); retry++) {
    const again = await runOn('clean', unique(failing.map(({ id }) => id.file)));
    const passed = new Map(
      again.tests.filter(({ status }) => status === 'passed').map((result) => [showTest(result.id), result]),
    );
    failing = failing.filter(({ id, cause, message = '' }) => {
      const pass = passed.get(showTest(id));
      // One overrun may be the machine's doing.
      if (pass && (cause !== 'timeout' || round > 0))
        for (const each of again.tests.filter((other) => areOneTest(other, pass)))
          flaky.push({ ...testProfileOf({ ...each, uninfected: [] }, []), flaky: message });
      return !pass && !(id.name === '' && failuresIn(again).length === 0 && passed.size > 0);
    });
    // Two runs that agree on many failures are no accident.
    if (failing.length > RETRIES_OF_A_FAILURE) break;
    const isSlow = retry === 0 && again.ms.tests > SLOW_FILES_MS && failing.length > 0;
    if (isSlow && (await keepFailingAlone(failing.map(({ id }) => id)))) break;
  }
  for (const [file, own] of groupBy(failing, ({ id }) => id.file)) {
    const ids = own.map(({ id }) => id);
    // Only a runner that has loaded every file knows which of them a test can do without.
    if (reachesAny(await runOn(order.rung, [file], ids))) throw new FailingTests(failing, order.group);
    setAside.push(...own.map(aside('unrelated')));
  }
  return { flaky, setAside };
}
