/** A file's text without its plain comments, so that two versions can be seen to run the same. */
import type { PlantedFile } from './plant.ts';

/** Comments that a compiler or a loader reads: `//go:embed`, `#!`, `// @ts-ignore`, `# frozen_string_literal: true` and the like. */
const DIRECTIVE =
  /^(\/\/|#)[^\s#]|@(jsx|ts-|flow|vite|jest|refresh)|__\w+__|webpack|\+build|coding[:=]|-\*-|frozen_string_literal|shareable_constant/;
/** In Go, the comment above this import is C code. */
const COMPILES_COMMENTS = /^import "C"/m;

export function withoutPlainComments({ source: { text }, outline }: Pick<PlantedFile, 'source' | 'outline'>): string {
  if (COMPILES_COMMENTS.test(text)) return text;
  let code = '';
  let from = 0;
  for (const { start, end } of outline.comments.toSorted((a, b) => a.start - b.start)) {
    const comment = text.slice(start, end);
    if (start < from || DIRECTIVE.test(comment)) continue;
    const before = text.slice(from, start).replace(/[ \t]+$/, '');
    const lineEnd = /^[ \t]*\r?\n/.exec(text.slice(end, end + 200))?.[0];
    // One in the middle of a line stays, since it may part two words.
    if (lineEnd === undefined) continue;
    const startsLine = (text[from + before.length - 1] ?? '\n') === '\n';
    code += before;
    from = startsLine ? end + lineEnd.length : end;
  }
  return code + text.slice(from);
}
