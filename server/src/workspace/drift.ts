/** Follows places in an audited text into the text as it is now. It only places marks: it never says whether they hold. */
import { diffArrays } from 'diff';
import { onceFor } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { withoutMark } from '../syntax/source.ts';
import type { Location, Position } from '../verdict/verdict.ts';

/** Past this many changed lines, or changed words in one place, nothing is followed. */
const MOST_EDITS = 2000;
const WORD = /[\w$]+|\S/g;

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

/** One place where the text was edited. */
interface Hunk {
  removed: Line[];
  added: Line[];
}

interface Word extends Position {
  text: string;
  /** For a word of the audited text: where it is now, if it is still there. */
  now?: Position | undefined;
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

const textsOf = (pieces: { text: string }[]): string[] => pieces.map(({ text }) => text);

function wordsIn(lines: Line[]): Word[] {
  return lines.flatMap(({ number, text }) =>
    [...text.matchAll(WORD)].map((match) => ({ text: match[0], line: number, column: match.index + 1 })),
  );
}

/** The words of the lines that an edit removed. A formatter, or a comment at the end of a line, leaves them all in place. */
const wordsRemovedBy = onceFor(({ removed, added }: Hunk): Word[] => {
  const before = wordsIn(removed);
  const after = wordsIn(added);
  let from = 0;
  let to = 0;
  for (const change of diffArrays(textsOf(before), textsOf(after), { maxEditLength: MOST_EDITS }) ?? []) {
    if (!change.added && !change.removed)
      for (const [index, word] of before.slice(from, from + change.count).entries()) word.now = after[to + index];
    if (!change.added) from += change.count;
    if (!change.removed) to += change.count;
  }
  return before;
});

/** A location that ends with a line's end reaches the start of the next, which may be empty. */
function lastLineOf({ start, end }: Location): number {
  return end.column === 1 && end.line > start.line ? end.line - 1 : end.line;
}

export class Drift {
  /** For each audited line that is still there: where it is, and how many edits come before it. */
  private readonly kept = new Map<number, { now: number; edits: number }>();
  /** For each of the others, the edit that took it. */
  private readonly taken = new Map<number, Hunk>();

  constructor(audited: string, now: string) {
    const before = filledLines(audited);
    const after = filledLines(now);
    let from = 0;
    let to = 0;
    let edits = 0;
    let open: Hunk = { removed: [], added: [] };
    for (const { added, removed, count } of diffArrays(textsOf(before), textsOf(after), { maxEditLength: MOST_EDITS }) ?? []) {
      const old = added ? [] : before.slice(from, (from += count));
      const present = removed ? [] : after.slice(to, (to += count));
      if (added || removed) {
        edits++;
        open.added.push(...present);
        open.removed.push(...old);
        for (const { number } of old) this.taken.set(number, open);
      } else {
        open = { removed: [], added: [] };
        for (const [index, { number }] of old.entries()) this.kept.set(number, { now: present[index]?.number ?? 0, edits });
      }
    }
  }

  /** Where a location is now. Undefined if its first or its last word is gone. */
  follow(location: Location): Range | undefined {
    const start = this.followStart(location.start);
    const isEmpty = location.start.line === location.end.line && location.start.column === location.end.column;
    const end = isEmpty ? start : this.followEnd(location);
    return start && end && rangeOf({ start, end });
  }

  /** Whether none of its lines was edited, and no line was put between them. */
  isUntouched(location: Location): boolean {
    const first = this.kept.get(location.start.line);
    return first !== undefined && first.edits === this.kept.get(lastLineOf(location))?.edits;
  }

  private followStart({ line, column }: Position): Position | undefined {
    const kept = this.kept.get(line);
    if (kept) return { line: kept.now, column };
    const word = this.wordsOn(line).find((each) => each.column + each.text.length > column);
    return word?.now && { line: word.now.line, column: word.now.column + Math.max(0, column - word.column) };
  }

  private followEnd(location: Location): Position | undefined {
    const { end } = location;
    const line = lastLineOf(location);
    const kept = this.kept.get(line);
    if (kept) return { line: kept.now + end.line - line, column: end.column };
    const column = line === end.line ? end.column : Infinity;
    const word = this.wordsOn(line).findLast((each) => each.column < column);
    return word?.now && { line: word.now.line, column: word.now.column + Math.min(word.text.length, column - word.column) };
  }

  private wordsOn(line: number): Word[] {
    const hunk = this.taken.get(line);
    return hunk ? wordsRemovedBy(hunk).filter((word) => word.line === line) : [];
  }
}
