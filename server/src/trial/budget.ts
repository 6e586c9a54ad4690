/** The time that `--budget` allows. No run is cut short by it, so it changes no outcome: it only leaves some unmeasured. */
import type { Mutant } from '../mutation/plant.ts';
import { groupBy } from '../support/collections.ts';
import type { Result } from '../verdict/verdict.ts';

export const OUT_OF_TIME = 'the time budget ran out';
export const UNTRIED: Result = { outcome: 'unmeasured', reason: OUT_OF_TIME };

/** For work that adds to a verdict but never changes its grade. `CORRAL_SEARCH_SECONDS` takes the place of the usual time. */
export function secondsForExtras(usual: number): number {
  return Number(process.env.CORRAL_SEARCH_SECONDS) || usual;
}

export class Budget {
  private readonly end: number;

  constructor(seconds = Infinity) {
    this.end = performance.now() + 1000 * seconds;
  }

  get isSpent(): boolean {
    return performance.now() >= this.end;
  }

  get secondsLeft(): number {
    return (this.end - performance.now()) / 1000;
  }

  /** One that also ends so many seconds from now. */
  within(seconds: number): Budget {
    return new Budget(Math.min(seconds, this.secondsLeft));
  }

  /** One with this share of the time that is left. */
  part(share: number): Budget {
    return new Budget(share * this.secondsLeft);
  }

  /** Under a budget, one mutant of each line goes first, and then the rest. */
  wavesOf<Item>(items: Item[], mutantOf: (item: Item) => Mutant): Item[][] {
    if (this.end === Infinity) return [items];
    const lines = groupBy(items, (item) => `${mutantOf(item).location.start.line} ${mutantOf(item).file}`);
    return [[...lines.values()].flatMap((line) => line.slice(0, 1)), [...lines.values()].flatMap((line) => line.slice(1))];
  }
}
