/** What every form of a survey's report says. */
import { posix } from 'node:path';
import { quote } from '../../jail/quote.ts';
import type { Estimate, Survey } from '../../verdict/survey.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { count, quoted } from '../wording.ts';

const MOST_PLACES = 10;
const MOST_FOLDERS = 15;
const NEARLY_ALL = 0.9;
const WIDE_RANGE = 0.4;

export const HOW_IT_IS_MEASURED =
  'Corral plants small faults in the code, and runs the tests against a random sample of them. The rate is the share that the tests catch. Each range holds the true rate 19 times in 20.';

const whole = (rate: number): number => Math.round(100 * rate);

const saysNothing = ({ low, high }: Estimate): boolean => high - low > NEARLY_ALL;

export function describeRate(estimate: Estimate): string {
  const { killRate } = estimate;
  return killRate === null || saysNothing(estimate) ? 'unknown' : `${whole(killRate)}%`;
}

/** Rounded outward, so that it never claims more than is known. */
export function describeRange(estimate: Estimate): string {
  const { killRate, low, high } = estimate;
  if (killRate === null || saysNothing(estimate)) return '';
  return high - low < 1e-9 ? 'exact' : `${Math.floor(100 * low + 1e-9)} to ${Math.ceil(100 * high - 1e-9)}%`;
}

export function headlineOf({ estimate }: Survey): string {
  if (estimate.mutants === 0) return 'There is no code here to plant faults in.';
  if (estimate.killRate === null || saysNothing(estimate)) return 'Too little could be tried to estimate a rate.';
  const range = describeRange(estimate);
  return range === 'exact'
    ? `The tests catch ${describeRate(estimate)} of the planted faults.`
    : `The tests catch about ${describeRate(estimate)} of the planted faults (${range}).`;
}

export function describeSample({ estimate: { mutants, tried, uncovered }, files }: Survey): string {
  const unrun = uncovered > 0 ? `${uncovered.toLocaleString('en')} are in code that no test runs, and ` : '';
  return `Of ${count(mutants, 'fault')} in ${count(files.length, 'file')}, ${unrun}${(tried - uncovered).toLocaleString('en')}${unrun && ' more'} were tried.`;
}

/** Undefined for a first survey. */
export function describeTrend({ trend }: Survey): string | undefined {
  const [before, now] = [trend.at(-2), trend.at(-1)];
  if (!before || !now) return undefined;
  const overlaps = before.low <= now.high && now.low <= before.high;
  return `The survey of ${before.time.slice(0, 10)} found ${describeRate(before)}.${overlaps ? ' The two ranges overlap, so a difference may be chance.' : ''}`;
}

export type PlaceToStart = Survey['files'][number] & { gap: Gap | undefined };

/** The files that are most in need, each with the worst gap that the sample found in it. */
export function placesToStart({ files, gaps }: Survey): PlaceToStart[] {
  return files
    .filter(({ killRate, tried }) => tried > 0 && killRate !== null && killRate !== 1)
    .slice(0, MOST_PLACES)
    .map((file) => ({ ...file, gap: gaps.find((gap) => gap.file === file.file) }));
}

export function describeExample({ message, file, location }: Gap): string {
  return message.includes(file) ? message : `Line ${location.start.line}: ${message}`;
}

/** The largest, by path. One that is nearly all of its parent says nothing new, nor do the parts of one that no test runs. */
export function mainFolders({ folders, estimate }: Survey, most = MOST_FOLDERS): Survey['folders'] {
  const byPath = new Map(folders.map((each) => [each.folder, each]));
  const parts = folders.filter(({ folder, mutants }) => {
    const parent = byPath.get(posix.dirname(folder)) ?? estimate;
    return mutants < NEARLY_ALL * parent.mutants && parent.uncovered < NEARLY_ALL * parent.mutants;
  });
  const largest = parts.toSorted((a, b) => b.mutants - a.mutants).slice(0, most);
  return parts.filter((each) => largest.includes(each));
}

export function nextStepOf(survey: Survey): string {
  const [first] = placesToStart(survey);
  const { tried, mutants, low, high } = survey.estimate;
  const again =
    high - low > WIDE_RANGE
      ? 'The sample is too small to say much. Survey again, or give a larger --budget.'
      : 'Survey again to narrow the ranges.';
  const steps = [
    ...(first ? [`See all the gaps of a file with ${quoted(`corral audit ${quote(first.file)}`, Infinity)}.`] : []),
    ...(tried > 0 && tried < mutants ? [again] : []),
  ];
  return steps.join(' ');
}
