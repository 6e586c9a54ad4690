/** The operators that delete or redirect a Python statement. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault, Site } from '../language.ts';
import { ASSIGNMENTS } from '../operators.ts';
import { change, force, isBoolean } from './expression-faults.ts';
import { indentOf, holdsNoFault, isScope, isText, yields } from './grammar.ts';

const isExit = ofType('return_statement', 'raise_statement', 'continue_statement', 'break_statement');
const hasOwnOperator = ofType(
  'true',
  'false',
  'none',
  'string',
  'concatenated_string',
  'integer',
  'float',
  'list',
  'dictionary',
  'set',
  'ellipsis',
);

/** A statement can be put under an `if` only where it has its line to itself. */
export function statementSite(node: SyntaxNode): Site {
  const after = node.parent?.children[node.parent.children.indexOf(node) + 1];
  const isAlone = indentOf(node) !== undefined && after?.type !== ';';
  return { start: node.start, end: node.end, kind: isAlone ? 'line' : 'inline' };
}

function replace(node: SyntaxNode, replacement: string, operator: string, target: SyntaxNode = node): Fault[] {
  const site = statementSite(node);
  return yields(node)
    ? []
    : [{ start: target.start, end: target.end, replacement, operator, site: site.kind === 'line' ? site : undefined }];
}

function isGuard(node: SyntaxNode | undefined): boolean {
  const last = node?.field('consequence')?.parts.at(-1);
  return node?.type === 'if_statement' && !node.field('alternative') && last !== undefined && isExit(last) && !yields(node);
}

function branch(node: SyntaxNode): Fault[] {
  const condition = node.field('condition');
  if (!condition || holdsNoFault(condition)) return [];
  const [never] = force(condition, false);
  if (!never || !isGuard(node)) return force(condition, true, false);
  const end = node.field('consequence')?.parts.at(-1)?.end ?? node.end;
  return [
    { ...never, start: node.start, end, replacement: 'pass', operator: 'delete-guard', arm: 'False' },
    ...force(condition, true),
  ];
}

function exit(node: SyntaxNode, operator: string): Fault[] {
  const sameAsDeletingTheGuard = node.parent?.parts.length === 1 && isGuard(node.parent.parent);
  return sameAsDeletingTheGuard
    ? []
    : replace(node, 'pass', node.parent?.parent?.type === 'except_clause' ? 'swallow-error' : operator);
}

function value(node: SyntaxNode | undefined, operator: string): Fault[] {
  if (!node || hasOwnOperator(node) || yields(node) || node.type === 'assignment') return [];
  return (isBoolean(node) ? ['True', 'False'] : ['None']).map((constant) => change(node, node, constant, operator));
}

function expressionStatement(node: SyntaxNode): Fault[] {
  const [expression] = node.parts;
  if (expression?.type === 'augmented_assignment') {
    const token = expression.field('operator');
    const swapped = expression.parts.some(isText) ? undefined : ASSIGNMENTS[token?.text ?? ''];
    return [
      ...(token && swapped ? replace(node, swapped, 'assignment', token) : []),
      ...replace(node, 'pass', 'delete-statement'),
    ];
  }
  if (expression?.type !== 'assignment') return replace(node, 'pass', 'delete-statement');
  if (!expression.field('right') || node.above(isScope)?.type !== 'function_definition') return [];
  // A name that is never bound changes scope, so such an assignment loses its value instead.
  const target = expression.field('left')?.type;
  if (target === 'identifier') return value(expression.field('right'), 'assigned-value');
  return target === 'attribute' || target === 'subscript' ? replace(node, 'pass', 'delete-statement') : [];
}

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  if_statement: branch,
  elif_clause: branch,
  while_statement: (node) => force(node.field('condition'), false),
  expression_statement: expressionStatement,
  return_statement: (node) => value(node.parts[0], 'return-value'),
  lambda: (node) => value(node.field('body'), 'return-value'),
  raise_statement: (node) => exit(node, 'delete-raise'),
  break_statement: (node) => exit(node, 'delete-statement'),
  continue_statement: (node) => exit(node, 'delete-statement'),
  delete_statement: (node) => (node.parts[0]?.type === 'identifier' ? [] : replace(node, 'pass', 'delete-statement')),
};

export function statementFaults(node: SyntaxNode): Fault[] {
  return node.named ? (BY_TYPE[node.type]?.(node) ?? []) : [];
}
