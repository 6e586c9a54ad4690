import assert from 'node:assert/strict';
import { withoutPlainComments } from '../../server/src/mutation/code-text.ts';

function codeOf(text) {
  const comments = [...text.matchAll(/\/\/.*|\/\*[^]*?\*\/|#.*/g)].map(({ 0: own, index }) => ({
    start: index,
    end: index + own.length,
  }));
  return withoutPlainComments({ source: { text }, outline: { comments } });
}

describe('a file without its plain comments', () => {
  for (const [text, code] of [
    ['// why\n// and how\na();\n', 'a();\n'],
    ['if x:\n    # why\n    a()  # so\n', 'if x:\n    a()\n'],
    ['/**\n * Adds.\n * @param a\n */\r\nadd();\r\n', 'add();\r\n'],
    ['return/* so */a;\n'],
    ['//go:embed page.html\nvar page string\n'],
    ['# frozen_string_literal: true\nA = 1\n'],
    ['/** @jsx h */\na();\n'],
    ['// int one() { return 1; }\nimport "C"\n'],
  ])
    it(JSON.stringify(text), () => assert.equal(codeOf(text), code ?? text));
});
