/**
 * The one rule for what is stale. A file is cut into units: the statements of each function, and its top level, which is all the rest.
 * Each has a hash of its syntax, without layout or plain comments. A result rests on the top level and on the functions that ran
 * for it, and holds for as long as those hashes do.
 */
import type { FunctionOutline, Site } from '../languages/language.ts';
import { groupBy } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import type { Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { functionAt, type PlantedFile } from './plant.ts';

/** Comments that a compiler or a loader reads: `//go:embed`, `#!`, `// @ts-ignore`, `# frozen_string_literal: true` and the like. */
const DIRECTIVE =
  /^(\/\/|#)[^\s#]|@(jsx|ts-|flow|vite|jest|refresh)|__\w+__|webpack|\+build|coding[:=]|-\*-|frozen_string_literal|shareable_constant/;
/** In Go, the comment above this import is C code. */
const COMPILES_COMMENTS = /^import "C"/m;
/** Inside these nodes, spaces are content. */
const LITERAL_TEXT = /string|template|heredoc|regex|jsx_(element|text)|preproc_(arg|def|function_def)|character|symbol/;

export interface CodeUnits {
  topLevel: string;
  /** By a name that is unique in the file. */
  functions: Map<string, { hash: string; span: Span }>;
}

/** The `statements` are those that have probes. Of a function with none it is never known whether it ran, so it counts as top level. */
export async function codeUnitsOf(
  { source, language, outline }: Pick<PlantedFile, 'source' | 'language' | 'outline'>,
  statements: Site[] = outline.statements,
): Promise<CodeUnits> {
  const { text } = source;
  const root = await language.shape.parse(source);
  const probed = new Set(statements.map(({ start }) => start));
  const hasProbe = (node: SyntaxNode): boolean => [node, ...node.parts.slice(0, 1)].some(({ start }) => probed.has(start));
  // The first statement may be a docstring.
  const isProbedBody = (node: SyntaxNode): boolean =>
    node !== root && language.shape.isList(node) && node.parts.slice(0, 2).some(hasProbe);
  const keepsComments = COMPILES_COMMENTS.test(text);
  const topLevel = [text.slice(0, root.start).trim(), text.slice(root.end).trim()];
  const bodies = new Map<FunctionOutline, string[]>();

  function visit(node: SyntaxNode, outer: string[]): void {
    if (node.type === 'comment' && !keepsComments && !DIRECTIVE.test(node.text)) return;
    const owner = isProbedBody(node) ? functionAt(outline.functions, node) : undefined;
    const tokens = (owner && (bodies.get(owner) ?? [])) ?? outer;
    if (owner) bodies.set(owner, tokens);
    tokens.push(node.type);
    const isLiteral = node.children.length === 0 || LITERAL_TEXT.test(node.type);
    let from = node.start;
    for (const child of [...node.children, undefined]) {
      const between = text.slice(from, child?.start ?? node.end);
      if (isLiteral ? between : between.trim()) tokens.push(isLiteral ? between : between.trim());
      if (child) visit(child, tokens);
      from = child?.end ?? from;
    }
    tokens.push('');
  }
  visit(root, topLevel);

  const functions: CodeUnits['functions'] = new Map();
  for (const [name, namesakes] of groupBy(bodies, ([owner]) => owner.name))
    for (const [index, [{ start, end }, tokens]] of namesakes.entries())
      functions.set(`${name} ${index}`, { hash: digestOf(tokens), span: { start, end } });
  return { topLevel: digestOf(topLevel, [...functions.keys()]), functions };
}
