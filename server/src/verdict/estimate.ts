/**
 * Estimates a kill rate from a random sample of each file's mutants. Those in code that no test runs are known to be missed, so the
 * sample speaks only for the rest, and each file counts by how many of those it has.
 */
import { sum, onceFor } from '../support/collections.ts';
import { isMissed } from './grading.ts';
import type { Estimate, Rating } from './survey.ts';
import type { Result } from './verdict.ts';

/** For a range that holds the truth 95% of the time. */
const Z = 1.96;
/** For ranking, a file's small sample is pulled toward the project's rate by so many made-up mutants. */
const PULL = 2;

/** `uncounted` is invalid or ignored. `unknown` is one whose turn came, but that has no outcome. */
export type Draw = 'caught' | 'missed' | 'uncounted' | 'unknown';

export interface FileSample {
  mutants: number;
  uncovered: number;
  draws: Draw[];
  /** False if its tests could not be run, so that its mutants could all be caught or all be missed. */
  isJudged: boolean;
}

export function drawOf(result: Result | undefined): Draw {
  if (!result) return 'unknown';
  if (result.outcome === 'killed') return 'caught';
  if (isMissed(result)) return 'missed';
  return result.outcome === 'unmeasured' ? 'unknown' : 'uncounted';
}

/** A mutant's turn in the sample. `population` is how many mutants of its file the tests run. */
export interface Turn {
  file: string;
  population: number;
  draw: Draw;
}

/**
 * How many of these turns, in the order in which they were due, make up the sample. Quick kills are known sooner than slow survivors,
 * so the known ones alone would flatter the tests. This is the beginning of the list that gives the narrowest margin, unknown ones included.
 * Each file counts by its population, as it does in the estimate, so an unknown draw from a one-line file costs little.
 */
export function sampleSizeOf(turns: Turn[]): number {
  let best = { size: 0, margin: Infinity };
  const files = new Map<string, { draws: number; unknown: number }>();
  const total = { population: 0, scatter: 0, unknown: 0 };
  for (const [index, { file, population, draw }] of turns.entries()) {
    const before = files.get(file);
    const now = { draws: (before?.draws ?? 0) + 1, unknown: (before?.unknown ?? 0) + Number(draw === 'unknown') };
    files.set(file, now);
    if (!before) total.population += population;
    total.scatter += population ** 2 * (1 / now.draws - (before ? 1 / before.draws : 0));
    total.unknown += population * (now.unknown / now.draws - (before ? before.unknown / before.draws : 0));
    const margin = (Math.sqrt(total.scatter) + total.unknown / 2) / total.population;
    if (margin <= best.margin && 2 * total.unknown < total.population) best = { size: index + 1, margin };
  }
  return best.size;
}

/** Wilson's score interval. */
function rangeAround(rate: number, sampleSize: number): [low: number, high: number] {
  const spread = (Z * Z) / sampleSize;
  const middle = (rate + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * rate * (1 - rate) + (spread * spread) / 4) / (1 + spread);
  return [Math.max(0, middle - half), Math.min(1, middle + half)];
}

const runOf = ({ mutants, uncovered }: FileSample): number => mutants - uncovered;

/** Among the mutants that tests run. `counted` is the share of them that are neither invalid nor ignored. */
function estimateAmongRun(files: FileSample[]): Estimate & { counted: number } {
  const sampled = files.filter(({ draws }) => draws.length > 0);
  const weightOf = (file: FileSample): number => runOf(file) / file.draws.length;
  const total = (...kinds: Draw[]): number =>
    sum(sampled.map((file) => weightOf(file) * file.draws.filter((each) => kinds.includes(each)).length));
  const all = total('caught', 'missed', 'unknown');
  if (all === 0) return { killRate: null, low: 0, high: 1, counted: sampled.length > 0 ? 0 : 1 };

  // The more of a file has been tried, the less is left to chance. That holds only once every file has had its turn.
  const hasAllFiles = files.every((file) => file.draws.length > 0 || runOf(file) === 0);
  const shareLeft = (file: FileSample): number => (hasAllFiles ? 1 - file.draws.length / runOf(file) : 1);
  const scatter = sum(
    sampled.map((file) => weightOf(file) ** 2 * file.draws.filter((each) => each !== 'uncounted').length * shareLeft(file)),
  );
  // Kish's effective size: uneven weights make a sample worth less.
  const size = all ** 2 / scatter;
  const [least, most] = [total('caught') / all, total('caught', 'unknown') / all];
  return {
    killRate: (least + most) / 2,
    low: rangeAround(least, size)[0],
    high: rangeAround(most, size)[1],
    counted: all / sum(sampled.map(runOf)),
  };
}

export function estimateOf(files: FileSample[]): Rating {
  const judged = files.filter(({ isJudged }) => isJudged);
  const mutants = sum(files.map((file) => file.mutants));
  const uncovered = sum(judged.map((file) => file.uncovered));
  const tried = uncovered + judged.flatMap(({ draws }) => draws.filter((each) => each !== 'unknown')).length;
  const among = estimateAmongRun(judged);
  const run = among.counted * sum(judged.map(runOf));
  const unjudged = mutants - sum(judged.map((file) => file.mutants));
  if (run + uncovered === 0) return { killRate: null, low: 0, high: 1, mutants, tried, uncovered };
  const all = run + uncovered + unjudged;
  const killRate = run === 0 ? 0 : among.killRate && (among.killRate * run) / (run + uncovered);
  return { killRate, low: (among.low * run) / all, high: (among.high * run + unjudged) / all, mutants, tried, uncovered };
}

/** The faults that the file is expected to let through, counted more heavily the more often it changes. */
export function needOf(file: FileSample, commits: number, project: FileSample[]): number {
  const { draws, uncovered, isJudged } = file;
  const caught = draws.filter((each) => each === 'caught').length;
  const missed = draws.filter((each) => each === 'missed').length;
  const missedOfRest = (missed + PULL * (1 - usualRateOf(project))) / (caught + missed + PULL);
  return isJudged ? (uncovered + missed + (runOf(file) - draws.length) * missedOfRest) * Math.log2(2 + commits) : 0;
}

const usualRateOf = onceFor(
  (project: FileSample[]) => estimateAmongRun(project.filter(({ isJudged }) => isJudged)).killRate ?? 1 / 2,
);
