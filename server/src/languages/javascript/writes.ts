/** How JavaScript assigns, calls and declares. */
import { ofType, operatorOf } from '../../syntax/tree.ts';
import type { WriteSyntax } from '../writes.ts';
import { isFunction, isLoop, unwrap } from './grammar.ts';

const isName = ofType('identifier', 'shorthand_property_identifier_pattern');
const isAssignment = ofType('assignment_expression', 'augmented_assignment_expression');
const passesOn = ofType(
  'await_expression',
  'parenthesized_expression',
  'binary_expression',
  'ternary_expression',
  'unary_expression',
);
const isLiteral = ofType('object', 'array', 'new_expression', 'string', 'template_string', 'number', 'regex');
const COPIES = /(^Object\.(create|keys|entries|values|fromEntries)|\.(from|alloc\w*|split|slice|map|filter|concat|match|exec))$/;

export const writeSyntax: WriteSyntax = {
  isFunction,
  isLoop,
  targetsOf(node) {
    const changesArgument =
      node.type === 'update_expression' || (node.type === 'unary_expression' && operatorOf(node) === 'delete');
    const target = isAssignment(node) ? node.field('left') : changesArgument ? node.field('argument') : undefined;
    return target?.type.endsWith('_pattern') ? target.parts : target ? [target] : [];
  },
  callOf(node) {
    const callee = node.type === 'call_expression' ? node.field('function') : undefined;
    if (!callee || callee.type === 'super') return undefined;
    const isStatement = node.above((each) => !passesOn(each))?.type === 'expression_statement';
    return { name: (callee.field('property') ?? callee).text, receiver: callee.field('object'), isStatement };
  },
  declared(node) {
    const given = node.type === 'formal_parameters' || node.role === 'parameter' ? node : undefined;
    const pattern =
      given ?? node.field(node.type === 'variable_declarator' ? 'name' : node.type === 'for_in_statement' ? 'left' : '');
    return pattern && { names: pattern.findAll(isName).map(({ text }) => text), value: node.field('value') };
  },
  isNew(value) {
    const inner = unwrap(value.type === 'as_expression' ? (value.parts[0] ?? value) : value);
    return isLiteral(inner) || COPIES.test(inner.field('function')?.text ?? '');
  },
  isConstructed: (name, within) => name === 'this' && /^(constructor|[A-Z]\w*)$/.test(within.field('name')?.text ?? ''),
};
