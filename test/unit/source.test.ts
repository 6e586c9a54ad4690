import assert from 'node:assert/strict';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { editsFor } from '../../server/src/proof/apply.ts';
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
  'Windows-1252': (text) => iconv.encode(text.replace('xx', '€”'), 'windows-1252'),
  'a byte-order mark and one stray byte': (text) =>
    Buffer.from(Buffer.from(`\uFEFF${text.replace('xx', 'é~')}`).map((byte) => (byte === 0x7e ? 0xe9 : byte))),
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

describe('a file that is not UTF-8', () => {
  const listed = ({ mutants }) =>
    mutants.map(({ id, location, original, replacement }) => ({ id, location, original, replacement }));
  for (const [path, encoding, text] of [
    ['a.js', 'latin1', "function café(a) {\n  return a > 1 ? 'été' : 'où';\n}\n"],
    ['a.py', 'cp1252', "# -*- coding: cp1252 -*-\ndef f(a):\n  return '€' if a > 1 else '“”'\n"],
    // The second byte of each of these is a backslash.
    ['a.py', 'shift_jis', "#!/usr/bin/python\r\n# coding: shift_jis\r\ndef 表(a):\r\n  return '能' if a > 1 else 'ソ'\r\n"],
    ['a.rb', 'windows-31j', '# encoding: Windows-31J\ndef f(a)\n  a > 1 ? "能" : "表"\nend\n'],
  ]) {
    it(`${path} in ${encoding} has the mutants of its UTF-8 form, and keeps its bytes`, async () => {
      const [expected, actual] = [await planted(path, text), await planted(path, iconv.encode(text, encoding))];
      assert.ok(expected.mutants.length > 2);
      assert.deepEqual(listed(actual), listed(expected));
      assert.deepEqual(actual.source.encode(text.replace('>', '<')), iconv.encode(text.replace('>', '<'), encoding));
    });
  }

  it('knows only the characters that it holds or declares', () => {
    const known = (head) =>
      ['é', 'ü', '€', '\uFFFD'].filter((each) => new Source('a', Buffer.from(`${head}é`, 'latin1')).canEncode(each));
    assert.deepEqual(['', '# coding: latin-1\n', '# coding: cp1252\n', '# coding: none\n'].map(known), [
      ['é'],
      ['é', 'ü'],
      ['é', 'ü', '€'],
      ['é'],
    ]);
  });

  it('takes no proof with a character that it cannot hold', async () => {
    const test = new Source('a.test.js', Buffer.from('// é\n', 'latin1'));
    const proof = { file: test.path, source: "it('€', () => {});", imports: [], kills: ['abc'] };
    await assert.rejects(
      editsFor(import.meta.dirname, [proof], () => test),
      /a\.test\.js is not UTF-8.*mutant abc/,
    );
  });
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
    const pieces = fc.constantFrom('é', '\uE000', '\uFEFF', '🐎', '# coding: sjis\n', [0xe9], [0xc3], [0xa9], [0xed, 0xa0, 0x80]);
    const mixed = fc.array(pieces).map((each) => Buffer.concat(each.map((piece) => Buffer.from(piece))));
    const roundTrip = fc.property(fc.oneof(texts, fc.uint8Array(), mixed), (content) => {
      const source = new Source('a.js', Buffer.from(content));
      assert.deepEqual(source.encode(source.text), Buffer.from(content));
      assert.ok(source.text.isWellFormed());
    });
    fc.assert(roundTrip, { seed: 1, numRuns: 500 });
  });
});
