/**
 * The one rule for a kill: a test fails with the mutant on, passes with it off, and fails again with it on.
 * The runner usually shows all that in one request. Where it could not, this asks for the control and the repeats one by one.
 */
import { showTest } from '../verdict/test-id.ts';
import type { Attempt, Failure, Move, Pairing, Run, RunResult } from './moves.ts';
import type { Control, TestProfile } from './profile.ts';
import { failuresNeeded } from './repeats.ts';

export type Search = Omit<Run, 'purpose'>;

export type Weight =
  /** More is needed first. */
  | Exclude<Move, { kind: 'advance' }>
  | { kind: 'kill'; failure: Failure }
  | { kind: 'passed'; acted: boolean }
  /** A loop ran into the early step limit. */
  | { kind: 'stopped'; test: TestProfile | undefined }
  /** This rung cannot say. */
  | { kind: 'doubt'; test?: TestProfile | undefined };

export function resultsOf(attempts: readonly Attempt[], wanted: Run): RunResult[] {
  const isWanted = ({ purpose, rung, tests, patient }: Run): boolean =>
    purpose === wanted.purpose &&
    rung === wanted.rung &&
    patient === wanted.patient &&
    tests?.length === wanted.tests?.length &&
    (tests ?? []).every((test, index) => test === wanted.tests?.[index]);
  return attempts.filter(({ run }) => isWanted(run)).map(({ result }) => result);
}

export function weigh(pairing: Pairing, attempts: readonly Attempt[], search: Search): Weight {
  const run: Run = { ...search, purpose: 'search' };
  const [result] = resultsOf(attempts, run);
  if (!result) return { kind: 'run', run };
  if (result.kind === 'passed') return result;
  if (result.kind !== 'failed') return { kind: 'doubt' };

  const { test } = result;
  if (result.stop === 'steps' && !search.patient && !result.isStuck) return { kind: 'stopped', test };
  if (!result.acted) return { kind: 'doubt', test };
  if (result.isRetested) return { kind: 'kill', failure: result };
  // The control may have filled a cache that spared the repeat, but the test may as well be flaky.
  if (result.isInconsistent && test && !test.investigated) return { kind: 'investigate', test, isAlone: true };

  const byItself = verify(pairing, attempts, { run, again: { ...run, tests: test ? [test] : [] }, failure: result });
  // The test may need those that ran before it, and a run of the whole group has them.
  const hadAllTests = search.rung !== 'warm';
  return byItself.kind === 'doubt' && hadAllTests ? verify(pairing, attempts, { run, again: run, failure: result }) : byItself;
}

interface Verification {
  /** The run that failed, and the tests that are run for its control and its repeats. */
  run: Run;
  again: Run;
  failure: Failure;
}

function verify(pairing: Pairing, attempts: readonly Attempt[], verification: Verification): Weight {
  const { run, again, failure } = verification;
  const { test } = failure;
  const isAlone = again !== run;
  const doubt: Weight = { kind: 'doubt', test };
  const perhapsFlaky: Weight = test && !test.investigated ? { kind: 'investigate', test, isAlone } : doubt;

  const controlRun: Run = { ...again, purpose: 'control' };
  const [made] = resultsOf(attempts, controlRun);
  const control = made?.kind === 'control' ? made.control : knownControl(pairing, verification);
  if (!control) return { kind: 'run', run: controlRun };
  if (control === 'fails') return perhapsFlaky;
  // Among chosen tests, one may have to do what an earlier test does in the suite, or be spared work by what a run has left.
  if (control === 'differs' && (run.rung === 'warm' || pairing.group.state === 'shared')) return doubt;

  const repeatRun: Run = { ...again, purpose: 'repeat' };
  const repeats = resultsOf(attempts, repeatRun);
  const isAlike = (each: RunResult): boolean => each.kind === 'failed' && showTest(each.id) === showTest(failure.id);
  if (!repeats.every(isAlike)) return isAlone && run.rung !== 'warm' ? doubt : perhapsFlaky;
  return 1 + repeats.length < failuresNeeded(failure) ? { kind: 'run', run: repeatRun } : { kind: 'kill', failure };
}

/** Where runs share no state, a control would only repeat the baseline, or one that has run for another mutant. */
function knownControl({ group }: Pairing, { run, again, failure }: Verification): Control | undefined {
  const sharesState = group.meetsServer === true || (group.state === 'shared' && run.rung !== 'clean');
  const mayBeTheMachine = failure.stop === 'clock' || failure.stop === 'death';
  if (sharesState || mayBeTheMachine) return undefined;
  if (!failure.test) return failure.id.name === '' && group.state === 'forked' ? 'passes' : undefined;
  return again === run ? 'passes' : failure.test.alone;
}
