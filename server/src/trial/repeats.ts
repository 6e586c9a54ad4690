/** How often a test must fail on a mutant before that is no accident. */
import type { Exposure, TestProfile } from './profile.ts';

/** A test earns no kill until it has passed this often. */
const LEAST_PASSES = 5;
const ACCEPTED_RISK: Record<Exposure, number> = { none: 2e-2, clock: 1e-3, chance: 1e-5 };
/** Each costs a whole deadline. */
const MOST_HANGS = 3;

/** The chance that a flaky test passes so often and then fails so often in a row, at the rate of flaking that makes it likeliest. */
function riskOf(passes: number, failures: number): number {
  const rate = failures / (passes + failures);
  return rate ** failures * (1 - rate) ** passes;
}

export function failuresNeeded(exposure: Exposure, passes: number, stop?: 'steps' | 'clock' | 'death'): number {
  if (stop === 'steps') return 1;
  let failures = 1;
  while (riskOf(Math.max(passes, LEAST_PASSES), failures) > ACCEPTED_RISK[exposure]) failures++;
  // A stalled machine overruns a deadline, and a short one kills a process, whatever the test touches.
  return stop === 'clock' ? Math.min(Math.max(failures, 2), MOST_HANGS) : Math.max(failures, stop ? 2 : 1);
}

/** Each pass spares repeats for all of a test's kills, and one that has killed often is likely to kill as often again. */
export function needsPasses({ exposure, passes, kills }: TestProfile, stop?: 'steps' | 'clock' | 'death'): boolean {
  return passes < LEAST_PASSES || failuresNeeded(exposure, passes + kills + 1, stop) < failuresNeeded(exposure, passes, stop);
}
