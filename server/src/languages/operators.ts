/** Operator tables and small helpers that the languages share. */
import type { Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { Fault } from './language.ts';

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
function spaced(node: SyntaxNode, target: Span, replacement: string): string {
  const glues = (pair: string): boolean => /^(\w\w|[-+*/][-+*/])$/.test(pair);
  const before = glues(node.characterAt(target.start - 1) + replacement.charAt(0)) ? ' ' : '';
  const after = glues(replacement.slice(-1) + node.characterAt(target.end)) ? ' ' : '';
  return before + replacement + after;
}

/** Replaces `target`, which lies within `node`. */
type MakeChange = (node: SyntaxNode, target: Span, replacement: string, operator: string) => Fault;
type MakeSwap = (node: SyntaxNode, table: Swaps, operator: string) => Fault[];

/** A language's two ways to make a fault. `siteOf` gives the expression that the switch wraps, where one can and that is known already. */
export function faultMakers(siteOf?: (node: SyntaxNode) => Span | undefined): { change: MakeChange; swap: MakeSwap } {
  const change: MakeChange = (node, target, replacement, operator) => {
    const site = siteOf?.(node);
    const fault = { start: target.start, end: target.end, replacement: spaced(node, target, replacement), operator };
    return site ? { ...fault, site: { start: site.start, end: site.end, kind: 'expression' } } : fault;
  };
  const swap: MakeSwap = (node, table, operator) => {
    const token = node.field('operator');
    const swapped = token && table[token.text];
    return token && swapped ? [change(node, token, swapped, operator)] : [];
  };
  return { change, swap };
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
