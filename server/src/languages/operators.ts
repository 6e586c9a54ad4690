/** Operator tables and small helpers that the languages share. */
import type { Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';

export type Swaps = Readonly<Record<string, string>>;

/** The text that a planted literal holds. */
export const FILLER = 'corral';
export const BOUNDARIES: Swaps = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
export const COMPARISONS: Swaps = { '<': '>=', '<=': '>', '>': '<=', '>=': '<', '==': '!=', '!=': '==' };
/** Each swap keeps its precedence, so the rest of the expression keeps its meaning. */
export const ARITHMETIC: Swaps = { '+': '-', '-': '+', '*': '/', '/': '*', '%': '*', '<<': '>>', '>>': '<<' };
export const ASSIGNMENTS: Swaps = {
  ...Object.fromEntries(Object.entries(ARITHMETIC).map(([from, to]) => [`${from}=`, `${to}=`])),
  '&=': '|=',
  '|=': '&=',
};

export function opposites(...pairs: [string, string][]): Map<string, string> {
  return new Map(pairs.flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));
}

/** The neighbour of a number literal, or undefined where it has none that can be written exactly. */
export function nextNumber(literal: string): string | undefined {
  const value = Number(literal.replaceAll('_', '').replace(/^0(?=[0-7]+$)/, '0o'));
  if (!(Math.abs(value) < Number.MAX_SAFE_INTEGER)) return undefined;
  return String(value === 1 ? 0 : Number((value + 1).toPrecision(16)));
}

/** Keeps a replacement from running into its neighbours: `return!x` needs a gap, and `a+-b` must not become `a--b`. */
export function spaced(node: SyntaxNode, target: Span, replacement: string): string {
  const glues = (pair: string): boolean => /^(\w\w|[-+*/][-+*/])$/.test(pair);
  const before = glues(node.characterAt(target.start - 1) + replacement.charAt(0)) ? ' ' : '';
  const after = glues(replacement.slice(-1) + node.characterAt(target.end)) ? ' ' : '';
  return before + replacement + after;
}

/**
 * The text of a logical expression with its operator swapped for one of another precedence, parenthesised so
 * that the operands stay the same. Undefined where swapping the operator alone will do.
 */
export function regrouped(
  node: SyntaxNode,
  swapped: string,
  competes: (node: SyntaxNode | undefined) => boolean,
): string | undefined {
  const [left, right] = [node.field('left'), node.field('right')];
  if (!left || !right || ![left, right, node.parent].some(competes)) return undefined;
  const group = (each: SyntaxNode): string => (competes(each) ? `(${each.text})` : each.text);
  const text = `${group(left)} ${swapped} ${group(right)}`;
  return competes(node.parent) ? `(${text})` : text;
}

/** The listed statements that hold a syntax error: nothing that the grammar says about their inside can be trusted. */
export function unparsedRegions(root: SyntaxNode, isList: (node: SyntaxNode) => boolean): SyntaxNode[] {
  const isListed = ({ parent }: SyntaxNode): boolean => parent !== undefined && isList(parent);
  return [
    ...new Set(root.findAll((node) => node.broken).map((error) => (isListed(error) ? error : (error.above(isListed) ?? error)))),
  ];
}
