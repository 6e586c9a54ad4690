/** Reads the table of a JavaScript test: the argument of `each`, or the list of a loop around the test or inside it. */
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { replacing, type Table } from '../../growing.ts';
import { calleeOf, isStatementList } from '../grammar.ts';

export interface Loop {
  statement: SyntaxNode;
  list: SyntaxNode;
  pattern: SyntaxNode;
  body: SyntaxNode;
}

const bare = (node: SyntaxNode): SyntaxNode =>
  /^(as|satisfies)_expression$/.test(node.type) && node.parts[0] ? bare(node.parts[0]) : node;

function parametersOf(owner: SyntaxNode | undefined): SyntaxNode[] {
  const lone = owner?.field('parameter');
  return lone ? [lone] : (owner?.field('parameters')?.parts.map((each) => each.field('pattern') ?? each) ?? []);
}

function loopAt(statement: SyntaxNode | undefined): Loop | undefined {
  const [call] = statement?.parts ?? [];
  const callback = call && calleeOf(call).endsWith('.forEach') ? call.field('arguments')?.parts[0] : undefined;
  const [list, pattern, body] = callback
    ? [call?.field('function')?.field('object'), parametersOf(callback)[0], callback.field('body')]
    : [statement?.field('right'), statement?.field('left'), statement?.field('body')];
  return statement && list && pattern && body?.type === 'statement_block' ? { statement, list, pattern, body } : undefined;
}

/** The loop that holds nothing but this statement. */
export function loopOver({ parent: block }: SyntaxNode): Loop | undefined {
  const loop = loopAt(block?.above(ofType('for_in_statement', 'expression_statement')));
  return loop?.body === block && block?.parts.length === 1 ? loop : undefined;
}

function arrayNamedBy(list: SyntaxNode): SyntaxNode | undefined {
  for (let scope = list.above(isStatementList); scope && list.type === 'identifier'; scope = scope.above(isStatementList)) {
    const value = scope.parts.find(({ parts: [first] }) => first?.field('name')?.text === list.text)?.parts[0]?.field('value');
    if (value) return bare(value).type === 'array' ? bare(value) : undefined;
  }
  return bare(list).type === 'array' ? bare(list) : undefined;
}

function cellsFor(pattern: SyntaxNode, value: SyntaxNode | undefined): [string, SyntaxNode][] {
  if (!value) return [];
  const pairs =
    value.type === 'object'
      ? value.parts.flatMap((pair): [string, SyntaxNode][] => {
          const [key, cell] = [pair.field('key'), pair.field('value')];
          return key && cell ? [[key.text, cell]] : [];
        })
      : [];
  if (pattern.type === 'array_pattern') return pattern.parts.flatMap((part, index) => cellsFor(part, value.parts[index]));
  if (pattern.type === 'object_pattern') return pairs;
  const items =
    value.type === 'array' ? value.parts.map((cell, index): [string, SyntaxNode] => [`${pattern.text}[${index}]`, cell]) : [];
  return [[pattern.text, value], ...pairs.map(([key, cell]): [string, SyntaxNode] => [`${pattern.text}.${key}`, cell]), ...items];
}

export function tableOf(test: SyntaxNode, body: SyntaxNode, around: Loop | undefined): Table | undefined {
  const each = test.field('function')?.type === 'call_expression' ? test.field('function') : undefined;
  const loop = around ?? body.parts.map(loopAt).find(Boolean);
  const list = each ? each.field('arguments')?.parts[0] : loop?.list;
  const array = list && arrayNamedBy(list);
  if (!list || !array) return undefined;
  const parameters = parametersOf(body.parent);
  const declaration = body.parts.find(
    (statement) => statement !== loop?.statement && statement.start <= array.start && array.end <= statement.end,
  );
  const cellsOf = (row: SyntaxNode): Map<string, SyntaxNode> => {
    const isSpread = each !== undefined && row.type === 'array';
    const patterns = each ? parameters : loop ? [loop.pattern] : [];
    return new Map(
      patterns.flatMap((pattern, index) => cellsFor(pattern, isSpread ? row.parts[index] : index === 0 ? row : undefined)),
    );
  };
  return {
    rows: array.parts.filter(({ type }) => type !== 'spread_element'),
    cellsOf,
    only: (row) => [replacing(declaration ? array : list, `[${row}]`)],
  };
}
