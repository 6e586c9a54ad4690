/** Reads and edits the text of a test file. */
import { endOfLineAt, lineEndIn, withLineEnds } from '../syntax/line-ends.ts';
import type { Source, Span, Splice } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';

/** The leading white space of the line on which a span starts. */
export function indentAt({ text }: Pick<Source, 'text'>, { start }: Pick<Span, 'start'>): string {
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

/** Makes splices, each at its place in the original text, with the file's own line ends. One inside another is dropped. */
export function spliceAll(text: string, splices: Splice[], part: Span = { start: 0, end: text.length }): string {
  const newline = lineEndIn(text);
  const isEmpty = ({ start, end }: Span): number => Number(start === end);
  let [result, at] = ['', part.start];
  for (const each of splices.toSorted((a, b) => a.start - b.start || isEmpty(b) - isEmpty(a) || b.end - a.end)) {
    if (each.start >= at) result += text.slice(at, each.start) + withLineEnds(each.replacement, newline);
    at = Math.max(at, each.end);
  }
  return result + text.slice(at, part.end);
}

export function asSplices(insertions: Insertion[]): Splice[] {
  return insertions.map(([at, replacement]) => ({ start: at, end: at, replacement }));
}

/** A node's text with splices made in it, moved to the left margin. */
export function rewritten(node: SyntaxNode, splices: Splice[] = []): string {
  const text = withLineEnds(spliceAll(node.sourceText, splices, node), '\n');
  return text.replaceAll(`\n${indentOfNode(node)}`, '\n');
}

export function indentOfNode(node: SyntaxNode): string {
  return indentAt({ text: node.sourceText }, node);
}

/** Text for a place on a line with this indentation. */
export function hanging(text: string, indent: string): string {
  return indented(text, indent).slice(indent.length);
}

/** The whole lines of a node, less the last line end, if nothing but a comma or a comment shares them. */
export function ownLinesOf({ sourceText, start, end }: Pick<SyntaxNode, 'sourceText' | 'start' | 'end'>): Span | undefined {
  const lines = { start: sourceText.lastIndexOf('\n', start - 1) + 1, end: endOfLineAt(sourceText, end) };
  const isAlone =
    sourceText.slice(lines.start, start).trim() === '' && /^\s*[,;]?\s*(#.*|\/\/.*)?$/.test(sourceText.slice(end, lines.end));
  return isAlone ? lines : undefined;
}

/** Adds a statement after another. */
export function following(statement: SyntaxNode, text: string): Splice {
  const lines = ownLinesOf(statement);
  const [at, replacement] = lines
    ? [lines.end, `\n${indented(text, indentOfNode(statement))}`]
    : [statement.end, `${statement.text.endsWith(';') ? '' : ';'} ${text}`];
  return { start: at, end: at, replacement };
}

/** Adds an item to a list, after this one. */
export function followingItem(item: SyntaxNode, text: string): Splice {
  const [lines, indent] = [ownLinesOf(item), indentOfNode(item)];
  const hasComma = /^\s*,/.test(item.sourceText.slice(item.end, item.end + 20));
  if (lines && hasComma) return { start: lines.end, end: lines.end, replacement: `\n${indented(text, indent)},` };
  return { start: item.end, end: item.end, replacement: lines ? `,\n${indented(text, indent)}` : `, ${text}` };
}

/** Takes out a statement or an item, with its lines if it has them to itself, and else with a separator. */
export function removing(node: SyntaxNode): Splice {
  const { sourceText, start, end } = node;
  const lines = ownLinesOf(node);
  if (lines) return { start: lines.start, end: sourceText.indexOf('\n', lines.end) + 1 || lines.end, replacement: '' };
  const after = /^\s*[,;]\s*/.exec(sourceText.slice(end, end + 40))?.[0].length ?? 0;
  const before = after > 0 ? 0 : (/,\s*$/.exec(sourceText.slice(Math.max(0, start - 40), start))?.[0].length ?? 0);
  return { start: start - before, end: end + after, replacement: '' };
}
