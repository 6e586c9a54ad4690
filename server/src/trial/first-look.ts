/** Where one process holds a whole suite, its near files are searched by themselves first. This keeps what still holds of that. */
import { showTest } from '../verdict/test-id.ts';
import type { Case, Ranked } from './climb.ts';
import { judges, type GroupProfile } from './profile.ts';
import { reachesTheSame } from './shortcuts.ts';

/** A test may run otherwise once the whole suite is there, as when a far file sets a variable. What it showed then counts for nothing. */
export function carryOver({ group: firstLook, rank }: Ranked, whole: GroupProfile, cases: Case[]): void {
  const unchanged = new Set<string>();
  for (const [key, { reached, passes, flaky }] of firstLook.tests) {
    const test = whole.tests.get(key);
    if (!test) continue;
    test.passes += passes;
    if (flaky !== undefined) test.flaky = flaky;
    if (judges(test) && reachesTheSame(test, [...reached])) unchanged.add(key);
  }
  const areAllUnchanged = [...firstLook.tests].every(([key, test]) => unchanged.has(key) || !judges(test));
  const seen = new Set([...whole.tests.values()].filter(({ id }) => firstLook.files?.includes(id.file)));

  for (const each of cases) {
    const standing = each.standings[rank];
    if (standing?.at === 'killed' && unchanged.has(showTest(standing.test)) && whole.reach.has(each.number)) continue;
    const hasPassed = standing?.at === 'batch' && areAllUnchanged;
    each.passedTests[rank] = hasPassed ? seen : undefined;
    each.standings[rank] = undefined;
  }
}
