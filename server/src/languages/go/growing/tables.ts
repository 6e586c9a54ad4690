/** Reads the table of a Go test: a slice or a map of structs, and the loop over it. */
import { onceFor } from '../../../support/collections.ts';
import { contains } from '../../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { followingItem } from '../../editing.ts';
import { replacing, type Table } from '../../growing.ts';
import { statementsOf } from '../grammar.ts';

const unwrapped = (node: SyntaxNode): SyntaxNode => (node.type === 'literal_element' ? (node.parts[0] ?? node) : node);

export function entryOf(item: SyntaxNode): { key: string; value: SyntaxNode } | undefined {
  const [key, value] = item.parts;
  return item.type === 'keyed_element' && key && value
    ? { key: key.text.replace(/^"|"$/g, ''), value: unwrapped(value) }
    : undefined;
}

const typesIn = onceFor((scope: SyntaxNode) =>
  scope.findAll(
    ofType('type_spec'),
    ({ type, parent }) => type === 'literal_value' || (type === 'function_declaration' && parent === scope),
  ),
);

/** The fields of a struct that the test's file declares. */
function fieldsOf(type: SyntaxNode | undefined, scopes: SyntaxNode[]): [string, SyntaxNode][] {
  const spec =
    type?.type === 'type_identifier' ? scopes.flatMap(typesIn).find((each) => each.field('name')?.text === type.text) : undefined;
  const declarations = (spec?.field('type') ?? type)?.child('field_declaration_list')?.parts ?? [];
  return declarations.flatMap((declaration) => {
    const own = declaration.field('type');
    return own
      ? declaration.children.filter(({ role }) => role === 'name').map(({ text }): [string, SyntaxNode] => [text, own])
      : [];
  });
}

/** Each field by the expression that reads it, with its value in this row if it has one, and its type. */
function cellsIn(
  value: SyntaxNode | undefined,
  type: SyntaxNode | undefined,
  prefix: string,
  scopes: SyntaxNode[],
): [string, SyntaxNode | undefined, SyntaxNode][] {
  const items = (value?.field('body') ?? value)?.parts ?? [];
  const entries = items.flatMap((item) => entryOf(item) ?? []);
  return fieldsOf(type, scopes).flatMap(([name, own], index) => {
    const item = items[index];
    const cell = entries.length > 0 ? entries.find(({ key }) => key === name)?.value : item && unwrapped(item);
    const isOpen = (!cell || cell.type === 'composite_literal') && prefix.split('.').length < 3;
    return [[`${prefix}.${name}`, cell, own], ...(isOpen ? cellsIn(cell, own, `${prefix}.${name}`, scopes) : [])];
  });
}

function literalNamedBy(list: SyntaxNode, scopes: SyntaxNode[]): SyntaxNode | undefined {
  const statements = scopes.flatMap((scope) => (scope.parent ? statementsOf(scope) : scope.parts));
  const declaration = statements.find(({ text }) => new RegExp(`^(var )?${list.text.replace(/\W/g, '')} :?=`).test(text));
  return (list.type === 'identifier' ? declaration : list)?.findAll(ofType('composite_literal'))[0];
}

export function tableOf(body: SyntaxNode, root: SyntaxNode): Table | undefined {
  const scopes = [body, root];
  const loop = statementsOf(body).find((each) => each.child('range_clause'));
  const [list, names] = ['right', 'left'].map((role) => loop?.child('range_clause')?.field(role));
  const [key, element] = names?.parts ?? [];
  const literal = list && literalNamedBy(list, scopes);
  const [type, rows] = [literal?.field('type'), literal?.field('body')];
  if (!loop || !list || !key || !element || !literal || !type || !rows) return undefined;
  const valueOf = (row: SyntaxNode): SyntaxNode => entryOf(row)?.value ?? unwrapped(row);
  const allCells = (row: SyntaxNode): ReturnType<typeof cellsIn> =>
    cellsIn(valueOf(row), type.field('element') ?? type.field('value'), element.text, scopes);
  const isLocal = contains(body, literal);

  return {
    rows: rows.parts,
    cellsOf: (row) =>
      new Map([
        ...(row.type === 'keyed_element' && row.parts[0] ? [[key.text, unwrapped(row.parts[0])] as const] : []),
        ...allCells(row).flatMap(([column, cell]) => (cell ? [[column, cell] as const] : [])),
      ]),
    addCell(row, column, text) {
      const [last, [, name, deeper]] = [valueOf(row).parts.at(-1), column.split('.')];
      return last?.type === 'keyed_element' && !deeper ? followingItem(last, `${name}: ${text}`) : undefined;
    },
    only: (row) => [isLocal ? replacing(rows, `{${row}}`) : replacing(list, `${type.text}{${row}}`)],
  };
}
