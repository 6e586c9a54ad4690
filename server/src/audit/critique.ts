/** The fifth phase: has the test-critic read the tests of a trial, and gathers its advice. Nothing here can change a grade. */
import { posix } from 'node:path';
import { isInside } from '../jail/paths.ts';
import { batchesOf, type TestToReview, review } from '../models/critic.ts';
import type { Seat } from '../models/seat.ts';
import type { Project } from '../project/project.ts';
import { isTestFile } from '../project/test-files.ts';
import type { Trial } from '../trial/trial.ts';
import { groupBy, sum, unique } from '../support/collections.ts';
import type { JudgedTest, Verdict } from '../verdict/verdict.ts';
import type { Seats } from './seats.ts';
import type { Tried } from './try.ts';

export type Critique = Verdict['critique'];

/** The tests of each file that has one that reaches the audited code. A plain command names none, so there it is the files that name the code. */
async function testsToReview(
  { context: { board, declarations }, steps }: Trial,
  tests: JudgedTest[],
  project: Project,
): Promise<TestToReview[]> {
  const stems = board.files.map(({ source }) => posix.parse(source.path).name);
  const isNamed = tests.length > 0;
  const paths = isNamed
    ? unique(tests.filter(({ why }) => why !== 'no-mutant').map(({ file }) => file))
    : project.files.filter((path) => isTestFile(path) && steps.some(({ step }) => isInside(path, step.folder)));
  const measured = groupBy(tests, ({ file, location }) => JSON.stringify([file, location]));
  const toReview: TestToReview[] = [];
  for (const path of paths) {
    const [source, declared] = [declarations.sourceOf(path), await declarations.testsIn(path)];
    if (!source || !(isNamed || stems.some((stem) => (path + source.text).includes(stem)))) continue;
    const own = declared.map((each) => ({
      ...each,
      source,
      measured: measured.get(JSON.stringify([path, source.locate(each.nameSpan)])) ?? [],
    }));
    toReview.push(...own.filter((each) => each.end > each.nameSpan.end && (!isNamed || each.measured.length > 0)));
  }
  return toReview;
}

export async function critiqueAll({ trials }: Tried, seats: Seats, project: Project): Promise<Critique> {
  const critic = seats.filled['test-critic'];
  // A few functions say little about a test.
  const isPartial = trials.some(({ context }) => context.board.files.some((file) => file.isPartial));
  const parts = critic && !isPartial ? trials.map((trial) => critique(seats, critic, trial, trial.tests, project)) : [];
  return joinCritiques(await Promise.all(parts));
}

async function critique(seats: Seats, seat: Seat, trial: Trial, tests: JudgedTest[], project: Project): Promise<Critique> {
  const toReview = await testsToReview(trial, tests, project);
  const batches = seats.take(seat.name, batchesOf(toReview, seat.model.room));
  const reviews = await Promise.all(batches.map((batch) => review(seat, trial.context.language.name, batch)));
  const read = sum(batches.filter((_, index) => reviews[index]).map(({ length }) => length));
  return {
    state: reviews.includes(undefined) ? 'failed' : read > 0 ? 'done' : 'not-run',
    findings: reviews.flatMap((each) => each?.findings ?? []),
    read,
    unread: toReview.length - read,
    discarded: sum(reviews.map((each) => each?.discarded ?? 0)),
  };
}

/** One failure makes the whole `failed`, so that an empty list is never taken for a clean bill. */
export function joinCritiques(parts: Critique[]): Critique {
  const state = (['failed', 'done'] as const).find((each) => parts.some((part) => part.state === each));
  if (!state) return { state: 'not-run', findings: [] };
  const total = (key: 'read' | 'unread' | 'discarded'): number => sum(parts.map((part) => part[key] ?? 0));
  return {
    state,
    findings: parts.flatMap(({ findings }) => findings),
    read: total('read'),
    unread: total('unread'),
    discarded: total('discarded'),
  };
}
