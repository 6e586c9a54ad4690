/** A mutant as the few lines that it changes. */
import { type Source, splice } from '../syntax/source.ts';
import type { ListedMutant } from '../verdict/verdict.ts';

const MOST_LINES = 4;
const WIDEST_LINE = 160;

export interface Diff {
  before: string[];
  after: string[];
}

/** Without the source, the diff holds the changed text alone. */
export function diffOf({ location, original, replacement }: ListedMutant, source: Source | undefined): Diff {
  let [before, after] = [original, replacement];
  if (source) {
    const [start, end] = [source.offsetAt(location.start), source.offsetAt(location.end)];
    const from = source.offsetAt({ line: location.start.line, column: 1 });
    before = source.text.slice(from, source.offsetAt({ line: location.end.line + 1, column: 1 })).trimEnd();
    after = splice(before, { start: start - from, end: end - from, replacement });
  }
  const indent = /^[ \t]*/.exec(before)?.[0] ?? '';
  const tidy = (text: string): string[] => {
    const lines =
      text.trim() === '' ? [] : text.split(/\r?\n/).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    const shown = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), '…'] : lines;
    return shown.map((line) => (line.length > WIDEST_LINE ? `${line.slice(0, WIDEST_LINE).toWellFormed()}…` : line));
  };
  return { before: tidy(before), after: tidy(after) };
}
