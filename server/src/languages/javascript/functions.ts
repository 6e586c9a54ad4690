/** Finds the functions that have a name. An anonymous callback belongs to the function around it. */
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { FunctionOutline } from '../language.ts';
import { isClass, isFunction } from './grammar.ts';

const NAMING_FIELDS: Record<string, string> = {
  variable_declarator: 'name',
  assignment_expression: 'left',
  pair: 'key',
  field_definition: 'property',
  public_field_definition: 'name',
};
const TRANSPARENT = new Set(['parenthesized_expression', 'as_expression', 'satisfies_expression']);

export interface NamedFunction extends FunctionOutline {
  node: SyntaxNode;
}

/** The node that names a function, a class or an object: its own name, or what it is assigned to. */
function nameNodeOf(node: SyntaxNode): SyntaxNode | undefined {
  const holder = node.above((each) => !TRANSPARENT.has(each.type));
  const own = node.field('name');
  if (!holder || (own && holder.type !== 'variable_declarator')) return own;
  if (holder.type === 'export_statement') return holder.child('default');
  const given = holder.field(NAMING_FIELDS[holder.type] ?? '');
  if (given && !given.type.endsWith('_pattern')) return given;
  // `const save = debounce(() => …)` at the top of a file.
  const wrapped = isFunction(node) && holder.type === 'arguments' && holder.parent && !node.above(isFunction);
  return wrapped ? nameNodeOf(holder.parent) : own;
}

function wordsOf(name: SyntaxNode): string {
  return name.text
    .replace(/^['"]|['"]$/g, '')
    .replace(/\.prototype\b/, '')
    .replace(/^(module\.)?exports\.|^this\./, '')
    .replace(/\s+/g, '');
}

export function namedFunctions(root: SyntaxNode): NamedFunction[] {
  const found: NamedFunction[] = [];
  const visit = (node: SyntaxNode, scope: string[]): void => {
    const scoping = isFunction(node) || isClass(node) || node.type === 'object';
    const name = scoping ? nameNodeOf(node) : undefined;
    const isExports = node.type === 'object' && name && /^(module\.exports|default)$/.test(name.text);
    const inner = name && !isExports ? [...scope, wordsOf(name)] : scope;
    if (name && isFunction(node)) {
      const accessor = node.child('set') ? 'set ' : '';
      found.push({
        name: accessor + inner.join('.'),
        nameSpan: { start: name.start, end: name.end },
        start: node.start,
        end: node.end,
        node,
      });
    }
    for (const child of node.children) visit(child, inner);
  };
  visit(root, []);
  return found;
}
