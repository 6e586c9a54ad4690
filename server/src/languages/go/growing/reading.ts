/** Reads a Go test as steps that a proof can grow from. */
import type { Span } from '../../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import type { Assertion, Growing, TestParts } from '../../growing.ts';
import { calleeOf, parametersOf, statementsOf } from '../grammar.ts';
import { tableOf } from './tables.ts';

const COMPLAINT = /^t\.(Error|Fatal|Fail)/;
const isName = (node: SyntaxNode): boolean => node.type === 'identifier' && node.text !== '_';

export function bindingsOf(statement: SyntaxNode): SyntaxNode[] {
  if (statement.type === 'short_var_declaration') return statement.field('left')?.parts.filter(isName) ?? [];
  const specs = statement.type === 'var_declaration' ? statement.findAll(ofType('var_spec')) : [];
  return specs.flatMap(({ children }) => children.filter((each) => each.role === 'name' && isName(each)));
}

export function namesFor({ parent }: SyntaxNode): string[] {
  const initializer = parent?.field('initializer');
  return [
    ...(initializer ? bindingsOf(initializer) : (parent?.child('range_clause')?.field('left')?.parts.filter(isName) ?? [])).map(
      ({ text }) => text,
    ),
    ...parametersOf(parent?.field('parameters')).flatMap(({ name, type }) => (name && !type.includes('testing.') ? name : [])),
  ];
}

/** None is bare, since the syntax does not say whether a call has a result. */
export const expressionOf: Growing['expressionOf'] = (statement) => {
  const node = statement.type === 'expression_statement' ? statement.parts[0] : statement.field('right')?.parts[0];
  return node && { node, isBare: false };
};

export function assertionIn(statement: SyntaxNode): Assertion | undefined {
  const [call] = statement.parts;
  if (statement.type === 'expression_statement' && call && /^(assert|require)\.\w+$/.test(calleeOf(call)))
    return { actuals: call.field('arguments')?.parts.slice(1, 3) ?? [] };
  const [first] = statementsOf(statement.field('consequence'));
  const condition = statement.field('condition');
  if (statement.type !== 'if_statement' || !condition || !COMPLAINT.test(first?.text ?? '')) return undefined;
  return { actuals: [statement.field('initializer')?.field('right')?.parts[0] ?? condition] };
}

export function read(root: SyntaxNode, declared?: Span): TestParts | undefined {
  const whole = root.parts.find(({ type, start }) => type === 'function_declaration' && start === (declared?.start ?? start));
  const [title, body] = [whole?.field('name'), whole?.field('body')];
  if (!whole || !title || !body || whole.field('parameters')?.text !== '(t *testing.T)') return undefined;
  return { whole, title, body, given: [], table: tableOf(body, root) };
}
