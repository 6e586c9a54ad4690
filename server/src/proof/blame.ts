/** Finds the drafts that a compiler's or a loader's complaint points at. */
import { posix } from 'node:path';
import { escapePattern } from '../languages/patterns.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { copiesBlamedBy } from './copies.ts';
import type { Draft } from './drafts.ts';

const SHORTEST_TELLING_LINE = 5;

function linesNamedIn(output: string, { path, text }: Source): string[] {
  const lines = linesOf(text);
  const place = new RegExp(`${escapePattern(posix.basename(path))}(?:[:(]|", line |: [^\\n]*\\((?=\\d+:\\d+\\)))(\\d+)`, 'g');
  return [...output.matchAll(place)].map(([, line]) => lines[Number(line) - 1]?.trim() ?? '');
}

/** `files` have the drafts in place, a grown one as a copy that is numbered by its index in `drafts`. */
export function draftsBlamedBy(output: string, files: Source[], drafts: Draft[]): Draft[] {
  return files.flatMap((file) => {
    const lines = linesNamedIn(output, file);
    const copies = copiesBlamedBy(output, new Map([[file.path, file.bytes]]));
    return drafts.filter(({ file: path, test }, number) => {
      const texts = [test.edit?.becomes ?? '', test.edit?.text ?? test.source, ...test.imports];
      const isOwn = (line: string): boolean => line.length >= SHORTEST_TELLING_LINE && texts.some((text) => text.includes(line));
      return path === file.path && lines.some(isOwn) && (!test.host || copies.includes(number));
    });
  });
}
