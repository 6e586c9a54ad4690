import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { needsJail } from '../support/needs.ts';
import { newFolder, repository } from '../support/project.ts';
import { vsix } from '../support/workbench.ts';

/** The files as they stand, committed in a repository of their own, so that a build there disturbs no other suite. */
async function checkout() {
  const cwd = newFolder();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: repository });
  for (const path of stdout.split('\0').filter((each) => each && existsSync(join(repository, each))))
    cpSync(join(repository, path), join(cwd, path));
  const git = (...args) => execa('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], { cwd });
  for (const args of [['init'], ['add', '.'], ['commit', '--no-gpg-sign', '--message', 'All']]) await git(...args);
  return cwd;
}

async function assertAudits(...corral) {
  const cwd = newFolder();
  const { stdout } = await execa(corral[0], [...corral.slice(1), 'demo', '--json'], {
    cwd,
    env: { CORRAL_HOME: join(cwd, 'home') },
  });
  const { status, provenMissed } = JSON.parse(stdout);
  assert.deepEqual([status, provenMissed > 0], ['needs-review', true]);
}

async function assertInstalls(source) {
  const folder = newFolder();
  await execa('npm', ['install', '--offline', '--prefix', folder, source]);
  await assertAudits(join(folder, 'node_modules/.bin/corral'));
}

describe('the package', () => {
  needsJail();

  it('audits when installed from its tarball', async () => {
    const [cwd, folder] = [await checkout(), newFolder()];
    symlinkSync(join(repository, 'node_modules'), join(cwd, 'node_modules'));
    await execa('npm', ['pack', '--pack-destination', folder], { cwd });
    await assertInstalls(join(folder, readdirSync(folder)[0]));
  });

  it('audits when installed from a git URL', async () => assertInstalls(`git+file://${await checkout()}`));

  it('audits from the .vsix, which is under 5 MB and has the licences of what it bundles', async () => {
    const [file, folder] = [await vsix(), newFolder()];
    assert.ok(statSync(file).size < 5_000_000);
    await execa('python3', ['-m', 'zipfile', '--extract', file, folder]);
    assert.ok(statSync(join(folder, 'extension/dist/THIRD-PARTY-LICENSES.txt')).size > 10_000);
    await assertAudits(process.execPath, join(folder, 'extension/dist/server/cli.cjs'));
  });

  it('has schemas and settings that match the code', () =>
    execa('npm', ['run', 'generate', '--', '--check'], { cwd: repository }));
});
