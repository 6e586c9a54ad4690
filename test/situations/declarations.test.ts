// Where each test was declared, in files whose titles alone would mislead.
import assert from 'node:assert/strict';
import { FULL, needsJail } from '../support/needs.ts';
import { Project } from '../support/project.ts';

const TESTS = `
function checks(title, n) {
  it(title, () => assert.equal(half(n), n / 2));
}
describe('half', () => {
  const [first, second] = ['one', 'two'];
  it(first, () => assert.equal(half(2), 1));
  it(second, () => assert.equal(half(4), 2));
  checks('by a helper', 6);
});
`;
const HEAD = "const assert = require('node:assert'); const { half } = require('../half.js');";

describe("a test's place", () => {
  needsJail();
  // Only a stack shows who called the helper.
  for (const [command, head, lineOfHelper] of [
    ['mocha', HEAD, 9],
    ['jest', HEAD, 9],
    [
      'vitest run',
      "import assert from 'node:assert'; import { describe, it } from 'vitest'; import { half } from '../half.js';",
      3,
    ],
    ['node --test', `${HEAD} const { describe, it } = require('node:test');`, 3],
  ].slice(0, FULL ? undefined : 1))
    it(`is the one that ${command} saw`, async () => {
      const { tests, notes } = await new Project(undefined, {
        'package.json': JSON.stringify({ scripts: { test: command } }),
        'half.js': `${head.startsWith('import') ? 'export const half' : 'exports.half'} = function half(n) {\n  return n / 2;\n};\n`,
        'test/half.test.js': head + TESTS,
      }).audit();
      assert.deepEqual(notes, []);
      assert.deepEqual(Object.fromEntries(tests.map(({ name, location }) => [name, location.start.line])), {
        'half > one': 7,
        'half > two': 8,
        'half > by a helper': lineOfHelper,
      });
    });
});
