import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project, repository } from '../support/project.ts';

function monorepo(files) {
  const project = new Project(undefined, {
    'package.json': '{ "private": true }',
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    '.gitignore': 'cache/\n',
    'packages/shop/cache/old.js': 'exports.old = (n) => n + 1;\n',
    'packages/shop/vendor/left-pad.js': 'exports.pad = (n) => n + 1;\n',
    'packages/shop/src/schema.js': '// @generated\nexports.size = 1 + 1;\n',
    ...files,
  });
  cpSync(join(repository, 'test/projects/js/shop'), join(project.path, 'packages/shop'), { recursive: true });
  cpSync(join(repository, 'examples/divide-go'), join(project.path, 'services/divide'), { recursive: true });
  return project;
}
const killedIn = ({ mutants }) => [...new Set(mutants.filter(({ outcome }) => outcome === 'killed').map(({ file }) => file))];
const SOURCES = ['packages/shop/src/price.js', 'packages/shop/src/stock.js', 'services/divide/divide.go'];

describe('a whole repository', () => {
  needsJail();
  needsGo();

  it('has each sub-project found, and each file that is left out explained', async () => {
    const verdict = await monorepo().audit(['--min-kill-rate', '0.1']);
    assert.deepEqual([verdict.status, killedIn(verdict)], ['certified', SOURCES]);
    const reasons = Object.fromEntries(verdict.skipped.map(({ path, reason }) => [path.replace('packages/shop/', ''), reason]));
    assert.deepEqual(
      ['vendor/left-pad.js', 'src/schema.js', 'test/money.spec.js', 'cache/old.js'].map((path) => reasons[path]),
      ['vendored', 'generated', 'a test', undefined],
    );
  });

  it('names a file that was too large to audit, and none that a rule leaves out', async () => {
    const project = new Project('js/shop', { 'src/huge.js': `// ${'x'.repeat(2 ** 20)}\n` });
    const { stdout } = await project.corral(['audit', '--no-prove']);
    assert.deepEqual(stdout.match(/Skipped in .*/g), ['Skipped in src/huge.js: larger than 1 MiB.']);
  });

  itInFull('is not certified while one sub-project cannot run, and the others are still tried', async () => {
    const broken = {
      'packages/broken/package.json': '{ "scripts": { "test": "mocha" } }',
      'packages/broken/index.js': 'exports.next = (n) => n + 1;\n',
      'packages/broken/test/index.js': "require('..');\nrequire('not-installed');\n",
    };
    const verdict = await monorepo(broken).audit(['--min-kill-rate', '0.1']);
    assert.notEqual(verdict.status, 'certified');
    assert.match(verdict.reasons[0].message, /^In packages\/broken: /);
    assert.deepEqual(killedIn(verdict), SOURCES);
  });
});
