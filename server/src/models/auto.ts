/** Picks a model for a seat from the pool, by the scorecard, and says why. */
import { compareText } from '../support/collections.ts';
import { percent } from '../verdict/grading.ts';
import { addWork, noWork, type SeatName } from '../verdict/seats.ts';
import type { Model } from './model.ts';
import { type Score, scoreOf } from './scorecard.ts';

/** How much better a model must score to be seated beside another of its own family. */
const FAMILY_MARGIN = 0.1;

export interface Choice {
  model: Model;
  why: string;
}

/** `scores` are those of the languages at hand, and `seated` the models in the other seats. */
export function choose(
  seat: SeatName,
  pool: (Model & { bytes: number })[],
  scores: Score[],
  seated: Model[],
): Choice | undefined {
  const ranked = pool
    .filter(({ isLocal }) => isLocal)
    .map((model) => {
      const work = scores.filter((each) => each.seat === seat && each.id === model.id).reduce(addWork, noWork());
      const isOtherFamily = seated.length > 0 && seated.every(({ family }) => family !== model.family);
      const score = work.requests > 0 ? scoreOf(seat, work) : undefined;
      return { model, work, score, isOtherFamily, rank: (score ?? 2) + (isOtherFamily ? FAMILY_MARGIN : 0) };
    })
    .sort(
      (a, b) =>
        b.rank - a.rank ||
        Number(/cod/i.test(b.model.name)) - Number(/cod/i.test(a.model.name)) ||
        b.model.bytes - a.model.bytes ||
        compareText(a.model.name, b.model.name),
    );
  const [best] = ranked;
  if (!best) return undefined;
  const { model, work, score, isOtherFamily } = best;
  const isTop = ranked.every((each) => (each.score ?? 0) <= (score ?? 0));
  const reason =
    score === undefined
      ? 'it is untried in this seat for this language'
      : `it scores ${percent(score)} over ${work.requests} requests, ${isTop ? 'the best' : 'close to the best'} of ${ranked.length} in the pool`;
  return { model, why: reason + (isOtherFamily ? ', and is of another family than the other seats' : '') };
}
