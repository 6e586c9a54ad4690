import assert from 'node:assert/strict';
import { unchangedTests } from '../../server/src/workspace/unchanged-tests.ts';

const AUDITED = `import shop

LIMIT = 5


class TestShop:
    @slow
    def test_a(self):
        assert shop.a()

    def test_b(self):
        assert shop.b()
`;

describe('the tests that a check may leave out', () => {
  const file = 'test_shop.py';
  const layer = {
    tests: new Map([[file, AUDITED]]),
    verdict: { tests: ['test_a', 'test_b'].map((name) => ({ id: `${file}::TestShop::${name}`, file })) },
  };
  for (const [what, text, names] of [
    [
      'a new test and its import',
      `import os\n${AUDITED}\n    @slow\n    def test_c(self):\n        assert os\n`,
      ['test_a', 'test_b'],
    ],
    ['an assertion more', `${AUDITED}        assert shop.c()\n`, ['test_a']],
    ['a changed decorator', AUDITED.replace('@slow', '@quick'), ['test_b']],
    ['a changed constant', AUDITED.replace('5', '6'), []],
  ])
    it(`after ${what}`, async () =>
      assert.deepEqual(
        (await unchangedTests(layer, file, text)).map(({ name }) => name.replace('TestShop::', '')),
        names,
      ));
});
