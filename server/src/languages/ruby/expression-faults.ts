/** The operators that change a Ruby expression. */
import { operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import {
  ARITHMETIC,
  BOUNDARIES,
  COMPARISONS,
  faultMakers,
  FILLER,
  nextNumber,
  opposites,
  regrouped,
  type Swaps,
} from '../operators.ts';
import { mutatePattern } from '../patterns.ts';
import { binds, canHoldSwitch, isText, methodOf } from './grammar.ts';

const NEGATIONS: Swaps = { ...COMPARISONS, '=~': '!~', '!~': '=~' };
/** `<<` appends far more often than it shifts. */
const SUMS: Swaps = Object.fromEntries(Object.entries(ARITHMETIC).filter(([from]) => from !== '<<'));
const LOGIC: Swaps = { '&&': '||', '||': '&&', and: 'or', or: 'and' };
const OPPOSITE_CALLS = opposites(
  ['start_with?', 'end_with?'],
  ['upcase', 'downcase'],
  ['lstrip', 'rstrip'],
  ['ljust', 'rjust'],
  ['first', 'last'],
  ['min', 'max'],
  ['min_by', 'max_by'],
  ['any?', 'all?'],
  ['select', 'reject'],
  ['floor', 'ceil'],
  ['even?', 'odd?'],
  ['positive?', 'negative?'],
  ['shift', 'pop'],
  ['push', 'unshift'],
  ['delete_prefix', 'delete_suffix'],
);
const DROPPABLE = /^(strip|chomp|dup|clone|compact|uniq|flatten|sort|reverse|abs|capitalize|g?sub|tr|round)$/;

export const { change, swap } = faultMakers((node) => (canHoldSwitch(node) ? node : undefined));

export function force(node: SyntaxNode | undefined, ...values: boolean[]): Fault[] {
  if (!node || node.type === 'true' || node.type === 'false' || binds(node)) return [];
  // In `(a)? b : c`, `true?` would be a method's name.
  const gap = node.characterAt(node.end) === '?' ? ' ' : '';
  return values.map((value) => change(node, node, `${value}${gap}`, `condition-${value}`));
}

export function isBoolean(node: SyntaxNode): boolean {
  const operator = operatorOf(node) ?? '';
  if (node.type === 'parenthesized_statements' || operator in LOGIC) return node.parts.every(isBoolean);
  return /^(true|false)$/.test(node.type) || /^(!|not|[=!]==?|[<>]=?)$/.test(operator) || methodOf(node).endsWith('?');
}

function logic(node: SyntaxNode, operator: string): Fault[] {
  const swapped = LOGIC[operator] ?? operator;
  const grouped = regrouped(node, swapped, (each) => /^(&&|\|\|)$/.test(operatorOf(each) ?? '') && !/\w/.test(operator));
  const isCondition = (each: SyntaxNode | undefined): boolean =>
    each?.role === 'condition' || ((operatorOf(each?.parent) ?? '') in LOGIC && isCondition(each?.parent));
  const clauses = node.parts.filter((part) => operatorOf(part) !== operator && (isBoolean(part) || isCondition(node)));
  return [
    ...(grouped ? [change(node, node, grouped, 'logic')] : swap(node, LOGIC, 'logic')),
    ...clauses.flatMap((clause) => force(clause, operator === '&&' || operator === 'and')),
  ];
}

function binary(node: SyntaxNode): Fault[] {
  const operator = operatorOf(node) ?? '';
  if (operator in LOGIC) return logic(node, operator);
  return [
    ...swap(node, BOUNDARIES, 'boundary'),
    ...(binds(node) && operator === '=~' ? [] : swap(node, NEGATIONS, 'negate-comparison')),
    ...(node.parts.some(isText) ? [] : swap(node, SUMS, 'arithmetic')),
  ];
}

function call(node: SyntaxNode): Fault[] {
  const [receiver, method, dot] = [node.field('receiver'), node.field('method'), node.field('operator')];
  if (!receiver || !method || node.role === 'left') return [];
  const opposite = OPPOSITE_CALLS.get(method.text);
  const isDroppable = DROPPABLE.test(method.text) && !binds(node) && receiver.type !== 'self';
  return [
    ...(opposite ? [change(node, method, opposite, 'swap-method')] : []),
    ...(isDroppable ? [change(node, node, receiver.text, 'drop-call')] : []),
    ...(dot?.text === '&.' ? [change(node, dot, '.', 'optional-chain')] : []),
  ];
}

function unary(node: SyntaxNode): Fault[] {
  const [operator, operand] = [operatorOf(node) ?? '', node.field('operand')];
  if (!operand || !/^(!|not|-)$/.test(operator) || isText(operand)) return [];
  return [change(node, { start: node.start, end: operand.start }, '', operator === '-' ? 'drop-sign' : 'drop-not')];
}

function number(node: SyntaxNode): Fault[] {
  const next = /^(rational|complex)$/.test(node.parent?.type ?? '') ? undefined : nextNumber(node.text);
  if (next === undefined) return [];
  // A sign belongs to its literal: `-2.abs` is not `-(2).abs`.
  const whole = node.parent?.type === 'unary' && /^[-+]\d/.test(node.parent.text) ? node.parent : node;
  return [change(whole, node, node.type === 'float' && !next.includes('.') ? `${next}.0` : next, 'number')];
}

function text(node: SyntaxNode): Fault[] {
  if (node.parent?.type === 'chained_string' || binds(node)) return [];
  const mark = node.text.startsWith("'") ? "'" : '"';
  return [change(node, node, mark + (node.parts.length === 0 ? FILLER : '') + mark, 'string')];
}

function regex(node: SyntaxNode): Fault[] {
  const [first, last] = [node.parts[0], node.parts.at(-1)];
  // Ruby's own escapes, classes and extended mode would be misread, and a named group may bind a variable.
  if (!first || !last || binds(node) || /#\{|\[:|\\[hHRXKpP]|\W\w*x\w*$/.test(node.text)) return [];
  const span = { start: first.start, end: last.end };
  const pattern = node.text.slice(span.start - node.start, span.end - node.start);
  const [, head = '', middle = '', tail = ''] = /^(\\A)?(.*?)((?<!\\)\\[zZ])?$/s.exec(pattern) ?? [];
  return [middle + tail, head + middle, ...mutatePattern(middle).map((each) => head + each + tail)].map((each) => ({
    ...change(node, span, each, 'regex'),
    replacement: each,
  }));
}

function range(node: SyntaxNode): Fault[] {
  return node.field('end') && node.role !== 'condition' ? swap(node, { '..': '...', '...': '..' }, 'boundary') : [];
}

function emptied(empty: string): (node: SyntaxNode) => Fault[] {
  return (node) => (node.parts.length > 0 && !binds(node) ? [change(node, node, empty, 'collection')] : []);
}

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  binary,
  unary,
  call,
  range,
  regex,
  conditional: (node) => force(node.field('condition'), true, false),
  string: text,
  chained_string: text,
  integer: number,
  float: number,
  true: (node) => [change(node, node, 'false', 'boolean')],
  false: (node) => [change(node, node, 'true', 'boolean')],
  array: emptied('[]'),
  string_array: emptied('[]'),
  symbol_array: emptied('[]'),
  hash: emptied('{}'),
};

export function expressionFaults(node: SyntaxNode): Fault[] {
  return node.named ? (BY_TYPE[node.type]?.(node) ?? []) : [];
}
