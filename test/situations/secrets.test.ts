// A credential in the source stays there.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { needsJail } from '../support/needs.ts';
import { changeOf, Project } from '../support/project.ts';
import { nodeTest } from '../support/tiny.ts';

const SECRETS = ['sk_test_invented42', 'hunter2', 'pw9-of-another-file', 'env-4711-from-dotenv'];
const SOURCE = `const { DB_PASSWORD } = require('./settings.js');
const API_KEY = '${SECRETS[0]}';
exports.headers = (id) => ({ authorization: 'Bearer ' + API_KEY, id });
exports.login = function login(user, tries) {
  if (tries > 3 && user.password !== '${SECRETS[1]}') throw new Error('locked');
  return { user: user.name, url: 'db:' + DB_PASSWORD, session: 's:' + require('node:fs').readFileSync('.env', 'utf8') };
};
`;
const TESTS = `test('carries the id', () => {
  assert.equal(lib.headers(7).id, 7);
});
test('logs in', () => {
  const result = lib.login({ name: 'ada' }, 1);
  assert.equal(result.user, 'ada');
});`;

describe('a credential in the source', () => {
  needsJail();

  it('is not mutated, is in no record, report or written test, and the record replays', async () => {
    const project = new Project(undefined, {
      ...nodeTest(SOURCE, TESTS),
      'settings.js': `exports.DB_PASSWORD = '${SECRETS[2]}';\n`,
      '.env': `SESSION_SECRET=${SECRETS[3]}`,
      '.gitignore': '.env\n',
    });
    const verdict = await project.audit(['lib.js'], { prove: true });
    assert.ok(!verdict.mutants.some(({ original }) => /^'\*+'$/.test(original)), verdict.mutants.map(changeOf).join('\n'));
    assert.ok(
      verdict.mutants.some(({ replacement }) => replacement.includes("'*******'")) ||
        verdict.mutants.some(({ original }) => original.includes("'*******'")),
    );

    const ledger = join(project.env.CORRAL_HOME, 'ledger');
    const record = JSON.parse(readFileSync(join(ledger, readdirSync(ledger)[0]), 'utf8'));
    const outputs = [JSON.stringify(verdict), Buffer.from(record.payload, 'base64').toString()];
    const formats = ['text', 'markdown', 'sarif', 'html', 'stryker'].map((format) => ['show', '--verbose', '--format', format]);
    for (const args of [...formats, ['list', 'lib.js', '--all-faults'], ['apply', '--dry-run'], ['audit', 'lib.js', '--verbose']])
      outputs.push((await project.corral(args)).stdout);
    assert.ok(outputs.filter((text) => text.includes('tries > 3')).length >= formats.length);
    for (const secret of SECRETS)
      assert.deepEqual(
        outputs.flatMap((text, index) => (text.includes(secret) ? index : [])),
        [],
        secret,
      );

    const replay = await project.corral(['verify', '1', '--replay']);
    assert.equal(replay.exitCode, 0, replay.stdout + replay.stderr);
  });

  it("is not in a failing test's output", async () => {
    const project = new Project(undefined, {
      ...nodeTest(SOURCE, "test('fails', () => assert.equal(lib.headers(1).authorization, ''));"),
      'settings.js': '',
    });
    const { reasons } = await project.audit(['lib.js']);
    assert.match(reasons[0].output, /Bearer \*{18}/);
    assert.ok(!JSON.stringify(reasons).includes(SECRETS[0]));
  });
});
