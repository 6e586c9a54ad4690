/** How a proof grows from a JavaScript test. */
import { withShould } from '../../../support/words.ts';
import type { SyntaxNode } from '../../../syntax/tree.ts';
import { camelCase } from '../../escapes.ts';
import { type Growing, inserting, type Observer, replacing } from '../../growing.ts';
import { calleeOf } from '../grammar.ts';
import { punctuationOf } from '../proving/style.ts';
import { show, showText } from '../proving/values.ts';
import { argumentsOf, assertionIn, bindingsOf, expressionOf, namesFor, read } from './reading.ts';
import { write } from './writing.ts';

const OBSERVER = '__corral__.observer';

const observer: Observer = {
  watch: ({ body }, experiment, getters) => [
    inserting(body.start, `{ ${OBSERVER}.start(${experiment}, ${JSON.stringify(getters)}); try `),
    inserting(body.end, ` catch (error) { ${OBSERVER}.threw(${experiment}, error); throw error; } }`),
  ],
  look: (experiment, step, subjects) =>
    `${OBSERVER}.look(${experiment}, ${step}, [${subjects.map((each) => `() => (${each})`).join(', ')}]);`,
  see: (experiment, step, subject) => [`${OBSERVER}.see(${experiment}, ${step}, ${subject}, `, ')'],
};

const mockChanges: Growing['mockChanges'] = (node) => {
  const [, mock = '', verb, once = ''] = /([\w$]+)\)?\.mock(Resolved|Return)Value(Once)?$/.exec(calleeOf(node)) ?? [];
  const [method, [value]] = [node.field('function')?.field('property'), argumentsOf(node)];
  if (!verb || !method || !value) return [];
  const failure = `new Error(${showText(`${mock} failed`, markOf(node))})`;
  return [
    { ...replacing(value, 'null'), phrase: `when ${mock} gives nothing` },
    ...(verb === 'Resolved'
      ? [
          {
            start: method.start,
            end: node.end,
            replacement: `mockRejectedValue${once}(${failure})`,
            phrase: `when ${mock} fails`,
          },
        ]
      : []),
  ];
};

const markOf = (node: SyntaxNode): string => punctuationOf(node.above(({ parent }) => !parent) ?? node).mark;

export const growing: Growing = {
  read,
  assertionIn,
  expressionOf,
  bindingsOf,
  namesFor,
  waits: /^await (\w+\.)?waitFor\b/,
  entryOf(item) {
    const [key, value] = item.type === 'shorthand_property_identifier' ? [item, item] : [item.field('key'), item.field('value')];
    return key && value && { key: key.text.replace(/^['"]|['"]$/g, ''), value };
  },
  mockChanges,
  literal: (value, { root }) => show(value, punctuationOf(root).mark),
  observer,
  write,
  statement: (expression, { file }) => expression + punctuationOf(file.root).end,
  keep: (words) => [camelCase(words), `const ${camelCase(words)} = `],
  unbind(statement, unused) {
    const [pattern] = statement.parts.map((declarator) => declarator.field('name'));
    const kept = pattern?.parts.filter((part) => !unused.some(({ start }) => part.start <= start && start < part.end)) ?? [];
    return pattern?.type === 'object_pattern' && kept.length > 0
      ? [replacing(pattern, `{ ${kept.map(({ text }) => text).join(', ')} }`)]
      : undefined;
  },
  named({ title }, { text }, { root }) {
    const name = /^.should /.test(title.text) ? withShould(text) : text;
    return { name, splices: [replacing(title, showText(name, punctuationOf(root).mark))] };
  },
};
