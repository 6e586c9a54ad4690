/** Gives each fault in a plain condition its signal. Only a condition can be wrapped without knowing its type. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import { type ShadowSyntax, surroundingOf, withSignals } from '../shadows.ts';
import { calleeOf, isFunction, isText } from './grammar.ts';

const PURE = /^(len|cap|u?int\d*|float\d+|strings\.(Has(Prefix|Suffix)|Contains|EqualFold|(Last)?Index|TrimSpace))$/;

const isWord = ofType(...'identifier field_identifier int_literal float_literal rune_literal true false nil'.split(' '));
const isJoint = ofType(
  'binary_expression',
  'parenthesized_expression',
  'selector_expression',
  'index_expression',
  'argument_list',
);

function isPlain(node: SyntaxNode): boolean {
  const isKnown =
    node.type === 'unary_expression' ? /^[-!*^]$/.test(operatorOf(node) ?? '') : isJoint(node) || PURE.test(calleeOf(node));
  return isWord(node) || isText(node) || (isKnown && node.parts.every(isPlain));
}

function isValue(node: SyntaxNode): boolean {
  const isTruth = node.role === 'condition' || [node, node.parent].some((each) => /^(&&|\|\||!)$/.test(operatorOf(each) ?? ''));
  const isComparison = node.type === 'binary_expression' && /^([<>]=?|[=!]=)$/.test(operatorOf(node) ?? '');
  const holder = node.above((each) => isFunction(each) || each.type === 'const_declaration');
  return (isTruth || isComparison) && holder !== undefined && isFunction(holder);
}

const syntax: ShadowSyntax = { never: () => 'false', isPlain, isValue, isCondition: () => true, isComparison: () => false };

export function signalled(root: SyntaxNode, faults: Fault[]): Fault[] {
  return withSignals(
    faults,
    (fault) => surroundingOf(fault, root, syntax, fault),
    ({ node, mutated }) => `(${node.text}) == (${mutated})`,
  );
}
