/** What statements count toward the step limit. A step is about four nanoseconds of plain work, and the count errs low. */
import { sum } from '../../support/collections.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import { isClass, isFunction, isJump, isLoop, isStatementList } from './grammar.ts';

/** For an allocation, and for a built-in method that searches or allocates. Any other call may be inlined, and cost nothing. */
const DEAR_STEPS = 3;
const DEAR_METHOD =
  /^(concat|exec|includes|(lastI|i)ndexOf|join|match|push|replace(All)?|slice|splice|split|substr(ing)?|test|to(Lower|Upper)Case|trim|unshift)$/;

const allocates = ofType('new_expression', 'array', 'object', 'template_string');

/** Of the part that runs whenever the statement does. */
function workIn(node: SyntaxNode): number {
  if (isFunction(node) || isClass(node) || isLoop(node)) return 0;
  const isLazy = ['&&', '||', '??'].includes(operatorOf(node) ?? '');
  const first = node.field('condition') ?? (isLazy ? node.field('left') : undefined);
  const always = first ? [first] : node.parts.filter((part) => !/(statement|_block|_body|_clause)$/.test(part.type));
  const callee = node.type === 'call_expression' ? node.field('function') : undefined;
  const isDear = allocates(node) || DEAR_METHOD.test(callee?.field('property')?.text ?? '');
  return Number(isDear) * DEAR_STEPS + sum(always.map(workIn));
}

export function stepsOf(node: SyntaxNode): number {
  return 1 + workIn(node);
}

/** Counting costs more than a small statement, so of those that run in a row the first counts for all. They come in source order. */
export function stepsOfRuns(statements: SyntaxNode[]): Map<SyntaxNode, number> {
  const [steps, heads] = [new Map<SyntaxNode, number>(), new Map<SyntaxNode | undefined, SyntaxNode>()];
  for (const node of statements) {
    const head = heads.get(node.parent) ?? node;
    steps.set(head, (steps.get(head) ?? 0) + stepsOf(node));
    const goesOn = node.parent && isStatementList(node.parent) && node.findAll(isJump, isFunction).length === 0;
    if (goesOn) heads.set(node.parent, head);
    else heads.delete(node.parent);
  }
  return steps;
}
