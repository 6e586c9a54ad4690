/** Each mutant's outcome so far. Each step of a plan adds its own. */
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Outcome, Result } from '../verdict/verdict.ts';

/** A later result replaces an earlier one only if it comes later in this list. */
const PRECEDENCE: Outcome[] = ['uncovered', 'survived', 'unmeasured', 'killed', 'invalid', 'ignored'];

export class Tally {
  readonly results = new Map<Mutant, Result>();
  private readonly entries: [PlantedFile, Mutant][];

  constructor(files: PlantedFile[]) {
    this.entries = files.flatMap((file) =>
      [...file.mutants, ...file.failingFakes].map((mutant): [PlantedFile, Mutant] => [file, mutant]),
    );
  }

  /** The mutants that more tests could still kill. */
  open(): [PlantedFile, Mutant][] {
    return this.entries.filter(([, mutant]) => rank(this.results.get(mutant)) < PRECEDENCE.indexOf('killed'));
  }

  /** What the mutant's result would be with this one added. */
  with(mutant: Mutant, result: Result): Result {
    const earlier = this.results.get(mutant);
    return earlier && rank(earlier) > rank(result) ? earlier : result;
  }

  record(mutant: Mutant, result: Result): void {
    this.results.set(mutant, this.with(mutant, result));
  }

  /** Credits one more test with an assertion against a killed mutant. A kill that seemed an accident then is none. */
  addObjection(mutant: Mutant, test: string): void {
    const { cause, killedBy = [] } = this.results.get(mutant) ?? {};
    if (cause === 'assertion' && killedBy.includes(test)) return;
    const earlier = cause === 'assertion' ? killedBy : [];
    this.results.set(mutant, { outcome: 'killed', cause: 'assertion', killedBy: [...earlier, test] });
  }
}

function rank(result: Result | undefined): number {
  return result ? PRECEDENCE.indexOf(result.outcome) : -1;
}
