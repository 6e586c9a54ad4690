/** Recognises a table of cases, each of whose rows runs as a test of its own. To add a row is then to add a test. */
import { calleeOfStatement, type Shape, statementsIn } from '../languages/shape.ts';
import { ofType, type SyntaxNode } from '../syntax/tree.ts';

const TAKES_TABLE = /\b(parametrize|parameterized\.expand|(it|test|describe)\b[\w.]*\.(each|for))$/;
const DECLARES_TEST = /^(it|test|specify|describe|context|\w+\.Run)$/;
/** Go's `tt := tt`. */
const REBINDING = /^(\w+) := \1$/;

const isList = ofType('array', 'list', 'tuple', 'literal_value');
const isWrapper = ofType('as_expression', 'satisfies_expression', 'composite_literal', 'expression_list');
const isDeclaration = ofType('variable_declarator', 'assignment', 'short_var_declaration', 'var_spec');
const isName = ofType('identifier', 'constant');

function withWrappers(node: SyntaxNode): SyntaxNode {
  return node.parent && isWrapper(node.parent) ? withWrappers(node.parent) : node;
}

/** The body of the loop that goes over a value, as `for`, `forEach` and `each` do. */
function bodyOfLoopOver({ parent, role }: SyntaxNode): SyntaxNode | undefined {
  if (parent?.type === 'range_clause' && role === 'right') return parent.parent?.field('body');
  if (parent?.type === 'for_in_statement' && role === 'right') return parent.field('body');
  if (parent?.field('method')?.text === 'each' && role === 'receiver') return parent.field('block')?.field('body');
  if (parent?.field('property')?.text === 'forEach') return parent.parent?.field('arguments')?.parts[0]?.field('body');
  return undefined;
}

/** A loop that does anything else could carry something from a new row to the old ones. */
function becomesTests(value: SyntaxNode, shape: Shape): boolean {
  const call = value.parent?.role === 'arguments' ? value.parent.parent : undefined;
  if (call) return TAKES_TABLE.test(shape.calleeOf(call));
  const body = bodyOfLoopOver(value);
  const declaresTest = (statement: SyntaxNode): boolean =>
    DECLARES_TEST.test(calleeOfStatement(statement, shape)) || REBINDING.test(statement.text);
  return body !== undefined && statementsIn(body, shape).every(declaresTest);
}

/** The other mentions of the variable that a value is given to. */
function usesOfVariable(value: SyntaxNode, shape: Shape): SyntaxNode[] {
  const declaration = value.parent;
  const name = declaration && isDeclaration(declaration) ? declaration.findAll(isName)[0] : undefined;
  const scope = name?.above((each) => shape.isFunction(each) || !each.parent);
  return scope?.findAll((each) => isName(each) && each !== name && each.text === name?.text) ?? [];
}

export function isTableOfTests(list: SyntaxNode, shape: Shape): boolean {
  if (!isList(list)) return false;
  const value = withWrappers(list);
  const uses = usesOfVariable(value, shape);
  return (uses.length > 0 ? uses : [value]).every((each) => becomesTests(each, shape));
}
