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

/** The name that a chain of members and calls starts from. */
function rootOf(node: SyntaxNode | undefined): string | undefined {
  if (!node || isName(node) || ['this', 'super', 'import'].includes(node.type)) return node?.text;
  return rootOf(isWrapper(node) ? node.parts[0] : (node.field('object') ?? node.field('function')));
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
    const target = isAssignment(node) ? (node.field('left') ?? node.field('argument')) : undefined;
    return target !== undefined && !isName(target) && isForeign(target);
  };
  const acts = (node: SyntaxNode): boolean =>
    ['binary_expression', 'ternary_expression', 'sequence_expression'].includes(node.type)
      ? node.parts.some((part) => !isName(part) && acts(part))
      : writes(node) || isForeign(node);
  return (node) => (node.type === 'expression_statement' ? node.parts.some(acts) : writes(node));
}
