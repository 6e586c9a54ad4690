// The user goes on working during an audit.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { needsJail } from '../support/needs.ts';
import { codesOf, outcomesOf, Project } from '../support/project.ts';

const FILES = {
  'package.json': '{ "scripts": { "test": "mocha" } }',
  'lib.js': "const { limit } = require('./limit.js');\nexports.fits = (size) => size <= limit;\n",
  'limit.js': 'exports.limit = 10;\n',
  'other.js': 'exports.other = 1;\n',
  'test/lib.js': "const { fits } = require('../lib.js');\nit('fits', () => require('node:assert').ok(fits(5) && !fits(50)));\n",
};

/** Does `work` once the jail is open. */
async function auditWhile(project, args, work) {
  const running = project.corral(['audit', 'lib.js', '--json', '--no-prove', ...args]);
  await new Promise((resolve) => running.stderr.once('data', resolve));
  work();
  const { stdout, stderr } = await running;
  assert.notEqual(stdout, '', stderr);
  return { verdict: JSON.parse(stdout), stderr };
}

describe('working during an audit', () => {
  needsJail();

  for (const args of [[], ['--cold'], ['--jail', 'none']])
    it(`costs nothing, and the verdict is for the files as they were ${args.join(' ')}`, async () => {
      const quiet = await new Project(undefined, FILES).audit(['lib.js', ...args]);
      const project = new Project(undefined, FILES);
      const { verdict, stderr } = await auditWhile(project, args, () => {
        project.write({ 'limit.js': 'half written (', 'test/new.js': "throw new Error('new');\n" });
        rmSync(join(project.path, 'test/lib.js'));
      });
      assert.deepEqual(outcomesOf(verdict), outcomesOf(quiet));
      assert.equal(stderr.match(/Planted/g).length, 1);
      assert.match(stderr, /limit.js, test\/lib.js and test\/new.js changed/);
      assert.deepEqual(codesOf(verdict.notes).at(-1), 'files-changed');
      const { payload } = JSON.parse(readFileSync(join(project.env.CORRAL_HOME, 'ledger/00000001.json'), 'utf8'));
      assert.ok(Buffer.from(payload, 'base64').includes(createHash('sha256').update(FILES['test/lib.js']).digest('hex')));
    });

  it('says nothing of a file that is only saved again', async () => {
    const project = new Project(undefined, FILES);
    const { verdict } = await auditWhile(project, [], () =>
      project.write({ 'limit.js': FILES['limit.js'], 'other.js': FILES['other.js'] }),
    );
    assert.deepEqual(verdict.notes, []);
  });
});
