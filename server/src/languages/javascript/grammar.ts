/** Parses JavaScript and TypeScript, and names the kinds of node that the rest of this folder asks about. */
import { extname } from 'node:path';
import { ofType, parse, type SyntaxNode } from '../../syntax/tree.ts';
import { asScript, componentIn, isComponent } from './components.ts';

const GRAMMARS: Record<string, string> = { '.ts': 'typescript', '.mts': 'typescript', '.cts': 'typescript', '.tsx': 'tsx' };

export function isTypeScript(path: string): boolean {
  return extname(path) in GRAMMARS;
}

/** What the TypeScript grammar cannot read or silently misreads, and a text of the same length that it can. */
const DISGUISES: [RegExp, (match: string) => string][] = [
  [/typeof import\((['"])[\w@./-]*\1\)/g, (match) => '_'.repeat(match.length)],
  [/(?<=^\s*export )type(?= \*)/gm, () => '    '],
  [/(?<=[<,]\s*)(in out|in|out)(?= [A-Z]\w*\s*(extends\b|[,>=]))/g, (match) => ' '.repeat(match.length)],
  // A call signature with type parameters, after a member that has no semicolon.
  [/(?<=\): [^\n;,{(=]+)\r?\n(?=\s+<\w[^\n]*>\()/g, (match) => ';'.padEnd(match.length)],
];

/** The TypeScript grammar also misreads `a + b! * c` as `(a + b)! * c`, so it is shown no such mark. */
export async function parseScript(path: string, text: string): Promise<SyntaxNode> {
  const component = isComponent(path) ? componentIn(path, text) : undefined;
  const code = component ? asScript(text, component) : text;
  const grammar = GRAMMARS[component ? `.${component.lang?.replace('typescript', 'ts')}` : extname(path)];
  // Flow annotations are close enough to TypeScript's.
  if (!grammar) return parse(/@flow\b/.test(text.slice(0, 2000)) ? 'tsx' : 'javascript', text, code);
  const disguise = DISGUISES.reduce((shown, [pattern, instead]) => shown.replace(pattern, instead), code);
  const first = await parse(grammar, text, disguise);
  const assertions = first.findAll(ofType('non_null_expression'));
  if (assertions.length === 0) return first;
  const units = disguise.split('');
  // A mark that ends a statement with no semicolon must stay a part of it.
  for (const node of assertions)
    units[node.end - 1] = node.above(({ type }) => /_(statement|declaration)$/.test(type))?.end === node.end ? ';' : ' ';
  return parse(grammar, text, units.join(''));
}

export const isFunction = ofType(
  'function_declaration',
  'function_expression',
  'generator_function_declaration',
  'generator_function',
  'arrow_function',
  'method_definition',
);
export const isClass = ofType('class_declaration', 'abstract_class_declaration', 'class');
export const isLoop = ofType('for_statement', 'for_in_statement', 'while_statement', 'do_statement');
export const isJump = ofType('return_statement', 'throw_statement', 'continue_statement', 'break_statement');
export const isStatementList = ofType('program', 'statement_block', 'switch_case', 'switch_default');

export function calleeOf(node: SyntaxNode): string {
  return node.type === 'call_expression' ? (node.field('function')?.text ?? '') : '';
}

export function unwrap(node: SyntaxNode): SyntaxNode {
  const inner = node.type === 'parenthesized_expression' ? node.parts[0] : undefined;
  return inner ? unwrap(inner) : node;
}

export function isDirective(node: SyntaxNode): boolean {
  return node.type === 'expression_statement' && node.parts[0]?.type === 'string';
}

/** Where code may be added to a program or a function's body: after any `#!` line and directives. */
export function afterPrologue(list: SyntaxNode): number {
  let offset = list.type === 'program' ? 0 : list.start + 1;
  for (const part of list.parts) {
    if (part.type === 'hash_bang_line') offset = list.parts[1]?.start ?? list.end;
    else if (isDirective(part)) offset = part.end;
    else break;
  }
  // Comments at the head of a file carry pragmas, such as `@jsx`, that count only there.
  return offset === 0 ? (list.parts[0]?.start ?? list.end) : offset;
}
