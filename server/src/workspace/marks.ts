/** Places the results of a file's audits in its text as that stands. Where two audits speak of one thing, the newer does. */
import { groupBy, unique } from '../support/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import type { Location } from '../verdict/verdict.ts';
import { type CodeEdits, codeEditsOf } from './code-edits.ts';
import { Drift, type Range } from './drift.ts';
import type { Layer, LayerFunction } from './layer.ts';
import { type Judged, judgeSince, type Present } from './since.ts';

export interface Mark extends Judged {
  range: Range;
  layer: Layer;
  /** From the text of its audit to the present one. */
  drift: Drift;
}

export interface FunctionMark extends LayerFunction {
  /** Its name. */
  range: Range;
  /** Its own code has changed since its audit, so it has no marks. */
  isEdited: boolean;
  marks: Mark[];
}

export interface Placed {
  functions: FunctionMark[];
  marks: Mark[];
  /** Counted from 0. */
  unrunLines: number[];
  /** The other files that its results rest on, and that have changed. */
  changedFiles: string[];
}

export interface Tally {
  caught: number;
  missed: number;
  /** Of the caught, those that no record says so of. */
  caughtSince: number;
  /** Those that rest on code or on a test that has changed, and those that have yet to be tried. */
  stale: number;
  waiting: number;
}

export const isMiss = ({ mutant: { outcome = 'unmeasured' } }: Mark): boolean => isMissed({ outcome });
export const isKill = ({ mutant }: Mark): boolean => mutant.outcome === 'killed';

export function tallyOf(marks: Mark[]): Tally {
  const current = marks.filter(({ isOutdated }) => !isOutdated);
  const isStale = (mark: Mark): boolean => mark.since === 'stale' || (mark.isOutdated === true && (isKill(mark) || isMiss(mark)));
  return {
    caught: current.filter(isKill).length,
    missed: current.filter(isMiss).length,
    caughtSince: current.filter((mark) => isKill(mark) && mark.since !== undefined).length,
    stale: marks.filter(isStale).length,
    waiting: marks.filter(({ mutant }) => mutant.outcome === undefined).length,
  };
}

const holdsLine = ({ start, end }: Location, line: number): boolean => start.line <= line && line <= end.line;

/** A line is no longer said never to run once a new test has entered the piece of code that holds it, unless it has a miss of its own. */
function unrunLinesOf(layer: Layer, marks: Mark[], shows: (name: string | null) => boolean, drift: Drift): number[] {
  const isEntered = (line: number): boolean => {
    const own = marks.filter(({ mutant }) => mutant.origin !== 'fake' && mutant.location.start.line === line);
    const around = marks.filter(({ mutant }) => holdsLine(mutant.context?.location ?? mutant.location, line));
    return own.some(isKill) || (!own.some(isMiss) && around.some((mark) => isKill(mark) && mark.since !== undefined));
  };
  return layer.uncoveredLines.flatMap((line) => {
    const owner = layer.functions.findLast(({ location }) => holdsLine(location, line));
    const start = { line, column: 1 };
    return shows(owner?.name ?? null) && !isEntered(line) ? (drift.follow({ start, end: start })?.start.line ?? []) : [];
  });
}

/** A function also counts as edited if one of its mutants cannot be found again. */
function editedIn({ mutants }: Layer, code: CodeEdits, drift: Drift): Set<string | null> {
  const lost = [...mutants.values()].filter((mutant) => mutant.function !== null && !drift.follow(mutant.location));
  return new Set([...code.edited, ...lost.map((mutant) => mutant.function)]);
}

export async function place(layers: Layer[], path: string, present: Present): Promise<Placed> {
  const text = present.read(path)?.text ?? '';
  const functions = new Map<string | null, Omit<FunctionMark, 'marks'>>();
  const marks = new Map<string, Mark>();
  const unrunLines: number[] = [];
  const changedFiles: string[] = [];
  const hidden = new Set<string | null>();
  for (const layer of layers) {
    const drift = new Drift(layer.source.text, text);
    const code = await codeEditsOf(layer, path, drift, present.read);
    const judge = await judgeSince(layer, code, present);
    const edited = editedIn(layer, code, drift);
    const shows = (name: string | null): boolean => !hidden.has(name) && !edited.has(name);
    const own = [...layer.mutants.values()].flatMap((mutant): Mark[] => {
      const range = shows(mutant.function) && !marks.has(mutant.id) ? drift.follow(mutant.location) : undefined;
      return range ? [{ ...judge(mutant), range, layer, drift }] : [];
    });
    for (const mark of own) marks.set(mark.mutant.id, mark);
    unrunLines.push(...unrunLinesOf(layer, own, (name) => shows(name) && !code.isOutdated(name), drift));
    if (own.some(({ isOutdated }) => isOutdated)) changedFiles.push(...code.changedFiles);

    for (const each of layer.functions.filter(({ name }) => !hidden.has(name))) {
      const range = drift.follow(each.nameLocation);
      const isEdited = edited.has(each.name);
      // An audit of some lines leaves the rest of their function to an older one, if that still holds.
      if (range && !(isEdited && functions.has(each.name))) functions.set(each.name, { ...each, range, isEdited });
      if (!each.isPart) hidden.add(each.name);
    }
    if (layer.isWhole) break;
  }
  const byFunction = groupBy(marks.values(), ({ mutant }) => mutant.function);
  return {
    functions: [...functions.values()].map((each) => ({ ...each, marks: byFunction.get(each.name) ?? [] })),
    marks: [...marks.values()],
    unrunLines: unique(unrunLines),
    changedFiles: unique(changedFiles),
  };
}
