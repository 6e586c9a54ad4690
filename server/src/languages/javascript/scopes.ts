/** Tells a function's own variables from those around it. */
import { contains } from '../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import { isFunction } from './grammar.ts';

const isName = ofType('identifier', 'shorthand_property_identifier_pattern');
const isDeclaration = ofType('lexical_declaration', 'variable_declaration');
const isAside = ofType('type_annotation', 'computed_property_name', 'decorator');

function bindsNothing(node: SyntaxNode): boolean {
  return node.role === 'right' || (node.role === 'value' && node.parent?.type !== 'pair_pattern') || isAside(node);
}

/** Whether a declaration, a parameter list or a pattern binds the name. */
export function binds(node: SyntaxNode | undefined, name: string): boolean {
  const isIt = (each: SyntaxNode): boolean => isName(each) && each.text === name && !bindsNothing(each);
  return node !== undefined && node.text.includes(name) && node.findAll(isIt, bindsNothing).length > 0;
}

/** Whether the name is a variable of the function around this place, and has been declared by then. Reading it cannot throw. */
export function isOwnVariable(name: string, place: SyntaxNode): boolean {
  const scope = place.parent;
  if (!scope) return false;
  if (isFunction(scope)) return place.role === 'body' && binds(scope.field('parameters') ?? scope.field('parameter'), name);
  const earlier =
    scope.type === 'statement_block' || scope.type === 'for_statement'
      ? scope.children.filter((each) => isDeclaration(each) && each.end <= place.start && !contains(each, place))
      : [];
  const taken = scope.type === 'for_in_statement' && place.role === 'body' && scope.field('kind') ? [scope.field('left')] : [];
  return [...earlier, ...taken].some((each) => binds(each, name)) || isOwnVariable(name, scope);
}

/** Whether a name surely means something other than what the module's top level declares. */
export function isShadowed({ text: name, parent }: SyntaxNode): boolean {
  for (let scope = parent; scope?.parent; scope = scope.parent) {
    const declarations =
      scope.type === 'statement_block' || scope.type === 'for_statement' ? scope.children.filter(isDeclaration) : [];
    const taken = scope.type === 'for_in_statement' && scope.field('kind') ? scope.field('left') : undefined;
    // A method's computed name and its decorators stand outside its scope.
    const parameters =
      isFunction(scope) && !scope.child('computed_property_name') && !scope.child('decorator')
        ? (scope.field('parameters') ?? scope.field('parameter'))
        : undefined;
    if ([...declarations, taken, parameters].some((each) => binds(each, name))) return true;
  }
  return false;
}
