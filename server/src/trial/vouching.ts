/** A flaky test can fail twice or thrice in a row. So the tests that have killed are run some more with no mutant, all at once. */
import type { Language } from '../languages/language.ts';
import { passesIn, failuresIn } from '../runner/protocol.ts';
import type { Worker } from '../runner/worker.ts';
import { showTest } from '../verdict/test-id.ts';
import { Budget } from './budget.ts';
import { carryOut } from './orders.ts';
import { judges, type GroupProfile, type TestProfile } from './profile.ts';
import { GroupRuns } from './runs.ts';

const LEAST_PASSES = 5;
/** Quick tests are given many more, for as long as that costs next to nothing. */
const MOST_PASSES = 60;
const SPARE_SECONDS = { forEachGroup: 0.1, inAll: 2 };

export async function vouchFor(
  killers: TestProfile[],
  worker: Worker,
  group: GroupProfile,
  language: Language,
  groupCount: number,
): Promise<void> {
  const spare = new Budget(Math.min(SPARE_SECONDS.forEachGroup, SPARE_SECONDS.inAll / groupCount));
  const needsPass = (test: TestProfile): boolean =>
    judges(test) && test.rerunnable && !test.investigated && test.passes < (spare.isSpent ? LEAST_PASSES : MOST_PASSES);
  for (let run = 0; run < MOST_PASSES && killers.some(needsPass); run++) {
    const report = await carryOut(worker, group, language, { rung: 'warm', mutants: [], tests: killers.filter(needsPass) });
    const [failure] = failuresIn(report);
    const failed = failure && group.tests.get(showTest(failure.id));
    if (failed) await new GroupRuns(worker, group, language).investigate(failed, true);
    else if (failure || passesIn(report) === 0) return;
  }
}
