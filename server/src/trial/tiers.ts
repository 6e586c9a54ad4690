/** The order in which the tests that a mutant infects are tried. */
import { unique, spreadOver, groupBy } from '../support/collections.ts';
import { timeOf, waitsOf, type GroupProfile, type TestProfile } from './profile.ts';

const FEW = 16;
/** Tests that take less than this in all are not worth a second request. */
const ONE_REQUEST_MS = 30;
const SHORT_WAIT_MS = 25;

/** The rows of one table tend to notice the same mutants. */
export function tableOf({ id: { file, name } }: TestProfile): string {
  return `${file} ${name.replace(/\[.*\]$/s, '')}`;
}

/** Tests that wait go after those that do not. Of many, a few that differ from each other go first. */
export function tiersOf(tests: TestProfile[], group: GroupProfile): TestProfile[][] {
  const waitClass = (test: TestProfile): number => Math.ceil(Math.log2(Math.max(1, waitsOf(group, [test]) / SHORT_WAIT_MS)) / 2);
  return [...groupBy(tests, waitClass)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, tier]) => {
      if (tier.length <= FEW || timeOf(group, tier) < ONE_REQUEST_MS) return [tier];
      const first = new Set(sampleOf(tier));
      return [tier.filter((test) => first.has(test)), tier.filter((test) => !first.has(test))];
    });
}

/** One row of each table, and of those one for each amount of code reached, spread from the least to the most. */
function sampleOf(tests: TestProfile[]): TestProfile[] {
  const firstOfEach = (keyOf: (test: TestProfile) => unknown, some: TestProfile[]): TestProfile[] =>
    [...groupBy(some, keyOf).values()].flatMap((alike) => alike.slice(0, 1));
  const rows = firstOfEach(tableOf, tests);
  const varied = firstOfEach(({ reached }) => reached.size, rows).sort((a, b) => a.reached.size - b.reached.size);
  return unique([...spreadOver(varied, FEW), ...spreadOver(rows, FEW)]).slice(0, FEW);
}
