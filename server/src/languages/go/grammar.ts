/** Parses Go, and names the kinds of node that the rest of this folder asks about, and the code that is left alone. */
import { groupBy, onceFor } from '../../support/collections.ts';
import { contains, type Span } from '../../syntax/source.ts';
import { ofType, parse, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';

/** The grammar's `new` takes only a type. Where it is given a value, it is shown as any other function. */
export async function parseGo(text: string): Promise<SyntaxNode> {
  const first = await parse('go', text);
  const unparsed = unparsedRegions(first, ofType('source_file', 'statement_list'));
  const disguise = text.replace(/\bnew(?=\()/g, (word, start: number) =>
    unparsed.some((region) => contains(region, { start, end: start + word.length })) ? 'old' : word,
  );
  return disguise === text ? first : parse('go', text, disguise);
}

export const isDeclaredFunction = ofType('function_declaration', 'method_declaration');
export const isFunction = ofType('function_declaration', 'method_declaration', 'func_literal');
export const isText = ofType('interpreted_string_literal', 'raw_string_literal');

export const holdsNoFault = ofType(
  'package_clause',
  'import_declaration',
  'type_declaration',
  'parameter_list',
  'type_arguments',
  'array_type',
  'struct_type',
  'comment',
);

export function calleeOf(node: SyntaxNode | undefined): string {
  return node?.type === 'call_expression' ? (node.field('function')?.text ?? '') : '';
}

export function statementsOf(block: SyntaxNode | undefined): SyntaxNode[] {
  return block?.child('statement_list')?.parts ?? [];
}

export interface Parameter {
  name: string | undefined;
  type: string;
  variadic: boolean;
}

export function parametersOf(list: SyntaxNode | undefined): Parameter[] {
  if (list && list.type !== 'parameter_list') return [{ name: undefined, type: list.text, variadic: false }];
  return (list?.parts ?? []).flatMap((declaration) => {
    const names = declaration.children.filter(({ role }) => role === 'name').map(({ text }) => (text === '_' ? undefined : text));
    const [type, variadic] = [declaration.field('type')?.text ?? '', declaration.type === 'variadic_parameter_declaration'];
    return (names.length > 0 ? names : [undefined]).map((name) => ({ name, type, variadic }));
  });
}

/** By name. A long function is asked about for each of its faults, so it is walked only once. */
const identifiersIn = onceFor((scope: SyntaxNode) => groupBy(scope.findAll(ofType('identifier')), ({ text }) => text));

/** Go refuses a file with an unused import or variable. This tells which splices would leave one. */
export class Uses {
  private readonly packages = new Map<string, SyntaxNode[]>();

  constructor(root: SyntaxNode) {
    const nameOf = (spec: SyntaxNode): string | undefined =>
      spec.field('name')?.text ?? /([\w]+)(?:[./]v\d+)?["`]$/.exec(spec.field('path')?.text ?? '')?.[1];
    for (const spec of root.findAll(ofType('import_spec'))) this.packages.set(nameOf(spec) ?? '', []);
    for (const node of root.findAll((each) => each.role === 'operand' || each.role === 'package')) {
      const isQualifier = node.parent?.type === 'selector_expression' || node.parent?.type === 'qualified_type';
      if (isQualifier && node.children.length === 0 && !isShadowed(node)) this.packages.get(node.text)?.push(node);
    }
  }

  orphans(node: SyntaxNode, span: Span, replacement: string): boolean {
    const isKept = (name: string): boolean => new RegExp(`\\b${name}\\b`).test(replacement);
    for (const [name, uses] of this.packages)
      if (uses.length > 0 && uses.every((use) => contains(span, use)) && !isKept(name)) return true;
    const body = node.above(isDeclaredFunction)?.field('body');
    const removed = new Set(node.findAll((each) => each.type === 'identifier' && contains(span, each)).map(({ text }) => text));
    return [...removed].some((name) => {
      const same =
        (body &&
          identifiersIn(body)
            .get(name)
            ?.filter((each) => !contains(span, each))) ??
        [];
      return (
        !isKept(name) && same.some(isDeclaration) && same.every((each) => isDeclaration(each) || each.parent?.role === 'left')
      );
    });
  }
}

function isDeclaration(node: SyntaxNode): boolean {
  const holder = node.parent?.role === 'left' ? node.parent.parent : undefined;
  return (node.role === 'name' && node.parent?.type === 'var_spec') || holder?.child(':=') !== undefined;
}

function isShadowed(node: SyntaxNode): boolean {
  const scope = node.role === 'operand' ? node.above(isDeclaredFunction) : undefined;
  const declares = (each: SyntaxNode): boolean =>
    each.end <= node.start && (isDeclaration(each) || each.parent?.type === 'parameter_declaration');
  return (scope && identifiersIn(scope).get(node.text)?.some(declares)) ?? false;
}
