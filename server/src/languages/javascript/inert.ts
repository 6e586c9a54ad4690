/** What holds no fault: types, imports, and text that tools read rather than run. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import { calleeOf, isDirective } from './grammar.ts';

const isNotRun = ofType(
  'import_statement',
  'import_alias',
  'ambient_declaration',
  'interface_declaration',
  'type_alias_declaration',
  'enum_declaration',
  'type_annotation',
  'type_arguments',
  'type_parameters',
  'type_predicate_annotation',
  'asserts_annotation',
  'implements_clause',
  'function_signature',
  'method_signature',
  'abstract_method_signature',
  'index_signature',
  'export_clause',
  'decorator',
  'comment',
);
const LOADING = /^(?:require|require\.resolve|import|import\.meta\.\w+|Symbol|Symbol\.for)$/;

export function holdsNoFault(node: SyntaxNode): boolean {
  const { parent } = node;
  if (isNotRun(node) || isDirective(node)) return true;
  if (parent?.type === 'as_expression' || parent?.type === 'satisfies_expression') return node !== parent.children[0];
  if (node.role === 'arguments')
    return node.type === 'template_string' || (parent !== undefined && LOADING.test(calleeOf(parent)));
  if (node.type === 'new_expression') return node.text.includes('import.meta.url') && node.field('constructor')?.text === 'URL';
  // A string or a number in these places is a name.
  return ['key', 'name', 'property', 'source', 'alias'].includes(node.role ?? '') && ['string', 'number'].includes(node.type);
}
