/** Writes a pytest function or a unittest method in the style of the file that will hold it. */
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { quote } from '../../../jail/quote.ts';
import { unique, without } from '../../../support/collections.ts';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import type { SyntaxNode } from '../../../syntax/tree.ts';
import { indentAt, indented, type Insertion, mentions, mostMentioning } from '../../editing.ts';
import { pascalCase, snakeCase } from '../../escapes.ts';
import {
  type ImportLine,
  joinSteps,
  type Parsed,
  type Proving,
  type TestCase,
  type TestSetting,
  type WrittenTest,
} from '../../proving.ts';
import { parsePython } from '../grammar.ts';
import { importInsertions } from './imports.ts';
import { binds, indentOf, markOf, Names } from './style.ts';
import { targets } from './targets.ts';
import { call, literal, show, showSteps, showText } from './values.ts';

/** Those that could end the name of a class. */
const KEYWORD =
  /^(and|as|assert|async|await|break|class|continue|def|del|else|for|from|global|if|import|in|is|lambda|not|or|pass|raise|return|self|try|while|with|yield)$/;
const FORMATTER_SETTINGS = ['pyproject.toml', 'ruff.toml', '.ruff.toml', '.pre-commit-config.yaml'];

function moduleOf(root: string, file: string): string {
  const names = file.replace(/(\/__init__)?\.py$/, '').split('/');
  let first = names.length - 1;
  while (first > 0 && existsSync(join(root, ...names.slice(0, first), '__init__.py'))) first--;
  return names.slice(first).join('.');
}

function testClasses(root: SyntaxNode | undefined): SyntaxNode[] {
  return (
    root?.parts.filter((each) => each.type === 'class_definition' && /TestCase\b/.test(each.field('superclasses')?.text ?? '')) ??
    []
  );
}

function bodyOf(
  test: TestCase,
  head: string,
  names: Names,
  style: { mark: string; indent: string; isUnittest: boolean },
): string[] | undefined {
  const { call: made, expectation, awaited, drained, target } = test;
  const { mark, indent, isUnittest } = style;
  const argument = expectation.kind === 'equals' ? expectation.argument : undefined;
  const given = argument === undefined ? undefined : made.steps.at(-1)?.args?.[argument];
  const [first = '', ...methods] = showSteps(made, head, mark, given ? { [argument ?? 0]: 'given' } : {});
  const noun = snakeCase(target.name).split('_').at(-1) ?? target.name;
  const receiver = noun === target.name || KEYWORD.test(noun) ? 'subject' : noun;
  const lines = [
    ...(methods.length > 0 ? [`${receiver} = ${first}`, ...methods.slice(0, -1).map((step) => receiver + step)] : []),
    ...(given ? [`given = ${show(given, mark)}`] : []),
  ];
  const invoked = methods.length > 0 ? receiver + methods.at(-1) : first;
  const expression = awaited ? `${names.module('asyncio')}.run(${invoked})` : drained ? `list(${invoked})` : invoked;

  if (expectation.kind === 'throws') {
    const { error, words } = expectation;
    const head = names.raising(error, words && showText(words, mark), isUnittest);
    return head === undefined ? undefined : [...lines, head, indent + expression];
  }
  const { path, value } = expectation;
  if (value.t === 'error' || (value.t === 'float' && value.v === 'NaN')) return undefined;
  // The runner marks an attribute with a leading dot, to tell it from a key.
  const route = path.map((key) =>
    typeof key === 'number' ? `[${key}]` : key.startsWith('.') && /^\.\w+$/.test(key) ? key : `[${showText(key, mark)}]`,
  );
  const [actual, expected] = [(given ? 'given' : expression) + route.join(''), show(value, mark)];
  if (value.t === 'undefined') return undefined;
  const isSingleton = value.t === 'boolean' || value.t === 'null';
  const assertion = isUnittest
    ? `self.assert${isSingleton ? 'Is' : 'Equal'}(${actual}, ${expected})`
    : `assert ${actual} ${isSingleton ? 'is' : '=='} ${expected}`;
  return [...lines, ...(given ? [expression] : []), assertion];
}

function write(test: TestCase, { root, model, isNew, framework }: TestSetting): WrittenTest | undefined {
  const text = model?.source.text ?? '';
  const isUnittest = framework !== 'pytest' || testClasses(model?.root).length > 0;
  const [mark, indent] = [markOf(model?.root), indentOf(text)];
  const names = new Names(isNew ? undefined : model?.root);
  const body = bodyOf(test, names.of(moduleOf(root, test.target.file), test.target.name), names, { mark, indent, isUnittest });
  if (!body) return undefined;

  const subject = [
    test.target.name,
    ...test.call.steps
      .slice(1)
      .slice(-1)
      .map(({ name }) => name),
  ].map(snakeCase);
  const stem = ['test', ...subject, ...test.words].join('_');
  const name = test.freeName(
    stem,
    (start, word) => `${start}_${word}`,
    (each) => !isNew && mentions(text, each) > 0,
  );
  const annotation = /^\s*def test.*\) -> None:/m.test(text) ? ' -> None' : '';
  const source = [`def ${name}(${isUnittest ? 'self' : ''})${annotation}:`, ...body.map((line) => indent + line)].join('\n');
  return { name, subject: test.target.name, source, imports: [...new Set(names.imports)] };
}

function isMethod({ source }: WrittenTest): boolean {
  return /^(async )?def \w+\(self\b/m.test(source);
}

function classWith(methods: WrittenTest[]): string {
  const title = pascalCase(methods[0]?.subject ?? '');
  const body = methods.map(({ source }) => source).join('\n\n');
  return `class ${title}Test(unittest.TestCase):\n${indented(body, /\n([ \t]+)/.exec(body)?.[1] ?? '    ')}`;
}

function fileWith(test: WrittenTest): string {
  const imports = unique([...(isMethod(test) ? ['import unittest'] : []), ...test.imports]);
  return `${imports.toSorted().reverse().join('\n')}\n\n\n${isMethod(test) ? classWith([test]) : test.source}\n`;
}

function insertions(tests: WrittenTest[], imports: string[], file: Parsed): Insertion[] {
  const { source, root } = file;
  const [classes, body] = [testClasses(root), root.parts.filter((part) => !/^if __name__/.test(part.text))];
  const atTopLevel = (text: string, subject: string): Insertion => {
    const after = body.findLast((part) => /definition$/.test(part.type) && mentions(part.text, subject) > 0) ?? body.at(-1);
    return [endOfLineAt(source.text, after?.end ?? 0), `\n\n\n${text}`];
  };
  const homeless = classes.length === 0 ? tests.filter(isMethod) : [];
  const placed = without(tests, homeless).map((test): Insertion => {
    const method = isMethod(test) ? mostMentioning(classes, test.subject)?.field('body')?.parts.at(-1) : undefined;
    return method
      ? [endOfLineAt(source.text, method.end), `\n\n${indented(test.source, indentAt(source, method))}`]
      : atTopLevel(test.source, test.subject);
  });
  if (homeless[0]) placed.push(atTopLevel(classWith(homeless), homeless[0].subject));
  const missing = unique([...(homeless[0] ? ['import unittest'] : []), ...imports]).filter(
    (line) => !binds(root, line.split(' ').at(-1) ?? ''),
  );
  return [...importInsertions(missing, file), ...placed];
}

function importsIn(statement: string): ImportLine[] {
  const [, head, list = ''] = /^(from \S+ import|import) (.*)$/.exec(statement.trim().replace(/[\s()\\]+/g, ' ')) ?? [];
  const items = list.split(',').flatMap((item) => item.trim() || []);
  return items.map((item) => ({ line: `${head} ${item}`, name: / as (\w+)$/.exec(item)?.[1] ?? /^\w+/.exec(item)?.[0] }));
}

/** The names and the text of the files that may configure a formatter or a linter. */
function toolSettingsIn(folders: string[]): string {
  const files = folders.flatMap((folder) => FORMATTER_SETTINGS.map((name) => join(folder, name))).filter(existsSync);
  return files.map((file) => `${file}\n${readFileSync(file, 'utf8')}`).join('\n');
}

export const proving: Proving = {
  parse: ({ text }) => parsePython(text),
  frameworks: ['pytest', 'unittest'],
  targets,
  literal,
  call,
  impure:
    /\btime\.(time|monotonic|perf_counter)|\.(now|utcnow|today)\(|\b(random|secrets)\.\w+\(|\buuid[14]\(|\bos\.(urandom|get\w+|environ)|\bid\(|\bhash\(|\btempfile\./,
  newTestFile(source, neighbour = source) {
    const name = posix.basename(source.replace(/\/__init__\.py$/, '.py'), '.py').replace(/^_+/, '');
    return posix.join(posix.dirname(neighbour), neighbour.endsWith('_test.py') ? `${name}_test.py` : `test_${name}.py`);
  },
  write,
  importsIn,
  fileWith,
  insertions,
  formatter(path, folders) {
    const settings = toolSettingsIn(folders);
    const [ruff, black] = [
      quote('ruff', 'format', '--stdin-filename', path),
      quote('black', '-q', '--stdin-filename', path, '-'),
    ];
    return /\bblack\b/.test(settings) && !/ruff[-. ]format/.test(settings) ? black : /\bruff\b/.test(settings) ? ruff : undefined;
  },
  linter: (path, folders) =>
    /\bruff\b/.test(toolSettingsIn(folders))
      ? quote('ruff', 'check', '--no-fix', '--output-format', 'concise', `./${path}`)
      : undefined,
  show: (value) => show(value),
  showCall: (made, { name }) => joinSteps(showSteps(made, name)),
};
