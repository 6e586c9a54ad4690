/** Runs a unit with no mutant: who reaches what, which effects are remembered, and whether each path passes its controls. */
import { HARMLESS } from '../languages/switches.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { sum, unique } from '../support/collections.ts';
import { Refusal } from '../verdict/refusal.ts';
import { findLitter, type Litter } from './litter.ts';
import { fileOfTest, type Reply, SABOTAGE, type TestResult } from './protocol.ts';
import { countsOf, failuresIn, type Reach, sameHits, type Unit } from './unit.ts';
import type { Worker } from './worker.ts';

const RETRIES_OF_A_FAILURE = 4;
const STRESS_RUNS = 8;
const MOST_ROUNDS = 5;
const WHOLE = { bail: false, trace: true };

export async function measure(unit: Unit, worker: Worker, board: Switchboard): Promise<void> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await worker.ready();
    unit.firstPass = undefined;
    const leftAtFirst = worker.cell.leftovers(unit.runner.caches);
    const began = performance.now();
    const first = await unit.run(worker, { ...WHOLE, fresh: true });
    unit.firstPass = { ms: performance.now() - began, steps: first.steps };
    if (failuresIn(first).length > 0) await explainFailures(unit, worker, failuresIn(first));
    else if (await study(unit, worker, first, leftAtFirst)) return noteKeptModules(unit, board);
    await worker.stop();
  }
  throw new Refusal('unsteady-tests', `different tests of ${unit.name} fail on each run`);
}

function isStarved({ gaveUp, examples }: TestResult): boolean {
  return gaveUp === true && examples === 0;
}

/** Sorts failing tests into flaky and unrelated. One that loads the audited code and always fails ends the audit. */
async function explainFailures(unit: Unit, worker: Worker, failures: TestResult[]): Promise<void> {
  for (const { id, message = '' } of failures.filter(isStarved)) {
    unit.setAside.set(id, message);
    unit.starved.add(id);
  }
  let failing = failures.filter((failure) => !isStarved(failure));
  for (let retry = 0; retry < RETRIES_OF_A_FAILURE && failing.length > 0; retry++) {
    const again = await unit.runAnew(worker, { bail: false, files: unique(failing.map(({ id }) => fileOfTest(id))) });
    const passed = new Set(again.tests.filter(({ status }) => status === 'passed').map(({ id }) => id));
    for (const { id, message = '' } of failing) if (passed.has(id)) unit.flaky.set(id, message);
    failing = failing.filter(({ id }) => !passed.has(id));
    // Two runs that agree on many failures are no accident.
    if (failing.length > RETRIES_OF_A_FAILURE) break;
  }
  for (const file of unique(failing.map(({ id }) => fileOfTest(id)))) {
    const own = failing.filter(({ id }) => fileOfTest(id) === file);
    const alone = await unit.run(worker, { ...WHOLE, fresh: true, tests: own.map(({ id }) => id) });
    const loadsTheCode = alone.outside.length + alone.elsewhere.length > 0 || alone.tests.some(({ hits }) => hits?.length);
    if (loadsTheCode || alone.died !== undefined) throw new FailingTests(failing);
    for (const { id, message = '' } of own) unit.setAside.set(id, message);
  }
}

export class FailingTests extends Refusal {
  readonly tests: string[];

  constructor(failures: Pick<TestResult, 'id' | 'message'>[]) {
    const shown = failures.slice(0, 5);
    const more = failures.length > shown.length ? ` and ${failures.length - shown.length} more` : '';
    const subject = failures.length === 1 ? 'A test fails' : `${failures.length} tests fail`;
    const output = shown.map(({ id, message = '' }) => `${id}\n${message}`).join('\n\n');
    super('failing-tests', `${subject} on the unchanged code: ${shown.map(({ id }) => id).join(', ')}${more}.`, output);
    this.tests = failures.map(({ id }) => id);
  }
}

/**
 * Looks for flaky tests by running a unit again and again. Returns whether it found one. A failure after a reload may
 * be the reload's doing, so only one in a new process makes a test flaky. If there is none, the unit's reloads end.
 */
export async function stress(unit: Unit, worker: Worker, runs = STRESS_RUNS): Promise<boolean> {
  const before = unit.flaky.size;
  const knownFailures = (reply: Reply): TestResult[] => failuresIn(reply).filter(({ id }) => unit.tests.has(id));
  const runAnew = async (): Promise<void> => {
    for (const { id, message = '' } of knownFailures(await unit.runAnew(worker, { bail: false }))) unit.flaky.set(id, message);
  };
  await runAnew();
  let reloadsPass = unit.reloads;
  for (let run = 1; reloadsPass && run < runs; run++)
    reloadsPass = knownFailures(await unit.run(worker, { fresh: true, bail: false })).length === 0;
  for (let run = 1; !reloadsPass && run < runs; run++) await runAnew();
  if (!reloadsPass && unit.flaky.size === before) unit.reloads = false;
  return unit.flaky.size > before;
}

/** Fills in the unit from a first pass without failures. Returns false if a flaky test spoilt the measurement. */
async function study(unit: Unit, worker: Worker, first: Reply, leftAtFirst: Map<string, number>): Promise<boolean> {
  unit.tests.clear();
  unit.reach.clear();
  for (const { id, status, examples, hits = [] } of first.tests)
    unit.tests.set(id, {
      id,
      examples,
      hits,
      steps: sum(countsOf(hits).values()),
      skipped: status === 'skipped',
      steady: false,
      passes: 1,
    });
  noteReach(unit, first);
  if (unit.reach.size === 0) return true;
  const { state, caches } = unit.runner;
  const leftBefore = worker.cell.leftovers(caches);

  const second = state === 'fresh' ? first : await unit.run(worker, { ...WHOLE, mutant: HARMLESS, twice: state === 'forked' });
  const warmSeesSabotage = state === 'fresh' || failuresIn(await unit.run(worker, { mutant: SABOTAGE })).length > 0;
  unit.seesSabotage = failuresIn(await unit.run(worker, { mutant: SABOTAGE, fresh: true })).length > 0;
  let third = await unit.run(worker, { ...WHOLE, mutant: HARMLESS, fresh: true });
  const left = [...worker.cell.leftovers(caches)];
  const rewrites = left.some(([path, time]) => (leftBefore.get(path) ?? time) !== time);

  unit.reloads = failuresIn(third).length === 0 && third.tests.length === first.tests.length;
  if (!unit.reloads) {
    if (await stress(unit, worker, 3)) return false;
    third = await unit.runAnew(worker, { ...WHOLE, mutant: HARMLESS });
    if (failuresIn(third).length > 0)
      throw new Refusal('control-failed', 'a harmless mutant did not survive', failuresIn(third)[0]?.message);
    unit.seesSabotage = failuresIn(await unit.runAnew(worker, { mutant: SABOTAGE })).length > 0;
    await worker.stop();
  }
  compare(unit, first, second, third, warmSeesSabotage);
  if (rewrites) unit.reloads = false;
  if (left.some(([path]) => !leftAtFirst.has(path))) noteLitter(unit, first, await findLitter(unit, worker));
  return true;
}

/** A file left behind can fail a mutant as well as pass it, so kills need a new jail too. */
function noteLitter(unit: Unit, first: Reply, { atLoad, inTests }: Litter): void {
  if (atLoad) for (const number of countsOf(first.outside).keys()) reachOf(unit, number).sticky = true;
  if (!inTests) return;
  unit.reloads = false;
  for (const test of unit.tests.values()) test.steady = false;
}

function reachOf(unit: Unit, number: number): Reach {
  const reach = unit.reach.get(number) ?? { tests: [], remembered: false, needsReload: false, sticky: false };
  unit.reach.set(number, reach);
  return reach;
}

/** `inTest` says that the effect begins while a test runs, in that test's process or in a child that ends with it. */
function remember(unit: Unit, number: number, inTest = false): void {
  const reach = reachOf(unit, number);
  reach.remembered = true;
  reach.needsReload ||= !inTest || unit.runner.state !== 'forked';
}

function noteReach(unit: Unit, first: Reply): void {
  for (const test of unit.tests.values()) for (const number of countsOf(test.hits).keys()) reachOf(unit, number).tests.push(test);
  for (const number of countsOf(first.outside).keys()) remember(unit, number);
  for (const number of first.elsewhere) remember(unit, number, true);
}

/** `second` ran in the state that `first` left, and `third` after a reload. */
function compare(unit: Unit, first: Reply, second: Reply, third: Reply, warmSeesSabotage: boolean): void {
  const byId = (reply: Reply): Map<string, TestResult> => new Map(reply.tests.map((test) => [test.id, test]));
  const [seconds, thirds] = [byId(second), byId(third)];
  const elsewhere = new Set(first.elsewhere);
  // A fork starts from the state of the first pass, so there a second pass only shows what is remembered.
  const isolated = unit.runner.state !== 'shared';
  for (const test of unit.tests.values()) {
    const again = seconds.get(test.id);
    const repeats = again?.status === 'passed' && sameHits(again.hits, test.hits);
    test.steady = unit.reloads && warmSeesSabotage && (isolated || repeats);
    const [warm, reloaded] = [countsOf(again?.hits), countsOf(thirds.get(test.id)?.hits)];
    // A child that reports less the second time may have outlived its test.
    for (const [number, count] of countsOf(test.hits))
      if ((warm.get(number) ?? 0) < count) remember(unit, number, !elsewhere.has(number));
    noteSticky(unit, test.hits, reloaded);
    // Code that only some runs reach, by chance or by the clock.
    for (const number of reloaded.keys()) if (!unit.reach.has(number)) remember(unit, number);
  }
  unit.outliving = third.outliving ?? [];
  unit.lingering = Math.max(first.lingering ?? 0, third.lingering ?? 0);
  const traces = [third.outside, ...third.tests.map(({ hits }) => hits)];
  unit.reachedOnReload = new Set(traces.flatMap((hits) => [...countsOf(hits).keys()]));
  noteSticky(unit, first.outside, countsOf(third.outside));
  const reachedAgain = new Set(third.elsewhere);
  for (const number of first.elsewhere) if (!reachedAgain.has(number)) unit.beyondReach.add(number);
}

/** If code is skipped after a reload, some state outlived it, and may hide any mutant that runs alongside. */
function noteSticky(unit: Unit, hits: number[], reloaded: Map<number, number>): void {
  const numbers = [...countsOf(hits).keys()];
  const skipped = numbers.filter((number) => !reloaded.has(number));
  for (const number of skipped) remember(unit, number);
  if (skipped.length > 0) for (const number of numbers) reachOf(unit, number).sticky = true;
}

/** A module that a reload does not load again, such as one that a setup file holds, keeps its state from run to run. */
function noteKeptModules(unit: Unit, board: Switchboard): void {
  if (unit.runner.state !== 'shared') return;
  for (const [number, reach] of unit.reach) reach.sticky ||= !unit.reachedOnReload.has(board.loadProbeOf(number));
}
