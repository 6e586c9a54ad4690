/** In a baseline, works out each mutant's value beside the original's, and keeps which mutants made no difference. */
import { isDeepStrictEqual, types } from 'node:util';
import type { Term } from '../../server/src/languages/javascript/terms.ts';
import type { TestResult } from '../../server/src/runner/protocol.ts';
import { Evaluation, type Inputs } from './terms.ts';

/** A watch that one test passes more often than this is given up, since comparing is slow. */
const MOST_LOOKS = 256;
const FAILED = Symbol('failed');
const [{ parse }, { is }] = [JSON, Object];

interface Watch {
  originals: Term[];
  mutants: { number: number; original: number; mutated: Term; isCondition: boolean; comparison?: number }[];
}

/** What the watches saw during one test, or outside any. */
export class Sightings {
  private readonly differs = new Map<number, boolean>();
  private readonly operands = new Map<number, [number, number]>();

  get uninfected(): number[] {
    return [...this.differs].flatMap(([number, differs]) => (differs ? [] : number));
  }

  get nearest(): NonNullable<TestResult['nearest']> {
    return [...this.operands].map(([number, operands]) => [number, ...operands]);
  }

  isInfectedBy(mutant: number): boolean {
    return this.differs.get(mutant) === true;
  }

  note(mutant: number, differs: boolean): void {
    this.differs.set(mutant, differs || this.isInfectedBy(mutant));
  }

  noteOperands(mutant: number, left: number, right: number): void {
    const known = this.operands.get(mutant);
    if (!known || Math.abs(left - right) < Math.abs(known[0] - known[1])) this.operands.set(mutant, [left, right]);
  }

  add(more: Sightings): void {
    for (const [mutant, differs] of more.differs) this.note(mutant, differs);
    for (const [mutant, operands] of more.operands) this.noteOperands(mutant, ...operands);
  }
}

function attempt(evaluation: Evaluation, term: Term): unknown {
  try {
    return evaluation.of(term);
  } catch {
    return FAILED;
  }
}

export class Infection {
  private readonly watches = new Map<number, Watch>();
  private looks = new Map<number, number>();
  private sightings = new Sightings();

  /** `table` holds every watch of the file. Returns whether this one is worth another look. */
  see(number: number, inputs: Inputs, table: string): boolean {
    if (!this.watches.has(number)) {
      const all = parse(Buffer.from(table, 'base64').toString()) as Record<string, Watch>;
      for (const [key, watch] of Object.entries(all)) this.watches.set(Number(key), watch);
    }
    const { originals = [], mutants = [] } = this.watches.get(number) ?? {};
    const { sightings } = this;
    const looks = (this.looks.get(number) ?? 0) + 1;
    this.looks.set(number, looks);

    const evaluation = new Evaluation(inputs);
    evaluation.onComparison = (at, left, right) => {
      if (!Number.isFinite(left) || !Number.isFinite(right)) return;
      for (const each of mutants)
        if (each.comparison === at) sightings.noteOperands(each.number, left as number, right as number);
    };
    const values = originals.map((term) => (looks < MOST_LOOKS ? attempt(evaluation, term) : FAILED));
    evaluation.onComparison = undefined;
    for (const { number: mutant, original, mutated, isCondition } of mutants) {
      if (sightings.isInfectedBy(mutant)) continue;
      const ours = values[original];
      const theirs = ours === FAILED ? FAILED : attempt(evaluation, mutated);
      const areNew = evaluation.made.has(ours) && evaluation.made.has(theirs) && !types.isRegExp(ours);
      const agree = isCondition ? !ours === !theirs : is(ours, theirs) || (areNew && isDeepStrictEqual(ours, theirs));
      sightings.note(mutant, theirs === FAILED || !agree);
    }
    return looks < MOST_LOOKS;
  }

  /** What was seen since the last call, and at which watches. */
  take(): { sightings: Sightings; watches: number[] } {
    const taken = { sightings: this.sightings, watches: [...this.looks.keys()] };
    [this.sightings, this.looks] = [new Sightings(), new Map<number, number>()];
    return taken;
  }
}
