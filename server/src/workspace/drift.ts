/** Follows the lines of an audited text into the text as it is now. Empty lines count for nothing. */
import { diffArrays } from 'diff';
import { linesOf } from '../syntax/line-ends.ts';
import { withoutMark } from '../syntax/source.ts';
import type { Location } from '../verdict/verdict.ts';

/** Past this many changed lines, nothing is followed. */
const MOST_EDITS = 2000;

/** Counted from 0, as editors do. */
export interface Range {
  start: { line: number; character: number };
  end: { line: number; character: number };
}

export interface Line {
  /** Counted from 1. */
  number: number;
  text: string;
}

/** One place where the text was edited. `after` is the last audited line before it. */
export interface Hunk {
  after: number;
  removed: Line[];
  added: Line[];
}

export function rangeOf({ start, end }: Location, shift = 0): Range {
  return {
    start: { line: start.line - 1 + shift, character: start.column - 1 },
    end: { line: end.line - 1 + shift, character: end.column - 1 },
  };
}

export function filledLines(text: string): Line[] {
  return linesOf(withoutMark(text)).flatMap((line, index) => (line.trim() === '' ? [] : { number: index + 1, text: line }));
}

export class Drift {
  readonly hunks: Hunk[] = [];
  /** For each audited line that is still there: where it is, and how many edits come before it. */
  private readonly kept = new Map<number, { now: number; edits: number }>();

  constructor(audited: string, now: string) {
    const [before, after] = [filledLines(audited), filledLines(now)];
    const texts = (lines: Line[]): string[] => lines.map(({ text }) => text);
    const changes = diffArrays(texts(before), texts(after), { maxEditLength: MOST_EDITS });
    if (!changes) this.hunks.push({ after: 0, removed: before, added: after });
    let [from, to] = [0, 0];
    let open: Hunk | undefined;
    for (const { added, removed, count } of changes ?? []) {
      if (added || removed) {
        if (!open) this.hunks.push((open = { after: before[from - 1]?.number ?? 0, removed: [], added: [] }));
        if (added) open.added.push(...after.slice(to, (to += count)));
        else open.removed.push(...before.slice(from, (from += count)));
        continue;
      }
      open = undefined;
      for (let line = 0; line < count; line++)
        this.kept.set(before[from++]?.number ?? 0, { now: after[to++]?.number ?? 0, edits: this.hunks.length });
    }
  }

  /** Where a location is now; undefined if any of its lines was edited, or a line put between them. */
  follow({ start, end }: Location): Range | undefined {
    // One that ends with a line's end reaches the start of the next, which may be empty.
    const last = end.column === 1 && end.line > start.line ? end.line - 1 : end.line;
    const [first, final] = [this.kept.get(start.line), this.kept.get(last)];
    if (!first || first.edits !== final?.edits) return undefined;
    return rangeOf({ start: { ...start, line: first.now }, end: { ...end, line: final.now + end.line - last } });
  }
}
