/** Tells which statements may change what a reload leaves as it is: a dependency, a global, the environment. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';

const isName = ofType('identifier', 'type_identifier', 'shorthand_property_identifier_pattern');
const isAssignment = ofType('assignment_expression', 'augmented_assignment_expression', 'update_expression');
const isParameters = ofType('formal_parameters');
const isWrapper = ofType(
  'parenthesized_expression',
  'await_expression',
  'as_expression',
  'non_null_expression',
  'unary_expression',
);
const HANDS_OUT = ['require', 'import', 'process', 'globalThis', 'global', 'window', 'self', 'document'];
const ALWAYS_OWN = ['this', 'super', 'exports', 'module'];

const WRITES_TO_ARGUMENT = /^(Object\.(assign|definePropert(y|ies)|freeze|seal)|Reflect\.(set|(define|delete)Property))$/;

/** What a member belongs to, or a call acts through. `Object.assign` and its like act on their first argument. */
function subjectOf(node: SyntaxNode): SyntaxNode | undefined {
  const callee = node.field('function');
  return WRITES_TO_ARGUMENT.test(callee?.text ?? '') ? node.field('arguments')?.parts[0] : (node.field('object') ?? callee);
}

/** The name that a chain of members and calls starts from. */
function rootOf(node: SyntaxNode | undefined): string | undefined {
  if (!node || isName(node) || ['this', 'super', 'import'].includes(node.type)) return node?.text;
  return rootOf(isWrapper(node) ? node.parts[0] : subjectOf(node));
}

function targetOf(node: SyntaxNode): SyntaxNode | undefined {
  return isAssignment(node) ? (node.field('left') ?? node.field('argument')) : undefined;
}

/** The names that the file declares, less those that stand for something from outside it. Scopes are not told apart. */
function ownNames(root: SyntaxNode): Set<string> {
  const [own, borrowed] = [new Set(ALWAYS_OWN), new Set(HANDS_OUT)];
  const add = (names: Set<string>, pattern: SyntaxNode | undefined): void =>
    pattern?.findAll(isName).forEach(({ text }) => names.add(text));
  root.walk((node) => {
    const value = node.type === 'variable_declarator' ? node.field('value') : undefined;
    const isAlias = borrowed.has(rootOf(value) ?? '') || /^\w+\.prototype$/.test(value?.text ?? '');
    if (node.type === 'import_statement') add(borrowed, node);
    else if (isParameters(node)) add(own, node);
    else if (node.type === 'for_in_statement') add(own, node.field('left'));
    else add(isAlias ? borrowed : own, node.field('name') ?? node.field('parameter'));
    return true;
  });
  return new Set([...own].filter((name) => !borrowed.has(name)));
}

/** Returns a test for statements, and for the bodies of arrow functions. */
export function lastingIn(root: SyntaxNode): (node: SyntaxNode) => boolean {
  const own = ownNames(root);
  const isForeign = (node: SyntaxNode | undefined): boolean => !own.has(rootOf(node) ?? 'this');
  const writes = (node: SyntaxNode): boolean => {
    const target = targetOf(node);
    return target !== undefined && !isName(target) && isForeign(target);
  };
  const acts = (node: SyntaxNode): boolean =>
    ['binary_expression', 'ternary_expression', 'sequence_expression'].includes(node.type)
      ? node.parts.some((part) => !isName(part) && acts(part))
      : writes(node) || isForeign(node);
  // Whether `name.member = …` lasts depends on that one object alone, which the baseline watches.
  const isDirect = (node: SyntaxNode): boolean => isName(targetOf(node)?.field('object') ?? node);
  return (node) =>
    node.type === 'expression_statement'
      ? node.parts.some((part) => !isDirect(part) && acts(part))
      : !isDirect(node) && writes(node);
}

/** The leading `a.b.c` of a chain, as its names. */
function pathOf(node: SyntaxNode | undefined): { names: string[]; isWhole: boolean } {
  if (!node || isName(node) || node.type === 'this') return { names: node ? [node.text] : [], isWhole: true };
  if (isWrapper(node)) return pathOf(node.parts[0]);
  const { names, isWhole } = pathOf(subjectOf(node));
  const member = isWhole && node.type === 'member_expression' ? node.field('property')?.text : undefined;
  return { names: member && names.length > 0 ? [...names, member] : names, isWhole: member !== undefined };
}

/**
 * What a statement assigns or calls through: a name, then its members. The statement reads that name before all else,
 * so its probe may read it too, and see whether it leads to the same object after a reload.
 */
export function receiverOf(node: SyntaxNode): string[] | undefined {
  let action = node.type === 'expression_statement' ? node.parts[0] : node;
  while (action && isWrapper(action)) action = action.parts[0];
  const isCall = action !== node && action?.type === 'call_expression';
  const target = action && (isCall ? subjectOf(action) : targetOf(action));
  const isOwner = isCall && target?.role !== 'function';
  const { names } = pathOf(isOwner || (isCall && target && isName(target)) ? target : target?.field('object'));
  return names.length > 0 && names[0] !== 'require' ? names : undefined;
}
