/** Finds the piece of code that a missed fault belongs to. It knows no language. */
import { widensAccess } from '../languages/access.ts';
import type { Fault } from '../languages/language.ts';
import { ancestry, isArm, isIf, isLogic, nodeAt, type Shape, statementsIn, withoutParentheses } from '../languages/shape.ts';
import { contains, type Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { MutantContext } from '../verdict/verdict.ts';

export interface Part extends Span {
  kind: Exclude<MutantContext['part'], 'file'>;
  guard?: Span & { holds: boolean };
  /** For a block: the statements that never run. */
  body?: SyntaxNode[];
  /** For a clause that is a comparison. */
  operands?: SyntaxNode[];
}

export interface Tree {
  root: SyntaxNode;
  shape: Shape;
  /** The first probe in a span. There is none where coverage was not measured. */
  probeIn: (span: Span) => { start: number; isReached: boolean } | undefined;
}

const isComparison = ({ children }: SyntaxNode): boolean =>
  children.length === 3 && children[1]?.named === false && /^([<>]=?|[=!]==?)$/.test(children[1].text);
const isInverted = ({ type }: SyntaxNode): boolean => /^(unless|until)/.test(type);

/** The node and those around it, up to its statement or the arm that it is in. */
function localAncestry(node: SyntaxNode, shape: Shape): SyntaxNode[] {
  const all = ancestry(node);
  const isLast = (each: SyntaxNode): boolean =>
    isArm(each) || !each.parent || shape.isList(each.parent) || shape.isFunction(each.parent);
  return all.slice(0, all.findIndex(isLast) + 1);
}

/** In `leave if done`, the probe at the start is the whole statement's and not the arm's. */
function ownProbeIn(node: SyntaxNode, { probeIn }: Tree): ReturnType<Tree['probeIn']> {
  return probeIn({ start: node.start + Number(isArm(node) && node.start === node.parent?.start), end: node.end });
}

/** Undefined for a statement that only defines a function, or has no probe. */
function hasRun(statement: SyntaxNode, tree: Tree): boolean | undefined {
  const [probe, { shape }] = [ownProbeIn(statement, tree), tree];
  if (!probe) return undefined;
  const around = ancestry(nodeAt(statement, { start: probe.start, end: probe.start + 1 }));
  const isDeferred = around
    .slice(0, around.indexOf(statement) + 1)
    .some((each) => shape.isFunction(each) && each.start < probe.start);
  return isDeferred ? undefined : probe.isReached;
}

function guardOf(owner: SyntaxNode | undefined, holds: boolean): Pick<Part, 'guard'> {
  const condition = owner?.field('condition');
  if (!owner || !condition) return {};
  const { start, end } = withoutParentheses(condition);
  return { guard: { start, end, holds: holds !== isInverted(owner) } };
}

function wholeArm(arm: SyntaxNode, shape: Shape): Part {
  const owner = arm.parent ?? arm;
  if (shape.isFunction(owner)) return { kind: 'function', start: owner.start, end: owner.end };
  if (arm.role !== 'alternative')
    return {
      kind: 'block',
      start: Math.min(owner.start, arm.start),
      end: owner.role === 'alternative' || owner.field('alternative') ? arm.end : owner.end,
      ...guardOf(owner, true),
    };
  // Python lists its `elif` clauses side by side.
  const before = owner.parts[owner.parts.indexOf(arm) - 1];
  return { kind: 'block', start: arm.start, end: arm.end, ...guardOf(before?.role === 'alternative' ? before : owner, false) };
}

/** Where a block stops running: at its start, or after a statement that no test gets past. */
function unrunIn(block: SyntaxNode, tree: Tree): Part | undefined {
  const statements = statementsIn(block, tree.shape);
  const ran = statements.map((each) => hasRun(each, tree));
  const from = ran.indexOf(false, ran.lastIndexOf(true) + 1);
  const [first, before, last] = [statements[from], statements[from - 1], statements.at(-1)];
  if (!first || !last) return undefined;
  const body = statements.slice(from);
  if (!ran.includes(true))
    return isArm(block)
      ? { ...wholeArm(block, tree.shape), body }
      : { kind: 'block', body, start: (block.type === 'statement_list' ? (block.parent ?? block) : block).start, end: block.end };
  const guard = before && isIf(before) && !before.field('alternative') ? guardOf(before, false) : {};
  return { kind: 'block', start: first.start, end: last.end, body, ...guard };
}

/** A class's body and a switch's hold no statements that run in turn. */
function isBlock(node: SyntaxNode, shape: Shape): boolean {
  return (
    (isArm(node) || shape.isList(node)) &&
    node.parent !== undefined &&
    !/^(class|switch)_body$/.test(node.type) &&
    !/^(class|module|(expression_)?switch_statement)/.test(node.parent.type)
  );
}

function unrunAround(node: SyntaxNode, fault: Span, tree: Tree): Part | undefined {
  const blocks = ancestry(node).filter((each) => isBlock(each, tree.shape));
  for (const block of blocks.toReversed()) {
    const part = unrunIn(block, tree);
    if (part && contains(part, fault)) return part;
  }
  const arm = blocks.find((block) => isArm(block) && !ownProbeIn(block, tree));
  return arm && wholeArm(arm, tree.shape);
}

/** The block that no test runs because of how this statement's condition always turns out. */
function unrunBehind(owner: SyntaxNode, tree: Tree): Part | undefined {
  const condition = owner.field('condition');
  const next = owner.role === 'alternative' ? owner.parent?.parts[owner.parent.parts.indexOf(owner) + 1] : undefined;
  return [...owner.parts.filter(isArm), next, owner.parent]
    .flatMap((block) => (block && isBlock(block, tree.shape) ? (unrunIn(block, tree) ?? []) : []))
    .find(({ guard }) => guard && condition && contains(condition, guard));
}

function clauseAround(condition: SyntaxNode, fault: Span): Part {
  let node = withoutParentheses(condition);
  while (isLogic(node)) {
    const inner = node.parts.find((part) => contains(part, fault));
    if (!inner) return { kind: 'condition', start: node.start, end: node.end };
    node = withoutParentheses(inner);
  }
  return { kind: 'clause', start: node.start, end: node.end, ...(isComparison(node) && { operands: node.parts }) };
}

export function partAround(fault: Fault, isUncovered: boolean, tree: Tree): Part {
  const node = nodeAt(tree.root, fault);
  const unrun = isUncovered ? unrunAround(node, fault, tree) : undefined;
  if (unrun) return unrun;
  const local = localAncestry(node, tree.shape);
  // Each of these needs a test of its own, whatever else its statement holds.
  if (fault.origin === 'fake' || widensAccess(fault)) return { kind: 'statement', start: fault.start, end: fault.end };
  const tested = local.find(({ role }) => role === 'condition');
  const owner = fault.operator === 'delete-guard' && isIf(node) ? node : tested?.parent;
  const behind = owner && unrunBehind(owner, tree);
  if (behind) return behind;
  const condition = tested ?? local.findLast((each) => isLogic(each) || isComparison(each));
  const { start, end } = local.at(-1) ?? node;
  return condition ? clauseAround(condition, fault) : { kind: 'statement', start, end };
}

/** The arm that a forced condition keeps from ever running. */
export function armSkippedBy(fault: Fault, { root }: Tree): Span | undefined {
  const condition = ancestry(nodeAt(root, fault)).find(({ role }) => role === 'condition');
  const owner = condition?.parent;
  if (!condition || !owner || !/^condition-/.test(fault.operator) || !contains(fault, withoutParentheses(condition)))
    return undefined;
  const isTaken = (fault.operator === 'condition-true') !== isInverted(owner);
  const arms = owner.parts.filter((part) => isArm(part) && (part.role === 'alternative') === isTaken);
  return arms[0] && { start: arms[0].start, end: arms.at(-1)?.end ?? arms[0].end };
}

/** For a fault in the condition of an `if`, or one that deletes it: that condition, and the statements that it guards. */
export function branchAround(
  fault: Fault,
  { root, shape }: Tree,
): { condition: Span; holds: boolean; body: SyntaxNode[] } | undefined {
  const node = nodeAt(root, fault);
  const tested = localAncestry(node, shape).find(({ role }) => role === 'condition');
  const owner = fault.operator === 'delete-guard' && isIf(node) ? node : tested?.parent;
  const condition = owner?.field('condition');
  const arm = owner?.parts.find((part) => isArm(part) && part.role !== 'alternative');
  if (!owner || !condition || !arm || !/^(if|unless|el)/.test(owner.type)) return undefined;
  return { condition: withoutParentheses(condition), holds: !isInverted(owner), body: statementsIn(arm, shape) };
}
