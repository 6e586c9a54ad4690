/** Finds what a test gives to the code, names each place, and collects what the other tests of its file put in the same places. */
import { rewritten } from '../../languages/editing.ts';
import { escapePattern } from '../../languages/patterns.ts';
import type { Parsed } from '../../languages/proving.ts';
import { append } from '../../support/collections.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { GrowingLanguage } from './host.ts';

const LONGEST_BORROWED = 100;
const WRAPS = /^(literal_element|composite_literal|expression_list|parenthesized\w*|as_expression)$/;

/** Where a value stands. The same `slot` in two tests takes the same kind of value, and `label` is what a name would call it. */
export interface Place {
  slot: string;
  label: string;
}

const lastWordOf = (text: string): string => /([\w-]+)\W*$/.exec(text)?.[1] ?? '';

/** Undefined for a node that is no value of an entry, a variable, a call or a list. */
export function placeOf(
  node: SyntaxNode,
  language: GrowingLanguage,
  parametersOf: (callee: string) => string[],
): Place | undefined {
  const { growing, proving } = language;
  const { parent } = node;
  if (!parent || !node.named || node.role === 'type' || growing.entryOf(node)) return undefined;
  const entry =
    growing.entryOf(parent) ?? (parent.type === 'literal_element' && parent.parent ? growing.entryOf(parent.parent) : undefined);
  if (entry) return entry.value === node ? { slot: entry.key, label: entry.key } : undefined;
  if (node.role === 'body' && parent.field('type'))
    return { slot: parent.field('type')?.text ?? '', label: placeOf(parent, language, parametersOf)?.label ?? '' };
  if (WRAPS.test(parent.type)) return placeOf(parent, language, parametersOf);
  const isReturned =
    (node.role === 'body' && language.shape.isFunction(parent) && !language.shape.isList(node)) || /^return/.test(parent.type);
  const named = isReturned
    ? node.above((each) => (growing.entryOf(each) ?? each.field('name') ?? each.field('left')) !== undefined)
    : undefined;
  const owner = named && lastWordOf(growing.entryOf(named)?.key ?? (named.field('name') ?? named.field('left'))?.text ?? '');
  if (owner) return { slot: `${owner}=>`, label: owner };
  if (node.role === 'arguments') return { slot: `${proving.call(parent)?.name}()`, label: proving.call(parent)?.name ?? '' };
  if (growing.collectionOf(parent)) {
    const [outer, index] = [placeOf(parent, language, parametersOf), parent.parts.indexOf(node)];
    if (parent.role !== 'arguments')
      return {
        slot: `${outer?.slot}[${parent.type === 'literal_value' || parent.type === 'tuple' ? index : ''}]`,
        label: outer?.label ?? '',
      };
    const mocked = /(\w+)\W+(?:mock[A-Z]\w*|and_return|returns)\W*$/.exec(language.shape.calleeOf(parent.parent ?? parent))?.[1];
    return { slot: `${mocked ?? outer?.slot}${index}`, label: mocked ?? parametersOf(outer?.label ?? '')[index] ?? '' };
  }
  const target =
    /assign|declara|var_spec/.test(parent.type) && /^(right|value)$/.test(node.role ?? '')
      ? (parent.field('left') ?? parent.field('name'))
      : undefined;
  const name = target && lastWordOf(target.text.replace(/\.return_value$/, ''));
  return name === undefined ? undefined : { slot: name, label: name };
}

/** What the tests of one file use. */
export class Habits {
  /** By slot: the code of each value, and of each item of the collection there. */
  readonly values = new Map<string, string[]>();
  readonly items = new Map<string, { key: string | undefined; index: number; text: string }[]>();
  /** Statements that set something up, and decorators. */
  readonly setUps = new Map<string, SyntaxNode>();
  /** The variables and parameters of its functions. */
  readonly locals = new Set<string>();

  constructor({ root }: Parsed, language: GrowingLanguage) {
    const { growing, shape } = language;
    root.walk((node) => {
      const isStatement = node.named && node.parent !== undefined && shape.isList(node.parent);
      const isShort = node.end - node.start <= LONGEST_BORROWED && node.findAll(shape.isFunction).length === 0;
      const slot = placeOf(node, language, () => [])?.slot;
      if (slot && isShort && !this.values.get(slot)?.includes(node.text)) append(this.values, slot, rewritten(node));
      if (slot && growing.collectionOf(node))
        for (const [index, item] of node.parts.entries())
          if (item.end - item.start <= LONGEST_BORROWED && !this.items.get(slot)?.some(({ text }) => text === item.text))
            append(this.items, slot, { key: growing.entryOf(item)?.key, index, text: rewritten(item) });
      const isSetUp =
        isStatement && node.above(shape.isFunction) && growing.expressionOf(node) && growing.bindingsOf(node).length === 0;
      if (
        node.end - node.start <= 2 * LONGEST_BORROWED &&
        ((isSetUp && !growing.assertionIn(node)) ||
          (node.type === 'decorator' && !/parametrize|fixture|skip|patch/.test(node.text)))
      )
        this.setUps.set(rewritten(node), node);
      const names = isStatement && node.above(shape.isFunction) ? growing.bindingsOf(node).map(({ text }) => text) : [];
      const parameters = shape.isFunction(node) ? (node.field('parameters')?.text.match(/(?<=[(,|] ?)\w+/g) ?? []) : [];
      for (const name of [...names, ...parameters, ...(shape.isList(node) ? growing.namesFor(node) : [])])
        if (name !== 't') this.locals.add(name);
      return true;
    });
  }
}

export function declares(scopes: SyntaxNode[], type: string, field: string): boolean {
  const pattern = new RegExp(`\\b${escapePattern(lastWordOf(type))} struct \\{[^}]*?^\\s*${escapePattern(field)}\\s`, 'm');
  return type !== '' && scopes.some(({ text }) => pattern.test(text));
}
