/** The operators for C. */
import type { Span } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import { FAILING_FAKE, type Fault } from '../language.ts';
import { ARITHMETIC, ASSIGNMENTS, BOUNDARIES, COMPARISONS, faultMakers, FILLER, nextNumber, regrouped } from '../operators.ts';
import { calleeOf, declaratorsOf, isFunction, nameOf, typeOf } from './grammar.ts';

const isExit = ofType('return_statement', 'continue_statement', 'break_statement', 'goto_statement');
const isLiteral = ofType('number_literal', 'string_literal', 'concatenated_string', 'char_literal', 'true', 'false', 'null');
const isLogic = (node: SyntaxNode | undefined): boolean => /^(&&|\|\|)$/.test(operatorOf(node) ?? '');

const { change, swap } = faultMakers();

/** A condition that first sets a local stays: without it the variable would hold garbage, which differs from build to build. */
function force(condition: SyntaxNode | undefined, ...values: boolean[]): Fault[] {
  const node = condition?.type === 'parenthesized_expression' && condition.role === 'condition' ? condition.parts[0] : condition;
  if (!node || isLiteral(node) || assigns(node)) return [];
  return values.map((value) => change(node, node, value ? '1' : '0', `condition-${value}`));
}

function assigns(node: SyntaxNode): boolean {
  const isUnset = (name: string): boolean =>
    (node.above(isFunction)?.findAll(ofType('declaration')) ?? [])
      .flatMap(({ parts }) => parts.filter(({ role, type }) => role === 'declarator' && type !== 'init_declarator'))
      .some((each) => (declaratorsOf(each).at(-1) ?? each).text === name);
  const written = node
    .findAll((each) => (each.type === 'assignment_expression' && operatorOf(each) === '=') || operatorOf(each) === '&')
    .flatMap((each) => /^[\w]+(?=$|[.[])/.exec((each.field('argument') ?? each.field('left'))?.text ?? '') ?? []);
  return written.some(isUnset);
}

function binary(node: SyntaxNode): Fault[] {
  const [token, operator] = [node.field('operator'), operatorOf(node)];
  if (!token || !isLogic(node)) {
    return [
      ...swap(node, BOUNDARIES, 'boundary'),
      ...swap(node, COMPARISONS, 'negate-comparison'),
      ...swap(node, ARITHMETIC, 'arithmetic'),
    ];
  }
  const swapped = operator === '&&' ? '||' : '&&';
  const grouped = regrouped(node, swapped, isLogic);
  const clauses = node.parts
    .filter((part) => operatorOf(part) !== operator)
    .flatMap((clause) => force(clause, operator === '&&'));
  return [change(node, grouped ? node : token, grouped ?? swapped, 'logic'), ...clauses];
}

function ifStatement(node: SyntaxNode): Fault[] {
  const [condition, body] = [node.field('condition'), node.field('consequence')];
  const last = body?.type === 'compound_statement' ? body.parts.at(-1) : body;
  const isGuard = last && isExit(last) && !node.field('alternative') && node.parent?.type === 'compound_statement';
  const [never] = force(condition, false);
  // Its switch stays in the condition, so the rest of the guard must hold nothing that is used from outside.
  if (!never || !isGuard || node.findAll(({ type }) => /^(labeled|case)_statement$|^preproc/.test(type)).length > 0)
    return force(condition, true, false);
  return [{ ...change(node, node, '', 'delete-guard'), arm: '0' }, ...force(condition, true)];
}

function remove(node: SyntaxNode): Fault[] {
  if (assigns(node) || /^(va_\w+|abort|exit|_exit|longjmp)$/.test(calleeOf(node.parts[0]))) return [];
  return [change(node, node, node.parent?.type === 'compound_statement' ? '' : ';', 'delete-statement')];
}

function constantsOf(definition: SyntaxNode | undefined): string[] {
  const type = definition ? typeOf(definition) : '';
  if (type.includes('*')) return [/\bNULL\b/.test(definition?.above(({ parent }) => !parent)?.text ?? '') ? 'NULL' : '0'];
  if (/\b(void|struct|union)\b/.test(type)) return [];
  return /bool/i.test(type) && /\b(true|false)\b/.test(definition?.text ?? '') ? ['false', 'true'] : ['0', '1'];
}

function returnStatement(node: SyntaxNode): Fault[] {
  const [value] = node.parts;
  if (!value || isLiteral(value) || /^-\d+$/.test(value.text)) return [];
  const isBoolean = isLogic(value) || (operatorOf(value) ?? '') in COMPARISONS || operatorOf(value) === '!';
  const constants = constantsOf(node.above(isFunction)).slice(0, isBoolean ? 2 : 1);
  return constants.map((constant) => change(value, value, constant, 'return-value'));
}

function number(node: SyntaxNode, span: Span, literal: string): Fault[] {
  const [, sign = '', digits = '', suffix = ''] = /^(-?)(0x[\da-f]+|[\d.]+(?:e[-+]?\d+)?)([ulf]*)$/i.exec(literal) ?? [];
  const next = digits && nextNumber(digits);
  const isFloat = /^[\d.]*[.e]/i.test(digits);
  return next
    ? [change(node, span, (next === '0' ? '' : sign) + next + (isFloat && !/[.e]/.test(next) ? '.0' : '') + suffix, 'number')]
    : [];
}

function definition(node: SyntaxNode): Fault[] {
  const value = node.field('value');
  const [, space = '', literal] = /^(\s*)(\d[\w.]*)\s*(\/[/*].*)?$/s.exec(value?.text ?? '') ?? [];
  if (!value || !literal || /^_|VERSION/.test(node.field('name')?.text ?? '')) return [];
  return number(node, { start: value.start + space.length, end: value.start + space.length + literal.length }, literal);
}

/** A format is left whole, since its arguments would no longer fit. */
function text(node: SyntaxNode): Fault[] {
  if (node.parent?.type === 'concatenated_string' || !node.text.startsWith('"')) return [];
  const isFormat = node.parent?.type === 'argument_list' && node.text.includes('%');
  return [
    change(node, node, isFormat ? `"${FILLER} ${node.text.slice(1)}` : node.text === '""' ? `"${FILLER}"` : '""', 'string'),
  ];
}

function unary(node: SyntaxNode): Fault[] {
  const token = node.field('operator');
  return token && /^[!-]$/.test(token.text) ? [change(node, token, '', token.text === '!' ? 'drop-not' : 'drop-sign')] : [];
}

/** A zero in a list or for a pointer means "nothing", and a one there would be a wild address. */
function literal(node: SyntaxNode): Fault[] {
  const { parent } = node;
  const isNothing =
    node.text === '0' && (parent?.type === 'initializer_list' || parent?.field('declarator')?.type === 'pointer_declarator');
  return isNothing ? [] : number(node, node, node.text);
}

const loop = (node: SyntaxNode): Fault[] => force(node.field('condition'), false);

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  binary_expression: binary,
  unary_expression: unary,
  update_expression: (node) => swap(node, { '++': '--', '--': '++' }, 'update'),
  assignment_expression: (node) => swap(node, ASSIGNMENTS, 'assignment'),
  conditional_expression: (node) => force(node.field('condition'), true, false),
  if_statement: ifStatement,
  while_statement: loop,
  do_statement: loop,
  for_statement: loop,
  return_statement: returnStatement,
  expression_statement: remove,
  preproc_def: definition,
  number_literal: literal,
  string_literal: text,
  concatenated_string: text,
  true: (node) => (node.text === 'true' ? [change(node, node, 'false', 'boolean')] : []),
  false: (node) => (node.text === 'false' ? [change(node, node, 'true', 'boolean')] : []),
};

export function faultsOf(node: SyntaxNode): Fault[] {
  const isOnce = node.type === 'number_literal' && node.parent?.parent?.type === 'do_statement';
  return node.named && !isOnce ? (BY_TYPE[node.type]?.(node) ?? []) : [];
}

export function fakesOf(node: SyntaxNode): Fault[] {
  const body = node.field('body');
  if (!body || body.parts.length === 0 || nameOf(node).text === 'main') return [];
  const site = { start: body.start + 1, end: body.start + 1, kind: 'entry' };
  const fake = (arm: string, operator: string): Fault => {
    const replacement = arm === 'return;' ? '{}' : `{ ${arm} }`;
    return { start: body.start, end: body.end, replacement, operator, origin: 'fake', site, arm };
  };
  const fakes = constantsOf(node).map((constant) => fake(`return ${constant};`, 'fake-constant'));
  return [...(typeOf(node) === 'void' ? [fake('return;', 'fake-nothing')] : fakes), fake('__builtin_trap();', FAILING_FAKE)];
}
