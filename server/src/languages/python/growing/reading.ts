/** Reads a Python test as steps that a proof can grow from. */
import { unique } from '../../../support/collections.ts';
import type { Span } from '../../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { type Assertion, type Growing, replacing, type Table, type TestParts } from '../../growing.ts';
import { calleeOf, isFunction, isScope } from '../grammar.ts';

const ASSERTING_CALL = /^(self\.)?assert\w*$|\.assert_\w+$/;
const RAISES = /^with (pytest\.raises|self\.assertRaises\w*)\(/;
const PLUMBING = /^(self|cls|request|monkeypatch|mocker|settings|db|caplog)$/;
const isName = ofType('identifier');
const isSequence = ofType('list', 'tuple');
const argumentsOf = (call: SyntaxNode | undefined): SyntaxNode[] => call?.field('arguments')?.parts ?? [];

function namesIn(target: SyntaxNode | undefined): SyntaxNode[] {
  return !target || /^(attribute|subscript)$/.test(target.type) ? [] : isName(target) ? [target] : target.parts.flatMap(namesIn);
}

/** A name that a block binds outlives it. */
export function bindingsOf(statement: SyntaxNode): SyntaxNode[] {
  if (isScope(statement)) return namesIn(statement.field('name'));
  const binders = statement.findAll(ofType('assignment', 'as_pattern'), isScope);
  return binders.flatMap((each) => namesIn(each.field('left') ?? each.field('alias')));
}

export function namesFor({ parent }: SyntaxNode): string[] {
  const clause = parent?.child('with_clause');
  return (clause ? bindingsOf(clause) : namesIn(parent?.field('left'))).map(({ text }) => text);
}

export const expressionOf: Growing['expressionOf'] = ({ type, parts: [only] }) => {
  const node = type === 'expression_statement' ? (only?.type === 'assignment' ? only.field('right') : only) : undefined;
  return node && { node, isBare: node === only && !/assignment|string/.test(node.type) };
};

export function assertionIn(statement: SyntaxNode): Assertion | undefined {
  const [first] = statement.parts;
  if (statement.type === 'assert_statement' && first) {
    const [left, right] = first.type === 'comparison_operator' ? first.parts : [first];
    return {
      actuals: ((first.child('in') ?? first.child('not in')) ? [right] : [left, right]).filter((each) => each !== undefined),
    };
  }
  if (RAISES.test(statement.text)) {
    const [only, other] = statement.field('body')?.parts ?? [];
    const raising = only && !other ? expressionOf(only)?.node : undefined;
    return raising && { actuals: [raising], throws: true };
  }
  if (statement.type !== 'expression_statement' || !ASSERTING_CALL.test(calleeOf(first))) return undefined;
  return { actuals: /\.assert_|Raises/.test(calleeOf(first)) ? [] : argumentsOf(first).slice(0, 2) };
}

function parametersOf(test: SyntaxNode): SyntaxNode[] {
  return test.field('parameters')?.parts ?? [];
}
const nameOf = (parameter: SyntaxNode): string => (isName(parameter) ? parameter : parameter.parts[0])?.text ?? '';

function tableOf(test: SyntaxNode, decorators: SyntaxNode[], root: SyntaxNode): Table | undefined {
  const [decorator, other] = decorators.filter(({ parts: [call] }) => calleeOf(call).endsWith('parametrize'));
  const [names, list, more] = argumentsOf(decorator?.parts[0]);
  const assigned = root.parts
    .map(({ parts: [first] }) => first)
    .find((each) => each?.field('left')?.text === list?.text)
    ?.field('right');
  const rows = list && isName(list) ? assigned : list;
  if (!decorator || other || !list || more || !rows || !isSequence(rows)) return undefined;
  const columns: string[] = names?.text.match(/\w+/g) ?? [];
  const cellsOf = (row: SyntaxNode): Map<string, SyntaxNode> => {
    const cells = calleeOf(row).endsWith('param') ? argumentsOf(row) : columns.length > 1 ? row.parts : [row];
    return new Map(cells.slice(0, columns.length).map((cell, index) => [columns[index] ?? '', cell]));
  };
  return {
    rows: rows.parts.filter((row) => !/\bmarks=|^\*/.test(row.text)),
    cellsOf,
    only: (row) => [replacing(list, `[${row}]`)],
  };
}

export function read(root: SyntaxNode, declared?: Span): TestParts | undefined {
  const test = root.findAll(isFunction, isFunction).find(({ end }) => end === (declared?.end ?? end));
  const [title, body] = [test?.field('name'), test?.field('body')];
  const whole = test?.parent?.type === 'decorated_definition' ? test.parent : test;
  if (!test || !whole || !title || !body || !whole.text.includes('\n')) return undefined;
  const decorators = whole.parts.filter(ofType('decorator'));
  if (decorators.some(({ text }) => /\b(xfail|expectedFailure)\b/.test(text))) return undefined;
  const setUp = whole.parent?.parts.find(({ text }) => /^(async )?def (setUp|setup_method)\b/.test(text))?.text ?? '';
  const fields = [...(body.text.match(/\bself\.(?!assert)\w+\b(?!\()/g) ?? []), ...(setUp.match(/\bself\.\w+(?= =)/g) ?? [])];
  const fixtures = parametersOf(test)
    .map(nameOf)
    .filter((name) => !PLUMBING.test(name));
  return { whole, title, body, decorators, given: unique([...fixtures, ...fields]), table: tableOf(test, decorators, root) };
}
