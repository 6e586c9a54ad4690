// Runs of chosen tests may leave out unrelated files, and start after the session's fixtures. Neither may change an outcome.
import assert from 'node:assert/strict';
import { itInFull, needsLinux } from '../support/needs.ts';
import { assertOutcomes, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';

async function auditWithLog(files, args = []) {
  const env = { ...withPytest.env, NODE_DEBUG: 'corral' };
  const { stdout, stderr } = await new Project(undefined, files).corral(['audit', '--json', '--no-prove', ...args], { env });
  return { verdict: JSON.parse(stdout), log: stderr };
}

describe('a suite of many files in one process', () => {
  needsLinux();
  needsPytest();

  const python = {
    'limits.py': 'LOW = 1\nHIGH = 8\nWIDE = 30\nTALL = 50\n',
    'shop.py': 'from limits import HIGH as MOST\n',
    'test_limits.py': 'import limits\n\ndef test_low():\n    assert limits.LOW == 1\n',
    'test_shop.py':
      'import pytest\nimport shop\n\n@pytest.mark.parametrize("n", range(9))\ndef test_fits(n):\n    assert shop.MOST == 8\n',
  };
  const mocha = {
    'package.json': '{ "scripts": { "test": "mocha" } }',
    'limits.js': 'module.exports = { LOW: 1, HIGH: 8, WIDE: 30, TALL: 50 };\n',
    'shop.js': "exports.MOST = require('./limits.js').HIGH;\n",
    'test/a.js': "const { LOW } = require('../limits.js');\nit('low', () => require('node:assert').equal(LOW, 1));\n",
    'test/b.js':
      "const { MOST } = require('../shop.js');\nfor (let n = 0; n < 9; n++) it(`fits ${n}`, () => require('node:assert').equal(MOST, 8));\n",
  };

  for (const [source, files] of Object.entries({ 'limits.py': python, 'limits.js': mocha }))
    it(`tries the near files first, and still finds a kill in a far one: ${source}`, async () => {
      const { verdict, log } = await auditWithLog(files, [source]);
      assertOutcomes(verdict, { '1 → 0': 'killed', '8 → 9': 'killed', '30 → 31': 'survived', '50 → 51': 'survived' });
      assert.match(log, / ms try (to the end )?\w+ \[\d\d?\] 1 tests: ok/);
      assert.match(log, / ms try to the end \w+ \[\d+,[\d,]+\] /);
    });

  it('runs the near files to the end, where a hook may see what one of two masking mutants does', async () => {
    const { verdict } = await auditWithLog(
      {
        'pool.py': 'held = []\n\ndef use():\n    held.append(1)\n    held.clear()\n    return 1\n',
        'conftest.py': 'import atexit, os, pool\natexit.register(lambda: pool.held and os._exit(1))\n',
        'test_pool.py': 'import pool\n\ndef test_use():\n    assert pool.use()\n',
        'test_far.py': [1, 2, 3, 4, 5, 6].map((n) => `def test_${n}(): pass\n`).join(''),
      },
      ['pool.py'],
    );
    assertOutcomes(verdict, { 'held.clear() → pass': 'killed', 'held.append(1) → pass': 'survived' });
  });

  it('loads every file where a far one changes what the near tests do', async () => {
    const { verdict } = await auditWithLog(
      {
        'mode.py': 'import os\n\ndef size():\n    if "WIDE" in os.environ:\n        return 5\n    return 2 + 3\n',
        'test_a.py': `import os\nos.environ["WIDE"] = "1"\n${[1, 2, 3].map((n) => `def test_${n}(): pass\n`).join('')}`,
        'test_mode.py': 'from mode import size\n\ndef test_size():\n    assert size() == 5\n',
      },
      ['mode.py'],
    );
    assertOutcomes(verdict, { '5 → 6': 'killed', '+ → -': 'uncovered' });
  });
});

describe("a session's fixture that is slow to set up", () => {
  needsLinux();
  needsPytest();

  const projectWith = (setUp, test) => ({
    'codec.py': 'def shift():\n    return 3\n\ndef is_big(n):\n    return n * 2 > 10\n',
    'test_codec.py': `import time\nimport pytest\nfrom codec import is_big, shift\n
@pytest.fixture(scope="session")\ndef stored(tmp_path_factory):\n    time.sleep(0.05)\n    return ${setUp}\n
def test_uses(stored):\n    ${test}\n    assert is_big(9) and not is_big(1)\n\ndef test_other(): pass\n`,
  });

  it('is set up once, but in each run for a mutant that it reaches', async () => {
    const { verdict, log } = await auditWithLog(projectWith('shift()', 'assert stored - shift() == 0'));
    assertOutcomes(verdict, { '3 → 4': 'survived', '> → <=': 'killed', '10 → 11': 'survived' });
    assert.match(log, / ms try tests after fixtures .*\[\d/);
  });

  itInFull('is set up once though it prints and logs', async () => {
    const setUp = 'print("ready") or __import__("logging").warning("ready")';
    assert.match((await auditWithLog(projectWith(setUp, 'pass'))).log, /after fixtures/);
  });

  it('is set up in each run if it makes a folder, which the runs would share', async () => {
    const { verdict, log } = await auditWithLog(projectWith('tmp_path_factory.mktemp("data")', '(stored / "once").mkdir()'));
    assertOutcomes(verdict, { '* → /': 'killed', '2 → 3': 'survived' });
    assert.doesNotMatch(log, /after fixtures/);
  });
});
