/** Tells the tests that are about a function from those that only pass through it. It is pure. */
import { sum } from '../support/collections.ts';

/** A test is about a function that makes up this much of what is its own. */
const LARGE_SHARE = 1 / 4;
/** Or where no more than this share of the tests get to the spot. */
const RARE_SHARE = 1 / 4;

export class Focus {
  /** For each switch and probe, how many tests reach it. */
  private readonly reachers = new Map<number, number>();
  private readonly totals = new Map<ReadonlySet<number>, number>();
  private readonly tests: number;

  /** `reaches` has what each test reaches. */
  constructor(reaches: ReadonlySet<number>[]) {
    this.tests = reaches.filter(({ size }) => size > 0).length;
    for (const reached of reaches) for (const number of reached) this.reachers.set(number, (this.reachers.get(number) ?? 0) + 1);
  }

  /** How much of what a test runs is among `numbers`, from 0 to 1. Code counts for less the more tests run it. */
  shareOf(numbers: number[], reached: ReadonlySet<number>): number {
    const total = this.totals.get(reached) ?? this.weightOf([...reached]);
    this.totals.set(reached, total);
    return total > 0 ? this.weightOf(numbers.filter((number) => reached.has(number))) / total : 0;
  }

  /** `covering` is how many tests get to the spot. */
  isAbout(share: number, covering: number): boolean {
    return share >= LARGE_SHARE || covering <= Math.max(1, RARE_SHARE * this.tests);
  }

  private weightOf(numbers: number[]): number {
    return sum(numbers.map((number) => 1 / (this.reachers.get(number) ?? 1)));
  }
}
