import assert from 'node:assert/strict';
import { languageOf } from '../../server/src/languages/registry.ts';
import { isSameModel } from '../../server/src/models/model.ts';
import { fitted } from '../../server/src/models/writer-fit.ts';
import { writerQuestion } from '../../server/src/models/writer-question.ts';
import { draftsIn } from '../../server/src/models/writer-reply.ts';
import { plantFile } from '../../server/src/mutation/plant.ts';
import { problemWith } from '../../server/src/proof/placeable.ts';
import { withTests } from '../../server/src/proof/placing.ts';
import { Source } from '../../server/src/syntax/source.ts';

const sourceOf = (path, text) => new Source(path, Buffer.from(text));
const testOf = (before, code, imports = []) => ({ name: '', subject: '', source: code, imports, insertions: [{ before, code }] });

describe("a model's insertion", () => {
  const PYTHON = 'class TestA:\n    @mark(\n        1,\n    )\n    def test_a(self):\n        pass\n\n\nclass TestB:\n    pass\n';
  const METHOD = '    def test_new(self):\n        pass';
  const rows = [
    [
      'goes above the decorators of its line',
      't.py',
      PYTHON,
      '    def test_a(self):',
      METHOD,
      PYTHON.replace('    @mark', `${METHOD}\n\n    @mark`),
    ],
    [
      'ends the class before its line',
      't.py',
      PYTHON,
      'class TestB:',
      METHOD,
      PYTHON.replace('pass\n\n\n', `pass\n\n${METHOD}\n\n\n`),
    ],
    [
      'takes a closing line for the last',
      't.js',
      'a(() => {\n});\nb(() => {\n  x();\n});\n',
      '});',
      '  y();',
      'a(() => {\n});\nb(() => {\n  x();\n  y();\n});\n',
    ],
    ["keeps the file's line ends", 't.js', 'a();\r\n', null, 'it(() => {\n});', 'a();\r\n\r\nit(() => {\r\n});\r\n'],
  ];
  for (const [title, path, text, before, code, expected] of rows)
    it(title, async () => assert.equal((await withTests(path, sourceOf(path, text), [testOf(before, code)])).text, expected));

  it('may not replace a test of the same name, or end one early', async () => {
    const problemOf = (before, code) => problemWith({ file: 't.py', test: testOf(before, code) }, sourceOf('t.py', PYTHON));
    assert.match(
      await problemOf('class TestB:', METHOD.replace('new', 'a').replace('pass', 'run()')),
      /name of a test that is already there/,
    );
    assert.match(await problemOf('        pass', '        return'), /cut an existing test short/);
    assert.equal(await problemOf('class TestB:', METHOD), undefined);
  });
});

describe("the writer's reply", () => {
  it('gives each test the helpers and the imports that it uses, and no others', async () => {
    const entry = (gaps, code, imports = []) => ({ gaps, code, imports, file: 't.js', before: null });
    const tests = [
      entry([], 'function order() {\n  return build();\n}'),
      entry([1], "it('one', () => order());"),
      entry([2], "it('two', () => parse());", ["import { build, parse } from './lib';"]),
    ];
    const task = { source: { path: 'lib.js' }, tests: [{ path: 't.js' }], helpers: [] };
    const { drafts } = await draftsIn({ tests }, { task, gaps: [{ members: [] }, { members: [] }] }, 'a', () => '');
    assert.deepEqual(
      drafts.map(({ test }) => [test.name, test.insertions.length, test.imports]),
      [
        ['one', 2, ["import { build } from './lib';"]],
        ['two', 1, ["import { parse } from './lib';"]],
      ],
    );
  });
});

describe("the writer's question", () => {
  it('shrinks in steps to fit, and always holds every diff', async () => {
    const numbers = Array.from({ length: 40 }, (_, index) => index);
    const source = sourceOf('lib.js', numbers.map((n) => `function f${n}(a) {\n  return a + ${n};\n}\n`).join(''));
    const test = sourceOf('t.js', numbers.map((n) => `it('case ${n}', () => {\n  ${'check();'.repeat(30)}\n});\n`).join(''));
    const language = languageOf('lib.js');
    const file = await plantFile({ source, language });
    const testFiles = [{ source: test, declared: await language.testsIn(test) }];
    const material = { file, testFiles, language: 'JS', runBy: 'mocha', helpers: [], accepted: [] };
    const gaps = ['f1', 'f30'].map((name) => ({
      kind: 'unreached',
      message: '',
      attempts: [],
      tests: ['t.js::case 33'],
      faults: [{ line: 1, diff: `- diff of ${name}` }],
      members: file.mutants.filter((each) => each.function === name),
    }));
    const askedWithin = (room) =>
      fitted(material, gaps, { longReply: { room, tokens: 1000 } }).map(({ task }) => writerQuestion(task).user);

    const [whole, fewerTests, byFunction] = [100_000, 8000, 3500].map(askedWithin);
    assert.deepEqual([whole.length, fewerTests.length, byFunction.length], [1, 1, 2]);
    assert.ok(whole[0].includes('case 39'));
    assert.ok(fewerTests[0].includes('case 33') && !fewerTests[0].includes('case 39') && fewerTests[0].includes('f39'));
    assert.ok(byFunction[1].includes('91: function f30') && !byFunction[1].includes('f39'));
    for (const questions of [whole, fewerTests, byFunction]) assert.match(questions.join(), /diff of f1\n[^]*diff of f30\n/);
  });
});

describe("an agent's model", () => {
  const agent = (alias) => ({ id: `claude/${alias}`, name: `claude/${alias}`, family: 'claude', alias });
  const opus = { id: 'claude-opus-5', name: 'claude-opus-5', family: 'claude' };

  it('counts as any model that it may turn out to be', () => {
    assert.deepEqual(
      ['', 'opus', 'haiku'].map((alias) => isSameModel(agent(alias), opus)),
      [true, true, false],
    );
    assert.ok(!isSameModel(agent(''), { id: 'gpt-5', name: 'gpt-5', family: 'gpt' }));
  });
});
