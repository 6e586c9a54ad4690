/** The kinds of C node that the rest of this folder asks about, and the code that is left alone. */
import { ofType, parse, type SyntaxNode } from '../../syntax/tree.ts';

export const isFunction = ofType('function_definition');
export const isList = (node: SyntaxNode): boolean => /^(translation_unit|compound_statement|preproc_(if|el).*)$/.test(node.type);

const isNotRun = ofType(
  'comment',
  'preproc_include',
  'preproc_function_def',
  'preproc_call',
  'sizeof_expression',
  'alignof_expression',
  'offsetof_expression',
  'generic_expression',
  'gnu_asm_expression',
  'attribute_specifier',
  'attribute_declaration',
  'type_definition',
  'struct_specifier',
  'union_specifier',
  'enum_specifier',
  'type_descriptor',
  'subscript_designator',
  'parameter_list',
);
/** Such as a calling convention, between a function's type and its name. */
const ATTRIBUTE_MACRO = /(?<=(?:\b(?:void|int|char|long|double|float)|\*) +\(?)[A-Z][A-Z\d_]{2,}(?= +\*?\w+\)?\()/g;
/** Such as `LIB_API`, before a function's type. */
const EXPORT_MACRO = /^[A-Z][A-Z\d_]{2,}(?= +(?:(?:const|unsigned|signed|struct|enum) +)*(?!const\b)[a-z_]\w*[ *]+\w+\()/gm;
/** Each half of `extern "C" { … }` stands in a conditional of its own. */
const FOR_C_PLUS_PLUS = /^#\s*if(?:def\s+|\s+defined\W+)__cplusplus\b.*\r?\n(?:[^#\n].*\r?\n|\n)*#\s*endif\b/gm;
const LONGEST_MUTATED_LIST = 16;

export function parseC(text: string): Promise<SyntaxNode> {
  const blank = (rest: string, pattern: RegExp): string => rest.replace(pattern, (match) => match.replace(/[^\r\n]/g, ' '));
  const disguise = [FOR_C_PLUS_PLUS, ATTRIBUTE_MACRO, EXPORT_MACRO].reduce(blank, text);
  return parse('c', text, disguise);
}

export function calleeOf(node: SyntaxNode | undefined): string {
  return node?.type === 'call_expression' ? (node.field('function')?.text ?? '') : '';
}

/** One macro, or `row (*rows)[8]`, which the grammar takes for a call. Nothing is put around either. */
function mayDeclare(node: SyntaxNode): boolean {
  return node.type === 'expression_statement' && /^[A-Z_][A-Z\d_]*(\s*\(|;)|^\w+\s*\(\*+\s*\w+\)\s*[[(]/.test(node.text);
}

export function holdsNoFault(node: SyntaxNode): boolean {
  const { role, parent } = node;
  if (isNotRun(node) || mayDeclare(node)) return true;
  if (node.type === 'expression_statement')
    return /assert/i.test(calleeOf(node.parts[0])) || /^(\(void\)\s*\w+)?\s*;$/.test(node.text);
  // A table of data would take a build for each of its entries.
  if (node.type === 'initializer_list')
    return node.findAll(({ type }) => type.endsWith('_literal')).length > LONGEST_MUTATED_LIST;
  if (role === 'condition') return parent?.type.startsWith('preproc_') ?? false;
  return role === 'size' || (role === 'value' && parent?.type === 'case_statement');
}

/** The declarators around a declared name, from the outermost in, and last the name. */
export function declaratorsOf(node: SyntaxNode): SyntaxNode[] {
  const inner = node.field('declarator') ?? (node.type === 'parenthesized_declarator' ? node.parts.at(-1) : undefined);
  return inner ? [inner, ...declaratorsOf(inner)] : [];
}

/** The type of a declaration, parameter or function's result, such as `const char *`. An export macro is seen through. */
export function typeOf(node: SyntaxNode): string {
  const written = node.parts.filter(({ role, type }) => role === 'type' || type === 'type_qualifier').map(({ text }) => text);
  const stars = declaratorsOf(node).filter(({ type }) => /(pointer|array)_declarator$/.test(type));
  return `${written.join(' ').replace(/\b[A-Z_]+\((.*)\)/s, '$1')} ${'*'.repeat(stars.length)}`
    .replace(/\s*(\*+)\s*/g, ' $1')
    .trim();
}

export function nameOf(definition: SyntaxNode): SyntaxNode {
  return declaratorsOf(definition).at(-1) ?? definition;
}
