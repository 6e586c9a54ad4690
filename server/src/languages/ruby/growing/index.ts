/** How a proof grows from a Ruby test. */
import { withShould, wordsIn } from '../../../support/words.ts';
import { blanking, type Growing, inserting, type Observer, replacing } from '../../growing.ts';
import { methodOf } from '../grammar.ts';
import { markOf, show, showText } from '../proving/values.ts';
import { assertionIn, bindingsOf, expressionOf, namesFor, read } from './reading.ts';
import { write } from './writing.ts';

const OBSERVER = '::CorralRunner::Observer';

const observer: Observer = {
  watch: ({ whole, body }, experiment, getters) => [
    inserting(body.start, `${OBSERVER}.watch(${experiment}, ${JSON.stringify(getters)}) do; `),
    inserting(whole.end - (whole.text.endsWith('}') ? 1 : 'end'.length), '; end; '),
  ],
  look: (experiment, step, subjects) =>
    `${OBSERVER}.look(${experiment}, ${step}, [${subjects.map((each) => `-> { ${each} }`).join(', ')}])`,
  see: (experiment, step, subject) => [`${OBSERVER}.see(${experiment}, ${step}, ${subject}, (`, '))'],
};

export const growing: Growing = {
  read,
  assertionIn,
  expressionOf,
  bindingsOf,
  namesFor,
  entryOf(item) {
    const [key, value] = [item.field('key'), item.field('value')];
    return item.type === 'pair' && key && value ? { key: key.text.replace(/^[:'"]|['"]$/g, ''), value } : undefined;
  },
  mockChanges(node) {
    const [value, mock = 'the stub'] = [node.field('arguments')?.parts[0], /(?:receive|stubs)\(:(\w+)/.exec(node.text)?.[1]];
    return value && /^(and_return|returns)$/.test(methodOf(node))
      ? [{ ...replacing(value, 'nil'), phrase: `when ${mock} gives nothing` }]
      : [];
  },
  literal: (value, file) => show(value, markOf(file)),
  observer,
  write,
  statement: (expression) => expression,
  keep: (words) => [words.join('_'), `${words.join('_')} = `],
  unbind: (statement, unused) => blanking(unused, bindingsOf(statement)),
  named({ title }, { topic, text }, file) {
    if (title.type !== 'string') {
      const name = ['test', ...topic, ...wordsIn(text)].join('_');
      return { name, splices: [replacing(title, name)] };
    }
    const name = /^.should /.test(title.text) ? withShould(text) : text;
    return { name, splices: [replacing(title, showText(name, markOf(file)))] };
  },
};
