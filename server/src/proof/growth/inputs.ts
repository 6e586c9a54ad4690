/** Names the values that a test gives to the code, so that a new test can say which one it changes. */
import { contains } from '../../syntax/source.ts';
import { SyntaxNode } from '../../syntax/tree.ts';
import type { GrowingLanguage } from './host.ts';

const WRAPS = /^(literal_element|expression_list|parenthesized\w*|as_expression)$/;
const MOCK_GIVES = /(\w+)\)?(?:\s*=\s*\w+\.fn\(\))?\W+(?:mock[A-Z]\w*|and_return|returns)\W*$/;

export const lastWordOf = (text: string): string => /([\w-]+)\W*$/.exec(text)?.[1] ?? '';

/** For a value that a function returns, as a stub's is: the name of that function. */
function ownerOfResult(node: SyntaxNode, { growing }: GrowingLanguage): string | undefined {
  const nameOf = (each: SyntaxNode): string | undefined =>
    growing.entryOf(each)?.key ?? (each.field('name') ?? each.field('left'))?.text;
  const named = node.above((each) => nameOf(each) !== undefined);
  return named && lastWordOf(nameOf(named) ?? '');
}

/** The key, the variable, the parameter or the mock that takes this value. */
export function labelOf(
  node: SyntaxNode,
  language: GrowingLanguage,
  parametersOf: (callee: string) => string[],
): string | undefined {
  const { growing, proving, shape } = language;
  const { parent } = node;
  if (!parent || !node.named || growing.entryOf(node)) return undefined;
  const entry = growing.entryOf(parent);
  if (entry) return contains(entry.value, node) ? entry.key : undefined;
  if (WRAPS.test(parent.type)) return labelOf(parent, language, parametersOf);
  if ((node.role === 'body' && shape.isFunction(parent)) || /^return/.test(parent.type)) return ownerOfResult(node, language);
  if (parent.role === 'arguments' && parent.parent) {
    const mock = MOCK_GIVES.exec(shape.calleeOf(parent.parent))?.[1];
    if (mock) return mock === 'fn' ? ownerOfResult(node, language) : mock;
    return parametersOf(proving.call(parent.parent)?.name ?? '')[parent.parts.indexOf(node)];
  }
  const isAssigned = /assign|declara|var_spec/.test(parent.type) && /^(right|value)$/.test(node.role ?? '');
  const target = isAssigned ? (parent.field('left') ?? parent.field('name')) : undefined;
  return target && lastWordOf(target.text.replace(/\.return_value$/, ''));
}
