/** The time that `--budget` allows. No run is cut short by it, so it changes no outcome: it only leaves some unmeasured. */
import type { Mutant } from '../mutation/plant.ts';
import { groupBy } from '../support/collections.ts';
import { OUT_OF_TIME } from '../verdict/grading.ts';
import type { Result } from '../verdict/verdict.ts';

export const UNTRIED: Result = { outcome: 'unmeasured', reason: OUT_OF_TIME };

/** It has passed every test that it infects, and only its confirmation is owed. */
export const UNCONFIRMED: Result = {
  outcome: 'unmeasured',
  reason: `${OUT_OF_TIME} before it was confirmed`,
  provisional: 'survived',
};
/** A wave that is planned to take this share of the time left is likely to end within it. */
const SHARE_OF_A_WAVE = 0.6;
const SMALLEST_WAVE = 8;

/** For work that adds to a verdict but never changes its grade. `CORRAL_SEARCH_SECONDS` takes the place of the usual time. */
export function secondsForExtras(usual: number): number {
  return Number(process.env.CORRAL_SEARCH_SECONDS) || usual;
}

export class Budget {
  private readonly end: number;

  /** It is also spent as soon as `stop` is aborted. */
  constructor(
    seconds = Infinity,
    private readonly stop?: AbortSignal,
  ) {
    this.end = performance.now() + 1000 * seconds;
  }

  get isLimited(): boolean {
    return this.end !== Infinity;
  }

  get isSpent(): boolean {
    return performance.now() >= this.end || this.stop?.aborted === true;
  }

  get secondsLeft(): number {
    return (this.end - performance.now()) / 1000;
  }

  /** One that also ends so many seconds from now. */
  within(seconds: number): Budget {
    return new Budget(Math.min(seconds, this.secondsLeft), this.stop);
  }

  /** One with this share of the time that is left. */
  part(share: number): Budget {
    return new Budget(share * this.secondsLeft, this.stop);
  }

  /** Under a budget, one mutant of each line goes first, and then the rest. */
  inOrder<Item>(items: Item[], mutantOf: (item: Item) => Mutant): Item[] {
    if (!this.isLimited) return items;
    const lines = [...groupBy(items, (item) => `${mutantOf(item).location.start.line} ${mutantOf(item).file}`).values()];
    return [...lines.flatMap((line) => line.slice(0, 1)), ...lines.flatMap((line) => line.slice(1))];
  }

  /**
   * Parts the items into waves, each of which is to be finished before the next begins. Otherwise the time would go on quick kills, and no
   * survivor be confirmed. Each later wave is sized by the pace of the last. With no budget there is one.
   */
  *wavesOf<Item>(items: Item[], firstSize: number): Generator<Item[], undefined> {
    let size = this.isLimited ? firstSize : items.length;
    let from = 0;
    do {
      const began = performance.now();
      yield items.slice(from, from + size);
      from += size;
      const secondsEach = (performance.now() - began) / 1000 / size;
      size = this.isSpent
        ? items.length
        : Math.max(SMALLEST_WAVE, Math.floor((SHARE_OF_A_WAVE * this.secondsLeft) / secondsEach));
    } while (from < items.length);
  }
}
