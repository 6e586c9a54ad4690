import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Source } from '../../server/src/syntax/source.ts';
import { planted } from '../support/mutants.ts';

/** Each has `xx` on the line of a mutant, before it. */
const CLEAN = {
  'a.js': "function f(a) {\n  if (a > 1) {\n    return g('xx', a + 2);\n  }\n}\n",
  'a.ts': "function f(a: number) {\n  if (a > 1) {\n    return g('xx', a + 2);\n  }\n}\n",
  'a.py': "def f(a):\n  if a > 1:\n    return g('xx', a + 2)\n  return 0\n",
  'a.go': 'package a\n\nfunc f(a int) int {\n  if a > 1 {\n    return g("xx", a+2)\n  }\n  return 0\n}\n',
  'a.rb': "def f(a)\n  if a > 1\n    g('xx', a + 2)\n  end\nend\n",
  'a.c': 'int f(int a) {\n  if (a > 1) {\n    return g("xx", a + 2);\n  }\n  return 0;\n}\n',
};
const FORMS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a byte-order mark': (text) => `\uFEFF${text}`,
  tabs: (text) => text.replaceAll('  ', '\t\t'),
  'no final newline': (text) => text.trimEnd(),
  emoji: (text) => text.replace('xx', '🐎'),
  CJK: (text) => text.replace('xx', '馬場'),
  'Latin-1': (text) => Buffer.from(text.replace('xx', 'éé'), 'latin1'),
};

describe('a file as people save it', () => {
  for (const [path, clean] of Object.entries(CLEAN)) {
    for (const [form, save] of Object.entries(FORMS)) {
      it(`${path} with ${form}`, async () => {
        const [expected, actual] = [await planted(path, clean), await planted(path, save(clean))];
        const places = ({ mutants }) => mutants.map(({ operator, location }) => ({ operator, location }));
        assert.ok(expected.mutants.some(({ original }) => original === '+'));
        assert.deepEqual(places(actual), places(expected));
        assert.deepEqual(actual.source.encode(actual.source.text), Buffer.from(save(clean)));
      });
    }
  }
});

describe('any source', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r\n', '\r', '\t', 'é', '馬', '🐎', '\uFEFF', '\u2028') });

  it('turns each offset into its line and column, and back', () => {
    const roundTrip = fc.property(texts, (text) => {
      const source = new Source('a.js', Buffer.from(text));
      for (let offset = 0; offset <= source.text.length; offset++) {
        const lines = source.text.slice(0, offset).split('\n');
        const position = { line: lines.length, column: lines.at(-1).length + 1 };
        assert.deepEqual([source.positionAt(offset), source.offsetAt(position)], [position, offset]);
      }
    });
    fc.assert(roundTrip, { seed: 1, numRuns: 300 });
  });

  it('is written back byte for byte', () => {
    const roundTrip = fc.property(fc.oneof(texts, fc.uint8Array()), (content) => {
      const source = new Source('a.js', Buffer.from(content));
      assert.deepEqual(source.encode(source.text), Buffer.from(content));
    });
    fc.assert(roundTrip, { seed: 1, numRuns: 500 });
  });
});
