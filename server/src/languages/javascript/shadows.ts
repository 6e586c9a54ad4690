/** Gives each fault in a plain expression its shadow. */
import type { Source } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault, Shadow } from '../language.ts';
import { type ShadowSyntax, type Surrounding, surroundingOf } from '../shadows.ts';
import { nodeAt } from '../shape.ts';
import { isCondition, siteAround } from './expression-faults.ts';
import { parseScript, unwrap } from './grammar.ts';
import { isOwnVariable } from './scopes.ts';
import { PURE, type Term } from './terms.ts';

const CALLABLE = new Set(Object.values(PURE).flatMap((names) => [...names]));
/** A bundler may put other text in the place of what is read from the first few. */
const UNREADABLE = /^(process|global|globalThis|window|self|arguments|__proto__)$/;
/** Matching a pattern sets these. */
const READS_LAST_MATCH = /\bRegExp\s*(\.\s*(\$|last|input|left|right)|\[)/;

const isLiteral = ofType('number', 'string', 'regex', 'true', 'false', 'null', 'undefined');
const isCast = ofType('as_expression', 'satisfies_expression');
const mayBeReference = ofType('member_expression', 'subscript_expression', 'identifier');
const usesValue = ofType('arguments', 'return_statement', 'binary_expression', 'ternary_expression', 'template_substitution');

function template(node: SyntaxNode): Term | undefined {
  const text = (start: number, end: number): Term => ['literal', `\`${node.sourceText.slice(start, end)}\``];
  const holes = node.parts.filter(({ type }) => type === 'template_substitution');
  let term = text(node.start + 1, holes[0]?.start ?? node.end - 1);
  for (const [index, hole] of holes.entries()) {
    const value = termOf(hole.parts[0]);
    if (!value) return undefined;
    term = ['binary', '+', ['binary', '+', term, value, -1], text(hole.end, holes[index + 1]?.start ?? node.end - 1), -1];
  }
  return term;
}

function call(node: SyntaxNode): Term | undefined {
  const [callee, list] = [node.field('function'), node.field('arguments')];
  const isOptional = node.child('optional_chain') ?? node.child('?.');
  if (!callee || list?.type !== 'arguments' || isOptional || !CALLABLE.has((callee.field('property') ?? callee).text))
    return undefined;
  const [target, args] = [termOf(callee), list.parts.map(termOf)];
  return target && args.every((each) => each !== undefined) ? ['call', target, args] : undefined;
}

function member(node: SyntaxNode): Term | undefined {
  const [object, name] = [termOf(node.field('object')), node.field('property')];
  const key: Term | undefined =
    name?.type === 'property_identifier' ? ['literal', `'${name.text}'`] : termOf(node.field('index'));
  return object && key && ['member', object, key, node.child('optional_chain') !== undefined];
}

function termOf(node: SyntaxNode | undefined): Term | undefined {
  if (!node || node.broken) return undefined;
  if (isLiteral(node)) return ['literal', node.text];
  const [operator = '', of] = [operatorOf(node), (role: string): Term | undefined => termOf(node.field(role))];
  switch (isCast(node) ? 'parenthesized_expression' : node.type) {
    case 'identifier':
    case 'this':
      return UNREADABLE.test(node.text) ? undefined : ['name', node.text];
    case 'parenthesized_expression': {
      const inner = termOf(node.parts[0]);
      return inner && ['group', inner];
    }
    case 'unary_expression': {
      const operand = operator === 'delete' ? undefined : of('argument');
      return operand && ['unary', operator, operand];
    }
    case 'binary_expression': {
      const [left, right] = [of('left'), of('right')];
      return left && right && ['binary', operator, left, right, node.field('operator')?.start ?? -1];
    }
    case 'ternary_expression': {
      const [condition, yes, no] = [of('condition'), of('consequence'), of('alternative')];
      return condition && yes && no && ['choice', condition, yes, no];
    }
    case 'template_string':
      return template(node);
    case 'member_expression':
    case 'subscript_expression':
      return member(node);
    case 'call_expression':
      return call(node);
    default:
      return undefined;
  }
}

const isJoint = ofType('arguments', 'template_substitution');

const syntax: ShadowSyntax = {
  never: () => 'false',
  isCondition,
  isPlain: (node) => termOf(isJoint(node) ? node.parent : node) !== undefined,
  isComparison: (node) => /^([<>]=?|[=!]==?)$/.test(operatorOf(node) ?? ''),
  isValue(node) {
    // The parentheses of a statement are part of its syntax.
    if (isJoint(node) || node.type === 'parenthesized_expression' || isCast(node) || siteAround(node) !== node) return false;
    const user = node.above((each) => each.type !== 'parenthesized_expression');
    return (
      !mayBeReference(node) || isCondition(node) || ['value', 'right'].includes(node.role ?? '') || (!!user && usesValue(user))
    );
  },
};

function namesIn(term: unknown): string[] {
  if (!Array.isArray(term)) return [];
  return term[0] === 'name' ? [String(term[1])] : term.flatMap(namesIn);
}

function shadowOf(found: Surrounding, mutated: Term | undefined): Shadow | undefined {
  const { node, site, comparison } = found;
  let [original, { isCondition }] = [termOf(node), found];
  if (!original || !mutated) return undefined;
  // A label matters only in whether it matches. Those before it must leave the subject as it was.
  const labels = node.role === 'value' && node.parent?.type === 'switch_case' ? node.parent.parent : undefined;
  const written = labels?.parent?.field('value');
  const subject = written && unwrap(written).type === 'identifier' ? termOf(written) : undefined;
  if (subject && labels?.parts.every((each) => each.type === 'switch_default' || termOf(each.field('value'))?.[0] === 'literal'))
    [original, mutated, isCondition] = [['binary', '===', subject, original, -1], ['binary', '===', subject, mutated, -1], true];

  // A function delays the reading of a name that may not exist. A variable that one captured would be slower in a hot loop.
  const place = subject && original[0] === 'binary' && written ? written : node;
  const inputs = namesIn([original, mutated]).map((name) =>
    isOwnVariable(name, place) ? `${name}:[${name}]` : `${name}:()=>${name}`,
  );
  return { site, original, mutated, isCondition, inputs, comparison: comparison?.field('operator')?.start };
}

/** Where the rest of a chain is not plain, `a?.b` still differs from `a.b` only if `a` is nothing. */
function shadowOfOptional(fault: Fault, root: SyntaxNode): Shadow | undefined {
  const link = fault.site && nodeAt(root, { start: fault.start - 1, end: fault.end });
  const object = link?.field('object');
  const value = object?.start === fault.site?.start ? termOf(object) : undefined;
  if (!fault.site || !object || !value) return undefined;
  const found = { node: object, site: { ...fault.site, kind: 'watch' }, isCondition: true, mutated: '', comparison: undefined };
  const shadow = shadowOf(found, ['binary', '==', value, ['literal', 'null'], -1]);
  return shadow && { ...shadow, original: ['literal', 'false'] };
}

/** For a place that reads a constant. It always has one, since a mutant is spared only where each of its places agrees. */
export function shadowOfReader(reader: SyntaxNode, literal: string): Shadow {
  const { start, end, text: name } = reader;
  const found = surroundingOf(
    { start, end, replacement: literal, operator: '', site: { start, end, kind: 'expression' } },
    reader,
    syntax,
  );
  const replaced = (term: unknown): unknown =>
    !Array.isArray(term) ? term : term[0] === 'name' && term[1] === name ? ['literal', literal] : term.map(replaced);
  const shadow = found && shadowOf(found, replaced(termOf(found.node)) as Term);
  const differing = { original: ['literal', 'false'], mutated: ['literal', 'true'], isCondition: true };
  return shadow ?? { ...differing, site: { start, end, kind: 'watch' } };
}

export async function withShadows(source: Source, root: SyntaxNode, faults: Fault[]): Promise<Fault[]> {
  if (READS_LAST_MATCH.test(source.text)) return faults;
  const found = new Map(
    faults.flatMap((fault) => {
      const surrounding = surroundingOf(fault, root, syntax);
      return surrounding ? [[fault, surrounding] as const] : [];
    }),
  );
  const { parts } = await parseScript(source.path, [...found.values()].map(({ mutated }) => `(${mutated}\n);`).join(''));
  if (parts.length !== found.size) return faults;
  let next = 0;
  return faults.map((fault) => {
    const surrounding = found.get(fault);
    const shadow = surrounding
      ? shadowOf(surrounding, termOf(parts[next++]?.parts[0]?.parts[0]))
      : fault.operator === 'drop-optional' && shadowOfOptional(fault, root);
    return shadow ? { ...fault, shadow } : fault;
  });
}
