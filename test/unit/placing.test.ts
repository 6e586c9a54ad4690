import assert from 'node:assert/strict';
import { withTests } from '../../server/src/proof/placing.ts';
import { Source } from '../../server/src/syntax/source.ts';

const placed = async (path, text, tests) => (await withTests(path, new Source(path, Buffer.from(text)), tests)).text;

describe('several tests placed at once', () => {
  it('go into their own blocks, each once, with one import line for a module', async () => {
    const testOf = (subject, name) => ({
      name,
      subject,
      source: `it('${name}', () => ${subject}());`,
      imports: [`import { ${subject} } from './m.js';`],
    });
    const block = (subject, ...names) =>
      `describe('${subject}', () => {\n${names.map((name) => `  ${testOf(subject, name).source}\n`).join('\n')}});\n`;
    const tests = [testOf('b', 'two'), testOf('a', 'three'), testOf('b', 'four'), testOf('b', 'two'), testOf('a', 'old')];
    assert.equal(
      await placed('m.test.js', `import 'setup';\n${block('a', 'old')}${block('b', 'one')}`, tests),
      `import 'setup';\nimport { b, a } from './m.js';\n${block('a', 'old', 'three')}${block('b', 'one', 'two', 'four')}`,
    );
  });

  it('share one new class, if they are methods and the file has none', async () => {
    const testOf = (name) => ({ name, subject: 'fee', source: `def ${name}(self):\n    fee()`, imports: [] });
    const text = await placed('test_m.py', 'from m import fee\n', [testOf('test_a'), testOf('test_b')]);
    assert.equal(text.match(/^import unittest$/gm).length, 1);
    assert.match(
      text,
      /\n\n\nclass FeeTest\(unittest.TestCase\):\n {4}def test_a\(self\):\n {8}fee\(\)\n\n {4}def test_b\(self\):\n {8}fee\(\)\n$/,
    );
  });

  it("keep Go's imports in order", async () => {
    const testOf = (name, path) => ({ name, subject: 'F', source: `func ${name}() {}`, imports: ['package m', path] });
    const tests = [testOf('TestA', '"reflect"'), testOf('TestB', '"math"')];
    const text = await placed('m_test.go', 'package m\n\nimport (\n\t"testing"\n)\n', tests);
    assert.match(text, /import \(\n\t"math"\n\t"reflect"\n\t"testing"\n\)\n\nfunc TestA\(\) \{\}\n\nfunc TestB\(\) \{\}\n$/);
  });
});
