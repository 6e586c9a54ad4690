/**
 * Chooses the next move for one mutant before one group of tests, from the profile and the runs so far. It is pure, and
 * nothing else decides. Any rung may kill. Only a clean process, running the whole group to its end, says `survived`.
 */
import type { Rung } from '../runner/worker.ts';
import { unique } from '../support/collections.ts';
import { type TestId, showTest } from '../verdict/test-id.ts';
import { resultsOf, weigh, type Search, type Weight } from './evidence.ts';
import type { Attempt, Move, Pairing, Run, Stage, Standing } from './moves.ts';
import { judges, nearTestsOf, timeOf, waitsLong, type GroupProfile, type TestProfile } from './profile.ts';
import { tiersOf } from './tiers.ts';

/** After this many tests that could not say, the search gives way to the whole group. */
const MOST_SETBACKS = 3;
const RUNS_OF_A_FLAKY_TEST = 6;
/** Tests that take less than this are always run with the mutant by itself. */
const QUICK_MS = 100;
/** Tests that take longer than this are better met in runs that many mutants share. */
const LONG_SEARCH_MS = 3000;

const advance = (to: Standing): Move => ({ kind: 'advance', to });

export function nextMove(pairing: Pairing, from: Standing, attempts: readonly Attempt[]): Move {
  const move = moveFrom(pairing, from, attempts);
  const isMissed = move.kind === 'advance' && move.to.at !== 'killed' && move.to.at !== 'stopped';
  return isMissed && pairing.group.needsCold !== undefined ? advance({ at: 'cold' }) : move;
}

function moveFrom(pairing: Pairing, from: Standing, attempts: readonly Attempt[]): Move {
  if (from.at === 'search') return search(pairing, attempts);
  if (from.at === 'stopped') return followLoop(pairing, from.test, attempts);
  if (from.at === 'alone') return tryLikelyKiller(pairing, attempts, 'alone') ?? wholeGroup(pairing, 'alone', attempts);
  if (from.at === 'suspect') return wholeGroup(pairing, 'suspect', attempts);
  return advance(from);
}

/** The tests that the mutant infects, cheapest first, with nothing loaded again. If there is none, it survives with no run. */
function search(pairing: Pairing, attempts: readonly Attempt[]): Move {
  const { group, reach, passedTests } = pairing;
  const quickKill = tryLikelyKiller(pairing, attempts, 'search');
  if (quickKill) return quickKill;

  const infected = reach.tests.filter(judges);
  const usable = reach.scope === 'load' ? [] : infected.filter(({ rerunnable }) => rerunnable);
  const tiers = tiersOf(
    usable.filter((test) => !passedTests?.has(test)),
    group,
  );
  const later = tiers.slice(1).flat();
  const isMost = isMostOf(group, later);
  const isWorthSharing = timeOf(group, later) > LONG_SEARCH_MS && mayShareRuns(pairing);
  const meetsWholeGroup = actsBeyondItsTests(pairing) || usable.length < infected.length || (isMost && isWorthSharing);
  // Where the whole group is to run anyway, the later tiers would only run twice.
  const tried = meetsWholeGroup && (isMost || isWorthSharing) ? tiers.slice(0, 1) : tiers;

  const setbacks: Extract<Weight, { kind: 'stopped' | 'doubt' }>[] = [];
  let acted = usable.length === 0 || usable.some((test) => passedTests?.has(test));
  for (const tier of tried) {
    let tests = tier;
    while (tests.length > 0 && setbacks.length < MOST_SETBACKS) {
      const weight = weigh(pairing, attempts, warm(tests, { patient: false }));
      if (isDecisive(weight)) return moveFor(weight, 'search');
      if (weight.kind === 'passed') {
        acted ||= weight.acted;
        break;
      }
      setbacks.push(weight);
      tests = weight.test ? tests.filter((test) => test !== weight.test) : [];
    }
  }

  const stopped = setbacks.find(({ kind }) => kind === 'stopped')?.test;
  if (stopped) return advance({ at: 'stopped', test: stopped.id });
  if (!isJudged(pairing)) return afterFlakyTests(pairing, attempts, 'survived');
  if (setbacks.length > 0 || !acted) return advance({ at: 'alone' });
  if (!meetsWholeGroup) return afterFlakyTests(pairing, attempts, 'batch');
  return advance({ at: mayShareRuns(pairing) ? 'together' : 'alone' });
}

export function mayShareRuns({ group, reach, likelyKiller }: Omit<Pairing, 'writes'>): boolean {
  // One that is known to die would only spoil the run.
  if (likelyKiller) return false;
  // Code in a shared fixture or a teardown often checks what other code has done, so its mutants would mask many others.
  if (reach.scope === 'group') return false;
  // A flaky test has to meet each mutant by itself.
  return [...group.tests.values()].every(({ flaky }) => flaky === undefined);
}

/** Whether a test that never reaches the mutant could still notice it. */
export function actsBeyondItsTests({ reach, writes }: Pick<Pairing, 'reach' | 'writes'>): boolean {
  return writes || reach.scope !== 'test';
}

function isMostOf(group: GroupProfile, tests: TestProfile[]): boolean {
  const ms = timeOf(group, tests);
  return ms > QUICK_MS && 2 * ms > timeOf(group, nearTestsOf(group) ?? [...group.tests.values()]);
}

/** Undefined unless that test is still being tried, or has killed. */
function tryLikelyKiller(pairing: Pairing, attempts: readonly Attempt[], stage: Stage): Move | undefined {
  const { likelyKiller: test, reach } = pairing;
  if (!test || !judges(test) || !test.rerunnable || reach.scope === 'load' || !reach.tests.includes(test)) return undefined;
  const weight = weigh(pairing, attempts, warm([test], { patient: false }));
  return isDecisive(weight) ? moveFor(weight, stage) : undefined;
}

/** A test that ran into the early step limit gets the whole limit. */
function followLoop(pairing: Pairing, id: TestId, attempts: readonly Attempt[]): Move {
  const test = pairing.group.tests.get(showTest(id));
  if (!test || !judges(test)) return advance({ at: 'alone' });
  const weight = weigh(pairing, attempts, warm([test], { patient: true }));
  if (isDecisive(weight)) return moveFor(weight, 'stopped');
  // A long loop that ends would stop the rehearsal of every batch that held it.
  return weight.kind === 'passed' ? wholeGroup(pairing, 'stopped', attempts) : advance({ at: 'alone' });
}

/** The cheapest run that shows all that a mutant does to a group. In a suite of many files, the far ones meet it in its batch. */
export function cheapestWholeRun(group: GroupProfile, writes: boolean): Search {
  const { state, reloads, hasEndHooks, jumps } = group;
  const near = nearTestsOf(group);
  // Only a clean process shows what its end makes of the state.
  const mayReload = state === 'shared' && reloads !== false && !(hasEndHooks && writes) && !waitsLong(group);
  // A fork is as cheap on the clean rung, unless it can leave out files or waits.
  const mayFork = state === 'forked' && (near !== undefined || jumps === true);
  return mayReload || mayFork ? { rung: 'reload', tests: near, patient: true } : CLEAN_RUN;
}

const CLEAN_RUN: Search = { rung: 'clean', tests: undefined, patient: true };

function wholeGroup(pairing: Pairing, at: 'stopped' | 'alone' | 'suspect', attempts: readonly Attempt[]): Move {
  const first = at === 'alone' ? cheapestWholeRun(pairing.group, pairing.writes) : CLEAN_RUN;
  for (const run of unique([first, CLEAN_RUN])) {
    const weight = weigh(pairing, attempts, run);
    if (isDecisive(weight)) return moveFor(weight, at);
    if (weight.kind !== 'passed' || (!weight.acted && isJudged(pairing))) continue;
    // Whatever failed its batch is not in this group by itself.
    if (at === 'suspect' && isJudged(pairing)) break;
    return afterFlakyTests(pairing, attempts, run.rung === 'clean' ? 'survived' : 'batch');
  }
  return advance({ at: 'cold' });
}

/** A flaky test earns no kill, but one pass of it shows that it does not notice the mutant. */
function afterFlakyTests({ group, reach }: Pairing, attempts: readonly Attempt[], at: 'batch' | 'survived'): Move {
  const concerned = reach.scope === 'test' ? reach.tests : [...group.tests.values()];
  for (const test of concerned.filter(({ flaky }) => flaky !== undefined)) {
    const rung: Rung = group.state === 'shared' && at === 'batch' ? 'reload' : 'clean';
    const run: Run = { purpose: 'search', rung, tests: [test], patient: true };
    const results = resultsOf(attempts, run);
    if (results.some(({ kind }) => kind === 'passed')) continue;
    if (results.length < RUNS_OF_A_FLAKY_TEST) return { kind: 'run', run };
    return advance({ at: 'unmeasured', reason: `only a flaky test fails on it: ${showTest(test.id)}` });
  }
  return advance({ at });
}

/** Whether a test that is not flaky can be infected. */
export function isJudged({ reach }: Pick<Pairing, 'reach'>): boolean {
  return reach.scope !== 'test' || reach.tests.some(judges);
}

function warm(tests: TestProfile[], { patient }: Pick<Search, 'patient'>): Search {
  return { rung: 'warm', tests, patient };
}

type Decisive = Extract<Weight, { kind: 'run' | 'investigate' | 'kill' }>;

function isDecisive(weight: Weight): weight is Decisive {
  return weight.kind === 'run' || weight.kind === 'investigate' || weight.kind === 'kill';
}

function moveFor(weight: Decisive, stage: Stage): Move {
  if (weight.kind !== 'kill') return weight;
  const { id, cause, quit } = weight.failure;
  return advance({ at: 'killed', test: id, cause, stage, ...(quit && { quit }) });
}
