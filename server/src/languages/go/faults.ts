/** The operators for Go. Where a splice would leave a name unused, the condition is short-circuited instead. */
import type { Splice } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import { FAILING_FAKE } from '../language.ts';
import {
  ARITHMETIC,
  ASSIGNMENTS,
  BOUNDARIES,
  COMPARISONS,
  faultMakers,
  FILLER,
  nextNumber,
  opposites,
  regrouped,
} from '../operators.ts';
import { mutatePattern } from '../patterns.ts';
import { calleeOf, isFunction, isText, parametersOf, statementsOf, type Uses } from './grammar.ts';

export interface Change extends Splice {
  operator: string;
  origin?: 'fake';
}

const isExit = ofType('return_statement', 'continue_statement', 'break_statement', 'goto_statement');
const OPPOSITE_CALLS = opposites(
  ['HasPrefix', 'HasSuffix'],
  ['TrimPrefix', 'TrimSuffix'],
  ['TrimLeft', 'TrimRight'],
  ['ToLower', 'ToUpper'],
  ['Index', 'LastIndex'],
  ['Min', 'Max'],
  ['Floor', 'Ceil'],
);
const NUMERIC = /^(u?int(8|16|32|64)?|float(32|64)|byte|rune|uintptr|time\.Duration)$/;
const NILLABLE = /^(\*|\[\]|map\[|chan\b|func\(|interface\b|any$|error$)/;

const { change, swap } = faultMakers();

function force(node: SyntaxNode | undefined, uses: Uses, value: boolean, operator = `condition-${value}`): Change[] {
  if (!node || node.type === 'true' || node.type === 'false') return [];
  if (!uses.orphans(node, node, '')) return [change(node, node, String(value), operator)];
  const kept = `${value} ${value ? '||' : '&&'} ${operatorOf(node) === '||' ? `(${node.text})` : node.text}`;
  return [change(node, node, node.parent?.type === 'binary_expression' ? `(${kept})` : kept, operator)];
}

function binary(node: SyntaxNode, uses: Uses): Change[] {
  const [token, operator] = [node.field('operator'), operatorOf(node)];
  if (operator !== '&&' && operator !== '||') {
    const arithmetic = node.parts.some(isText) ? [] : swap(node, ARITHMETIC, 'arithmetic');
    return [...swap(node, BOUNDARIES, 'boundary'), ...swap(node, COMPARISONS, 'negate-comparison'), ...arithmetic];
  }
  const clauses = node.parts
    .filter((part) => operatorOf(part) !== operator)
    .flatMap((clause) => force(clause, uses, operator === '&&'));
  // Under a command that Corral cannot rewrite, `go test` vets `x != 1 || x != 2` and fails the build.
  const [left, right] = node.parts.map((part) => (operatorOf(part) === operator ? part.parts[1] : part));
  const isSuspect = /^[=!]=$/.test(operatorOf(right) ?? '') && left?.parts[0]?.text === right?.parts[0]?.text;
  if (!token || isSuspect) return clauses;
  const swapped = operator === '&&' ? '||' : '&&';
  const grouped = regrouped(
    node,
    swapped,
    (each) => each?.type === 'binary_expression' && /^(&&|\|\|)$/.test(operatorOf(each) ?? ''),
  );
  return [change(node, grouped ? node : token, grouped ?? swapped, 'logic'), ...clauses];
}

function ifStatement(node: SyntaxNode, uses: Uses): Change[] {
  const condition = node.field('condition');
  const last = statementsOf(node.field('consequence')).at(-1);
  const isGuard =
    last && (isExit(last) || calleeOf(last.parts[0]) === 'panic') && !node.field('alternative') && node.role !== 'alternative';
  if (!isGuard) return [...force(condition, uses, true), ...force(condition, uses, false)];
  const canGo = !node.field('initializer') && !uses.orphans(node, node, '');
  return [
    ...(canGo ? [change(node, node, '', 'delete-guard')] : force(condition, uses, false, 'delete-guard')),
    ...force(condition, uses, true),
  ];
}

function remove(node: SyntaxNode): Change[] {
  // A `panic` may be what ends a function, and its guard is deleted already.
  const isDeletable =
    node.parent?.type === 'statement_list' && calleeOf(node.parts[0]) !== 'panic' && node.parts[0]?.text !== '_';
  return isDeletable ? [change(node, node, '', 'delete-statement')] : [];
}

function constantsOf(type: string): string[] {
  if (type === 'bool') return ['false', 'true'];
  if (type === 'string') return ['""', `"${FILLER}"`];
  return NUMERIC.test(type) ? ['0', '1'] : [NILLABLE.test(type) ? 'nil' : `*new(${type})`];
}

function returnStatement(node: SyntaxNode): Change[] {
  const [values, results] = [node.parts[0]?.parts ?? [], parametersOf(node.above(isFunction)?.field('result'))];
  if (values.length !== results.length) return [];
  return values.flatMap((value, index) => {
    const type = results[index]?.type ?? '';
    if (/literal$|^(true|false|nil)$/.test(value.type) && value.type !== 'composite_literal') return [];
    const constants = constantsOf(type)
      .slice(0, type === 'bool' ? 2 : 1)
      .filter((constant) => !constant.startsWith('*'));
    return constants.map((constant) => change(value, value, constant, type === 'error' ? 'return-nil-error' : 'return-value'));
  });
}

function text(node: SyntaxNode): Change[] {
  const call = node.parent?.type === 'argument_list' ? calleeOf(node.parent.parent) : '';
  const content = node.text.slice(1, -1);
  // `go test` may vet a format against its arguments, so only the words around its verbs are changed.
  if (call && /%[^%]/.test(content) && !call.startsWith('regexp.'))
    return [change(node, node, node.text.replace(/^./, `$&${FILLER} `), 'string')];
  const emptied = change(node, node, content === '' ? `"${FILLER}"` : '""', 'string');
  if (!call.startsWith('regexp.')) return [emptied];
  const quote = node.text.charAt(0);
  const patterns = mutatePattern(content).map((each) => change(node, node, quote + each + quote, 'regex'));
  if (node.type === 'raw_string_literal') return patterns;
  // With an escape in it, the text is not the pattern.
  return content.includes('\\') ? [emptied] : [emptied, ...patterns];
}

function number(node: SyntaxNode): Change[] {
  const next = nextNumber(node.text);
  if (next === undefined) return [];
  return [change(node, node, node.type === 'float_literal' && !next.includes('.') ? `${next}.0` : next, 'number')];
}

function call(node: SyntaxNode): Change[] {
  const name = /^(strings|bytes|math)\./.test(calleeOf(node)) ? node.field('function')?.field('field') : undefined;
  const opposite = OPPOSITE_CALLS.get(name?.text ?? '');
  return name && opposite ? [change(node, name, opposite, 'swap-method')] : [];
}

function unary(node: SyntaxNode): Change[] {
  const token = node.field('operator');
  return token && /^[!-]$/.test(token.text) ? [change(node, token, '', token.text === '!' ? 'drop-not' : 'drop-sign')] : [];
}

function step(node: SyntaxNode): Change[] {
  const token = node.children.at(-1);
  return token ? [change(node, token, token.text === '++' ? '--' : '++', 'update'), ...remove(node)] : [];
}

const BY_TYPE: Record<string, (node: SyntaxNode, uses: Uses) => Change[]> = {
  binary_expression: binary,
  unary_expression: unary,
  call_expression: call,
  if_statement: ifStatement,
  for_clause: (node, uses) => force(node.field('condition'), uses, false),
  return_statement: returnStatement,
  assignment_statement: (node) => [...swap(node, ASSIGNMENTS, 'assignment'), ...remove(node)],
  inc_statement: step,
  dec_statement: step,
  expression_statement: remove,
  defer_statement: remove,
  send_statement: remove,
  interpreted_string_literal: text,
  raw_string_literal: text,
  int_literal: number,
  float_literal: number,
  true: (node) => [change(node, node, 'false', 'boolean')],
  false: (node) => [change(node, node, 'true', 'boolean')],
};

export function changesOf(node: SyntaxNode, uses: Uses): Change[] {
  const changes = node.named ? (BY_TYPE[node.type]?.(node, uses) ?? []) : [];
  return changes.filter((each) => each.end - each.start < 3 || !uses.orphans(node, each, each.replacement));
}

export function fakesOf(node: SyntaxNode, uses: Uses): Change[] {
  const body = node.field('body');
  if (!body || statementsOf(body).length === 0) return [];
  const results = parametersOf(node.field('result')).map(({ type }) => constantsOf(type));
  const returns = [0, 1].map((index) =>
    `return ${results.map((constants) => constants[index] ?? constants[0]).join(', ')}`.trim(),
  );
  const fake = (statement: string, operator: string): Change => ({
    // Where the body holds the last use of an import, it stays, out of reach.
    ...(uses.orphans(body, body, statement)
      ? { start: body.start, end: body.start + 1, replacement: `{ ${statement};` }
      : { start: body.start, end: body.end, replacement: statement === 'return' ? '{}' : `{ ${statement} }` }),
    operator,
    origin: 'fake',
  });
  return [
    ...[...new Set(returns)].map((statement) => fake(statement, results.length > 0 ? 'fake-constant' : 'fake-nothing')),
    fake(`panic("${FILLER}")`, FAILING_FAKE),
  ];
}
