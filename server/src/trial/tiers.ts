/** The order in which the tests that reach a mutant are tried. Counts alone decide it. */
import { groupBy } from '../support/collections.ts';
import type { GroupProfile, TestProfile } from './profile.ts';

/** A run on loaded code costs little more than its tests. A fork or a process costs as much as several. */
const MOST_AT_FIRST = { shared: 200, forked: 16, new: 16 };
const FEW = 16;
const SHORT_WAIT_MS = 25;

/** The rows of one table tend to notice the same mutants. */
export function tableOf({ id: { file, name } }: TestProfile): string {
  return `${file} ${name.replace(/\[.*\]$/s, '')}`;
}

/** Tests that wait go after those that do not. Of many, one row of each of the cheapest tables goes first. */
export function tiersOf(tests: TestProfile[], state: GroupProfile['state']): TestProfile[][] {
  const waitClass = ({ waitedMs }: TestProfile): number => Math.ceil(Math.log2(Math.max(1, waitedMs / SHORT_WAIT_MS)) / 2);
  return [...groupBy(tests, waitClass)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, tier]) => {
      if (tier.length <= MOST_AT_FIRST[state]) return [tier];
      const firstRows = [...groupBy(tier, tableOf).values()].flatMap((rows) => rows.slice(0, 1));
      const first = new Set(firstRows.sort((a, b) => a.reached.size - b.reached.size || a.steps - b.steps).slice(0, FEW));
      return [tier.filter((test) => first.has(test)), tier.filter((test) => !first.has(test))];
    });
}
