/** Finds the drafts that a compiler's or a loader's complaint points at. */
import { linesOf } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { linesNamedIn, copiesBlamedBy } from './copies.ts';
import type { Draft } from './drafts.ts';

const SHORTEST_TELLING_LINE = 5;

/** `files` have the drafts in place, a grown one as a copy that is numbered by its index in `drafts`. */
export function draftsBlamedBy(output: string, files: Source[], drafts: Draft[]): Draft[] {
  return files.flatMap((file) => {
    const all = linesOf(file.text);
    const lines = linesNamedIn(output, file.path).map((line) => all[line - 1]?.trim() ?? '');
    const copies = copiesBlamedBy(output, file.path, file.bytes);
    return drafts.filter(({ file: path, test }, number) => {
      const texts = [test.edit?.becomes ?? '', test.edit?.text ?? test.source, ...test.imports];
      const isOwn = (line: string): boolean => line.length >= SHORTEST_TELLING_LINE && texts.some((text) => text.includes(line));
      return path === file.path && lines.some(isOwn) && (!test.host || copies.includes(number));
    });
  });
}
