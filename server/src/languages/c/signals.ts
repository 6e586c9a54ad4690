/** Gives each fault in a plain condition its signal. Nothing catches a crash here, so no signal reads what the original does not. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { Fault } from '../language.ts';
import { type ShadowSyntax, type Surrounding, surroundingOf, withSignals } from '../shadows.ts';
import { declaratorsOf, isFunction } from './grammar.ts';

const TRUTH = /^(&&|\|\||!|[<>]=?|[=!]=)$/;
const LOGIC = /^(&&|\|\||!)$/;

const isWord = ofType('identifier', 'field_identifier', 'number_literal', 'char_literal', 'true', 'false', 'null');
const isRead = ofType('field_expression', 'subscript_expression', 'pointer_expression');

/** A division may trap. */
function isPlain(node: SyntaxNode): boolean {
  const isOperation = /^(binary|unary)_expression$/.test(node.type) && !/^([*/%]|<<|>>)$/.test(operatorOf(node) ?? '');
  return isWord(node) || ((isOperation || node.type === 'parenthesized_expression') && node.parts.every(isPlain));
}

/** With no clause that could be skipped, a moved boundary reads just what the original reads. */
function isReadAnyway(node: SyntaxNode): boolean {
  const isOperation = /^(binary|parenthesized)_expression$/.test(node.type) && !/^(&&|\|\||[/%])$/.test(operatorOf(node) ?? '');
  return isWord(node) || ((isOperation || isRead(node)) && node.parts.every(isReadAnyway));
}

/** A call may be a macro's, which could quote its arguments. */
function isValue(node: SyntaxNode): boolean {
  const { parent } = node;
  const isTested =
    parent?.role === 'condition' && parent.type === 'parenthesized_expression' && parent.parent?.type !== 'switch_statement';
  const isTruth = isTested || TRUTH.test(operatorOf(node) ?? '') || LOGIC.test(operatorOf(parent) ?? '');
  return isTruth && !node.above(ofType('argument_list'));
}

const plain: ShadowSyntax = { never: () => '0', isPlain, isValue, isCondition: () => true, isComparison: () => false };
const boundary: ShadowSyntax = { ...plain, isPlain: (node) => isReadAnyway(node) && !isRead(node) };

/** The parameters, and the variables that are never without a value. */
function variablesAround(node: SyntaxNode): Set<string> {
  const definition = node.above(isFunction);
  const nameOf = (each: SyntaxNode): string => (declaratorsOf(each).at(-1) ?? each).text;
  const set = definition?.findAll(ofType('parameter_declaration', 'init_declarator')) ?? [];
  return new Set(definition?.text.includes('volatile') ? [] : set.map(nameOf));
}

/** Any other name may be a macro with an effect, unless the compiler knows its value. */
function agreement({ node, mutated }: Surrounding): string {
  const variables = variablesAround(node);
  const others = new Set(node.findAll(({ type, text }) => type === 'identifier' && !variables.has(text)).map(({ text }) => text));
  return [...[...others].map((name) => `__builtin_constant_p(${name})`), `!(${node.text}) == !(${mutated})`].join(' && ');
}

export function signalled(root: SyntaxNode, faults: Fault[]): Fault[] {
  return withSignals(
    faults,
    (fault) => surroundingOf(fault, root, fault.operator === 'boundary' ? boundary : plain, fault),
    agreement,
  );
}
