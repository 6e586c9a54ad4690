/** How often a test must fail on a mutant before that is no accident. */
import type { Retest } from '../runner/protocol.ts';
import type { Failure } from './moves.ts';
import type { GroupProfile, TestProfile } from './profile.ts';

/** A test that has passed this often is trusted with one failure fewer. One that flakes one time in ten gets this far in one audit of 200. */
const PASSES_OF_A_TRUSTED_TEST = 50;

export function failuresNeeded({ test, stop }: Pick<Failure, 'test' | 'stop'>): number {
  // Steps are counted, so a loop that ran away would do so again.
  if (stop === 'steps') return 1;
  // A stalled machine overruns one deadline, and one that is short of memory kills one process.
  if (stop === 'clock' || (stop === 'death' && !test)) return 2;
  if (!test) return 1;
  return test.passes >= PASSES_OF_A_TRUSTED_TEST ? 2 : 3;
}

/** A new process meets nothing of the last one, so one control serves all of a test's kills. */
export function isControlled({ alone }: TestProfile, { state, meetsServer }: GroupProfile): boolean {
  return state === 'new' && alone === 'passes' && !meetsServer;
}

/** What the runner does at once if this test fails: a control, and then the repeats. */
export function retestsOf(test: TestProfile, group: GroupProfile): Retest[] {
  const repeats = new Array<Retest>(failuresNeeded({ test }) - 1).fill('on');
  return isControlled(test, group) ? repeats : ['off', ...repeats];
}
