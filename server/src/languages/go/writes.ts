/** How Go assigns, calls and declares. */
import { ofType } from '../../syntax/tree.ts';
import type { WriteSyntax } from '../writes.ts';
import { calleeOf, isDeclaredFunction } from './grammar.ts';

const isCallStatement = ofType('expression_statement', 'go_statement', 'defer_statement');
const declaresLeft = ofType('short_var_declaration', 'range_clause');
const declaresNames = ofType('var_spec', 'parameter_declaration', 'variadic_parameter_declaration');

export const writeSyntax: WriteSyntax = {
  isFunction: isDeclaredFunction,
  isLoop: ofType('for_statement'),
  targetsOf(node) {
    if (node.type === 'assignment_statement') return node.field('left')?.parts.filter(({ text }) => text !== '_') ?? [];
    return /^(inc|dec)_statement$/.test(node.type) ? node.parts : [];
  },
  callOf(node) {
    if (node.type === 'send_statement') return { name: '', receiver: undefined, isStatement: true };
    const callee = node.type === 'call_expression' ? node.field('function') : undefined;
    const isStatement = node.parent !== undefined && isCallStatement(node.parent) && callee?.text !== 'panic';
    return callee && { name: (callee.field('field') ?? callee).text, receiver: callee.field('operand'), isStatement };
  },
  declared(node) {
    const names = declaresLeft(node)
      ? node.field('left')?.parts
      : declaresNames(node)
        ? node.children.filter(({ role }) => role === 'name')
        : [];
    // A variable with no value starts from the zero of its type.
    const value = node.type === 'var_spec' ? (node.field('value')?.parts[0] ?? node) : node.field('right')?.parts[0];
    return { names: names?.map(({ text }) => text) ?? [], value: node.type === 'range_clause' ? undefined : value };
  },
  isNew: (value) =>
    /^(var_spec|composite_literal)$/.test((value.field('operand') ?? value).type) ||
    /^(make|new)$|(^|\.)New\w*$/.test(calleeOf(value)),
};
