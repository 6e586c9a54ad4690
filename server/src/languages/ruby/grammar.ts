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

export function holdsNoFault(node: SyntaxNode): boolean {
  if (isNotRun(node)) return true;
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

const isTargetHolder = ofType('left_assignment_list', 'destructured_left_assignment', 'rest_assignment', 'exception_variable');
const isScope = ofType('method', 'singleton_method', 'class', 'module', 'singleton_class', 'program');

/** Whether this identifier gives a local variable its value. */
function isBound({ type, role, parent }: SyntaxNode): boolean {
  if (type !== 'identifier' || !parent) return false;
  if (parent.type.endsWith('assignment') && role === 'left') return true;
  return isTargetHolder(parent) || (/parameters?$/.test(parent.type) && role !== 'value');
}

/** Ruby takes a name for a variable from its first binding on, and for a method before that. The grammar does not. */
export function isVariable(name: SyntaxNode): boolean {
  const bindings = name.above(isScope)?.findAll((each) => each.start <= name.start && isBound(each) && each.text === name.text);
  return Boolean(bindings?.length);
}

/** A switch's copy of `size > (size = 1)` would make a variable of the first `size` in the original. */
function callsWhatItBinds(node: SyntaxNode): boolean {
  const bound = new Set(node.findAll(isBound, isBlock).map(({ text }) => text));
  const isUse = (each: SyntaxNode): boolean => each.type === 'identifier' && each.role !== 'method' && bound.has(each.text);
  return bound.size > 0 && node.findAll(isUse, isBlock).some((each) => !isVariable(each));
}

/** In a second copy of a method's body, each variable of the first exists from the start. That must change no name's meaning. */
export function canRepeatBody(method: SyntaxNode): boolean {
  const bindsUnseen = (each: SyntaxNode): boolean =>
    each.broken ||
    /^(match_pattern|test_pattern|in_clause|for)$/.test(each.type) ||
    methodOf(each) === 'binding' ||
    (each.type === 'regex' && /\(\?<\w/.test(each.text));
  const bindings = method.findAll(isBound, (each) => isBlock(each) || each.type === 'lambda');
  const names = method.findAll(
    (each) => /^(identifier|hash_key_symbol)$/.test(each.type) && !/^(method|name)$/.test(each.role ?? ''),
  );
  const isBoundFirst = ({ text }: SyntaxNode): boolean =>
    (names.find((each) => each.text === text)?.start ?? Infinity) >= (bindings.find((each) => each.text === text)?.start ?? 0);
  return method.findAll(bindsUnseen).length === 0 && bindings.every(isBoundFirst);
}

/** A parenthesis here would begin a list of arguments: in `puts"a", b`, and in `count -1`, which the grammar takes for a call. */
function opensBareArguments(node: SyntaxNode): boolean {
  const list = node.above((each) => each.start !== node.start || each.type === 'argument_list');
  const call = list?.start === node.start ? list.parent : undefined;
  if (call?.type !== 'call' && call?.type !== 'yield') return false;
  const name = call.field('receiver') ? undefined : call.field('method');
  const mayBeOperator = /[-+[/%]/.test(node.characterAt(node.start));
  return /\S/.test(node.characterAt(node.start - 1)) || (mayBeOperator && name !== undefined && isVariable(name));
}

/** As a condition, a range is a flip-flop and a pattern is matched against `$_`. Inside a switch they would be plain values. */
function isConditionLiteral(node: SyntaxNode): boolean {
  const negates = (each: SyntaxNode): boolean => /^(!|not)$/.test(operatorOf(each) ?? '');
  const passesOn = (each: SyntaxNode): boolean =>
    each.type === 'parenthesized_statements' || negates(each) || /^(&&|\|\||and|or)$/.test(operatorOf(each) ?? '');
  const holdsOne = (each: SyntaxNode): boolean =>
    each.type === 'range' || each.type === 'regex' || (passesOn(each) && each.parts.some(holdsOne));
  const isTested = ({ role, parent }: SyntaxNode): boolean =>
    role === 'condition' || (parent !== undefined && passesOn(parent) && (negates(parent) || isTested(parent)));
  return isTested(node) && holdsOne(node);
}

/** Whether this expression means the same inside a switch. If not, its mutants are tried cold. */
export function canHoldSwitch(node: SyntaxNode): boolean {
  const isTarget = node.parent !== undefined && isTargetHolder(node.parent);
  return !isTarget && !opensBareArguments(node) && !isConditionLiteral(node) && !callsWhatItBinds(node);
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
