/** Fakes: a function's whole body replaced by one that does no work. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import { FAILING_FAKE, type Fault, NONSENSE_FAKE } from '../language.ts';
import { FILLER } from '../operators.ts';
import { change, isBoolean } from './expression-faults.ts';
import { afterPrologue, isFunction, unwrap } from './grammar.ts';
import { onlyLogs } from './noise.ts';
import { callsSuper } from './statement-faults.ts';

const CONSTANTS = {
  boolean: ['true', 'false'],
  number: ['0', '1'],
  string: [`''`, `'${FILLER}'`],
  array: ['[]'],
  object: ['{}'],
};
type Kind = keyof typeof CONSTANTS;

function declaredKind(node: SyntaxNode): Kind | undefined {
  const declared = node.field('return_type');
  if (declared?.type === 'type_predicate_annotation') return 'boolean';
  const type = declared?.text.replace(/^:\s*/, '').replace(/^Promise<(.*)>$/s, '$1') ?? '';
  if (type.endsWith('[]') || type.startsWith('Array<')) return 'array';
  return (['boolean', 'number', 'string'] as const).find((kind) => type.split(/\s*\|\s*/).includes(kind));
}

function kindOfValue(value: SyntaxNode): Kind | undefined {
  const node = unwrap(value);
  if (isBoolean(node)) return 'boolean';
  if (node.type === 'number' || ['-', '*', '/', '%'].includes(operatorOf(node) ?? '')) return 'number';
  if (node.type === 'string' || node.type === 'template_string') return 'string';
  return node.type === 'array' || node.type === 'object' ? node.type : undefined;
}

/** Constants of the kind that the function returns; `undefined` where it returns nothing, or nothing known. */
function constantsFor(node: SyntaxNode, values: SyntaxNode[]): string[] {
  const kind = node.child('*') ? undefined : (declaredKind(node) ?? values.map(kindOfValue).find(Boolean));
  return kind ? CONSTANTS[kind] : ['undefined'];
}

/** A fault that puts `statement`, or `expression` in a function without braces, in place of the body. */
function replaceBody(body: SyntaxNode, statement: string, expression: string, operator: string): Fault {
  if (body.type !== 'statement_block') return { ...change(body, body, expression, operator), origin: 'fake' };
  const entry = afterPrologue(body);
  const site = { start: entry, end: entry, kind: 'entry' };
  const replacement = statement ? `{ ${statement} }` : '{}';
  return { start: body.start, end: body.end, replacement, operator, origin: 'fake', site, arm: statement || 'return;' };
}

export function fakesOf(node: SyntaxNode): Fault[] {
  const body = node.field('body');
  if (!body || (body.type === 'statement_block' && (body.parts.length === 0 || onlyLogs(body) || body.parts.some(callsSuper))))
    return [];
  const returns = body.findAll(ofType('return_statement'), isFunction).flatMap((statement) => statement.parts);
  const values = body.type === 'statement_block' ? returns : [body];
  const fakes = constantsFor(node, values).map((constant) =>
    constant === 'undefined'
      ? replaceBody(body, '', constant, 'fake-nothing')
      : replaceBody(body, `return ${constant};`, constant === '{}' ? '({})' : constant, 'fake-constant'),
  );
  const failure = `throw new Error('${FILLER}');`;
  return [
    ...fakes,
    replaceBody(body, failure, `(() => { ${failure} })()`, FAILING_FAKE),
    ...(fakes.length === 1 && values.length > 0
      ? [replaceBody(body, `return ['${FILLER}'];`, `['${FILLER}']`, NONSENSE_FAKE)]
      : []),
  ];
}
