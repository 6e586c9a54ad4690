import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { needs, works } from './needs.ts';
import { repository } from './project.ts';

/** An environment with pytest and its plugins, made by .ci/run from test/frameworks/requirements.txt. */
export const venv = join(repository, '.tools/python');
export const withPytest = { env: { VIRTUAL_ENV: venv } };
export const needsPytest = () =>
  needs('pytest in .tools/python', () => existsSync(venv) && works(join(venv, 'bin/python'), '-c', 'import pytest'));

const python = (program, code) => execFileSync(program, ['-c', code], { encoding: 'utf8' }).trim();
export const sitePackagesOf = (prefix) => python(join(prefix, 'bin/python'), 'import site; print(site.getsitepackages()[0])');
export const basePython = () => python(join(venv, 'bin/python'), 'import os, sys; print(os.path.realpath(sys.executable))');

/** A `.venv` in the project that holds the given .pth lines. */
export function makeVenv(project, lines = []) {
  execFileSync(basePython(), ['-m', 'venv', '--without-pip', '.venv'], { cwd: project.path });
  const site = sitePackagesOf(join(project.path, '.venv'));
  project.write({ [join(site, 'project.pth').slice(project.path.length)]: lines.join('\n') });
  return site;
}
