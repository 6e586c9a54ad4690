/** How a proof grows from a Python test. */
import { wordsIn } from '../../../support/words.ts';
import { indentOfNode } from '../../editing.ts';
import { blanking, type Growing, inserting, type Observer, replacing } from '../../growing.ts';
import { markOf } from '../proving/style.ts';
import { show } from '../proving/values.ts';
import { assertionIn, bindingsOf, expressionOf, namesFor, read } from './reading.ts';
import { write } from './writing.ts';

const OBSERVER = '__corral_observer__';

const observer: Observer = {
  watch({ body }, experiment, getters) {
    const test = body.parent ?? body;
    return [inserting(test.start, `@${OBSERVER}.watch(${experiment}, ${JSON.stringify(getters)})\n${indentOfNode(test)}`)];
  },
  look: (experiment, step, subjects) =>
    `${OBSERVER}.look(${experiment}, ${step}, [${subjects.map((each) => `lambda: (${each})`).join(', ')}])`,
  see: (experiment, step, subject) => [`${OBSERVER}.see(${experiment}, ${step}, ${subject}, `, ')'],
};

const mockChanges: Growing['mockChanges'] = (node) => {
  const [target, value] = [node.field('left') ?? node.field('name'), node.field('right') ?? node.field('value')];
  const [match, mock = 'the mock'] = /(?:(\w+)\.)?return_value$/.exec(target?.text ?? '') ?? [];
  return match && value ? [{ ...replacing(value, 'None'), phrase: `when ${mock} gives nothing` }] : [];
};

export const growing: Growing = {
  read,
  assertionIn,
  expressionOf,
  bindingsOf,
  namesFor,
  entryOf(item) {
    const [key, value] = [item.field('key') ?? item.field('name'), item.field('value')];
    return /^(pair|keyword_argument)$/.test(item.type) && key && value
      ? { key: key.text.replace(/^['"]|['"]$/g, ''), value }
      : undefined;
  },
  mockChanges,
  literal: (value, { root }) => show(value, markOf(root)),
  observer,
  write,
  statement: (expression) => expression,
  keep: (words) => [words.join('_'), `${words.join('_')} = `],
  unbind: (statement, unused) =>
    statement.type === 'expression_statement' ? blanking(unused, bindingsOf(statement)) : undefined,
  named({ title }, { topic, text }) {
    const name = ['test', ...topic, ...wordsIn(text)].join('_');
    return { name, splices: [replacing(title, name)] };
  },
  topLevelGap: '\n\n\n',
};
