/** Reads and edits the text of a test file. */
import { lineEndIn, withLineEnds } from '../syntax/line-ends.ts';
import type { Source, Span } from '../syntax/source.ts';

/** The leading white space of the line on which a span starts. */
export function indentAt({ text }: Source, { start }: Pick<Span, 'start'>): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', start - 1) + 1, start + 1))?.[0] ?? '';
}

export function indented(text: string, indent: string): string {
  return text.replace(/^(?=.)/gm, indent);
}

/** A span's text, moved to the left margin. */
export function dedented(source: Source, span: Span): string {
  return source.slice(span).replaceAll(`\n${indentAt(source, span)}`, '\n');
}

export function mentions(text: string, name: string): number {
  return text.split(new RegExp(`(?<![\\w$])${name.replaceAll('$', '\\$')}(?![\\w$])`)).length - 1;
}

/** The first of those that name something most often. */
export function mostMentioning<Part extends { text: string }>(parts: Part[], name: string): Part | undefined {
  const counts = parts.map(({ text }) => mentions(text, name));
  return parts[counts.indexOf(Math.max(...counts))];
}

export type Insertion = [offset: number, text: string];

/** Makes insertions, each at its offset in the original text, with the file's own line ends. */
export function insertAll(text: string, insertions: Insertion[]): string {
  const newline = lineEndIn(text);
  const sorted = insertions.toSorted(([a], [b]) => a - b);
  const pieces = sorted.map(([offset, added], at) => text.slice(sorted[at - 1]?.[0], offset) + withLineEnds(added, newline));
  return pieces.join('') + text.slice(sorted.at(-1)?.[0]);
}
