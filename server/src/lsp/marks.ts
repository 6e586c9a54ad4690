/** What is known about one source file, placed in its text as that now stands. */
import type { Range } from 'vscode-languageserver';
import { isMissed } from '../verdict/grading.ts';
import type { Location, Result } from '../verdict/verdict.ts';
import { Drift } from './drift.ts';
import type { Finding, Layer, LayerFunction } from './layer.ts';

export interface Mark {
  mutant: Finding;
  range: Range;
  layer: Layer;
  /** Whether its proof may be inserted: a proof pins what the whole file did. */
  canInsert: boolean;
}

export interface FunctionMark extends LayerFunction {
  /** Its name. Undefined if that very line was edited. */
  range: Range | undefined;
  /** It was edited since its audit, so it has no marks. */
  isStale: boolean;
  marks: Mark[];
}

export interface Placed {
  functions: FunctionMark[];
  marks: Mark[];
  /** Counted from 0. */
  unrunLines: number[];
}

export const isMiss = ({ mutant: { outcome = 'unmeasured' } }: Mark): boolean => isMissed({ outcome });
export const isKill = ({ mutant }: Mark): boolean => mutant.outcome === 'killed';

export class Marks {
  readonly root: string;
  readonly path: string;
  /** Newest first. */
  layers: Layer[] = [];
  private now: string | undefined;
  private cached: Placed | undefined;

  constructor(root: string, path: string) {
    this.root = root;
    this.path = path;
  }

  get text(): string {
    return this.now ?? this.layers[0]?.source.text ?? '';
  }

  get placed(): Placed {
    return (this.cached ??= this.place());
  }

  /** Undefined says that the file is as its newest audit met it. */
  noteText(text: string | undefined): void {
    this.now = text;
    this.cached = undefined;
  }

  setLayers(layers: Layer[]): void {
    this.layers = layers;
    this.cached = undefined;
  }

  /** Lets go of the layers that newer, finished ones hide. */
  add(layer: Layer): void {
    const hidden = new Set<string>();
    const all = [layer, ...this.layers.filter(({ verdict }) => verdict)];
    const needed = all.filter((each, index) => {
      const shows = each.isWhole || each.functions.some(({ name }) => !hidden.has(name));
      if (each.verdict) for (const { name } of each.functions) hidden.add(name);
      return shows && !all.slice(0, index).some(({ isWhole, verdict }) => isWhole && verdict);
    });
    this.setLayers(needed);
  }

  update(id: string, change: Partial<Finding> | Result): void {
    const layer = this.layers.find(({ mutants }) => mutants.has(id)) ?? this.layers[0];
    layer?.mutants.set(id, { ...layer.mutants.get(id), ...change } as Finding);
    this.cached = undefined;
  }

  private place(): Placed {
    const placed: Placed = { functions: [], marks: [], unrunLines: [] };
    const hidden = new Set<string | null>();
    for (const layer of this.layers) {
      const drift = new Drift(layer.source.text, this.text);
      const stale = new Set(layer.functions.filter(({ location }) => !drift.follow(location)).map(({ name }) => name));
      const shows = (name: string | null): boolean => !hidden.has(name) && !stale.has(name ?? '');
      const marks = [...layer.mutants.values()].flatMap((mutant): Mark[] => {
        const range = shows(mutant.function) ? drift.follow(mutant.location) : undefined;
        return range ? [{ mutant, range, layer, canInsert: drift.isNone && mutant.proof !== undefined }] : [];
      });
      placed.marks.push(...marks);
      for (const each of layer.functions.filter(({ name }) => !hidden.has(name))) {
        const own = marks.filter(({ mutant }) => mutant.function === each.name);
        placed.functions.push({ ...each, range: drift.follow(each.nameLocation), isStale: stale.has(each.name), marks: own });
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
}

function lineAt(line: number): Location {
  return { start: { line, column: 1 }, end: { line, column: 1 } };
}
