/**
 * Chooses the next move for one mutant before one group of tests, from the profile and the runs so far. It is pure, and
 * nothing else decides. Any rung may kill. Only a clean process, running the whole group to its end, says `survived`.
 */
import type { Rung } from '../runner/worker.ts';
import { showTest } from '../verdict/test-id.ts';
import { resultsOf, type Search, weigh, type Weight } from './evidence.ts';
import type { Attempt, Move, Pairing, Run, Stage, Standing } from './moves.ts';
import { nearTestsOf, judges, type TestProfile, waitsLong, waitsOf } from './profile.ts';
import { tiersOf } from './tiers.ts';

/** After this many tests that could not say, the search gives way to the whole group. */
const MOST_SETBACKS = 3;
const RUNS_OF_A_FLAKY_TEST = 6;

const advance = (to: Standing): Move => ({ kind: 'advance', to });

export function nextMove(pairing: Pairing, from: Standing, attempts: readonly Attempt[]): Move {
  const move = moveFrom(pairing, from, attempts);
  const isMissed = move.kind === 'advance' && move.to.at !== 'killed' && move.to.at !== 'stopped';
  return isMissed && pairing.group.needsCold !== undefined ? advance({ at: 'cold' }) : move;
}

function moveFrom(pairing: Pairing, from: Standing, attempts: readonly Attempt[]): Move {
  if (from.at === 'search') return search(pairing, attempts);
  if (from.at === 'alone' || from.at === 'suspect') return wholeGroup(pairing, from.at, attempts);
  if (from.at !== 'stopped') return advance(from);
  const test = pairing.group.tests.get(showTest(from.test));
  const weight = test && judges(test) ? weigh(pairing, attempts, warm([test], true)) : undefined;
  if (weight && isDecisive(weight)) return moveFor(weight, 'stopped');
  // A long loop that ends would stop the rehearsal of every batch that held it.
  return weight?.kind === 'passed' ? wholeGroup(pairing, 'stopped', attempts) : advance({ at: 'alone' });
}

function wholeGroup(pairing: Pairing, at: Exclude<Stage, 'search'>, attempts: readonly Attempt[]): Move {
  const { state, reloads, hasEndHooks } = pairing.group;
  // A fork costs no more when it runs to the end, and only a clean process shows what its end makes of the state.
  const needsClean = reloads === false || (hasEndHooks && pairing.writes) || waitsLong(pairing.group);
  const mayReload = at === 'alone' && state === 'shared' && !needsClean;
  // The other test files seldom notice anything, so they meet the mutant in a batch.
  const near = mayReload || (at === 'alone' && state === 'forked') ? nearTestsOf(pairing.group) : undefined;
  if (near) {
    const weight = weigh(pairing, attempts, { rung: 'reload', tests: near, patient: true });
    if (isDecisive(weight)) return moveFor(weight, at);
    if (weight.kind === 'passed' && weight.acted) return afterFlakyTests(pairing, attempts, 'batch');
  }
  for (const rung of mayReload ? (['reload', 'clean'] as const) : (['clean'] as const)) {
    const weight = weigh(pairing, attempts, { rung, tests: undefined, patient: true });
    if (isDecisive(weight)) return moveFor(weight, at);
    if (weight.kind !== 'passed' || (!weight.acted && isJudged(pairing))) continue;
    // Whatever failed its batch is not in this group by itself.
    if (at === 'suspect' && isJudged(pairing)) break;
    return afterFlakyTests(pairing, attempts, rung === 'clean' ? 'survived' : 'batch');
  }
  return advance({ at: 'cold' });
}

/** The tests that the mutant infects, cheapest first, with nothing loaded again. If there is none, it survives with no run. */
function search(pairing: Pairing, attempts: readonly Attempt[]): Move {
  const { group, reach, writes } = pairing;
  const isShared = group.state === 'shared';
  const reaching = reach.tests.filter(judges);
  const usable = reach.scope === 'load' ? [] : reaching.filter(({ rerunnable }) => rerunnable);
  // A mutant that changes shared state can be masked by another in a batch, so it also meets the whole group alone.
  const goesAlone = writes || reach.scope !== 'test' || usable.length < reaching.length;
  const tiers = tiersOf(usable, group.state);
  const share = isShared ? 0 : usable.length / (nearTestsOf(group) ?? [...group.tests.values()].filter(judges)).length;
  const isWhole = share === 1 && tiers.length === 1 && !group.nearFiles;
  const [doubted, stopped] = [[] as (TestProfile | undefined)[], [] as (TestProfile | undefined)[]];
  let acted = false;

  // Where the whole group is to run anyway and costs little more, the later tiers would only run twice.
  const isCheap = (tier: TestProfile[]): boolean => share <= 0.5 && 2 * waitsOf(tier) <= waitsOf(group.tests.values());
  for (const tier of goesAlone ? tiers.filter((each, index) => index === 0 || isCheap(each)) : tiers) {
    for (let tests = tier; tests.length > 0 && doubted.length + stopped.length < MOST_SETBACKS;) {
      const look: Search = isWhole && tests === tier ? { rung: 'clean', tests: undefined, patient: false } : warm(tests, false);
      const weight = weigh(pairing, attempts, look);
      if (isDecisive(weight)) return moveFor(weight, 'search');
      if (weight.kind === 'passed' && weight.acted && !look.tests) return afterFlakyTests(pairing, attempts, 'survived');
      if (weight.kind === 'passed') acted ||= weight.acted;
      else (weight.kind === 'stopped' ? stopped : doubted).push(weight.test);
      tests = weight.kind === 'passed' || !weight.test ? [] : tests.filter((test) => test !== weight.test);
    }
  }
  if (stopped[0]) return advance({ at: 'stopped', test: stopped[0].id });
  if (!isJudged(pairing)) return afterFlakyTests(pairing, attempts, 'survived');
  const isCleared = acted && !goesAlone && doubted.length + stopped.length === 0;
  return isCleared ? afterFlakyTests(pairing, attempts, 'batch') : advance({ at: 'alone' });
}

/** A flaky test earns no kill, but one pass of it shows that it does not notice the mutant. */
function afterFlakyTests({ group, reach }: Pairing, attempts: readonly Attempt[], at: 'batch' | 'survived'): Move {
  const concerned = reach.scope === 'test' ? reach.tests : [...group.tests.values()];
  for (const test of concerned.filter(({ flaky }) => flaky !== undefined)) {
    const rung: Rung = group.state === 'shared' && at === 'batch' ? 'reload' : 'clean';
    const run: Run = { purpose: 'search', rung, tests: [test], patient: true, round: 0 };
    const results = resultsOf(attempts, run);
    if (results.some(({ kind }) => kind === 'passed')) continue;
    if (results.length < RUNS_OF_A_FLAKY_TEST) return { kind: 'run', run };
    return advance({ at: 'unmeasured', reason: `only a flaky test fails on it: ${showTest(test.id)}` });
  }
  return advance({ at });
}

/** Whether a test that is not flaky can be infected. */
function isJudged({ reach }: Pairing): boolean {
  return reach.scope !== 'test' || reach.tests.some(judges);
}

function warm(tests: TestProfile[], patient: boolean): Search {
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
