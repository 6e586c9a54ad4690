/** The code that is left alone: types, imports, logging, and text that tools read rather than run. */
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import { isDirective } from './grammar.ts';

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
const LOGGING =
  /^(?:(?:[\w$.#?]*\.)?[_#]?(?:console|consola|log|logger|Logger|LOGGER|\w+Logger)\??\.(?:log|info|warn|error|debug|trace|verbose|fatal|table|dir|time|timeEnd|group|groupEnd)|debug|debuglog|log)$/;
const LOADING = /^(?:require|require\.resolve|import|import\.meta\.\w+|Symbol|Symbol\.for)$/;

function calleeOf(node: SyntaxNode): string {
  return node.type === 'call_expression' ? (node.field('function')?.text ?? '') : '';
}

function isLoggingCall(node: SyntaxNode): boolean {
  const callee = calleeOf(node);
  // A bare `log(x)` whose value is used is a logarithm.
  return LOGGING.test(callee) && (callee !== 'log' || node.parent?.type === 'expression_statement');
}

/** Whether a statement does nothing but log. */
export function onlyLogs(node: SyntaxNode | undefined): boolean {
  switch (node?.type) {
    case 'expression_statement':
      return node.parts.every(isLoggingCall);
    case 'statement_block':
    case 'else_clause':
      return node.parts.length > 0 && node.parts.every(onlyLogs);
    case 'if_statement':
      return onlyLogs(node.field('consequence')) && (!node.field('alternative') || onlyLogs(node.field('alternative')));
    default:
      return false;
  }
}

export function isNoise(node: SyntaxNode): boolean {
  const { parent } = node;
  if (isNotRun(node) || isDirective(node) || isLoggingCall(node)) return true;
  if (node.type !== 'statement_block' && onlyLogs(node)) return true;
  if (parent?.type === 'as_expression' || parent?.type === 'satisfies_expression') return node !== parent.children[0];
  if (node.role === 'arguments')
    return node.type === 'template_string' || (parent !== undefined && LOADING.test(calleeOf(parent)));
  if (node.type === 'new_expression') return node.text.includes('import.meta.url') && node.field('constructor')?.text === 'URL';
  // A string or a number in these places is a name.
  return ['key', 'name', 'property', 'source', 'alias'].includes(node.role ?? '') && ['string', 'number'].includes(node.type);
}
