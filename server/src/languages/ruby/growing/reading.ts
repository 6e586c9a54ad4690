/** Reads a Ruby test as steps that a proof can grow from. */
import { unique } from '../../../support/collections.ts';
import type { Span } from '../../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { mentions } from '../../editing.ts';
import type { Assertion, Growing, TestParts } from '../../growing.ts';
import { isBlock, isMethod, methodOf } from '../grammar.ts';

/** Their blocks assert on what they select. */
const LOOKS_INSIDE = /^assert_(select|dom)/;
const REQUEST = /(^|[{;])\s*(get|post|put|patch|delete)[ (]/m;

const isName = ofType('identifier');
const argumentsOf = (call: SyntaxNode): SyntaxNode[] => call.field('arguments')?.parts ?? [];
const lastOfBlock = (call: SyntaxNode): SyntaxNode[] => call.field('block')?.field('body')?.parts.slice(-1) ?? [];

export function bindingsOf(statement: SyntaxNode): SyntaxNode[] {
  const left = statement.type === 'assignment' ? statement.field('left') : undefined;
  return !left ? [] : (left.type === 'left_assignment_list' ? left.parts : [left]).filter(isName);
}

export function namesFor({ parent }: SyntaxNode): string[] {
  return (
    parent
      ?.field('parameters')
      ?.findAll(isName)
      .map(({ text }) => text) ?? []
  );
}

export const expressionOf: Growing['expressionOf'] = (statement) => {
  const value = statement.type === 'assignment' ? statement.field('right') : undefined;
  if (value) return { node: value, isBare: false };
  // A call with no parentheses cannot stand inside another.
  const isEnclosed = !statement.field('arguments') || statement.field('arguments')?.text.startsWith('(');
  return methodOf(statement)
    ? { node: statement, isBare: isEnclosed === true && statement.field('block')?.type !== 'do_block' }
    : undefined;
};

export function assertionIn(statement: SyntaxNode): Assertion | undefined {
  const call = statement.type === 'assignment' ? (statement.field('right') ?? statement) : statement;
  const [method, receiver] = [methodOf(call), call.field('receiver')];
  if (/^assert_raises?$/.test(method) && !receiver) return { actuals: lastOfBlock(call), throws: true };
  // One with a block, such as `assert_difference`, holds the test's action, and so is no line to leave out.
  if (/^(assert|refute)/.test(method) && !receiver)
    return call.field('block') && !LOOKS_INSIDE.test(method) ? undefined : { actuals: argumentsOf(call).slice(0, 2) };
  // An expectation of a message is set up before the action, and is part of what the test does.
  if (
    !receiver ||
    !/^((must|wont)_\w+|to|not_to|to_not|should(_not)?)$/.test(method) ||
    /^receive/.test(argumentsOf(call)[0]?.text ?? '')
  )
    return undefined;
  return {
    actuals: /^(_|expect|value)$/.test(methodOf(receiver)) ? [...argumentsOf(receiver), ...lastOfBlock(receiver)] : [receiver],
    throws: lastOfBlock(receiver).length > 0,
  };
}

/** What Rack's and Rails' test clients keep of a request. */
function leftByRequests(file: string): string[] {
  if (/\blast_response\b/.test(file)) return ['last_response'];
  return REQUEST.test(file) ? ['response'] : [];
}

/** A `let` is worked out when it is first read, so only a `let!`, those that the test names and the doubles are looked at. */
function givenTo(whole: SyntaxNode, root: SyntaxNode): string[] {
  const names = leftByRequests(root.text);
  for (let group = whole.parent; group; group = group.parent)
    for (const { text } of group.parts) {
      const [, name = /^subject\b/.exec(text)?.[0]] = /^(?:let!?\(|subject\(|attr_\w+ ):(\w+)/.exec(text) ?? [];
      if (name && (mentions(whole.text, name) > 0 || /^attr_|^let!|double\b|spy\b/.test(text))) names.push(name);
      if (/^(before\b|setup\b|def setup\b)/.test(text)) names.push(...(text.match(/@\w+(?= =)/g) ?? []));
    }
  return unique([...names, ...(whole.text.match(/(?<![\w.'"])@\w+/g) ?? [])]);
}

export function read(root: SyntaxNode, declared?: Span): TestParts | undefined {
  const isTest = (node: SyntaxNode): boolean =>
    isMethod(node) || (node.type === 'call' && /^(it|specify|test|scenario)$/.test(methodOf(node)));
  const whole = root.findAll(isTest).find(({ start }) => start === (declared?.start ?? start));
  const title = whole?.field('name') ?? (whole && argumentsOf(whole)[0]);
  const body = (whole?.field('block') ?? whole)?.field('body');
  const isRepeated = whole?.above((each) => isBlock(each) && !/^(describe|context|feature)$/.test(methodOf(each.parent)));
  if (
    !whole ||
    !title ||
    !body ||
    isRepeated ||
    /<<[~-]?['"]?[A-Z]/.test(whole.text) ||
    body.child('rescue') ||
    body.child('ensure')
  )
    return undefined;
  return { whole, title, body, given: givenTo(whole, root) };
}
