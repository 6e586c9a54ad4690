/** Writes a Go test, as gofmt would leave it. */
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { foldersUpFrom } from '../../../jail/paths.ts';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import { ofType } from '../../../syntax/tree.ts';
import { type Insertion, mentions } from '../../editing.ts';
import { pascalCase } from '../../escapes.ts';
import {
  type ImportLine,
  joinSteps,
  type Parsed,
  type Proving,
  type TestCase,
  type TestSetting,
  type WrittenTest,
} from '../../proving.ts';
import { parseGo } from '../grammar.ts';
import { FOR_ONE_PLATFORM } from '../platforms.ts';
import { evaluator, targets } from './targets.ts';
import { call, literal, show, showSteps, showText } from './values.ts';

const LIBRARIES = { 'fmt.': 'fmt', 'strings.': 'strings', 'math.': 'math', 'big.': 'math/big' };

const packageOf = (file: Parsed | undefined): string | undefined => file?.root.child('package_clause')?.parts[0]?.text;

function importPathOf(root: string, file: string): string | undefined {
  const folder = join(root, posix.dirname(file));
  const home = foldersUpFrom(folder, root).find((each) => existsSync(join(each, 'go.mod')));
  const module = home && /^module\s+"?([^\s"]+)/m.exec(readFileSync(join(home, 'go.mod'), 'utf8'))?.[1];
  return module && posix.join(module, posix.relative(home, folder));
}

/** The lines that make the last call and check it. */
function checkOf({ expectation }: TestCase, invoked: string, results: string[]): string[] | undefined {
  if (expectation.kind !== 'equals' || expectation.argument !== undefined || expectation.path.length > 1) return undefined;
  const { value } = expectation;
  const position = Number(expectation.path[0] ?? 0);
  const isError = results[position] === 'error';
  const variables = results.map((_, index) => (index !== position ? '_' : isError ? 'err' : 'got')).join(', ');
  const label = invoked.replaceAll('%', '%%');
  const message = (text: string): string => (/["\\]/.test(text) && !text.includes('`') ? `\`${text}\`` : showText(text));
  const check = (condition: string, complaint: string, shown: string): string[] => [
    `if ${variables} := ${invoked}; ${condition} {`,
    `\tt.Errorf(${message(label + complaint)}, ${shown})`,
    '}',
  ];

  if (isError && value.t === 'null') return check('err != nil', ' failed: %v', 'err');
  if (value.t === 'error') {
    const telling = value.message ? ` || !strings.Contains(err.Error(), ${showText(value.message)})` : '';
    return check(
      `err == nil${telling}`,
      ` gave error %v, want ${value.message ? `one about ${showText(value.message)}` : 'one'}`,
      'err',
    );
  }
  if (value.t === 'tuple' || value.t === 'list' || (value.t === 'float' && /NaN/.test(value.v))) return undefined;
  const wanted = value.t === 'bytes' ? show(value).slice('[]byte('.length, -1) : show(value);
  const actual = value.t === 'printed' ? 'fmt.Sprint(got)' : value.t === 'bytes' ? 'string(got)' : 'got';
  const condition = value.t === 'boolean' ? (value.v ? '!got' : 'got') : `${actual} != ${wanted}`;
  return check(
    condition,
    ` = ${value.t === 'string' || value.t === 'bytes' ? '%q' : '%v'}, want ${wanted.replaceAll('%', '%%')}`,
    'got',
  );
}

function write(test: TestCase, { root, model, isNew, subject }: TestSetting): WrittenTest | undefined {
  const { target, call: made } = test;
  const own = packageOf(subject) ?? '';
  const isExternal = !isNew && packageOf(model) !== own;
  if (isExternal && target.isInternal) return undefined;
  const [head = '', ...methods] = showSteps(made, target, isExternal ? `${own}.` : '');
  const { results = [] } =
    (methods.length > 0 ? target.members.find(({ name }) => name === made.steps.at(-1)?.name) : target) ?? {};
  const building = [
    `${(target.results ?? []).map((_, index) => (index === 0 ? 'subject' : '_')).join(', ')} := ${head}`,
    ...methods.slice(0, -1).map((step) => `subject${step}`),
  ];
  const check = checkOf(test, methods.length > 0 ? `subject${methods.at(-1)}` : head, results);
  if (!check) return undefined;

  const stem = `Test${[made.steps.at(-1)?.name ?? '', ...test.words].map(pascalCase).join('')}`;
  const name = test.freeName(
    stem,
    (start, word) => start + pascalCase(word),
    (each) => mentions(model?.source.text ?? '', each) > 0,
  );
  const source = [
    `func ${name}(t *testing.T) {`,
    ...[...(methods.length > 0 ? building : []), ...check].map((line) => `\t${line}`),
    '}',
  ].join('\n');
  const code = source.replace(/"(?:\\.|[^"\\])*"|`[^`]*`/g, '');
  const libraries = Object.entries(LIBRARIES).flatMap(([prefix, path]) =>
    new RegExp(`(?<![\\w.])${prefix.replace('.', '\\.')}`).test(code) ? path : [],
  );
  const paths = ['testing', ...libraries, ...(isExternal ? [importPathOf(root, target.file) ?? ''] : [])];
  return { name, subject: target.name, source, imports: [`package ${own}`, ...paths.sort().map(showText)] };
}

/** gofmt keeps each group of imports in order. */
function importInsertions(wanted: string[], { source, root }: Parsed): Insertion[] {
  const specs = root.findAll(ofType('import_spec'));
  const missing = wanted.filter((path) => !specs.some(({ text }) => text === path)).sort();
  const [first] = specs;
  if (missing.length === 0) return [];
  if (!first) return [[endOfLineAt(source.text, root.child('package_clause')?.end ?? 0), `\n\n${importBlock(missing)}`]];
  const pathOf = (spec: (typeof specs)[number]): string => spec.field('path')?.text ?? '';
  if (first.parent?.type !== 'import_spec_list') {
    const lines = (paths: string[]): string => paths.map((path) => `\t${path}\n`).join('');
    const [before, after] = [missing.filter((path) => path < pathOf(first)), missing.filter((path) => path > pathOf(first))];
    return [
      [first.start, `(\n${lines(before)}\t`],
      [endOfLineAt(source.text, first.end), `\n${lines(after)})`],
    ];
  }
  const gap = specs.findIndex((spec, index) => index > 0 && /\n\s*\n/.test(source.text.slice(specs[index - 1]?.end, spec.start)));
  const group = specs.slice(0, gap === -1 ? undefined : gap).filter(({ parent }) => parent === first.parent);
  return missing.map((path) => {
    const previous = group.findLast((spec) => pathOf(spec) < path);
    return [endOfLineAt(source.text, previous?.end ?? (first.parent?.start ?? 0) + 1), `\n\t${path}`];
  });
}

function importBlock(paths: string[]): string {
  return paths.length === 1 ? `import ${paths[0]}` : `import (\n${paths.map((path) => `\t${path}\n`).join('')})`;
}

function insertions(tests: WrittenTest[], imports: string[], file: Parsed): Insertion[] {
  const { source, root } = file;
  const present = root.parts.filter((part) => /^func Test/.test(part.text));
  const placed = tests.map((test): Insertion => {
    const after =
      present.findLast(({ text }) => mentions(text, test.subject) > 0) ?? root.children.findLast(({ named }) => named);
    return [endOfLineAt(source.text, after?.end ?? 0), `\n\n${test.source}`];
  });
  const paths = imports.filter((line) => !line.startsWith('package '));
  return [...importInsertions(paths, file), ...placed];
}

/** A path may come with or without `import`, its quotes or a group's brackets. */
function importsIn(statement: string): ImportLine[] {
  if (/^\s*package\b/.test(statement)) return [{ line: statement.trim(), name: undefined }];
  const text = statement.includes('"') ? statement.replace(/^\s*import\b/, '') : `"${statement.trim()}"`;
  return [...text.matchAll(/(?:([\w.]+) +)?"([^"]+)"/g)].map(([line, alias, path = '']) => {
    const name = alias ?? /([^/]+?)([./]v\d+)?$/.exec(path)?.[1] ?? '';
    return { line, name: /^[A-Za-z]\w*$/.test(name) ? name : undefined };
  });
}

export const proving: Proving = {
  parse: ({ text }) => parseGo(text),
  frameworks: ['go test'],
  targets,
  literal,
  call,
  evaluator,
  impure: /\btime\.(Now|Since|Until)\b|\btimeNow\(|\brand(er)?\b|\bos\.(Get\w+|Hostname|TempDir)|\bnet\.Interfaces/,
  newTestFile: (source) => source.replace(/\.go$/, '').replace(FOR_ONE_PLATFORM, '$&_cases') + '_test.go',
  canHold: (testFile, source) => posix.dirname(testFile) === posix.dirname(source),
  write,
  importsIn,
  fileWith: ({ source, imports: [clause, ...paths] }) => `${clause}\n\n${importBlock(paths)}\n\n${source}\n`,
  insertions,
  formatter: () => 'gofmt',
  show: (value) => show(value),
  showCall: (made, target) => joinSteps(showSteps(made, target)),
};
