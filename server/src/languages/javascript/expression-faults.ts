/** The operators that change an expression. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import * as shared from '../operators.ts';
import { BOUNDARIES, FILLER, nextNumber, opposites, regrouped, type Swaps } from '../operators.ts';
import { mutatePattern } from '../patterns.ts';
import { unwrap } from './grammar.ts';

const COMPARISONS: Swaps = { ...shared.COMPARISONS, '===': '!==', '!==': '===' };
const ARITHMETIC: Swaps = { ...shared.ARITHMETIC, '>>>': '<<' };
const LOGIC: Swaps = { '&&': '||', '||': '&&', '??': '&&' };
const BITWISE: Swaps = { '&': '|', '|': '&', '^': '&' };
const ASSIGNMENTS: Swaps = { ...shared.ASSIGNMENTS, '&&=': '||=', '||=': '&&=', '??=': '&&=' };
const OPPOSITE_METHODS = opposites(
  ['startsWith', 'endsWith'],
  ['toLowerCase', 'toUpperCase'],
  ['toLocaleLowerCase', 'toLocaleUpperCase'],
  ['trimStart', 'trimEnd'],
  ['padStart', 'padEnd'],
  ['every', 'some'],
  ['indexOf', 'lastIndexOf'],
  ['pop', 'shift'],
  ['Math.min', 'Math.max'],
  ['Math.floor', 'Math.ceil'],
).set('Math.round', 'Math.floor');
const DROPPABLE_METHODS = new Set([
  'trim',
  'slice',
  'substring',
  'substr',
  'charAt',
  'replace',
  'replaceAll',
  'filter',
  'sort',
  'toSorted',
  'reverse',
  'toReversed',
]);
const CHAIN_LINKS = new Set(['member_expression', 'subscript_expression', 'call_expression']);

const isMember = ofType('member_expression', 'subscript_expression');
const keepsReference = ofType('parenthesized_expression', 'as_expression', 'satisfies_expression', 'type_assertion');

function continuesChain(node: SyntaxNode): boolean {
  return CHAIN_LINKS.has(node.parent?.type ?? '') && (node.role === 'object' || node.role === 'function');
}

/**
 * Parentheses in the middle of `a?.b.c` would end its short circuit, so the switch goes round the whole chain. It also
 * goes round a call or a `delete` of a member, which needs the member's object and not only its value.
 */
export function siteAround(node: SyntaxNode): SyntaxNode {
  let site = node;
  if (node.text.includes('?.')) while (site.parent && continuesChain(site)) site = site.parent;
  const user = site.above((each) => !keepsReference(each));
  if (user && operatorOf(user) === 'delete') return user;
  const isCalledMember = isMember(site) && user?.type === 'call_expression';
  return isCalledMember ? siteAround(user) : site;
}

export const { change, swap } = shared.faultMakers(siteAround);

function startsStatement(node: SyntaxNode): boolean {
  return node.above((each) => each.type === 'expression_statement')?.start === node.start;
}

/** Swaps an operator for one of another precedence, adding the parentheses that keep the operands the same. */
function swapGrouped(node: SyntaxNode, table: Swaps, operator: string): Fault[] {
  const swapped = table[operatorOf(node) ?? ''];
  const grouped =
    swapped && regrouped(node, swapped, (each) => each?.type === 'binary_expression' && (operatorOf(each) ?? '') in table);
  if (!grouped) return swap(node, table, operator);
  // Without a semicolon before it, a statement that opens with a parenthesis would call the line above.
  return startsStatement(node) ? [] : [change(node, node, grouped, operator)];
}

function isText(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'binary_expression')
    return operatorOf(node) === '+' && (isText(node.field('left')) || isText(node.field('right')));
  return node?.type === 'string' || node?.type === 'template_string';
}

export function isBoolean(node: SyntaxNode): boolean {
  const inner = unwrap(node);
  const operator = operatorOf(inner) ?? '';
  if (operator === '&&' || operator === '||') return inner.parts.every(isBoolean);
  return (
    operator in COMPARISONS || ['!', 'in', 'instanceof'].includes(operator) || inner.type === 'true' || inner.type === 'false'
  );
}

export function force(node: SyntaxNode, ...values: boolean[]): Fault[] {
  if (node.type === 'true' || node.type === 'false') return [];
  return values.map((value) => change(node, node, String(value), `condition-${value}`));
}

function binary(node: SyntaxNode): Fault[] {
  const operator = operatorOf(node) ?? '';
  const faults = [
    ...swap(node, BOUNDARIES, 'boundary'),
    ...swap(node, COMPARISONS, 'negate-comparison'),
    ...(isText(node) ? [] : swap(node, ARITHMETIC, 'arithmetic')),
    ...swapGrouped(node, LOGIC, 'logic'),
    ...swapGrouped(node, BITWISE, 'bitwise'),
  ];
  if (operator !== '&&' && operator !== '||') return faults;
  // One clause of a condition stops counting.
  const clauses = node.parts.filter((part) => operatorOf(part) !== operator && (isBoolean(part) || isCondition(node)));
  return [...faults, ...clauses.flatMap((clause) => force(clause, operator === '&&'))];
}

export function isCondition(node: SyntaxNode): boolean {
  const { parent } = node;
  const passesOn = parent?.type === 'parenthesized_expression' || ['&&', '||', '!'].includes(operatorOf(parent) ?? '');
  return node.role === 'condition' || (parent !== undefined && passesOn && isCondition(parent));
}

function unary(node: SyntaxNode): Fault[] {
  const [operator, argument] = [operatorOf(node), node.field('argument')];
  if (!argument || startsStatement(node) || !['!', '-', '~'].includes(operator ?? '')) return [];
  return [change(node, node, argument.text, operator === '!' ? 'drop-not' : 'drop-sign')];
}

function call(node: SyntaxNode): Fault[] {
  const callee = node.field('function');
  const [receiver, method] = [callee?.field('object'), callee?.field('property')];
  if (callee?.type !== 'member_expression' || !receiver || !method || receiver.type === 'super') return [];
  const [only] = node.field('arguments')?.parts ?? [];
  if (callee.text === 'Math.abs' && only && only.type !== 'spread_element' && !startsStatement(node)) {
    return [change(node, node, only.type === 'identifier' ? only.text : `(${only.text})`, 'drop-call')];
  }
  const opposite = OPPOSITE_METHODS.get(receiver.text === 'Math' ? callee.text : method.text);
  if (opposite) return [change(node, method, opposite.replace('Math.', ''), 'swap-method')];
  const droppable =
    DROPPABLE_METHODS.has(method.text) && node.parent?.type !== 'expression_statement' && node.role !== 'function';
  return droppable ? [change(node, node, receiver.text, 'drop-call')] : [];
}

function optionalChain(node: SyntaxNode): Fault[] {
  const mark = node.child('optional_chain') ?? node.child('?.');
  return mark ? [change(node, mark, node.type === 'member_expression' ? '.' : '', 'drop-optional')] : [];
}

function string(node: SyntaxNode): Fault[] {
  // A JSX attribute's text is no expression, so it has no place for a switch.
  if (node.parent?.type === 'jsx_attribute') return [];
  const mark = node.text.charAt(0);
  return [change(node, node, mark + (node.text.length === 2 ? FILLER : '') + mark, 'string')];
}

function number(node: SyntaxNode): Fault[] {
  const next = node.role === 'object' ? undefined : nextNumber(node.text);
  return next === undefined ? [] : [change(node, node, next, 'number')];
}

function regex(node: SyntaxNode): Fault[] {
  const [pattern, flags] = [node.field('pattern')?.text ?? '', node.field('flags')?.text ?? ''];
  return [
    ...mutatePattern(pattern, flags).map((changed) => `/${changed}/${flags}`),
    ...['g', 'i'].filter((flag) => flags.includes(flag)).map((flag) => `/${pattern}/${flags.replace(flag, '')}`),
  ].map((replacement) => change(node, node, replacement, 'regex'));
}

function ternary(node: SyntaxNode): Fault[] {
  const condition = node.field('condition');
  return condition ? force(condition, true, false) : [];
}

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  binary_expression: binary,
  unary_expression: unary,
  update_expression: (node) =>
    node.parent?.type === 'binary_expression' ? [] : swap(node, { '++': '--', '--': '++' }, 'update'),
  augmented_assignment_expression: (node) => (isText(node.field('right')) ? [] : swap(node, ASSIGNMENTS, 'assignment')),
  ternary_expression: ternary,
  call_expression: (node) => [...call(node), ...optionalChain(node)],
  member_expression: optionalChain,
  subscript_expression: optionalChain,
  string,
  template_string: string,
  number,
  regex,
  true: (node) => [change(node, node, 'false', 'boolean')],
  false: (node) => [change(node, node, 'true', 'boolean')],
  array: (node) => [change(node, node, node.parts.length > 0 ? '[]' : `['${FILLER}']`, 'array')],
  // An object of exports is the file's interface, and Node reads its names from the text.
  object: (node) =>
    node.parts.length > 0 && node.parent?.field('left')?.text !== 'module.exports' ? [change(node, node, '{}', 'object')] : [],
};

export function expressionFaults(node: SyntaxNode): Fault[] {
  return node.named ? (BY_TYPE[node.type]?.(node) ?? []) : [];
}
