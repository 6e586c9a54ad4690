/** How Ruby assigns, calls and declares. */
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import type { WriteSyntax } from '../writes.ts';
import { isBlock, isList, isMethod, methodOf, statementsOf } from './grammar.ts';

const isAssignment = ofType('assignment', 'operator_assignment');
const isLiteral = ofType('array', 'hash', 'string', 'string_array', 'unary');
const isBranch = ofType('if', 'unless', 'if_modifier', 'unless_modifier', 'elsif', 'case', 'when', 'then', 'else', 'begin');

function assigned(node: SyntaxNode): SyntaxNode[] {
  const left = isAssignment(node) ? node.field('left') : undefined;
  return left?.type === 'left_assignment_list' ? left.parts : left ? [left] : [];
}

/** The last statement of a body is its value. */
function isUnused(node: SyntaxNode): boolean {
  const { parent } = node;
  if (!parent || node.role === 'condition') return false;
  return (
    (isList(parent) && (parent.type === 'ensure' || statementsOf(parent).at(-1) !== node)) ||
    (isBranch(parent) && isUnused(parent))
  );
}

export const writeSyntax: WriteSyntax = {
  isFunction: isMethod,
  isLoop: (node) => isBlock(node) || /^(while|until|for)/.test(node.type),
  targetsOf: assigned,
  callOf(node) {
    if (node.type === 'binary' && operatorOf(node) === '<<')
      return { name: 'push', receiver: node.field('left'), isStatement: false };
    if (node.type !== 'call' && !(node.type === 'identifier' && node.parent && isList(node.parent))) return undefined;
    const isOwnFlow = /^(raise|fail|each\w*|times|upto|downto|loop)$/.test(methodOf(node));
    return { name: methodOf(node), receiver: node.field('receiver'), isStatement: !isOwnFlow && isUnused(node) };
  },
  declared: (node) => ({
    names: assigned(node).flatMap(({ type, text }) => (type === 'identifier' ? text : [])),
    value: node.type === 'assignment' ? node.field('right') : undefined,
  }),
  isNew: (value) =>
    isLiteral(value) || (value.type === 'call' && /^(new|dup|clone|split|map|select|reject)$/.test(methodOf(value))),
  isConstructed: (name, within) => /^(@\w|self$|super$)/.test(name) && within.field('name')?.text === 'initialize',
};
