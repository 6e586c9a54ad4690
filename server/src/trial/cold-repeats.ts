/**
 * How often a plain command must fail on a mutant. Each repeat costs a run of the whole suite, and no control can single out
 * the test that failed, so the count goes by what the tests' text shows that they touch.
 */
import type { Exposure } from './profile.ts';

/** Before any kill stands, the command has passed at least this often. */
const LEAST_PASSES = 5;
const ACCEPTED_RISK: Record<Exposure, number> = { none: 2e-2, clock: 1e-3, chance: 1e-5 };
/** Each costs a whole deadline. */
const MOST_HANGS = 3;

/** The chance that a flaky test passes so often and then fails so often in a row, at the rate of flaking that makes it likeliest. */
function riskOf(passes: number, failures: number): number {
  const rate = failures / (passes + failures);
  return rate ** failures * (1 - rate) ** passes;
}

export function coldFailuresNeeded(exposure: Exposure, passes: number, stop?: 'clock' | 'death'): number {
  if (exposure === 'none' && !stop) return 1;
  let failures = 1;
  while (riskOf(Math.max(passes, LEAST_PASSES), failures) > ACCEPTED_RISK[exposure]) failures++;
  // A stalled machine overruns a deadline, and a short one kills a process, whatever the test touches.
  return stop === 'clock' ? Math.min(Math.max(failures, 2), MOST_HANGS) : Math.max(failures, stop ? 2 : 1);
}
