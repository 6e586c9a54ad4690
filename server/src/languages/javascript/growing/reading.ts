/** Reads a JavaScript test as steps that a proof can grow from. */
import { unique } from '../../../support/collections.ts';
import { contains, type Span } from '../../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { mentions } from '../../editing.ts';
import type { Assertion, Growing, TestParts } from '../../growing.ts';
import { calleeOf, isFunction, isStatementList } from '../grammar.ts';
import { loopOver, tableOf } from './tables.ts';

const TEST = /^(it|test|specify|tape|(t|tap)\.test)(\.serial|\.each\([^]*\))?$/;
const ASSERTION =
  /^(await |return )?((chai\.|t\.)?(expect|assert)\b|should\b|sinon\.assert|t\.(is|not\w*|ok|true|false|truthy|falsy|like|regex|match|has|(strictS|s)ame|(deep|strict)?[eE]quals?|throws(Async)?)\b)|^[^\n]*\.should\./;
const isName = ofType('identifier', 'shorthand_property_identifier_pattern');
const isDeclaration = ofType('lexical_declaration', 'variable_declaration');
const isCall = ofType('call_expression');

export const argumentsOf = (call: SyntaxNode): SyntaxNode[] => call.field('arguments')?.parts ?? [];
export const functionOf = ({ body }: Pick<TestParts, 'body'>): SyntaxNode => body.parent ?? body;

function namesIn(pattern: SyntaxNode | undefined): SyntaxNode[] {
  const isApart = ({ role }: SyntaxNode): boolean => role === 'right' || role === 'type';
  return pattern?.findAll(isName, isApart).filter((name) => !isApart(name)) ?? [];
}

export function bindingsOf(statement: SyntaxNode): SyntaxNode[] {
  return isDeclaration(statement) ? statement.parts.flatMap((declarator) => namesIn(declarator.field('name'))) : [];
}

export function namesFor({ parent }: SyntaxNode): string[] {
  const pattern = parent?.field('parameters') ?? parent?.field('parameter') ?? parent?.field('left');
  return namesIn(pattern).map(({ text }) => text);
}

export const expressionOf: Growing['expressionOf'] = (statement) => {
  const [only, other] = statement.parts;
  if (!only || other) return undefined;
  const value = isDeclaration(statement)
    ? only.field('value')
    : only.type === 'assignment_expression'
      ? only.field('right')
      : undefined;
  if (value) return { node: value, isBare: false };
  return statement.type === 'expression_statement' ? { node: only, isBare: true } : undefined;
};

/** For an assertion that something throws, that is what its function does. */
function inside(actual: SyntaxNode): SyntaxNode {
  const body = isFunction(actual) ? actual.field('body') : undefined;
  return (body?.type === 'statement_block' ? body.parts[0]?.parts[0] : body) ?? actual;
}

export function assertionIn(statement: SyntaxNode): Assertion | undefined {
  if (!/^(expression|return)_statement$/.test(statement.type) || !ASSERTION.test(statement.text)) return undefined;
  const awaits = /\.(rejects|resolves|eventually)\b/.test(statement.text);
  const calls = statement.findAll(isCall, isFunction);
  const expectation = calls.find((call) => /^(\w+\.)?expect$/.test(calleeOf(call)));
  const receiver = statement.findAll((node) => node.field('property')?.text === 'should')[0]?.field('object');
  const actuals = receiver ? [receiver] : argumentsOf(expectation ?? calls[0] ?? statement).slice(0, expectation ? 1 : 2);
  return { actuals: actuals.map(inside), awaits, throws: /\.(rejects|toThrow\w*|throws?(Async)?)\b/.test(statement.text) };
}

/** The variables of the groups around a test that it names or that may hold mocks, and the page if it has one. */
function givenTo(whole: SyntaxNode, root: SyntaxNode): string[] {
  const declared: SyntaxNode[] = [];
  for (let list = whole.above(isStatementList); list; list = list.above(isStatementList))
    declared.push(...list.parts.filter((each) => !/\brequire\(/.test(each.text)).flatMap(bindingsOf));
  const mocked = /\b(vi|jest)\.mock\(/.test(root.text) ? root.parts.filter(ofType('import_statement')).flatMap(namesIn) : [];
  const names = unique([...declared, ...mocked].map(({ text }) => text)).filter(
    (name) => !/^(vi|jest|it|test|expect|describe|(before|after)\w+)$/.test(name),
  );
  const isUsed = (name: string): boolean => mentions(whole.text, name) > 0;
  return [...names.filter(isUsed), ...names.filter((name) => !isUsed(name))];
}

/** A test in a helper, or in a loop over something else than a table, is declared many times. */
function isInPlainGroups(whole: SyntaxNode): boolean {
  const owner = whole.parent?.parent;
  const call = owner?.above(isCall);
  const statement = call?.above(ofType('expression_statement'));
  // A whole file may stand in a function that is called at once.
  const isGroup =
    call && (/^(describe|context|suite)\b/.test(calleeOf(call)) || (owner && contains(call.field('function') ?? whole, owner)));
  return !owner || (isFunction(owner) && !!isGroup && !!statement && isInPlainGroups(statement));
}

export function read(root: SyntaxNode, declared?: Span): TestParts | undefined {
  const isTest = (node: SyntaxNode): boolean => TEST.test(calleeOf(node)) && node.start === (declared?.start ?? node.start);
  const [call] = root.findAll(isTest, (node) => declared !== undefined && !contains(node, declared));
  const [title, ...rest] = call ? argumentsOf(call) : [];
  const body = rest.find(isFunction)?.field('body');
  const statement = call?.above(({ type }) => type !== 'await_expression' && type !== 'unary_expression');
  if (!call || !title || body?.type !== 'statement_block' || statement?.type !== 'expression_statement') return undefined;
  const loop = loopOver(statement);
  const whole = loop?.statement ?? statement;
  if (!isInPlainGroups(whole)) return undefined;
  return {
    whole,
    title,
    body,
    given: givenTo(whole, root),
    table: tableOf(call, body, loop),
  };
}
