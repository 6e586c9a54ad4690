/** The operators that delete or redirect a Ruby statement. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import { ASSIGNMENTS } from '../operators.ts';
import { authorizes } from './access-faults.ts';
import { change, force, isBoolean, swap } from './expression-faults.ts';
import { binds, isBlock, isClause, isList, isMethod, holdsNoFault, isText, methodOf, statementsOf } from './grammar.ts';

/** A validation or a callback. */
const RULE = /^(validates?(_\w+)?|((skip|prepend)_)?(before|after|around)_\w+|normalizes|rescue_from)$/;

const isJump = ofType('return', 'next', 'break');
const isEffect = ofType('call', 'identifier', 'super', 'yield', 'assignment', 'operator_assignment', 'next', 'break');
const isValue = ofType(
  'call',
  'identifier',
  'binary',
  'unary',
  'element_reference',
  'instance_variable',
  'conditional',
  'constant',
  'self',
  'simple_symbol',
);

const raises = (node: SyntaxNode): boolean => /^(raise|fail)$/.test(methodOf(node));

function isGuard(node: SyntaxNode): boolean {
  const last = node.field('body') ?? statementsOf(node.field('consequence')).at(-1);
  return node.type !== 'elsif' && !node.field('alternative') && last !== undefined && (isJump(last) || raises(last));
}

function branch(node: SyntaxNode): Fault[] {
  const condition = node.field('condition');
  if (!condition || holdsNoFault(condition)) return [];
  const taken = !node.type.startsWith('unless');
  const [never] = force(condition, !taken);
  if (!never || !isGuard(node) || binds(node) || !node.parent || !isList(node.parent)) return force(condition, true, false);
  // A guard that is not taken is nil, which matters where it comes last.
  const replacement = statementsOf(node.parent).at(-1) === node ? 'nil' : '';
  const deleted = { ...never, start: node.start, end: node.end, replacement, operator: 'delete-guard', arm: String(!taken) };
  return [deleted, ...force(condition, taken)];
}

function value(node: SyntaxNode | undefined, operator: string): Fault[] {
  if (!node || !isValue(node) || binds(node) || holdsNoFault(node)) return [];
  return (isBoolean(node) ? ['true', 'false'] : ['nil']).map((constant) => change(node, node, constant, operator));
}

/** Whether the value of this statement is that of its method or block. */
function isResult(node: SyntaxNode): boolean {
  const { parent } = node;
  if (!parent || (isList(parent) && !isClause(node) && statementsOf(parent).at(-1) !== node)) return false;
  if (isMethod(parent) || isBlock(parent)) return true;
  return /^(body_statement|block_body|then|else|elsif|if|unless|case|when|begin|rescue)$/.test(parent.type) && isResult(parent);
}

/** Ruby warns of a `nil` whose value is not used, and a test may fail on that warning alone. */
function deletion(node: SyntaxNode, operator: string): Fault {
  const isLast = !node.parent || statementsOf(node.parent).at(-1) === node;
  return { ...change(node, node, isResult(node) ? 'nil' : isLast ? '()' : '', operator), arm: 'nil' };
}

/** In the body of a class only rules go: without any other declaration, its tests could only crash. */
function statement(node: SyntaxNode): Fault[] {
  if (!node.above((each) => isMethod(each) || isBlock(each))) {
    const isRule = RULE.test(methodOf(node)) && !node.field('receiver') && !authorizes(node) && !binds(node);
    return isRule ? [deletion(node, 'delete-statement')] : [];
  }
  if (node.type === 'assignment' && node.field('left')?.type === 'identifier')
    return value(node.field('right'), 'assigned-value');
  if (raises(node) || isJump(node)) {
    const guard = node.parent?.parent;
    if (
      node.type === 'return' ||
      (guard && /^(if|unless)$/.test(guard.type) && isGuard(guard) && node.parent?.parts.length === 1)
    )
      return [];
    const operator = isJump(node) ? 'delete-statement' : guard?.type === 'rescue' ? 'swallow-error' : 'delete-raise';
    return binds(node) ? [] : [deletion(node, operator)];
  }
  if (isResult(node) && isValue(node)) return value(node, 'return-value');
  const appends = node.type === 'binary' && node.field('operator')?.text === '<<';
  return (isEffect(node) || appends) && !binds(node) ? [deletion(node, 'delete-statement')] : [];
}

const loop = (node: SyntaxNode): Fault[] => force(node.field('condition'), node.type.startsWith('until'));

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  if: branch,
  unless: branch,
  elsif: branch,
  if_modifier: branch,
  unless_modifier: branch,
  while: loop,
  until: loop,
  while_modifier: loop,
  until_modifier: loop,
  return: (node) => (node.parts[0]?.parts.length === 1 ? value(node.parts[0].parts[0], 'return-value') : []),
  operator_assignment: (node) =>
    node.parts.some(isText) ? [] : swap(node, { ...ASSIGNMENTS, '||=': '&&=', '&&=': '||=' }, 'assignment'),
};

export function isStatement(node: SyntaxNode): boolean {
  return node.parent !== undefined && isList(node.parent) && statementsOf(node.parent).includes(node);
}

export function statementFaults(node: SyntaxNode): Fault[] {
  return node.named ? [...(BY_TYPE[node.type]?.(node) ?? []), ...(isStatement(node) ? statement(node) : [])] : [];
}
