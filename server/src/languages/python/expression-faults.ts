/** The operators that change a Python expression. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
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
import { calleeOf, isText } from './grammar.ts';

const NEGATIONS: Swaps = { ...COMPARISONS, is: 'is not', 'is not': 'is', in: 'not in', 'not in': 'in' };
const SUMS: Swaps = { ...ARITHMETIC, '//': '*' };
const OPPOSITE_CALLS = opposites(
  ['startswith', 'endswith'],
  ['lower', 'upper'],
  ['lstrip', 'rstrip'],
  ['ljust', 'rjust'],
  ['find', 'rfind'],
  ['split', 'rsplit'],
  ['partition', 'rpartition'],
  ['removeprefix', 'removesuffix'],
);
const OPPOSITE_BUILTINS = opposites(['min', 'max'], ['any', 'all'], ['math.floor', 'math.ceil']);
const DROPPABLE_METHODS = new Set(['strip', 'replace', 'copy', 'capitalize', 'title', 'casefold']);
const DROPPABLE_BUILTINS = new Set(['abs', 'sorted', 'reversed']);

/** Python allows 200 nested parentheses and a switch takes three, so the deep links of a chain share switches. */
const [LINKS_WITH_OWN_SWITCH, LINKS_PER_SWITCH] = [16, 8];

const isLink = ofType('binary_operator', 'boolean_operator', 'call');
const isTargetList = ofType('list', 'tuple', 'expression_list', 'parenthesized_expression', 'list_splat');

/** The node, then each operation or call that begins by evaluating it. */
function chainFrom(node: SyntaxNode): SyntaxNode[] {
  const chain = [node];
  for (let link = node.parent; link?.start === node.start; link = link.parent) {
    if (isLink(link)) chain.push(link);
    else if (link.type !== 'attribute' && link.type !== 'subscript') break;
  }
  return chain;
}

function siteAround(node: SyntaxNode): SyntaxNode | undefined {
  // The grammar reads `*a.b()` as `(*a).b()`, and a star cannot stand alone in parentheses.
  const isStarred = (each: SyntaxNode): boolean => each.characterAt(each.start) === '*' && each.type !== 'expression_list';
  if (isStarred(node)) return node.above((each) => !isStarred(each) && each.type !== 'argument_list');
  const chain = chainFrom(node);
  return chain.length > LINKS_WITH_OWN_SWITCH ? chain[(chain.length - 1) % LINKS_PER_SWITCH] : node;
}

export const { change } = faultMakers(siteAround);

function swap(node: SyntaxNode, token: SyntaxNode | undefined, table: Swaps, operator: string): Fault[] {
  const swapped = token && table[token.type];
  return token && swapped ? [change(node, token, swapped, operator)] : [];
}

export function force(node: SyntaxNode | undefined, ...values: boolean[]): Fault[] {
  // Without its `:=`, the code below would fail for want of a name, whatever the tests check.
  if (!node || node.type === 'true' || node.type === 'false' || node.text.includes(':=')) return [];
  return values.map((value) => change(node, node, value ? 'True' : 'False', `condition-${value}`));
}

export function isBoolean(node: SyntaxNode): boolean {
  // One that a backslash continues has always been replaced by `None`, and records hold the ids of those mutants.
  if (node.type === 'boolean_operator' || node.type === 'parenthesized_expression')
    return !node.child('line_continuation') && node.parts.every(isBoolean);
  return (
    ['comparison_operator', 'not_operator', 'true', 'false'].includes(node.type) ||
    /^(isinstance|any|all|bool|hasattr)$/.test(calleeOf(node))
  );
}

function logic(node: SyntaxNode): Fault[] {
  const [token, operator] = [node.field('operator'), operatorOf(node)];
  if (!token) return [];
  const swapped = operator === 'and' ? 'or' : 'and';
  const grouped = regrouped(node, swapped, (each) => each?.type === 'boolean_operator');
  const isCondition = (each: SyntaxNode): boolean =>
    each.role === 'condition' || (each.parent?.type === 'boolean_operator' && isCondition(each.parent));
  const clauses = node.parts.filter((part) => operatorOf(part) !== operator && (isBoolean(part) || isCondition(node)));
  return [
    change(node, grouped ? node : token, grouped ?? swapped, 'logic'),
    ...clauses.flatMap((clause) => force(clause, operator === 'and')),
  ];
}

function call(node: SyntaxNode): Fault[] {
  const [callee, args] = [node.field('function'), node.field('arguments')];
  if (!callee || !args) return [];
  const [receiver, method] = [callee.field('object'), callee.field('attribute')];
  const [builtin, opposite] = [OPPOSITE_BUILTINS.get(callee.text), OPPOSITE_CALLS.get(method?.text ?? '')];
  const given = args.type === 'argument_list' ? args.parts : [];
  const [first] = given;
  const faults = given
    .filter(({ type }) => type === 'keyword_argument')
    .flatMap((keyword) => {
      const next = given[given.indexOf(keyword) + 1];
      const previous = given[given.indexOf(keyword) - 1];
      const span = next
        ? { start: keyword.start, end: next.start }
        : { start: previous?.end ?? keyword.start, end: previous ? keyword.end : args.end - 1 };
      return node.text.includes('#') ? [] : [change(node, span, '', 'drop-argument')];
    });
  if (builtin) faults.push(change(node, callee, builtin, 'swap-method'));
  // Without a limit, splitting from either end gives the same.
  else if (method && opposite && !(/split$/.test(opposite) && given.length < 2))
    faults.push(change(node, method, opposite, 'swap-method'));
  else if (receiver && DROPPABLE_METHODS.has(method?.text ?? '') && !receiver.text.includes('\n'))
    faults.push(change(node, node, receiver.text, 'drop-call'));
  else if (
    DROPPABLE_BUILTINS.has(callee.text) &&
    first &&
    given.length === 1 &&
    !first.type.endsWith('splat') &&
    first.type !== 'keyword_argument'
  ) {
    faults.push(change(node, node, `(${first.text})`, 'drop-call'));
  }
  return faults;
}

function text(node: SyntaxNode): Fault[] {
  if (node.parent?.type === 'concatenated_string') return [];
  const [, prefix = '', mark = '"'] = /^([a-zA-Z]*)(['"])/.exec(node.text) ?? [];
  const content = node.child('string_content');
  const isEmpty = node.type === 'string' && node.parts.length === 2;
  const plain = change(node, node, `${/b/i.test(prefix) ? 'b' : ''}${mark}${isEmpty ? FILLER : ''}${mark}`, 'string');
  const isPattern = /^b?rb?$/i.test(prefix) && /^re\.\w+$/.test(calleeOf(node.parent?.parent)) && node.parent?.parts[0] === node;
  if (!isPattern || !content || content.text.includes('\n')) return [plain];
  return [plain, ...mutatePattern(content.text).map((pattern) => change(node, content, pattern, 'regex'))];
}

function number(node: SyntaxNode): Fault[] {
  const next = node.role === 'object' ? undefined : nextNumber(node.text);
  return next === undefined ? [] : [change(node, node, next, 'number')];
}

function dropOperator(node: SyntaxNode, operator: string): Fault[] {
  const argument = node.field('argument');
  return argument && operatorOf(node) !== '+' ? [change(node, { start: node.start, end: argument.start }, '', operator)] : [];
}

function emptied(empty: string): (node: SyntaxNode) => Fault[] {
  // `del [a]` and `with x as [a, b]` hold targets, not values.
  const holdsTargets = ofType('delete_statement', 'as_pattern_target');
  return (node) => {
    const holder = node.above((each) => !isTargetList(each)) ?? node;
    if (node.parts.length === 0 || (holder === node.parent && holdsTargets(holder))) return [];
    const fault = change(node, node, empty, 'collection');
    // Among other targets it can be emptied, but no switch can stand there.
    return [holdsTargets(holder) ? { ...fault, site: undefined } : fault];
  };
}

const BY_TYPE: Record<string, (node: SyntaxNode) => Fault[]> = {
  comparison_operator: (node) =>
    node.children
      .filter(({ role }) => role === 'operators')
      .flatMap((token) => [...swap(node, token, BOUNDARIES, 'boundary'), ...swap(node, token, NEGATIONS, 'negate-comparison')]),
  binary_operator: (node) => (node.parts.some(isText) ? [] : swap(node, node.field('operator'), SUMS, 'arithmetic')),
  boolean_operator: logic,
  not_operator: (node) => dropOperator(node, 'drop-not'),
  unary_operator: (node) => dropOperator(node, 'drop-sign'),
  conditional_expression: (node) => force(node.parts[1], true, false),
  if_clause: (node) => force(node.parts[0], true, false),
  call,
  string: text,
  concatenated_string: text,
  integer: number,
  float: number,
  true: (node) => [change(node, node, 'False', 'boolean')],
  false: (node) => [change(node, node, 'True', 'boolean')],
  list: emptied('[]'),
  dictionary: emptied('{}'),
  set: emptied('set()'),
};

export function expressionFaults(node: SyntaxNode): Fault[] {
  return node.named ? (BY_TYPE[node.type]?.(node) ?? []) : [];
}
