/** How a proof grows from a Go test. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runnersFolder } from '../../../installation.ts';
import { unique } from '../../../support/collections.ts';
import { wordsIn } from '../../../support/words.ts';
import { camelCase, pascalCase } from '../../escapes.ts';
import { blanking, type Growing, inserting, type Observer, replacing } from '../../growing.ts';
import { isFunction } from '../grammar.ts';
import { FOR_ONE_PLATFORM } from '../platforms.ts';
import { show, showText } from '../proving/values.ts';
import { assertionIn, bindingsOf, expressionOf, namesFor, read } from './reading.ts';
import { entryOf } from './tables.ts';
import { write } from './writing.ts';

const KNOWN_ERROR = /^(?:var |\t)(Err\w+) += (?:errors\.New|fmt\.Errorf)\(/gm;

/** The observer, and what it is to know of the package: its errors by the names that this file would use, and the test's types. */
const support: Observer['support'] = ({ source, root: tree }, root) => {
  const [folder, own] = [posix.dirname(source.path), tree.child('package_clause')?.parts[0]?.text ?? ''];
  const texts = readdirSync(join(root, folder))
    .filter((name) => name.endsWith('.go') && !name.endsWith('_test.go') && !FOR_ONE_PLATFORM.test(name.slice(0, -'.go'.length)))
    .map((name) => readFileSync(join(root, folder, name), 'utf8'))
    .filter((text) => !/^\/\/(go:build| \+build) /m.test(text));
  const qualifier = own.endsWith('_test') ? `${own.slice(0, -'_test'.length)}.` : '';
  const errors = source.text.includes(qualifier)
    ? texts.flatMap((text) => [...text.matchAll(KNOWN_ERROR)].map(([, name]) => qualifier + name))
    : [];
  const types = [...source.text.matchAll(/^\s*type (\w+) struct/gm)].map(([, name = '']) => name);
  const lines = [
    ...errors.map((name) => `corralErrors["${name}"] = ${name}`),
    ...unique(types).map((name) => `corralTestTypes["${name}"] = true`),
  ];
  const template = readFileSync(join(runnersFolder, 'go', 'observer', 'observer_test.go'), 'utf8');
  return {
    trailer: `\nfunc init() { ${lines.join('; ')} }\n`,
    files: new Map([
      [posix.join(folder, `corral_observer_${own}_test.go`), template.replace(/^package observer$/m, `package ${own}`)],
    ]),
  };
};

const observer: Observer = {
  watch: ({ whole }, experiment, getters) =>
    whole
      .findAll((node) => isFunction(node) && /\*testing\.T\b/.test(node.field('parameters')?.text ?? ''))
      .map((test) =>
        inserting(
          (test.field('body')?.start ?? 0) + 1,
          ` defer corralWatch(${[experiment, ...getters.map(showText)].join(', ')})();`,
        ),
      ),
  look: (experiment, step, subjects) => `corralLook(${[experiment, step, ...subjects].join(', ')})`,
  see: (experiment, step, subject) => [`corralSee(${experiment}, ${step}, ${subject})(`, ')'],
  seeOperand(experiment, step, subject, operand, statement) {
    const [condition, call] = [statement.field('condition'), `corralSee(${experiment}, ${step}, ${subject})(${operand.text})`];
    return [condition ? inserting(condition.start, `!${call} || `) : inserting(statement.start, `${call}; `)];
  },
  isCompiled: true,
  support,
};

export const growing: Growing = {
  read,
  assertionIn,
  expressionOf,
  bindingsOf,
  namesFor,
  entryOf,
  literal: (value) => (value.t === 'error' ? (value.name.split(' ')[0] ?? '') : show(value)),
  observer,
  write,
  statement: (expression) => expression,
  keep: (words) => [camelCase(words), `${camelCase(words)} := `],
  unbind: (statement, unused) => blanking(unused, bindingsOf(statement)),
  named({ title }, { topic, text }) {
    const isWhole = wordsIn(title.text).length === topic.length + 1;
    const start = isWhole ? title.text : (new RegExp(`^Test_?${topic.join('_?')}`, 'i').exec(title.text)?.[0] ?? 'Test');
    const name = `${start}${title.text.includes('_') && !start.endsWith('_') ? '_' : ''}${wordsIn(text).map(pascalCase).join('')}`;
    return { name, splices: [replacing(title, name)] };
  },
};
