/** How Python assigns, calls and declares. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { WriteSyntax } from '../writes.ts';
import { calleeOf, isFunction, isScope } from './grammar.ts';

const isAssignment = ofType('assignment', 'augmented_assignment');
const isSeveral = ofType('pattern_list', 'tuple_pattern', 'list_pattern', 'expression_list');
const isLiteral = ofType(
  'list',
  'dictionary',
  'set',
  'string',
  'list_comprehension',
  'dictionary_comprehension',
  'set_comprehension',
);
const MAKES = /^(list|dict|set|bytearray|sorted|defaultdict|deque)$|(^|\.)[A-Z]\w*$|\.(copy|split\w*)$/;

const each = (node: SyntaxNode | undefined): SyntaxNode[] => (!node ? [] : isSeveral(node) ? node.parts.flatMap(each) : [node]);

function isOuter({ text }: SyntaxNode, within: SyntaxNode | undefined): boolean {
  const statements = within?.findAll(ofType('global_statement', 'nonlocal_statement'), isScope) ?? [];
  return statements.some(({ parts }) => parts.some((part) => part.text === text));
}

export const writeSyntax: WriteSyntax = {
  isFunction,
  isLoop: ofType('for_statement', 'while_statement'),
  targetsOf: (node) =>
    isAssignment(node) ? each(node.field('left')) : node.type === 'delete_statement' ? each(node.parts[0]) : [],
  callOf(node) {
    const callee = node.type === 'call' ? node.field('function') : undefined;
    const isStatement = node.above((above) => above.type !== 'await')?.type === 'expression_statement';
    return callee && { name: (callee.field('attribute') ?? callee).text, receiver: callee.field('object'), isStatement };
  },
  declared(node) {
    const within = isAssignment(node) ? node.above(isFunction) : undefined;
    const names = each(within && node.field('left')).filter((name) => name.type === 'identifier' && !isOuter(name, within));
    return { names: names.map(({ text }) => text), value: node.type === 'assignment' ? node.field('right') : undefined };
  },
  isNew: (value) => isLiteral(value) || MAKES.test(calleeOf(value)),
  isConstructed: (name, within) => /^(self|super)$/.test(name) && /^__(post_)?init__$/.test(within.field('name')?.text ?? ''),
};
