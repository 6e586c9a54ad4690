/** Weighs one run of the ladder: a failure is a kill only once a control has passed and the failure has come again. */
import { showTest } from '../verdict/test-id.ts';
import type { Attempt, Failure, Move, Pairing, Run, RunResult } from './moves.ts';
import type { TestProfile } from './profile.ts';
import { failuresNeeded, needsPasses } from './repeats.ts';

export type Search = Pick<Run, 'rung' | 'tests' | 'patient'>;

export type Weight =
  /** More is needed first. */
  | Exclude<Move, { kind: 'advance' }>
  | { kind: 'kill'; failure: Failure }
  | { kind: 'passed'; acted: boolean }
  /** A first look ran into its step limit. */
  | { kind: 'stopped'; test: TestProfile | undefined }
  /** This rung cannot say. `isSpoilt` is set where the test fails whatever the mutant does. */
  | { kind: 'doubt'; test?: TestProfile | undefined; isSpoilt?: boolean };

export function resultsOf(attempts: readonly Attempt[], wanted: Run): RunResult[] {
  const isWanted = ({ purpose, rung, tests, patient, round }: Run): boolean =>
    purpose === wanted.purpose &&
    rung === wanted.rung &&
    patient === wanted.patient &&
    round === wanted.round &&
    tests?.length === wanted.tests?.length &&
    (tests ?? []).every((test, index) => test === wanted.tests?.[index]);
  return attempts.filter(({ run }) => isWanted(run)).map(({ result }) => result);
}

export function weigh(pairing: Pairing, attempts: readonly Attempt[], search: Search, round = 0): Weight {
  const run: Run = { ...search, purpose: 'search', round };
  const [result] = resultsOf(attempts, run);
  if (!result) return { kind: 'run', run };
  if (result.kind === 'unclear') return { kind: 'doubt' };
  if (result.kind === 'passed') return result;
  if (result.stop === 'steps' && !search.patient && !result.isStuck) return { kind: 'stopped', test: result.test };

  const { test } = result;
  let weight: Weight = { kind: 'doubt', test, isSpoilt: true };
  // The test by itself is the cheap check. One that needs the tests before it gets the whole group, if that is what ran.
  if (result.acted) weight = verify(pairing, attempts, { ...run, tests: test ? [test] : [] }, result);
  if (result.acted && weight.kind === 'doubt' && !search.tests) weight = verify(pairing, attempts, run, result);
  const mayBeSpoilt = weight.kind === 'doubt' && weight.isSpoilt && sharesState(pairing, run);
  return mayBeSpoilt && round === 0 ? weigh(pairing, attempts, search, 1) : weight;
}

function sharesState({ group }: Pairing, { rung }: Run): boolean {
  return group.meetsServer === true || (group.state === 'shared' && rung !== 'clean');
}

/** Where runs share no state, a control would only repeat the baseline, or one that has run for another mutant. */
function knownControl({ group }: Pairing, run: Run, { id, test }: Failure): TestProfile['alone'] {
  const passedInBaseline = { detour: [] };
  if (!test) return id.name === '' && group.state === 'forked' ? passedInBaseline : undefined;
  if (!run.tests) return passedInBaseline;
  return group.state === 'shared' ? undefined : test.alone;
}

function verify(pairing: Pairing, attempts: readonly Attempt[], run: Run, failure: Failure): Weight {
  const { test, stop } = failure;
  const [isShared, isAlone] = [sharesState(pairing, run), run.tests !== undefined];
  const control: Run = { ...run, purpose: 'control' };
  const controls = resultsOf(attempts, control);
  const known = isShared || stop ? undefined : knownControl(pairing, run, failure);
  const doubt = (mayFlake: boolean, isSpoilt: boolean): Weight =>
    test && mayFlake && !test.investigated ? { kind: 'investigate', test } : { kind: 'doubt', test, isSpoilt };

  if (known === 'fails') return doubt(false, false);
  if (controls.some(({ kind }) => kind !== 'passed')) return doubt(test?.exposure !== 'none' || run.rung === 'clean', true);
  if (isShared && controls.some((each) => each.kind === 'passed' && each.missedCode)) return doubt(false, true);
  if ((controls.length === 0 && !known) || (test && needsPasses(test, stop))) return { kind: 'run', run: control };

  // By itself a test may have to do what an earlier one does in the suite. A mutant that keeps it from that shows nothing.
  const detour = known?.detour ?? controls.flatMap((each) => (each.kind === 'passed' && isAlone ? (each.detour ?? []) : []));
  const repeat: Run = { ...run, purpose: 'repeat', ...(detour.length > 0 && { detour }) };
  const repeats = resultsOf(attempts, repeat);
  const isAlike = (each: RunResult): each is Failure => each.kind === 'failed' && showTest(each.id) === showTest(failure.id);
  if (!repeats.every(isAlike)) return doubt(failure.wasFirst || !isAlone || test?.exposure !== 'none', false);
  if (!repeats.every(({ keptDetour }) => keptDetour)) return doubt(false, false);

  const needed = test || stop ? failuresNeeded(test?.exposure ?? 'none', test?.passes ?? 0, stop) : 1;
  const mustRepeat = test !== undefined && stop !== 'steps' && (isShared || detour.length > 0 || (isAlone && !failure.wasFirst));
  return repeats.length < Math.max(needed - 1, Number(mustRepeat)) ? { kind: 'run', run: repeat } : { kind: 'kill', failure };
}
