// Deleting code is a change, and so is weakening a test.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { needsJail } from '../support/needs.ts';
import { assertRefused, codesOf, mutantOf } from '../support/project.ts';
import { Shop } from '../support/shop.ts';

const GUARD = "  if (!user.admin) throw new Error('forbidden');\n";
const ASSERTION = '  assert.throws(() => close({ admin: false }, []), /forbidden/);\n';
const REFUSES = `it('refuses others', () => {\n${ASSERTION}});\n`;
const SINCE = ['--since', 'main'];

function shopWithGuard(tests = REFUSES) {
  return new Shop({
    'src/till.js': `exports.close = function close(user, sales) {\n${GUARD}  return sales.length;\n};\n`,
    'test/till.spec.js': `const assert = require('node:assert');
const { close } = require('../src/till');
it('counts the sales', () => assert.equal(close({ admin: true }, [1, 2]), 2));
${tests}`,
  });
}

describe('a change that deletes', () => {
  needsJail();

  it('a guard has its failing test reported', async () => {
    assertRefused(await shopWithGuard().edit('src/till.js', GUARD, '').audit(SINCE), 'failing-tests', /refuses others/);
  });

  it('a guard and its test needs review, and says so', async () => {
    const shop = shopWithGuard().edit('src/till.js', GUARD, '').edit('test/till.spec.js', REFUSES, '');
    const { exitCode, stdout } = await shop.corral(['audit', '--no-prove', ...SINCE]);
    assert.equal(exitCode, 1);
    assert.match(stdout, /removes the guard `if \(!user.admin\).* from `close`.* its test, "refuses others", was removed/);
    assert.doesNotMatch(stdout, /well guarded|No gap was found/);
  });

  it('a guard that had no test names it', async () => {
    const { exitCode, stdout } = await shopWithGuard('')
      .edit('src/till.js', GUARD, '')
      .corral(['audit', ...SINCE]);
    assert.equal(exitCode, 0);
    assert.match(stdout, /removes the guard `if \(!user.admin\)/);
  });

  it('only an assertion has weakened the tests', async () => {
    const verdict = await shopWithGuard()
      .edit('test/till.spec.js', ASSERTION, '')
      .audit([...SINCE, '--min-kill-rate', '0']);
    assert.deepEqual(codesOf(verdict.reasons), ['tests-weakened']);
    assert.ok(verdict.change.weakened.includes(mutantOf(verdict, `${GUARD.trim()} →`).id));
  });

  it('a whole file has the tests run', async () => {
    const shop = shopWithGuard();
    rmSync(join(shop.path, 'src/till.js'));
    assertRefused(await shop.audit(SINCE), 'failing-tests', /deletes src\/till.js/);
  });
});
