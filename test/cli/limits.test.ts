// Past each limit there is a refusal or a skip. Each command runs with little memory, and is ended if it takes long.
import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertRefused, Project } from '../support/project.ts';

const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=384' }, timeout: 120_000 };
const nested = `${'('.repeat(20_000)}1${')'.repeat(20_000)}`;

describe('limits', () => {
  it('skips a source that is too large or too deep, in each language', async () => {
    const deep = {
      'deep.js': `x = ${nested};`,
      'deep.py': `x = ${nested}`,
      'deep.go': `package a\n\nvar x = ${nested}`,
      'deep.rb': `x = ${nested}`,
      'deep.c': `int x = ${nested};`,
      'long.js': `x = a${' + a'.repeat(50_000)};`.replaceAll('+', '\n+'),
    };
    const project = new Project('js/plain', { ...deep, 'large.js': 'f(1);\n'.repeat(200_000) });
    const { stdout } = await project.corral(['list', '--json', 'index.js', 'large.js', ...Object.keys(deep)], CAPPED);
    const { files, skipped } = JSON.parse(stdout);
    const reasons = Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]));
    assert.deepEqual(
      files.map(({ path }) => path),
      ['index.js'],
    );
    assert.match(reasons['large.js'], /1 MiB/);
    for (const path of Object.keys(deep)) assert.match(reasons[path], /nested more than 1000 levels/, path);
  });

  itInFull('lists a source that is just under the limit', async () => {
    const functions = Array.from({ length: 9000 }, (_, n) => `function f${n}(a) {\n  // ${'x'.repeat(70)}\n  return a + 1;\n}\n`);
    const { stdout, stderr } = await new Project('js/plain', { 'large.js': functions.join('') }).corral(
      ['list', '--json', 'large.js'],
      CAPPED,
    );
    assert.ok(stdout, stderr);
    assert.equal(JSON.parse(stdout).mutants.filter(({ original }) => original === '+').length, 9000);
  });

  it('refuses a record, a key or a setting that is too large or too deep', async () => {
    const project = new Project('js/plain', { 'huge.json': '', 'deep.json': '['.repeat(1_000_000) });
    truncateSync(join(project.path, 'huge.json'), 2 ** 32);
    await project.corral(['key']);
    const refuses = async (args, exitCode, message) => {
      const run = await project.corral(args, CAPPED);
      assert.match(run.stdout + run.stderr, message);
      assert.equal(run.exitCode, exitCode);
    };
    await refuses(['verify', 'huge.json'], 1, /larger than 128 MiB/);
    await refuses(['verify', 'deep.json'], 1, /not JSON/);
    await refuses(['verify', 'deep.json', '--key', 'huge.json'], 2, /larger than 1 MiB/);
    project.write({ 'corral.json': '['.repeat(100_000) });
    await refuses(['list'], 2, /corral\.json is nested too deeply/);
    truncateSync(join(project.path, 'corral.json'), 2 ** 32);
    await refuses(['list'], 2, /corral\.json cannot be read: it is larger than/);
  });

  describe('of the tests', () => {
    needsJail();

    it('refuses a suite that prints without end', async () => {
      const verdict = await new Project('js/plain').audit(['--', 'yes'], CAPPED);
      assertRefused(verdict, 'failing-tests', /prints more than 64 MiB/);
      assert.ok(JSON.stringify(verdict).length < 2 ** 21);
    });

    it('grades a suite with a test file that is too deep to read', async () => {
      const files = { 'test/deep.js': `require('../index.js');\nit('is long', () => a${'\n+ 1'.repeat(1500)});\nvar a = 1;\n` };
      assert.equal((await new Project('js/plain', files).audit([], { ...CAPPED, prove: true })).status, 'needs-review');
    });
  });
});
