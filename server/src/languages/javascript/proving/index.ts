/** Writes a JavaScript test in the style of the file that will hold it. */
import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { quote } from '../../../jail/quote.ts';
import { groupBy, onceFor } from '../../../support/collections.ts';
import { likeTitlesIn } from '../../../support/words.ts';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import type { SyntaxNode } from '../../../syntax/tree.ts';
import { indentAt, indented, type Insertion, mentions, mostMentioning } from '../../editing.ts';
import type { Parsed, Proving, TestCase, TestSetting, WrittenTest } from '../../proving.ts';
import { isComponent } from '../components.ts';
import { parseScript } from '../grammar.ts';
import { runnerFile } from '../switches.ts';
import { type Assertions, assertionsIn, isDeep, STANDARD_ERRORS } from './assertions.ts';
import { importsIn, binds, importInsertions, importLine, importsOf, mergeImports, referTo, usesModules } from './imports.ts';
import { styleOf } from './style.ts';
import { targets } from './targets.ts';
import { call, isName, literal, show, showCall, showSteps, showText } from './values.ts';

const RUNNER_MODULES = /^(vitest|@jest\/globals|node:test|bun:test|mocha|chai|ava|tape?)$/;

function bodyOf(
  { call: made, expectation, awaited, drained, target }: TestCase,
  reference: string,
  assertions: Assertions,
  mark: string,
): string[] | undefined {
  const argument = expectation.kind === 'equals' ? expectation.argument : undefined;
  const given = argument === undefined ? undefined : made.steps.at(-1)?.args?.[argument];
  const [head = '', ...methods] = showSteps(made, reference, mark, given ? { [argument ?? 0]: 'input' } : {});
  const variable = target.constructs ? target.name.replace(/^[A-Z]+/, (capitals) => capitals.toLowerCase()) : 'subject';
  const receiver = variable === target.name ? 'subject' : variable;
  const lines = [
    ...(methods.length > 0 ? [`const ${receiver} = ${head}`, ...methods.slice(0, -1).map((step) => receiver + step)] : []),
    ...(given ? [`const input = ${show(given, mark)}`] : []),
  ];
  const invoked = methods.length > 0 ? receiver + methods.at(-1) : head;
  const expression = drained ? `[...${invoked}]` : invoked;

  if (expectation.kind === 'throws') {
    const { error, words } = expectation;
    // A project's own error class may not be exported, so it is known by a few words.
    const telling =
      words ?? (STANDARD_ERRORS.test(error.name) ? undefined : /[A-Za-z]+(?: [A-Za-z]+){0,3}/.exec(error.message)?.[0]);
    const patterns = [...(STANDARD_ERRORS.test(error.name) ? [error.name] : []), ...(telling ? [`/${telling}/`] : [])];
    const checks = (patterns.length > 0 ? patterns : [undefined]).map((pattern) =>
      assertions.throws(expression, pattern, awaited),
    );
    return checks.every((check) => check !== undefined) ? [...lines, ...checks] : undefined;
  }
  const { path, value } = expectation;
  if (value.t === 'error') return undefined;
  const result = awaited ? `await ${expression}` : expression;
  const route = path
    .map((key) =>
      typeof key === 'string' && isName(key) ? `.${key}` : `[${typeof key === 'string' ? showText(key, mark) : key}]`,
    )
    .join('');
  const actual = given ? `input${route}` : (awaited && route ? `(${result})` : result) + route;
  return [...lines, ...(given ? [result] : []), assertions.equals(actual, show(value, mark), isDeep(value))];
}

function write(test: TestCase, setting: TestSetting): WrittenTest | undefined {
  const { model, isNew, framework } = setting;
  const style = styleOf(model, framework);
  const assertions = assertionsIn(model?.source.text ?? '', framework);
  const { reference, imports } = referTo(test.target, setting, style);
  const body = bodyOf(test, reference, assertions, style.mark);
  if (!body) return undefined;

  // What the model file imports for its tests, this one needs too; `assert` is needed even where it had none.
  const theirs = importsOf(model?.root);
  for (const name of [style.verb.replace(/\..*/, ''), assertions.needs ?? []]
    .flat()
    .filter((each) => isNew || !binds(theirs, each))) {
    const origin =
      theirs.find((each) => binds([each], name)) ??
      (name === 'assert' ? undefined : theirs.find(({ from }) => RUNNER_MODULES.test(from) && from !== 'chai'));
    if (origin)
      imports.unshift(importLine(origin.whole === name ? name : `{ ${name} }`, origin.from, usesModules(setting), style));
    else if (!model && name !== 'assert' && /^(vitest|(node|bun):test|ava|tape?)$/.test(framework))
      imports.unshift(importLine(/^(ava|tape)$/.test(framework) ? name : `{ ${name} }`, framework, usesModules(setting), style));
    else if (name === 'assert') imports.unshift(importLine(name, 'node:assert', usesModules(setting), style));
  }

  const isInOwnBlock =
    !isNew && model && titleOf(blockFor(model.root, test.target.name)?.parent?.parent?.parent).includes(test.target.name);
  const said = likeTitlesIn(model?.source.text ?? '', test.title);
  const title =
    (isInOwnBlock || test.call.steps.length > 1 ? '' : `${test.target.name} `) +
    (style.mark === '"' && !/['\\]/.test(said) ? said.replaceAll('"', "'") : said);
  const name = test.freeName(
    title,
    (start, word) => `${start} ${word}`,
    () => false,
  );
  const context = assertions.context ?? '';
  const opening = `${test.awaited ? 'async ' : ''}${style.arrows ? `(${context}) =>` : `function (${context})`} {`;
  const lines = [
    `${style.verb}(${showText(name, style.mark)}, ${opening}`,
    ...[...body, ...(assertions.ending ? [assertions.ending] : [])].map((line) => style.indent + line + style.end),
    `})${style.end}`,
  ];
  return { name, subject: test.target.name, source: lines.join('\n'), imports };
}

function titleOf(suite: SyntaxNode | undefined): string {
  return suite?.field('arguments')?.parts[0]?.text ?? '';
}

function bodyOfSuite(suite: SyntaxNode): SyntaxNode | undefined {
  return suite.field('arguments')?.parts.at(-1)?.field('body');
}

const suitesIn = onceFor((root: SyntaxNode) =>
  root.findAll(
    (node) =>
      /^(describe|context|suite)$/.test(node.field('function')?.text ?? '') && bodyOfSuite(node)?.type === 'statement_block',
  ),
);

/** The body of the outermost `describe` that is named for the function, else of the one that calls it most. */
function blockFor(root: SyntaxNode, subject: string): SyntaxNode | undefined {
  const suites = suitesIn(root);
  const topLevel = suites.filter((suite) => suite.parent?.parent === root);
  const callers = topLevel.filter((suite) => mentions(suite.text, subject) > 0);
  const named = suites.filter((suite) => mentions(titleOf(suite), subject) > 0);
  // Of several blocks for one function, the one with the plainest title is the general one.
  const suite =
    named.sort(
      (a, b) => Number(topLevel.includes(b)) - Number(topLevel.includes(a)) || titleOf(a).length - titleOf(b).length,
    )[0] ?? mostMentioning(callers, subject);
  return suite && bodyOfSuite(suite);
}

function insertions(tests: WrittenTest[], imports: string[], file: Parsed): Insertion[] {
  const { source, root } = file;
  const added = [...groupBy(tests, ({ subject }) => blockFor(root, subject))].map(([block, own]): Insertion => {
    const text = own.map((test) => test.source).join('\n\n');
    const last = (block ?? root).children.findLast(({ type }) => type !== '}' && type !== '{');
    const isOnOneLine = block && !source.text.slice(last?.end ?? block.start, block.end).includes('\n');
    const indent = !block
      ? ''
      : last && !isOnOneLine
        ? indentAt(source, last)
        : indentAt(source, block) + styleOf(file, '').indent;
    return isOnOneLine
      ? [block.end - 1, `\n${indented(text, indent)}\n${indentAt(source, block)}`]
      : [endOfLineAt(source.text, last?.end ?? (block ? block.start + 1 : 0)), `\n\n${indented(text, indent)}`];
  });
  return [...importInsertions(imports, file), ...added];
}

export const proving: Proving = {
  parse: ({ path, text }) => parseScript(path, text),
  frameworks: ['vitest', 'jest', 'mocha', 'ava', 'tap', 'tape', 'node:test'],
  targets: (files) => targets(files.filter(({ source }) => !isComponent(source.path))),
  literal,
  call,
  impure:
    /\bDate\.now\b|new Date\(\)|Math\.random|\brandom(UUID|Bytes|Int)\b|getRandomValues|performance\.now|\bprocess\.(cwd|pid|hrtime|platform|env\.(?!NODE_ENV))|\bos\.\w+\(|toLocale\w*String/,
  newTestFile(source, neighbour = `${posix.dirname(source)}/x.test${isComponent(source) ? '.js' : posix.extname(source)}`) {
    const { name, dir } = posix.parse(source);
    const suffix = /([._-](test|spec))?\.\w+$/.exec(neighbour)?.[0] ?? '';
    const isBeside = !/(^|\/)(tests?|specs?|__tests__)\//.test(neighbour);
    return posix.join(
      isBeside ? dir : posix.dirname(neighbour),
      name + (isBeside && !/test|spec/.test(suffix) ? '.test' : '') + suffix,
    );
  },
  write,
  importsIn,
  fileWith: ({ imports, source }) => `${[mergeImports(imports).join('\n'), source].filter(Boolean).join('\n\n')}\n`,
  insertions,
  formatter(path, folders) {
    const has = (pattern: RegExp): boolean => folders.some((folder) => readdirSync(folder).some((name) => pattern.test(name)));
    const hasPrettier = folders.some((folder) => existsSync(join(folder, 'node_modules', '.bin', 'prettier')));
    if (hasPrettier) return quote('prettier', '--stdin-filepath', path);
    return has(/^biome\.jsonc?$/) ? quote('biome', 'format', '--stdin-file-path', path) : undefined;
  },
  linter(path, folders) {
    const hasEslint = folders.some((folder) => existsSync(join(folder, 'node_modules', '.bin', 'eslint')));
    return hasEslint ? quote('eslint', '--quiet', '--format', runnerFile('eslint-lines.cjs'), `./${path}`) : undefined;
  },
  show: (value) => show(value),
  showCall,
};
