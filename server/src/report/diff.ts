/** A mutant as the few lines that it changes. */
import { linesChangedBy } from '../mutation/plant.ts';
import { clipped } from '../support/words.ts';
import { linesOf } from '../syntax/line-ends.ts';
import type { Source } from '../syntax/source.ts';
import type { ListedMutant } from '../verdict/verdict.ts';

const MOST_LINES = 4;
const WIDEST_LINE = 160;

export interface Diff {
  before: string[];
  after: string[];
}

/** Without the source, the diff holds the changed text alone. */
export function diffOf(mutant: ListedMutant, source: Source | undefined): Diff {
  const { before, after } = source ? linesChangedBy(mutant, source) : { before: mutant.original, after: mutant.replacement };
  const indent = /^[ \t]*/.exec(before)?.[0] ?? '';
  const tidy = (text: string): string[] => {
    const lines =
      text.trim() === '' ? [] : linesOf(text).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    const shown = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), '…'] : lines;
    return shown.map((line) => clipped(line, WIDEST_LINE));
  };
  return { before: tidy(before), after: tidy(after) };
}

export function plainDiff(...given: Parameters<typeof diffOf>): string {
  const { before, after } = diffOf(...given);
  return [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)].join('\n');
}
