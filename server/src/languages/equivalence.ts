/**
 * Finds the faults that cannot change what the code does, by rules that hold whatever the tests are. Such a fault is `ignored`.
 * A rule must be sound: a fault that only seems harmless is tried like any other. Each language may add rules to those here.
 */
import { contains } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import type { Fault } from './language.ts';
import { ancestry, isArm, isIf, nodeAt, type Shape, statementsIn, withoutParentheses } from './shape.ts';

/** Begins the reason for ignoring such a fault. */
export const EQUIVALENT = 'it changes nothing: ';

/** `node` is the smallest one that holds the fault. A rule gives its reason, or undefined where it does not apply. */
export type Rule = (fault: Fault, node: SyntaxNode, shape: Shape) => string | undefined;

/** Its tokens with no layout or comments. A text keeps its spaces. */
export function tokensOf(node: SyntaxNode, shape: Shape): string {
  if (node.type === 'comment' || node.type === ';') return '';
  if (shape.isText(node)) return node.text.replace(/^'(\w*)'$/, '"$1"');
  return node.children.length === 0 ? node.text.trim() : node.children.map((child) => tokensOf(child, shape)).join('');
}

/** The statement that a fault deletes or whose condition it forces, if that is an `if` with no `else`, and the statements in it. */
export function plainIfAt(
  fault: Fault,
  node: SyntaxNode,
  shape: Shape,
): { statement: SyntaxNode; condition: SyntaxNode; body: SyntaxNode[] } | undefined {
  const statement = ancestry(node).find(isIf);
  const condition = statement?.field('condition');
  const [arm, otherArm] = statement?.parts.filter(isArm) ?? [];
  if (!statement?.parent || !shape.isList(statement.parent) || !condition || !arm || otherArm) return undefined;
  if (!statement.type.startsWith('if') || statement.field('initializer')) return undefined;
  const bare = withoutParentheses(condition);
  const isWhole = contains(condition, fault) || (fault.operator === 'delete-guard' && node === statement);
  return isWhole && contains(fault, bare) ? { statement, condition: bare, body: statementsIn(arm, shape) } : undefined;
}

export function statementsAfter(statement: SyntaxNode): SyntaxNode[] {
  return statement.parent?.parts.filter(({ start }) => start >= statement.end) ?? [];
}

const fakeIsTheBody: Rule = (fault, node, shape) => {
  if (fault.origin !== 'fake') return undefined;
  const parts = contains(fault, node) ? [node] : node.children.filter((child) => contains(fault, child));
  const real = parts.map((part) => tokensOf(part, shape)).join('');
  const fake = fault.replacement.replace(/[\s;]/g, '').replaceAll("'", '"');
  return real === fake ? 'the fake is the same as the real body' : undefined;
};

/** A name, its negation, or its comparison with nothing. To work it out calls no code of the project's. */
const INERT_CONDITION = /^(!|not )?\w+$|^\w+ (is|is not|===|!==) (None|null|undefined)$/;
const RETURN_OF_CONSTANT = /^return(true|false|True|False|None|null|nil|NULL|undefined|-?\d+)?$/;

/** As in `if (!a) return null; return null;`. */
const guardRepeatsNextLine: Rule = (fault, node, shape) => {
  const found = /^(delete-guard|condition-)/.test(fault.operator) ? plainIfAt(fault, node, shape) : undefined;
  const [only, other] = found?.body ?? [];
  const [next] = found ? statementsAfter(found.statement) : [];
  // In Ruby a bare name may be a call.
  if (!found || !only || other || !next || found.statement.type !== 'if_statement') return undefined;
  const isSame = RETURN_OF_CONSTANT.test(tokensOf(only, shape)) && tokensOf(only, shape) === tokensOf(next, shape);
  return isSame && INERT_CONDITION.test(found.condition.text) ? 'the next line returns the same' : undefined;
};

/** The loop whose round is over once this statement has run. Only `if`s may lie between them. */
function loopThatEndsWith(statement: SyntaxNode, shape: Shape): SyntaxNode | undefined {
  const { parent, role } = statement;
  if (!parent) return undefined;
  if (/^(for|for_in|while|do)_statement$/.test(parent.type)) return role === 'body' ? parent : undefined;
  const isBranch = /^(if_statement|elif_clause|else_clause)$/.test(parent.type);
  const isLast = shape.isList(parent) && !/case|switch/.test(parent.type) && statementsAfter(statement).length === 0;
  return isBranch || isLast ? loopThatEndsWith(parent, shape) : undefined;
}

const continueEndsTheRound: Rule = (fault, node, shape) => {
  const isContinue = fault.operator === 'delete-statement' && tokensOf(node, shape) === 'continue';
  return isContinue && loopThatEndsWith(node, shape) ? 'nothing follows it in its loop' : undefined;
};

/** Gives `equivalent` to each fault that a rule proves so. */
export function markEquivalents(faults: Fault[], root: SyntaxNode, shape: Shape, own: Rule[] = []): Fault[] {
  const rules = [fakeIsTheBody, guardRepeatsNextLine, continueEndsTheRound, ...own];
  return faults.map((fault) => {
    if (!/^(fake-|delete-|condition-|drop-optional)/.test(fault.operator)) return fault;
    const node = nodeAt(root, fault);
    const [reason] = rules.flatMap((rule) => rule(fault, node, shape) ?? []);
    return reason ? { ...fault, equivalent: EQUIVALENT + reason } : fault;
  });
}
