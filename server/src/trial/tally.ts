/** Each mutant's outcome so far. Several steps, and several groups of tests in a step, each add theirs. */
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Outcome, Result } from '../verdict/verdict.ts';

/** A later result replaces an earlier one only if it comes later in this list. */
const PRECEDENCE: Outcome[] = ['uncovered', 'survived', 'unmeasured', 'killed', 'invalid', 'ignored'];

export class Tally {
  private readonly entries: [PlantedFile, Mutant][];
  readonly announce: (mutant: Mutant, result: Result) => void;
  private results = new Map<Mutant, Result>();
  private beforeStep = new Map<Mutant, Result>();

  constructor(files: PlantedFile[], announce: (mutant: Mutant, result: Result) => void) {
    this.entries = files.flatMap((file) =>
      [...file.mutants, ...file.failingFakes].map((mutant): [PlantedFile, Mutant] => [file, mutant]),
    );
    const unlisted = new Set(files.flatMap(({ failingFakes }) => failingFakes));
    this.announce = (mutant, result) => {
      if (!unlisted.has(mutant)) announce(mutant, result);
    };
  }

  resultOf(mutant: Mutant): Result | undefined {
    return this.results.get(mutant);
  }

  /** The mutants that more tests could still kill. */
  open(): [PlantedFile, Mutant][] {
    return this.entries.filter(([, mutant]) => rank(this.results.get(mutant)) < PRECEDENCE.indexOf('killed'));
  }

  /** A result that is likely to be overturned is kept but not `shown`. */
  record(mutant: Mutant, result: Result, shown = true): void {
    const earlier = this.results.get(mutant);
    const kept = earlier && rank(earlier) > rank(result) ? earlier : result;
    this.results.set(mutant, kept);
    if (shown) this.announce(mutant, kept);
  }

  /** Credits one more test with an assertion against a killed mutant. A kill that seemed an accident then is none. */
  addObjection(mutant: Mutant, test: string): void {
    const { cause, killedBy = [] } = this.results.get(mutant) ?? {};
    if (cause === 'assertion' && killedBy.includes(test)) return;
    const earlier = cause === 'assertion' ? killedBy : [];
    this.results.set(mutant, { outcome: 'killed', cause: 'assertion', killedBy: [...earlier, test] });
  }

  beginStep(): void {
    this.beforeStep = new Map(this.results);
  }

  forgetStep(): void {
    this.results = new Map(this.beforeStep);
  }

  /** Takes away the kills of tests that proved flaky, and returns those mutants. */
  voidKillsBy(isFlaky: (test: string) => boolean): [PlantedFile, Mutant][] {
    const voided = this.entries.filter(([, mutant]) => this.results.get(mutant)?.killedBy?.some(isFlaky));
    for (const [, mutant] of voided) this.results.delete(mutant);
    return voided;
  }
}

function rank(result: Result | undefined): number {
  return result ? PRECEDENCE.indexOf(result.outcome) : -1;
}
