/** The little that the shared algorithms ask of a syntax tree. The grammars agree on the roles `condition`, `consequence`, `alternative` and `body`. */
import { contains, type Source, type Span } from '../syntax/source.ts';
import { operatorOf, type SyntaxNode } from '../syntax/tree.ts';

export interface Shape {
  parse(source: Source): Promise<SyntaxNode>;
  isFunction: (node: SyntaxNode) => boolean;
  /** Its parts are statements. */
  isList(node: SyntaxNode): boolean;
  isText(node: SyntaxNode): boolean;
  /** Empty for a node that is no call. */
  calleeOf(node: SyntaxNode): string;
  /** The text of a statement that turns a request down. */
  refuses: RegExp;
}

export function nodeAt(root: SyntaxNode, span: Span): SyntaxNode {
  const inner = root.children.find((child) => child.named && contains(child, span));
  return inner ? nodeAt(inner, span) : root;
}

export const isIf = ({ type, named }: SyntaxNode): boolean => named && /^(if|unless)(_statement|_modifier)?$/.test(type);
export const isArm = ({ role }: SyntaxNode): boolean => role === 'consequence' || role === 'alternative' || role === 'body';
export const isLogic = (node: SyntaxNode): boolean => /^(&&|\|\||and|or)$/.test(operatorOf(node) ?? '');
export const isParenthesized = ({ type }: SyntaxNode): boolean => type.startsWith('parenthesized_');

/** Its own name, or that of the variable that it is given to. Empty where it has neither. */
export function nameOfFunction(node: SyntaxNode): string {
  const declarator = node.field('declarator')?.findAll(({ type }) => type === 'identifier')[0];
  return (node.field('name') ?? declarator ?? (node.role === 'value' ? node.parent?.field('name') : undefined))?.text ?? '';
}

/** The node and all that it is inside, innermost first. */
export function ancestry(node: SyntaxNode | undefined): SyntaxNode[] {
  return node ? [node, ...ancestry(node.parent)] : [];
}

export function withoutParentheses(node: SyntaxNode): SyntaxNode {
  const [only, other] = node.parts;
  return isParenthesized(node) && only && !other ? withoutParentheses(only) : node;
}

/** The statements of a block, whatever wraps them. A block without braces is its own. */
export function statementsIn(block: SyntaxNode, shape: Shape): SyntaxNode[] {
  if (!shape.isList(block) && block.type !== 'else_clause') return [block];
  return block.parts.flatMap((part) => (shape.isList(part) ? statementsIn(part, shape) : part));
}

/** The call that a statement makes for its effect, or nothing. */
export function calleeOfStatement(statement: SyntaxNode, shape: Shape): string {
  const [only, other] = statement.parts;
  const isWrapper = /^(expression_statement|await(_expression)?|defer_statement)$/.test(statement.type) && only && !other;
  return isWrapper ? calleeOfStatement(only, shape) : shape.calleeOf(statement);
}
