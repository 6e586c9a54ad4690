/** The fakes: bodies that stand in for the whole of a Python function. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import { entryOf } from '../../support/collections.ts';
import { FAILING_FAKE, type Fault, NONSENSE_FAKE } from '../language.ts';
import { FILLER } from '../operators.ts';
import { isBoolean } from './expression-faults.ts';
import { indentOf, isScope, isText, statementsOf, yields } from './grammar.ts';
import { onlyLogs } from './noise.ts';

const CONSTANTS: Record<string, string[]> = {
  bool: ['True', 'False'],
  int: ['0', '1'],
  float: ['0.0', '1.0'],
  str: ['""', `"${FILLER}"`],
  bytes: ['b""', `b"${FILLER}"`],
  list: ['[]'],
  dict: ['{}'],
};

function kindOf(node: SyntaxNode): string | undefined {
  if (isBoolean(node)) return 'bool';
  if (isText(node)) return /^r?b/i.test(node.text) ? 'bytes' : 'str';
  return { integer: 'int', float: 'float', list: 'list', list_comprehension: 'list', dictionary: 'dict' }[node.type];
}

/** The statement that stands in for a function's body, for each of its fakes. */
function fakeBodies(node: SyntaxNode, body: SyntaxNode): string[] {
  if (yields(body)) return node.child('async') ? [] : ['return (yield from ())'];
  const returned = body.findAll(ofType('return_statement'), isScope).flatMap(({ parts }) => parts);
  const declared = /^\w+/.exec(node.field('return_type')?.text ?? '')?.[0].toLowerCase() ?? '';
  const constants = entryOf(CONSTANTS, declared) ?? CONSTANTS[returned.map(kindOf).find(Boolean) ?? ''];
  return (constants ?? ['None']).map((constant) => `return ${constant}`);
}

export function fakesOf(node: SyntaxNode): Fault[] {
  const body = node.field('body');
  const statements = statementsOf(body);
  const [first, last] = [statements[0], statements.at(-1)];
  if (!body || !first || !last || onlyLogs(body) || first.type === 'pass_statement' || indentOf(first) === undefined) return [];
  // A stub leaves nothing to fake.
  if (first.text.startsWith('raise NotImplementedError')) return [];
  const fake = (replacement: string, operator: string): Fault => ({
    start: first.start,
    end: last.end,
    replacement,
    operator,
    origin: 'fake',
    site: { start: first.start, end: first.start, kind: 'entry' },
    arm: replacement,
  });
  const fakes = fakeBodies(node, body).map((each) => fake(each, /None$|\(\)\)$/.test(each) ? 'fake-nothing' : 'fake-constant'));
  const returnsAValue = body.findAll(ofType('return_statement'), isScope).some(({ parts }) => parts.length > 0);
  const nonsense = yields(body) ? `return (yield "${FILLER}")` : returnsAValue ? `return ["${FILLER}"]` : undefined;
  return [
    ...fakes,
    fake(`raise RuntimeError("${FILLER}")${yields(body) ? '; yield' : ''}`, FAILING_FAKE),
    ...(fakes.length === 1 && nonsense ? [fake(nonsense, NONSENSE_FAKE)] : []),
  ];
}
