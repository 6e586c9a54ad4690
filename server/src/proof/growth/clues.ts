/** What the code around a mutant says about the input that it needs: its constants, and the names that it reads. */
import type { Proving } from '../../languages/proving.ts';
import { nodeAt } from '../../languages/shape.ts';
import { unique } from '../../support/collections.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { Surroundings } from '../../trial/surroundings.ts';
import { keyOf, type Value } from '../../verdict/values.ts';
import { isUsable } from '../seeds.ts';

const [LONGEST_CODE, LONGEST_STRING, MOST] = [400, 40, 8];

export interface Clues {
  /** All the code that they come from. */
  text: string;
  strings: string[];
  numbers: number[];
  keys: string[];
  /** How far the nearest test is from a boundary. */
  shift: number | undefined;
}

/** The fault's own code, the conditions that lead to it, and where the names in those get their values. */
function codeAround({ part, tree: { root, shape } }: Surroundings): SyntaxNode[] {
  const own = nodeAt(root, part.guard ?? part);
  const conditions: SyntaxNode[] = [];
  for (let node: SyntaxNode | undefined = own; node && !shape.isFunction(node); node = node.parent)
    conditions.push(
      ...['condition', 'pattern'].flatMap((role) => node?.field(role) ?? []),
      ...(/case|switch/.test(node.type) ? [node.field('value') ?? []].flat() : []),
    );
  const near = [own, ...conditions].filter(({ start, end }) => end - start < LONGEST_CODE);
  const names = new Set(near.flatMap(({ text }) => text.match(/\w+/g) ?? []));
  const definitions = root.findAll((node) => {
    const target = /binary|comparison|boolean/.test(node.type) ? undefined : (node.field('left') ?? node.field('name'));
    return (
      node.end - node.start < LONGEST_CODE &&
      (node.field('right') ?? node.field('value')) !== undefined &&
      names.has(/\w*$/.exec(target?.text ?? '')?.[0] ?? '')
    );
  });
  return unique([...near, ...definitions]);
}

export function cluesIn(all: Surroundings[], proving: Proving): Clues {
  const code = unique(all.flatMap(codeAround));
  const nodes = code.flatMap((each) =>
    each.findAll(
      ({ named }) => named,
      ({ text }) => /^(Symbol|require)\b/.test(text),
    ),
  );
  const values = [
    ...new Map(
      nodes
        .flatMap((node) => proving.literal(node) ?? [])
        .filter(isUsable)
        .map((each): [string, Value] => [keyOf(each), each]),
    ).values(),
  ];
  const strings = values.flatMap((each) =>
    each.t === 'string' && each.v !== '' && each.v.length <= LONGEST_STRING ? each.v : [],
  );
  const parameters = all.flatMap(
    ({ part, tree }) => nodeAt(tree.root, part).above(tree.shape.isFunction)?.field('parameters')?.text.match(/\w+/g) ?? [],
  );
  const isKey = (node: SyntaxNode): boolean =>
    node.type === 'simple_symbol' ||
    (/^(property|attribute|field|method)$/.test(node.role ?? '') &&
      node.parent?.role !== 'function' &&
      !node.parent?.field('arguments')) ||
    (/identifier/.test(node.type) && (parameters.includes(node.text) || node.type.startsWith('shorthand')));
  const keys = [
    ...nodes.filter(isKey).map(({ text }) => text.replace(/^:/, '')),
    ...strings.filter((text) => /^[A-Za-z][\w-]+$/.test(text)),
  ];
  const [left, right] = all.flatMap(({ nearest: [first] }) => (first?.operands ? [first.operands] : []))[0] ?? [];
  return {
    text: code.map(({ text }) => text).join('\n'),
    strings: strings.slice(0, MOST),
    numbers: values.flatMap((each) => (each.t === 'int' || each.t === 'float' ? Number(each.v) : [])).slice(0, MOST),
    keys: unique(keys.filter((key) => !/^(self|this|length|size|_\w*)$|\?$/.test(key))).slice(0, MOST),
    shift: left === undefined || right === undefined ? undefined : right - left,
  };
}
