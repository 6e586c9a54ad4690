/**
 * Finds the variables that alone decide whether a loop goes on. If they are primitives and come back to the same values,
 * the loop cannot end by itself. No fault adds a variable or a call, so that holds under every mutant.
 */
import { contains } from '../../syntax/source.ts';
import { ofType, operatorOf, type SyntaxNode } from '../../syntax/tree.ts';
import { isFunction, isJump } from './grammar.ts';
import { binds, isOwnVariable } from './scopes.ts';
import { PURE } from './terms.ts';
import { writeSyntax } from './writes.ts';

const isUnforeseeable = ofType('try_statement', 'await_expression', 'yield_expression', 'with_statement');
const isTransparent = ofType(
  ...'number string string_fragment escape_sequence true false null undefined identifier arguments comment'.split(' '),
  ...'binary unary update assignment augmented_assignment ternary parenthesized sequence subscript'
    .split(' ')
    .map((kind) => `${kind}_expression`),
  'variable_declarator',
  'expression_statement',
  'empty_statement',
);

const isMath = (node: SyntaxNode | undefined): boolean => node?.type === 'identifier' && node.text === 'Math';

/** Whether it gives a primitive, and has no effect but on variables, as long as those hold primitives. */
function isForeseeable(node: SyntaxNode): boolean {
  if (!node.named || node.type === 'property_identifier') return true;
  if (node.type === 'call_expression') return node.field('function')?.type === 'member_expression';
  if (node.type !== 'member_expression') return isTransparent(node);
  const name = node.field('property')?.text ?? '';
  return node.role === 'function' ? PURE[isMath(node.field('object')) ? 'math' : 'text'].has(name) : name === 'length';
}

/** All that decides whether a node runs in a turn of the loop. */
function guardsOf(node: SyntaxNode, loop: SyntaxNode): SyntaxNode[] {
  const { parent } = node;
  if (!parent || parent === loop) return [];
  const isLazy = /^(&&|\|\||\?\?)=?$/.test(operatorOf(parent) ?? '');
  const labels = parent.type === 'switch_statement' ? [parent, ...(parent.field('body')?.parts ?? [])] : [];
  const guards = [
    parent.type === 'for_in_statement' || parent.child('optional_chain') ? parent : parent.field('condition'),
    isLazy ? parent.field('left') : undefined,
    ...labels.map((each) => each.field('value')),
  ];
  return [...guards.filter((each) => each !== undefined), ...guardsOf(parent, loop)];
}

function assigns(node: SyntaxNode, name: string): boolean {
  const declared = node.type === 'variable_declarator' ? 'name' : node.type === 'for_in_statement' ? 'left' : '';
  return binds(node.field(declared), name) || writeSyntax.targetsOf(node).some((target) => isBound(target, name));
}

function isBound(target: SyntaxNode, name: string): boolean {
  return !/^(member|subscript)_/.test(target.type) && target.findAll(({ text }) => text === name).length > 0;
}

export function steeringOf(loop: SyntaxNode): string[] | undefined {
  const [owner, body, start] = [loop.above(isFunction), loop.field('body'), loop.field('initializer')];
  if (!owner || !body || loop.type === 'for_in_statement' || loop.parent?.type === 'labeled_statement') return undefined;
  const inside = loop.findAll((node) => node.named && !(start && contains(start, node)), isFunction);
  if (inside.some(isUnforeseeable)) return undefined;
  const isHoisted = (name: string): boolean => inside.some((node) => node.type === 'variable_declaration' && binds(node, name));

  const steering = new Set([loop.field('condition'), ...inside.filter(isJump).flatMap((jump) => guardsOf(jump, loop))]);
  const names = new Set<string>();
  for (const expression of steering) {
    for (const node of expression?.findAll(() => true) ?? []) {
      if (!isForeseeable(node)) return undefined;
      if (node.type !== 'identifier' || isMath(node)) continue;
      if (node.role !== 'name' && !isOwnVariable(node.text, node) && !isHoisted(node.text)) return undefined;
      if (names.has(node.text)) continue;
      names.add(node.text);
      for (const write of inside.filter((each) => assigns(each, node.text)))
        for (const each of [write, ...guardsOf(write, loop)]) steering.add(each);
    }
  }
  const closures = owner.findAll((node) => node !== owner && isFunction(node), isFunction);
  const isShared = (name: string): boolean =>
    closures.some((closure) => closure.text.includes(name) && closure.findAll((node) => assigns(node, name)).length > 0);
  const state = [...names].filter((name) => isOwnVariable(name, body) || isHoisted(name));
  return state.length > 0 && ![...names].some(isShared) ? state : undefined;
}
