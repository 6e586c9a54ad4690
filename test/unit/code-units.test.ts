import assert from 'node:assert/strict';
import { codeUnitsOf } from '../../server/src/mutation/code-units.ts';
import { planted } from '../support/mutants.ts';

/** The units whose hashes differ between two versions of a file. */
async function changedBy(path, before, from, to) {
  assert.ok(before.includes(from));
  const [old, now] = await Promise.all(
    [before, before.replace(from, to)].map(async (text) => codeUnitsOf(await planted(path, text))),
  );
  const functions = [...now.functions].filter(([name, { hash }]) => old.functions.get(name)?.hash !== hash);
  return [...(old.topLevel === now.topLevel ? [] : ['top']), ...functions.map(([name]) => name.split(' ')[0])].join();
}

const FILES = {
  'a.js': [
    '// Why.\nconst LIMIT = 5;\nfunction f(n = 1) {\n  return n > LIMIT;\n}\nfunction g() {\n  return `a ${1} b`;\n}\n',
    [
      ['// Why.', '/** How. */', ''],
      ['n > LIMIT', 'n  >\n LIMIT /* so */', ''],
      ['n > LIMIT', 'n >= LIMIT', 'f'],
      ['  return n', '  g();\n  return n', 'f'],
      ['} b', '}  b', 'g'],
      ['= 5', '= 6', 'top'],
      ['n = 1', 'n = 2', 'top'],
      ['// Why.', '/** @jsx h */', 'top'],
    ],
  ],
  'a.py': [
    'def f(n):\n    if n:\n        a()\n    b()\n\ndef g():\n    return "a b"\n',
    [
      ['a()', 'a()  # so', ''],
      ['    b()', '        b()', 'f'],
      ['a b', 'a  b', 'g'],
      ['def g', '@cache\ndef g', 'top'],
    ],
  ],
  'a.rb': [
    '# Why.\ndef f(n)\n  n + 1\nend\n',
    [
      ['+', '-', 'f'],
      ['# Why.', '# frozen_string_literal: true', 'top'],
    ],
  ],
  'a.go': [
    'package a\n\n// Why.\nvar page string\n\nfunc f(n int) int {\n\treturn n + 1\n}\n',
    [
      ['// Why.', '// How.', ''],
      ['// Why.', '//go:embed page.html', 'top'],
      ['+', '-', 'f'],
    ],
  ],
  'a.c': [
    '#define N 1\nint f(int n) {\n  return n + N;\n}\n',
    [
      ['N 1', 'N 2', 'top'],
      ['+', '-', 'f'],
    ],
  ],
};

describe('what an edit changes', () => {
  for (const [path, [text, edits]] of Object.entries(FILES))
    for (const [from, to, expected] of edits)
      it(`${path}: ${JSON.stringify(from)} to ${JSON.stringify(to)} changes ${expected || 'nothing'}`, async () =>
        assert.equal(await changedBy(path, text, from, to), expected));
});
