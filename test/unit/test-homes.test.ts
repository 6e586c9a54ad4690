// Which test file gets the test of a function that no test calls yet.
import assert from 'node:assert/strict';
import { proving } from '../../server/src/languages/python/proving/index.ts';
import { settingFor } from '../../server/src/proof/drafts.ts';

function homeAmong(...paths) {
  const parsed = (path) => ({ source: { path, text: '' } });
  const context = { proving, sources: [parsed('app/_text.py')], targets: [], tests: paths.map(parsed) };
  return settingFor({ name: 'is_blank', file: 'app/_text.py' }, context).path;
}

describe("a new test's home", () => {
  it('is the file that is named after its module, private or not', () =>
    assert.equal(homeAmong('tests/main_test.py', 'tests/unit/text_test.py'), 'tests/unit/text_test.py'));

  it('or else a new file, named as its neighbours are', () =>
    assert.deepEqual(
      [homeAmong('tests/main_test.py'), homeAmong('tests/test_main.py')],
      ['tests/text_test.py', 'tests/test_text.py'],
    ));
});
