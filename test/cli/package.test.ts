import assert from 'node:assert/strict';
import { join } from 'node:path';
import { execa } from 'execa';
import { newFolder, repository } from '../support/project.ts';

describe('the package', () => {
  it('has a CLI that works when the tarball is installed elsewhere', async () => {
    const folder = newFolder();
    const packed = await execa('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', folder], { cwd: repository });
    await execa('npm', ['install', '--offline', '--prefix', folder, join(folder, JSON.parse(packed.stdout)[0].filename)]);
    const demo = await execa(join(folder, 'node_modules/.bin/corral'), ['demo', '--json'], {
      cwd: folder,
      env: { CORRAL_HOME: join(folder, 'home') },
    });
    assert.equal(JSON.parse(demo.stdout).status, 'needs-review');
  });

  it('has schemas and settings that match the code', () =>
    execa('npm', ['run', 'generate', '--', '--check'], { cwd: repository }));
});
