/** Finds the expression in which each fault can be compared with the original. The wider it is, the more often the two agree. */
import { contains, type Span, splice } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { Fault, Shadow, Switch } from './language.ts';
import { nodeAt } from './shape.ts';

/** Each shadow copies its expression. */
const LONGEST = 600;

export interface ShadowSyntax {
  /** Whether the runtime may be able to work out an expression with no effect. */
  isPlain(node: SyntaxNode): boolean;
  /** Whether only its value is used, so that it can be wrapped. That is not so for a target or a callee. */
  isValue(node: SyntaxNode): boolean;
  isCondition(node: SyntaxNode): boolean;
  isComparison(node: SyntaxNode): boolean;
  /** The literal that keeps a deleted guard from being taken. */
  never(fault: Fault): string;
}

export interface Surrounding extends Pick<Shadow, 'site' | 'isCondition'> {
  node: SyntaxNode;
  /** The node's text with the fault in it. */
  mutated: string;
  comparison: SyntaxNode | undefined;
}

/** `from` is any node that holds the fault, and `own` is the expression that it changes. */
export function surroundingOf(
  fault: Fault,
  from: SyntaxNode,
  syntax: ShadowSyntax,
  own: Span | undefined = fault.site?.kind === 'expression' ? fault.site : undefined,
): Surrounding | undefined {
  const condition = fault.operator === 'delete-guard' ? nodeAt(from, fault).field('condition') : undefined;
  if (!fault.site) return undefined;
  const inner =
    condition && nodeAt(condition, condition.type === 'parenthesized_expression' ? (condition.parts[0] ?? condition) : condition);
  const change = inner ? { start: inner.start, end: inner.end, replacement: syntax.never(fault) } : fault;

  const around: SyntaxNode[] = [];
  for (let each = inner ?? (own && nodeAt(from, own)); each; each = each.parent) {
    if (each.end - each.start > LONGEST || !syntax.isPlain(each)) break;
    around.push(each);
  }
  const node = around.findLast((each) => syntax.isValue(each));
  if (!node) return undefined;
  const { start, end } = node;
  return {
    node,
    site: { start, end, kind: 'watch' },
    isCondition: syntax.isCondition(node),
    mutated: splice(node.text, { start: change.start - start, end: change.end - start, replacement: change.replacement }),
    comparison: around.find((each) => contains(node, each) && syntax.isComparison(each)),
  };
}

/** Gives each fault in a plain expression the signal that `agreement` writes for it. */
export function withSignals(
  faults: Fault[],
  find: (fault: Fault) => Surrounding | undefined,
  agreement: (found: Surrounding) => string | undefined,
): Fault[] {
  return faults.map((fault) => {
    const found = find(fault);
    // A copy of a line break would move the lines after it.
    const agrees = found && !found.node.text.includes('\n') && agreement(found);
    return agrees ? { ...fault, signal: { site: found.site, agrees } } : fault;
  });
}

/** What a runtime needs of a file's shadows, as JSON in ASCII: for each watch, the originals with their mutants. */
export function tableOfShadows(sites: Switch[]): string {
  const table = sites.flatMap(({ watch }) => {
    const originals = [...new Set(watch?.shadows.map(([, { original }]) => JSON.stringify(original)))];
    const mutants = watch?.shadows.map(([number, { original, mutated, isCondition, comparison }]) => ({
      number,
      original: originals.indexOf(JSON.stringify(original)),
      mutated,
      isCondition,
      comparison,
    }));
    return watch ? [[watch.number, { originals: originals.map((each): unknown => JSON.parse(each)), mutants }] as const] : [];
  });
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(Object.fromEntries(table)).replace(/[^ -~]/g, escaped);
}
