/** The fakes: bodies that stand in for the whole of a Ruby method. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import { FAILING_FAKE, type Fault, NONSENSE_FAKE } from '../language.ts';
import { FILLER } from '../operators.ts';
import { change, isBoolean } from './expression-faults.ts';
import { isClause, isText, statementsOf } from './grammar.ts';
import { onlyLogs } from './noise.ts';

const CONSTANTS: Record<string, string[]> = {
  boolean: ['true', 'false'],
  integer: ['0', '1'],
  string: ['""', `"${FILLER}"`],
  array: ['[]'],
  hash: ['{}'],
};

function constantsFor(method: SyntaxNode, last: SyntaxNode): string[] {
  const isPredicate = method.field('name')?.text.endsWith('?') || isBoolean(last);
  return CONSTANTS[isPredicate ? 'boolean' : isText(last) ? 'string' : last.type] ?? ['nil'];
}

export function fakesOf(method: SyntaxNode): Fault[] {
  const body = method.field('body');
  const isEndless = body?.type !== 'body_statement';
  const statements = isEndless && body ? [body] : statementsOf(body);
  const [first, last] = [statements[0], statements.at(-1)];
  if (!body || !first || !last || onlyLogs(body) || /^(raise|fail)\W+NotImplementedError/.test(first.text)) return [];
  const fake = (result: string, operator: string): Fault => {
    if (isEndless) return { ...change(body, body, result, operator), origin: 'fake' };
    const arm = operator === FAILING_FAKE ? result : `return ${result}`;
    const site = { start: first.start, end: first.start, kind: 'entry' };
    // A `rescue` or an `ensure` may use the body's variables, so there the body stays, out of reach.
    const splice = body.parts.some(isClause)
      ? { end: first.end, replacement: `${arm}; ${first.text}` }
      : { end: body.parts.at(-1)?.end ?? last.end, replacement: result };
    return { start: first.start, ...splice, operator, origin: 'fake', site, arm };
  };
  const fakes = constantsFor(method, last).map((each) => fake(each, each === 'nil' ? 'fake-nothing' : 'fake-constant'));
  const hasResult = method.field('name')?.text !== 'initialize' && fakes.length === 1;
  return [
    ...fakes,
    fake(`Kernel.raise("${FILLER}")`, FAILING_FAKE),
    ...(hasResult ? [fake(`["${FILLER}"]`, NONSENSE_FAKE)] : []),
  ];
}
