/** Writes a C test as a function of the test file, with that file's own kind of assertion, and calls it from `main`. */
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import type { Source } from '../../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import type { Value } from '../../../verdict/values.ts';
import { indentAt, type Insertion, mentions } from '../../editing.ts';
import { snakeCase } from '../../escapes.ts';
import type { Parsed, Proving, Target, TestCase, TestSetting, WrittenTest } from '../../proving.ts';
import { calleeOf, isFunction, nameOf, parseC } from '../grammar.ts';
import { evaluator, kindOfType, targets } from './targets.ts';
import { call, literal, show, showCall } from './values.ts';

const UNITY = { text: 'STRING', real: '', unsigned: 'UINT', signed: 'INT' };
const mainOf = (root: SyntaxNode): SyntaxNode | undefined =>
  root.findAll(isFunction).find((each) => nameOf(each).text === 'main');

/** The macro or function to which the file most often gives a single comparison. */
function assertionIn({ root }: Parsed): string {
  const names = root
    .findAll(ofType('call_expression'))
    .filter(
      (each) => /assert|check|expect|require|^ok$|^test$/i.test(calleeOf(each)) && each.field('arguments')?.parts.length === 1,
    )
    .filter((each) => each.field('arguments')?.parts[0]?.type === 'binary_expression')
    .map(calleeOf);
  return names.sort((a, b) => mentions(root.text, b) - mentions(root.text, a))[0] ?? 'assert';
}

function checkOf(invoked: string, value: Value, result: string, model: Parsed): { line: string; headers: string[] } | undefined {
  const [kind, expected] = [kindOfType(result), show(value)];
  if (!/^(string|int|float|null)$/.test(value.t) || /^-?(NaN|Inf)/.test(expected)) return undefined;
  const isUnity = /\bRUN_TEST\b/.test(model.source.text) && /\bTEST_ASSERT/.test(model.source.text);
  if (isUnity && value.t === 'null') return { line: `TEST_ASSERT_NULL(${invoked});`, headers: [] };
  if (isUnity && UNITY[kind]) return { line: `TEST_ASSERT_EQUAL_${UNITY[kind]}(${expected}, ${invoked});`, headers: [] };
  const assertion = isUnity ? 'TEST_ASSERT_TRUE' : assertionIn(model);
  const comparison = value.t === 'string' ? `strcmp(${invoked}, ${expected}) == 0` : `${invoked} == ${expected}`;
  const headers = [...(assertion === 'assert' ? ['assert.h'] : []), ...(kind === 'text' ? ['string.h'] : [])];
  return { line: `${assertion}(${comparison});`, headers };
}

function importsOf({ file, name }: Pick<Target, 'file' | 'name'>, { root, path, model }: TestSetting): string[] {
  const [header, text] = [file.replace(/c$/, 'h'), model?.source.text ?? ''];
  const isKnown = mentions(text, name) > 0 || text.includes(`${posix.basename(file, '.c')}.`);
  return isKnown || !existsSync(join(root, header)) ? [] : [`#include "${posix.relative(posix.dirname(path), header)}"`];
}

/** A new file would need a change to the build, so a test goes only into a program that is there. */
function write(test: TestCase, setting: TestSetting): WrittenTest | undefined {
  const { target, expectation } = test;
  const { model, isNew } = setting;
  const main = model && !isNew ? mainOf(model.root) : undefined;
  if (!model || !main || expectation.kind !== 'equals') return undefined;
  const check = checkOf(showCall(test.call, target), expectation.value, target.results?.[0] ?? '', model);
  if (!check) return undefined;
  const { text } = model.source;
  const stem = ['test', snakeCase(target.name), ...test.words].join('_').toLowerCase();
  const name = test.freeName(
    stem,
    (start, word) => `${start}_${word}`,
    (each) => mentions(text, each) > 0,
  );
  const indent = indentAt(model.source, main.field('body')?.parts[0] ?? main) || '    ';
  const source = `static void ${name}(void)${/\)\s*\n\{/.test(text) ? '\n' : ' '}{\n${indent}${check.line}\n}`;
  const imports = [...check.headers.map((header) => `#include <${header}>`), ...importsOf(target, setting)];
  return { name, subject: target.name, source, imports };
}

/** The calls follow the last one of a test function, in the same form. Failing that they come first among `main`'s statements. */
function callInsertions(names: string[], main: SyntaxNode, { source, root }: Parsed): Insertion[] {
  const own = root.findAll(isFunction).map((each) => nameOf(each).text);
  const statements = main.field('body')?.parts ?? [];
  const testIn = ({ text }: SyntaxNode): string | undefined =>
    /^(?:(\w+)\(\s*\)|\w+\((\w+)\));$/
      .exec(text)
      ?.slice(1)
      .find((each) => own.includes(each) && !/tear|clean|report|summar|finish|end/i.test(each));
  const [last, first] = [statements.findLast(testIn), statements.find(({ type }) => type !== 'declaration')];
  return names.map((name) => {
    if (!last) return first ? [first.start, `${name}();\n${indentAt(source, first)}`] : [main.end - 1, `${name}();\n`];
    const call = last.text.replace(new RegExp(`\\b${testIn(last)}\\b`), name);
    return [endOfLineAt(source.text, last.end), `\n${indentAt(source, last)}${call}`];
  });
}

function insertions(tests: WrittenTest[], imports: string[], file: Parsed): Insertion[] {
  const { source, root } = file;
  const [main, text] = [mainOf(root), tests.map((test) => test.source).join('\n\n')];
  const includes = root.parts.filter(ofType('preproc_include'));
  const added = imports
    .filter((line) => !source.text.includes(line))
    .map((line): Insertion => {
      const after = includes.findLast((each) => each.text.includes('<') === line.includes('<')) ?? includes.at(-1);
      return after ? [endOfLineAt(source.text, after.start), `\n${line}`] : [0, `${line}\n`];
    });
  if (tests.length === 0) return added;
  if (!main) return [...added, [source.text.length, `\n\n${text}\n`]];
  // A comment that stands right above `main` is about it.
  const before = main.parent?.children[main.parent.children.indexOf(main) - 1];
  const start =
    before?.type === 'comment' && !/\n\s*\n/.test(source.text.slice(before.end, main.start)) ? before.start : main.start;
  const names = tests.map(({ name }) => name);
  return [...added, [start, `${text}\n\n`], ...callInsertions(names, main, file)];
}

/** A new test runs only when the supervisor names it, and lists itself for the supervisor to find. */
function selectable({ text }: Source, names: string[]): string {
  const guarded = names.reduce(
    (result, name) =>
      result.replace(
        new RegExp(`void ${name}\\(void\\)\\s*\\{`),
        `$& if (!getenv("CORRAL_TEST") || __builtin_strcmp(getenv("CORRAL_TEST"), "${name}")) return; /* corral-test ${name} */`,
      ),
    text,
  );
  return `extern char *getenv(const char *);\n#line 1\n${guarded}`;
}

export const proving: Proving = {
  hasOpaqueSyntax: true,
  parse: ({ text }) => parseC(text),
  frameworks: [],
  targets,
  literal,
  call,
  evaluator,
  selectable,
  impure: /\b(time|clock|rand|random|getenv|getpid|gettimeofday|clock_gettime|localtime)\s*\(/,
  newTestFile: (source, neighbour) => neighbour ?? source.replace(/\.[ch]$/, '_test.c'),
  write,
  fileWith: ({ imports, source }) => `${imports.join('\n')}\n\n${source}\n`,
  insertions,
  show,
  showCall,
};
