/** Writes an RSpec example or a minitest test in the style of the file that will hold it. */
import { posix } from 'node:path';
import { groupBy } from '../../../support/collections.ts';
import { likeTitlesIn } from '../../../support/words.ts';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import { parse, type SyntaxNode } from '../../../syntax/tree.ts';
import { indentAt, indented, type Insertion, mentions, mostMentioning } from '../../editing.ts';
import { pascalCase, snakeCase } from '../../escapes.ts';
import {
  joinSteps,
  type Parsed,
  type Proving,
  type Target,
  type TestCase,
  type TestSetting,
  type WrittenTest,
} from '../../proving.ts';
import { methodOf } from '../grammar.ts';
import { targets } from './targets.ts';
import { call, literal, markOf, show, showKey, showSteps, showText } from './values.ts';

const isGroup = (node: SyntaxNode): boolean => methodOf(node) === 'describe' && node.field('block')?.type === 'do_block';
const isTestClass = (node: SyntaxNode): boolean => node.type === 'class' && /Test/.test(node.field('superclass')?.text ?? '');
const isRequire = (node: SyntaxNode): boolean => /^require(_relative)?$/.test(methodOf(node));

function checkOf({ expectation }: TestCase, actual: string, mark: string, isRspec: boolean): string[] | undefined {
  if (expectation.kind === 'throws') {
    const { error, words } = expectation;
    const type = [error.module?.replaceAll('.', '::'), error.name].filter(Boolean).join('::');
    if (isRspec) return [`expect { ${actual} }.to raise_error(${type}${words ? `, /${words}/` : ''})`];
    const raises = `assert_raises(${type}) { ${actual} }`;
    return words ? [`error = ${raises}`, `assert_includes error.message, ${showText(words, mark)}`] : [raises];
  }
  const { path, value } = expectation;
  if (value.t === 'error' || value.t === 'undefined' || (value.t === 'float' && value.v === 'NaN')) return undefined;
  const part =
    actual +
    path.map((key) => (typeof key === 'number' ? `[${key}]` : /^\.\w+$/.test(key) ? key : `[${showKey(key, mark)}]`)).join('');
  const expected = show(value, mark);
  if (isRspec)
    return [`expect(${part}).to ${value.t === 'null' ? 'be_nil' : `${value.t === 'boolean' ? 'be' : 'eq'}(${expected})`}`];
  if (value.t === 'null') return [`assert_nil ${part}`];
  return [/^[{-]/.test(expected) ? `assert_equal(${expected}, ${part})` : `assert_equal ${expected}, ${part}`];
}

function bodyOf(test: TestCase, mark: string, isRspec: boolean): string[] | undefined {
  const { call: made, expectation, target } = test;
  const argument = expectation.kind === 'equals' ? expectation.argument : undefined;
  const given = argument === undefined ? undefined : made.steps.at(-1)?.args?.[argument];
  const [first = '', ...methods] = showSteps(made, target, mark, given ? { [argument ?? 0]: 'given' } : {});
  const receiver = snakeCase(target.name).replace(/^(class|module|case|end|next|self|return|begin|yield|retry)$/, 'a_$&');
  const invoked = methods.length > 0 ? receiver + methods.at(-1) : first;
  const check = checkOf(test, given ? 'given' : invoked, mark, isRspec);
  const building = methods.length > 0 ? [`${receiver} = ${first}`, ...methods.slice(0, -1).map((step) => receiver + step)] : [];
  return check && [...building, ...(given ? [`given = ${show(given, mark)}`, invoked] : []), ...check];
}

/** A new file starts as its neighbour does. One that does not name the code yet also requires it. */
function importsOf({ file, name }: Pick<Target, 'file' | 'name'>, { path, model, isNew }: TestSetting): string[] {
  if (!isNew && mentions(model?.source.text ?? '', name) > 0) return [];
  const inherited = isNew ? (model?.root.parts.filter(isRequire).map(({ text }) => text) ?? []) : [];
  const feature = /(?:^|\/)lib\/(.*)\.rb$/.exec(file)?.[1];
  const route = posix.relative(posix.dirname(path), file).replace(/\.rb$/, '');
  return [...new Set([...inherited, `require${feature ? '' : '_relative'} ${showText(feature ?? route, markOf(model))}`])];
}

function write(test: TestCase, setting: TestSetting): WrittenTest | undefined {
  const { model, framework } = setting;
  const [mark, isRspec] = [markOf(model), framework === 'rspec'];
  const body = bodyOf(test, mark, isRspec);
  if (!body) return undefined;
  const subject = test.call.steps.length > 1 ? (test.call.steps.at(-1)?.name ?? '') : test.target.name;
  const isSpec = isRspec || (model !== undefined && model.root.findAll(isTestClass).length === 0);
  const stem = isSpec
    ? `${test.call.steps.length > 1 ? '' : `${subject} `}${likeTitlesIn(model?.source.text ?? '', test.title)}`
    : ['test', snakeCase(subject).replace(/\W/g, ''), ...test.words].join('_').toLowerCase();
  const name = test.freeName(
    stem,
    (start, word) => `${start}${isSpec ? ' ' : '_'}${word}`,
    (each) => model?.source.text.includes(each) ?? false,
  );
  const title = name.includes('"') && !/['\\]/.test(name) ? `'${name}'` : showText(name, mark);
  const source = [isSpec ? `it ${title} do` : `def ${name}`, ...body.map((line) => `  ${line}`), 'end'].join('\n');
  return { name, subject: test.target.name, source, imports: importsOf(test.target, setting) };
}

const isMethod = ({ source }: WrittenTest): boolean => source.startsWith('def ');

/** A class for methods, or a group for examples. */
function standalone(tests: WrittenTest[], base = 'Minitest::Test'): string {
  const [body, subject] = [tests.map(({ source }) => source).join('\n\n'), tests[0]?.subject ?? ''];
  const title = pascalCase(subject).replace(/\W/g, '');
  const describe = `${/\bexpect\b/.test(body) ? 'RSpec.' : ''}describe ${showText(subject, '"')} do`;
  return `${tests.some(isMethod) ? `class ${title}CasesTest < ${base}` : describe}\n${indented(body, '  ')}\nend`;
}

/** minitest runs public methods only. */
function lastPublicPartOf(home: SyntaxNode | undefined): SyntaxNode | undefined {
  const parts = (home?.field('block') ?? home)?.field('body')?.parts ?? [];
  const hidden = parts.findIndex(({ text }) => /^pr(ivate|otected)$/.test(text));
  return parts.slice(0, hidden === -1 ? undefined : hidden).at(-1);
}

function insertions(tests: WrittenTest[], imports: string[], { source, root }: Parsed): Insertion[] {
  const lastRequire = root.parts.findLast(isRequire);
  const missing = imports.filter((line) => !source.text.replaceAll("'", '"').includes(line.replaceAll("'", '"')));
  const required = missing.map((line): Insertion =>
    lastRequire ? [endOfLineAt(source.text, lastRequire.end), `\n${line}`] : [root.parts[0]?.start ?? 0, `${line}\n\n`],
  );
  const placed = [...groupBy(tests, (test) => (isMethod(test) ? isTestClass : isGroup))].flatMap(([isHome, alike]) => {
    const homes = root.findAll(isHome, isHome);
    return [...groupBy(alike, ({ subject }) => lastPublicPartOf(mostMentioning(homes, subject)))].map(
      ([after, own]): Insertion =>
        after
          ? [
              endOfLineAt(source.text, after.end),
              own.map((test) => `\n\n${indented(test.source, indentAt(source, after))}`).join(''),
            ]
          : [
              endOfLineAt(source.text, root.parts.at(-1)?.end ?? 0),
              `\n\n${standalone(own, /Test::Unit::TestCase/.exec(source.text)?.[0])}`,
            ],
    );
  });
  return [...required, ...placed];
}

export const proving: Proving = {
  parse: ({ text }) => parse('ruby', text),
  frameworks: ['rspec', 'test-unit', 'minitest'],
  targets,
  literal,
  call,
  impure:
    /\b(Time|Date|DateTime)\.(now|today|new)\b|\b(rand|sample|shuffle|object_id)\b|\b(Secure)?Random\b|\bENV\b|\bProcess\.|\.hash\b/,
  newTestFile: (source, neighbour = 'test/a_test.rb') =>
    posix.join(
      posix.dirname(neighbour),
      posix.basename(neighbour).replace(/^(test_)?.*?(_test|_spec)?\.rb$/, `$1${posix.basename(source, '.rb')}$2.rb`),
    ),
  write,
  fileWith: (test) => `${test.imports.join('\n')}\n\n${standalone([test])}\n`,
  insertions,
  show: (value) => show(value),
  showCall: (made, target) => joinSteps(showSteps(made, target)),
};
