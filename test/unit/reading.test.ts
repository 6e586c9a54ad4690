import assert from 'node:assert/strict';
import { Drift } from '../../server/src/workspace/drift.ts';
import { javascript } from '../../server/src/languages/javascript/index.ts';
import { hostFrom } from '../../server/src/proof/growth/host.ts';
import { Source } from '../../server/src/syntax/source.ts';
import { firstTestFor } from '../../server/src/workspace/tests.ts';
import { Project } from '../support/project.ts';
import { holds } from '../../server/src/proof/placing.ts';
import { readSuiteOutput } from '../../server/src/commands/fakes/suite-output.ts';

describe("a plain suite's output", () => {
  const JUNIT =
    '<testsuite><testcase name="a"/><testcase name="b"><failure/></testcase><testcase name="c"><skipped/></testcase><testcase name="d"><error/></testcase></testsuite>';
  for (const [format, output, expected] of [
    [
      'TAP',
      '1..4\r\nok 1 - a # time=2ms\r\nnot ok 2 - b\r\nok 3 - c # SKIP\r\nok 4\r\n',
      { passed: 2, failed: 1, names: ['a', 'test 4'] },
    ],
    ['TAP with no plan', 'ok 1 a\nnot ok 2 b\n', { passed: 1, failed: 1, names: ['a'] }],
    [
      'two TAP streams',
      'ok 1 a\n1..1\nTAP version 13\n1..2\n    ok 1 b\nnot ok 2 c\n',
      { passed: 2, failed: 1, names: ['a', 'b'] },
    ],
    ['TAP with an escaped name', '1..1\nok 1 - issue \\#3\n', { passed: 1, failed: 0, names: ['issue #3'] }],
    ['JUnit', `noise\n${JUNIT}`, { passed: 1, failed: 2, names: ['a'] }],
    ['the last totals', 'PASS: a\nPASS=0 FAIL=0\nPASS=1 FAIL=12\n', { passed: 1, failed: 12, names: ['a'] }],
    ['totals that the names do not match', 'PASS: a\nPASS=2 FAIL=0\n', { passed: 2, failed: 0, names: [] }],
    ['TAP whose tests have no numbers', '1..1\nok a\n', { passed: 1, failed: 0, names: ['a'] }],
    ['JUnit with one test', '<testsuite><testcase name="a"/></testsuite>', { passed: 1, failed: 0, names: ['a'] }],
    ['anything else', 'all ok\n', undefined],
  ])
    it(format, () => assert.deepEqual(readSuiteOutput(output), expected));
});

describe('an edited text', () => {
  const at = (first, last = first) => ({ start: { line: first, column: 2 }, end: { line: last, column: 3 } });
  const drift = new Drift('a\nb\nc\nd\ne', 'new\na\nb\nbetween\nc\nchanged\ne');

  it('moves a place with its line', () => {
    assert.deepEqual(drift.follow(at(1, 2)), { start: { line: 1, character: 1 }, end: { line: 2, character: 2 } });
    assert.equal(drift.follow(at(5)).start.line, 6);
  });

  it('loses a place that was changed, and stretches one that was split', () =>
    assert.deepEqual([drift.follow(at(4)), drift.follow(at(2, 3)).end.line], [undefined, 4]));

  it('says whether the lines of a place are as they were', () =>
    assert.deepEqual(
      [at(1, 2), at(2, 3), at(4)].map((each) => drift.isUntouched(each)),
      [true, false, false],
    ));

  it('follows words through a formatter', () => {
    const location = { start: { line: 1, column: 8 }, end: { line: 1, column: 11 } };
    assert.deepEqual(new Drift('return a+b;', '  return a +\n    b; // Sum.').follow(location), {
      start: { line: 0, character: 9 },
      end: { line: 1, character: 5 },
    });
  });

  it('follows nothing through too many edits', () => {
    const many = Array.from({ length: 3000 }, (_, index) => index).join('\n');
    assert.equal(new Drift('a', `a\n${many}`).follow(at(1)), undefined);
  });

  it('is no edit if only its line ends or byte-order mark differ', () =>
    assert.ok(new Drift('\uFEFFa\r\nb', 'a\nb').isUntouched(at(1, 2))));
});

describe('a test that is already in its file', () => {
  const source = "it('trims', () => trim(' a', 1));";
  it('is known through a formatter', () => assert.ok(holds('it(\n  "trims",\n  () => trim(" a", 1),\n)\n', { source })));
  it('is not one whose strings differ in their spaces', () => assert.ok(!holds(source.replace("' a'", "'a '"), { source })));
});

describe('a test that a proof may grow from', () => {
  for (const start of ['', 'await ', 'void '])
    it(`may begin with "${start}test("`, async () => {
      const text = `${start}test('adds', () => {\n  assert.equal(add(1, 2), 3);\n});`;
      const { whole, steps } = await hostFrom(text, 'a.test.js', javascript);
      assert.deepEqual([whole.text, steps.map(({ action }) => action.text)], [text, ['add(1, 2)']]);
    });
});

describe('a first test', () => {
  for (const [manifest, line] of [
    ['{ "description": "javascript for bootstrap" }', "const { test } = require('node:test');"],
    ['{ "devDependencies": { "tape": "5" } }', "const test = require('tape');"],
    ['{ "devDependencies": { "tap": "21" } }', "const { test } = require('tap');"],
  ])
    it(`begins with ${line}`, async () => {
      const { path } = new Project(undefined, { 'package.json': manifest });
      const source = new Source('half.js', Buffer.from('exports.half = (n) => n / 2;\n'));
      assert.ok((await firstTestFor(source, path, () => undefined)).text.split('\n').includes(line));
    });
});
