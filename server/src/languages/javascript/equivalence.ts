/** The faults of this language that cannot change what the code does. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Rule } from '../equivalence.ts';
import { ancestry } from '../shape.ts';
import { isFunction, isStatementList } from './grammar.ts';

/** Each of these works out all of its parts before it is done. */
const evaluatesAll = ofType(
  'expression_statement',
  'lexical_declaration',
  'variable_declaration',
  'variable_declarator',
  'assignment_expression',
  'parenthesized_expression',
  'unary_expression',
  'await_expression',
  'member_expression',
  'call_expression',
  'arguments',
);

/** Whether getting past this node proves that `name` is neither null nor undefined. */
function readsProperty(node: SyntaxNode | undefined, name: string): boolean {
  if (!node) return false;
  if (node.type === 'member_expression' && node.field('object')?.text === name) return !node.child('optional_chain');
  if (node.type === 'if_statement') return readsProperty(node.field('condition'), name);
  if (node.type === 'binary_expression') {
    const isLazy = /^(&&|\|\||\?\?)$/.test(operatorOf(node) ?? '');
    return readsProperty(node.field('left'), name) || (!isLazy && readsProperty(node.field('right'), name));
  }
  // An optional chain may skip the rest of itself, with its arguments.
  return evaluatesAll(node) && !node.text.includes('?.') && node.parts.some((part) => readsProperty(part, name));
}

/** Whether the name is declared once in this function, as a parameter or a constant, and is otherwise only read. */
function isFixedIn(owner: SyntaxNode, name: string): boolean {
  if (/\b(arguments|eval|with)\b/.test(owner.text)) return false;
  const isRead = ({ role, parent }: SyntaxNode): boolean =>
    role === 'object' ||
    role === 'right' ||
    /^(arguments|binary_expression|unary_expression|return_statement)$/.test(parent?.type ?? '');
  const [declared, other] = owner.findAll(
    (each) => each.children.length === 0 && each.text === name && each.role !== 'property' && !isRead(each),
  );
  if (!declared || other) return false;
  const parameters = owner.field('parameters');
  if (declared.above((each) => each === parameters)) return declared.role !== 'value';
  const declaration = declared.parent?.parent;
  return declared.role === 'name' && declaration?.parent === owner.field('body') && declaration?.children[0]?.text === 'const';
}

/** As the second line of `use(a.b); use(a?.c);`. */
const chainOnValueAlreadyRead: Rule = (fault, node) => {
  if (fault.operator !== 'drop-optional') return undefined;
  const chain = node.type === 'optional_chain' ? node.parent : node;
  const object = chain?.type === 'member_expression' ? chain.field('object') : undefined;
  const owner = node.above(isFunction);
  if (object?.type !== 'identifier' || !owner || !isFixedIn(owner, object.text)) return undefined;
  const earlier = ancestry(node)
    .filter(({ parent, start }) => start > owner.start && parent !== undefined && isStatementList(parent))
    .flatMap(({ parent, start }) => parent?.parts.filter((each) => each.role !== 'value' && each.end <= start) ?? []);
  return earlier.some((statement) => readsProperty(statement, object.text))
    ? `an earlier line would have thrown if \`${object.text}\` were null or undefined`
    : undefined;
};

export const equivalenceRules: Rule[] = [chainOnValueAlreadyRead];
