/** The operators that delete or redirect a statement. */
import { contains } from '../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault, Site } from '../language.ts';
import { change, force, isBoolean } from './expression-faults.ts';
import { isFunction, isJump, isStatementList, unwrap } from './grammar.ts';
import { onlyLogs } from './noise.ts';

const isHoisted = ofType('variable_declaration', 'function_declaration');
const hasOwnOperator = ofType('true', 'false', 'string', 'template_string', 'number', 'array', 'object', 'null', 'undefined');

export function statementSite({ start, end }: SyntaxNode): Site {
  return { start, end, kind: 'statement' };
}

/** `super(…)` must stay a top-level statement of its constructor. */
export function callsSuper(node: SyntaxNode): boolean {
  return node.type === 'expression_statement' && node.parts[0]?.field('function')?.type === 'super';
}

/** A switch cannot take away a hoisted name, so it would not do what the splice does. */
function declaresForOthers(node: SyntaxNode): boolean {
  const names = node
    .findAll(isHoisted, isFunction)
    .flatMap((declaration) =>
      (declaration.field('name') ? [declaration] : declaration.parts).flatMap((part) => part.field('name')?.text ?? []),
    );
  if (names.length === 0) return false;
  const scope = node.above((each) => isFunction(each) || each.type === 'program');
  return scope?.findAll((each) => names.includes(each.text) && each.children.length === 0 && !contains(node, each)).length !== 0;
}

function remove(node: SyntaxNode, operator: string): Fault[] {
  const { parent } = node;
  if (!parent || parent.type === 'labeled_statement' || declaresForOthers(node)) return [];
  const next = parent.parts[parent.parts.indexOf(node) + 1];
  const previous = parent.parts[parent.parts.indexOf(node) - 1];
  // Where semicolons are left out, the statements on either side could run together.
  const joins = next && previous && !previous.text.endsWith(';') && /^[([`+\-/<*]/.test(next.text);
  const replacement = !isStatementList(parent) ? '{}' : joins ? ';' : '';
  return [{ start: node.start, end: node.end, replacement, operator, site: statementSite(node) }];
}

function ifStatement(node: SyntaxNode): Fault[] {
  const [condition, consequence] = [node.field('condition')?.parts[0], node.field('consequence')];
  if (!condition || !consequence) return [];
  const last = consequence.type === 'statement_block' ? consequence.parts.at(-1) : consequence;
  const guard = last && isJump(last) && !node.field('alternative') ? remove(node, 'delete-guard') : [];
  return [...guard, ...(guard.length > 0 ? force(condition, true) : force(condition, true, false))];
}

function loop(node: SyntaxNode): Fault[] {
  const written = node.field('condition');
  const wrapped = written?.type === 'parenthesized_expression' || written?.type === 'expression_statement';
  const condition = wrapped ? written.parts[0] : written;
  return condition && condition.type !== 'empty_statement' ? force(condition, false) : [];
}

function expressionStatement(node: SyntaxNode): Fault[] {
  const [expression] = node.parts;
  if (!expression || callsSuper(node) || expression.type === 'internal_module') return [];
  // At the top of a file, these define its interface: without them nothing loads, and no test's worth is shown.
  const value = expression.field('right');
  const defines = /^(module\.)?exports\b|^Object\.defineProperty\(exports/.test(expression.text) || (value && isFunction(value));
  return node.parent?.type === 'program' && defines ? [] : remove(node, 'delete-statement');
}

function returnedValue(value: SyntaxNode | undefined): Fault[] {
  if (!value || hasOwnOperator(unwrap(value)) || /^(undefined|void\b)/.test(value.text)) return [];
  if (!isBoolean(value)) return [change(value, value, 'undefined', 'return-value')];
  return ['true', 'false'].map((constant) => change(value, value, constant, 'return-value'));
}

function catchClause(node: SyntaxNode): Fault[] {
  const body = node.field('body');
  if (!body || body.parts.length === 0 || onlyLogs(body) || declaresForOthers(body)) return [];
  return [{ start: body.start, end: body.end, replacement: '{}', operator: 'swallow-error', site: statementSite(body) }];
}

/** A `break` that ends the last case of a switch changes nothing. */
function jump(node: SyntaxNode): Fault[] {
  const branch = node.above((each) => each.type !== 'statement_block');
  const isLastCase = branch?.parent?.type === 'switch_body' && branch.parent.parts.at(-1) === branch;
  return isLastCase || isOnlyStatementOfGuard(node) ? [] : remove(node, 'delete-statement');
}

/** Deleting such a statement is the same fault as deleting its guard, or swallowing its error. */
function isOnlyStatementOfGuard(node: SyntaxNode): boolean {
  const branch = node.parent?.type === 'statement_block' && node.parent.parts.length === 1 ? node.parent : node;
  return branch.parent?.type === 'catch_clause' || (branch.role === 'consequence' && !branch.parent?.field('alternative'));
}

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  if_statement: ifStatement,
  while_statement: loop,
  do_statement: loop,
  for_statement: loop,
  expression_statement: (node) => (node.role === 'condition' || node.role === 'initializer' ? [] : expressionStatement(node)),
  return_statement: (node) => returnedValue(node.parts[0]),
  arrow_function: (node) => (node.field('body')?.type === 'statement_block' ? [] : returnedValue(node.field('body'))),
  throw_statement: (node) => (isOnlyStatementOfGuard(node) ? [] : remove(node, 'delete-throw')),
  break_statement: jump,
  continue_statement: jump,
  catch_clause: catchClause,
};

export function statementFaults(node: SyntaxNode): Fault[] {
  return node.named ? (BY_TYPE[node.type]?.(node) ?? []) : [];
}
