/** Says what was measured about a test, a function or a whole verdict, and no more than that. */
import { groupBy, sum } from '../support/collections.ts';
import { graded, countCauses, countOutcomes } from '../verdict/grading.ts';
import type { JudgedFunction, JudgedTest, Verdict } from '../verdict/verdict.ts';
import { count } from './wording.ts';

const WHY: Record<NonNullable<JudgedTest['why']>, string> = {
  skipped: 'It is skipped, so it checks nothing',
  'no-example': 'No example got through its filters, so the property checked nothing',
  'no-call': 'No example got through to the audited code that it calls',
  'no-mutant': 'It reaches no planted fault',
  budget: 'None of its assertions failed on the faults that it had time to meet',
  'out-of-time': 'The time budget ran out before it was measured',
  partial: 'Only some functions were audited, so it was not measured',
  unsteady: 'It does not pass reliably enough to be measured',
};
const PASSES_WITH_FAKES = 'passes when each audited function that it calls is replaced by a fake';

export function describeTest({ strength, why, reached, passesWithFakes }: JudgedTest): string {
  if (strength === 'discriminating')
    return passesWithFakes ? `It still ${PASSES_WITH_FAKES}` : 'One of its assertions fails on a planted fault';
  const finding = why
    ? WHY[why]
    : `None of its assertions fails on the ${reached ? count(reached, 'planted fault') : 'planted faults'} that it reaches`;
  return passesWithFakes ? `${finding}, and it ${PASSES_WITH_FAKES}` : finding;
}

/** What its fakes showed, where that speaks against its tests. */
export function describeFakes({ pseudoTested, failingFake }: JudgedFunction): string | undefined {
  if (failingFake === 'survived') return 'Its tests pass even when it always fails';
  return pseudoTested ? 'Its tests pass even when its whole body is replaced by a constant' : undefined;
}

export function countsIn(counts: Record<string, number>): string {
  const parts = Object.entries(counts).filter(([, number]) => number > 0);
  return parts.map(([name, number]) => `${number} ${name}`).join(', ') || 'none';
}

/** The evidence beside the kill rate, as labelled rows. */
export function evidenceRows({ mutants: all, files, tests, functions, protection, run }: Verdict): [string, string][] {
  const mutants = graded(all);
  const { killed, survived, uncovered, ...others } = countOutcomes(mutants);
  const tally = <Item>(items: Item[], keyOf: (item: Item) => string): Record<string, number> =>
    Object.fromEntries([...groupBy(items, keyOf)].map(([key, own]) => [key, own.length]));
  const covered = files.filter(({ executableLines }) => executableLines !== undefined);
  const lines = sum(covered.map(({ executableLines = 0 }) => executableLines));
  const unrun = sum(covered.map(({ uncoveredLines }) => uncoveredLines.length));
  const properties = tests.filter(({ kind }) => kind === 'property');
  const exercised = properties.filter(({ strength }) => strength !== 'unexercised');
  const faked = tests.filter(({ passesWithFakes }) => passesWithFakes).length;
  const pseudoTested = functions.filter((each) => each.pseudoTested).length;
  const isCold = tests.length === 0 && run.suites.some(({ path }) => path === 'cold');
  const rows: [string, string | false][] = [
    ['Kills by cause', killed > 0 ? countsIn(countCauses(mutants)) : 'none'],
    ['Missed', countsIn({ survived, uncovered })],
    ['Not counted', sum(Object.values(others)) > 0 && countsIn(others)],
    ['Lines', covered.length > 0 ? `${lines - unrun} of ${count(lines, 'executable line')} ran` : 'not measured'],
    [
      'Tests',
      isCold
        ? 'not measured: a plain command does not name its tests'
        : countsIn(tally(tests, ({ strength }) => strength)) +
          (faked > 0 ? `; ${count(faked, 'passes', 'pass')} with fakes` : ''),
    ],
    [
      'Properties',
      properties.length > 0 &&
        `${exercised.length} of ${properties.length} exercised, by ${count(sum(exercised.map(({ examples = 0 }) => examples)), 'example')}`,
    ],
    [
      'Functions',
      functions.length > 0 &&
        countsIn(tally(functions, (each) => each.protection.replace(/-.*/, ''))) +
          (pseudoTested > 0 ? `; ${pseudoTested} pseudo-tested` : ''),
    ],
    ['Protection', protection],
  ];
  return rows.filter((row): row is [string, string] => row[1] !== false);
}

/** Such as "3, 7-9". */
export function lineRanges(lines: number[]): string {
  return lines
    .map((line, index) => (lines[index - 1] !== line - 1 ? `, ${line}` : lines[index + 1] === line + 1 ? '' : `-${line}`))
    .join('')
    .slice(2);
}
