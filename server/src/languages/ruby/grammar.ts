/** The kinds of Ruby node that the rest of this folder asks about, and the code that is left alone. */
import { contains, type Span } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';

export const isMethod = ofType('method', 'singleton_method');
export const isNamespace = ofType('class', 'module');
export const isBlock = ofType('block', 'do_block');
export const isList = ofType('program', 'body_statement', 'block_body', 'then', 'else', 'do', 'begin', 'ensure');
export const isText = ofType('string', 'chained_string', 'heredoc_beginning');
export const isClause = ofType('rescue', 'else', 'ensure');

const isNoStatement = ofType('heredoc_body', 'empty_statement', 'uninterpreted');
const isNotRun = ofType(
  'comment',
  'alias',
  'undef',
  'interpolation',
  'heredoc_body',
  'superclass',
  'exceptions',
  'uninterpreted',
);
const LOGGING = /^(?:[\w:.]*\.)?[@$]?(?:\w*_)?(?:logger|log|LOG|LOGGER)&?\.(?:debug|info|warn|error|fatal|unknown)$/;
const DECLARING =
  /^(require(_relative)?|autoload|load|attr_\w+|include|extend|prepend|using|private_constant|alias_method|def_delegators?|sig|(class|module|instance)_eval)$/;

/** The name of the method that a node calls, and with `calleeOf`, its receiver too. */
export function methodOf(node: SyntaxNode | undefined): string {
  return node?.type === 'call' ? (node.field('method')?.text ?? '') : node?.type === 'identifier' ? node.text : '';
}

export function calleeOf(node: SyntaxNode): string {
  const method = node.type === 'call' ? node.field('method') : undefined;
  return method ? node.text.slice(0, method.end - node.start) : '';
}

export function statementsOf(list: SyntaxNode | undefined): SyntaxNode[] {
  return list?.parts.filter((part) => !isClause(part) && !isNoStatement(part)) ?? [];
}

export function onlyLogs(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  if (node.type.endsWith('_modifier')) return onlyLogs(node.field('body'));
  if (node.type === 'if' || node.type === 'unless') return !node.field('alternative') && onlyLogs(node.field('consequence'));
  return isList(node) ? node.parts.length > 0 && node.parts.every(onlyLogs) : LOGGING.test(calleeOf(node));
}

export function isNoise(node: SyntaxNode): boolean {
  if (isNotRun(node) || (!isList(node) && onlyLogs(node))) return true;
  // A key such as `"a":` is a symbol, and a pattern is no expression.
  if (node.role === 'key' && node.characterAt(node.end) === ':') return true;
  if (node.role === 'pattern' && node.parent?.type !== 'when') return true;
  if (node.type === 'unary') return operatorOf(node) === 'defined?';
  if (node.type === 'assignment') return node.field('left')?.text === 'VERSION';
  if (node.role === 'condition') return node.text.includes('__FILE__');
  return node.type === 'call' && !node.field('receiver') && DECLARING.test(methodOf(node));
}

/** Whether taking this code away would leave a local variable undefined, which no switch can do. */
export function binds(node: SyntaxNode): boolean {
  const isBinding = (each: SyntaxNode): boolean =>
    (each.type === 'assignment' && /^(identifier|left_assignment_list)$/.test(each.field('left')?.type ?? '')) ||
    (each.type === 'operator_assignment' && each.field('left')?.type === 'identifier' && operatorOf(each) === '||=') ||
    /^(match_pattern|test_pattern|in_clause|exception_variable|for)$/.test(each.type) ||
    (each.type === 'regex' && /\(\?<\w/.test(each.text));
  return node.findAll(isBinding, isBlock).length > 0;
}

/** Returns a test for spans that hold a heredoc's opening or its body, but not both: they can be neither cut nor copied. */
export function heredocCutter(root: SyntaxNode): (span: Span) => boolean {
  const bodies = root.findAll(ofType('heredoc_body'));
  const pairs = root.findAll(ofType('heredoc_beginning')).map((opening, index) => [opening, bodies[index] ?? opening] as const);
  return (span) => pairs.some(([opening, body]) => contains(span, opening) !== contains(span, body));
}

/** Such as `Shop::Depot`. */
export function namespaceOf(node: SyntaxNode): string {
  const outer = node.above(isNamespace);
  return outer ? [namespaceOf(outer), outer.field('name')?.text].filter(Boolean).join('::') : '';
}

export function isSingleton(method: SyntaxNode): boolean {
  const scope = method.above((each) => isNamespace(each) || each.type === 'singleton_class');
  return method.type === 'singleton_method' || scope?.type === 'singleton_class';
}
