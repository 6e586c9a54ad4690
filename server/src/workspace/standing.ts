/** What holds now of one source file: its audits, placed in its text as that stands and judged by the edits since. */
import { isMissed } from '../verdict/grading.ts';
import type { Location, Result } from '../verdict/verdict.ts';
import { nameRangeOf, staleFunctions } from './dependents.ts';
import { Drift, type Range } from './drift.ts';
import type { Finding, Layer, LayerFunction } from './layer.ts';
import { type Checked, judgeSince, type Present, type Since } from './since.ts';

export interface Mark {
  /** With the outcome that holds now. */
  mutant: Finding;
  /** Absent if that is the audit's own. */
  since?: Since;
  range: Range;
  layer: Layer;
  /** From the text of its audit to the present one. */
  drift: Drift;
}

export interface FunctionMark extends LayerFunction {
  /** Its name. */
  range: Range;
  /** It, or a constant that it uses, was edited since its audit, so it has no marks. */
  isStale: boolean;
  marks: Mark[];
}

export interface Placed {
  functions: FunctionMark[];
  marks: Mark[];
  /** Counted from 0. */
  unrunLines: number[];
}

export interface Tally {
  caught: number;
  missed: number;
  /** Of the caught, those that no record says so of. */
  caughtSince: number;
  /** Those whose test has changed or gone, and those that have yet to be tried. */
  stale: number;
  waiting: number;
}

export const isMiss = ({ mutant: { outcome = 'unmeasured' } }: Mark): boolean => isMissed({ outcome });
export const isKill = ({ mutant }: Mark): boolean => mutant.outcome === 'killed';

export function tallyOf(marks: Mark[]): Tally {
  const count = (test: (mark: Mark) => boolean): number => marks.filter(test).length;
  return {
    caught: count(isKill),
    missed: count(isMiss),
    caughtSince: count((mark) => isKill(mark) && mark.since !== undefined),
    stale: count(({ since }) => since === 'stale'),
    waiting: count(({ mutant }) => mutant.outcome === undefined),
  };
}

export class Standing {
  /** Newest first. */
  layers: Layer[] = [];
  /** By the id of their mutant. */
  readonly checks = new Map<string, Checked>();
  private cached: { text: string; placed: Placed } | undefined;

  constructor(
    readonly root: string,
    readonly path: string,
    private readonly present: () => Omit<Present, 'checks'>,
  ) {}

  get text(): string {
    return this.now.text;
  }

  get placed(): Placed {
    return this.now.placed;
  }

  /** Whether this test file has a part in what holds. */
  restsOn(path: string): boolean {
    return (
      this.layers.some(({ tests, proofs }) => tests.has(path) || proofs.some(({ file }) => file === path)) ||
      [...this.checks.values()].some(({ file }) => file === path)
    );
  }

  /** Something that it is worked out from has changed. */
  forget(): void {
    this.cached = undefined;
  }

  /** Lets go of the layers that newer, finished ones hide. */
  add(layer: Layer): void {
    if (layer.isCancelled && this.gainsNothingFrom(layer)) return this.dropUnfinished();
    const hidden = new Set<string>();
    const all = [layer, ...this.layers.filter(({ verdict }) => verdict)];
    this.layers = all.filter((each, index) => {
      const shows = each.isWhole || each.functions.some(({ name }) => !hidden.has(name));
      if (each.verdict) for (const { name } of each.functions) hidden.add(name);
      return shows && !all.slice(0, index).some(({ isWhole, verdict }) => isWhole && verdict);
    });
    if (layer.verdict) for (const id of layer.mutants.keys()) this.checks.delete(id);
    this.forget();
  }

  /** An audit has ended. If it gave no verdict, what it had shown goes. */
  dropUnfinished(): void {
    this.layers = this.layers.filter(({ verdict }) => verdict);
    this.forget();
  }

  /** A partial audit adds nothing if it found nothing here, or if a whole one says more of the same text. */
  private gainsNothingFrom({ source, mutants }: Layer): boolean {
    const isOutdone = this.layers.some(
      (each) => each.verdict && !each.isCancelled && each.isWhole && each.source.text === source.text,
    );
    return isOutdone || [...mutants.values()].every(({ outcome }) => !outcome);
  }

  /** For the audit that is running. */
  update(id: string, change: Partial<Finding> | Result): void {
    const [layer] = this.layers;
    layer?.mutants.set(id, { ...layer.mutants.get(id), ...change } as Finding);
    this.forget();
  }

  private get now(): NonNullable<Standing['cached']> {
    if (this.cached) return this.cached;
    const present = { ...this.present(), checks: this.checks };
    const text = present.textOf(this.path) ?? '';
    return (this.cached = { text, placed: place(this.layers, text, present) });
  }
}

function place(layers: Layer[], text: string, present: Present): Placed {
  const placed: Placed = { functions: [], marks: [], unrunLines: [] };
  const hidden = new Set<string | null>();
  for (const layer of layers) {
    const drift = new Drift(layer.source.text, text);
    const [stale, judge] = [staleFunctions(layer, drift), judgeSince(layer, present)];
    const shows = (name: string | null): boolean => !hidden.has(name) && !stale.has(name ?? '');
    const marks = [...layer.mutants.values()].flatMap((mutant): Mark[] => {
      const range = shows(mutant.function) ? drift.follow(mutant.location) : undefined;
      return range ? [{ ...judge(mutant), range, layer, drift }] : [];
    });
    placed.marks.push(...marks);
    for (const each of layer.functions.filter(({ name }) => !hidden.has(name))) {
      const [range, own] = [nameRangeOf(each, layer, drift), marks.filter(({ mutant }) => mutant.function === each.name)];
      if (range) placed.functions.push({ ...each, range, isStale: stale.has(each.name), marks: own });
    }
    for (const line of layer.uncoveredLines) {
      const owner = layer.functions.findLast(({ location }) => location.start.line <= line && line <= location.end.line);
      const range = shows(owner?.name ?? null) ? drift.follow(lineAt(line)) : undefined;
      if (range) placed.unrunLines.push(range.start.line);
    }
    if (layer.isWhole) break;
    for (const { name } of layer.functions) hidden.add(name);
  }
  return placed;
}

function lineAt(line: number): Location {
  return { start: { line, column: 1 }, end: { line, column: 1 } };
}
