// Projects that are installed by their own package managers, each in an empty home.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { needsJail } from '../support/needs.ts';
import { assertRefused, check, newFolder, Project, repository } from '../support/project.ts';

const TOOLS = join(repository, '.tools/managers');
const EXPECTED = { '>= → >': 'survived', '>= → <': 'killed' };

/** The registries' settings stay, and all else that a tool keeps goes to the new home. */
async function emptyHome(project) {
  const HOME = join(project.base, 'home');
  mkdirSync(HOME);
  const registry = (await execa('npm', ['config', 'get', 'registry'])).stdout;
  const PATH = [join(TOOLS, 'bin'), join(TOOLS, 'node_modules/.bin'), process.env.PATH].join(':');
  const env = {
    HOME,
    PATH,
    VIRTUAL_ENV: '',
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_ENABLE_TELEMETRY: '0',
    YARN_ENABLE_IMMUTABLE_INSTALLS: '0',
  };
  return { ...env, PDM_CHECK_UPDATE: '0', MAMBA_ROOT_PREFIX: join(HOME, 'mamba') };
}

describe("a project's own package manager", () => {
  needsJail();
  before(async () => {
    if (existsSync(TOOLS)) return;
    await execa('python3', ['-m', 'venv', TOOLS]);
    await execa(join(TOOLS, 'bin/pip'), ['install', '-q', 'poetry', 'pipenv', 'pdm', 'hatch', 'tox']);
    await execa('npm', ['install', '--prefix', TOOLS, '--no-audit', '@yarnpkg/cli-dist@4']);
  });

  const PROJECT = '[project]\nname = "fees"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["pytest"]\n';
  const PYTHON = {
    'src/fees/__init__.py': 'def is_free(total):\n    return total >= 50\n',
    'tests/test_fees.py': 'from fees import is_free\n\ndef test_free():\n    assert is_free(90) and not is_free(10)\n',
  };
  const ON_PATH = '[tool.pytest.ini_options]\npythonpath = ["src"]\n';
  for (const [install, command, files] of [
    ['poetry install', 'poetry run pytest', { 'pyproject.toml': PROJECT }],
    ['pipenv install --dev', 'pipenv run pytest', { Pipfile: '[dev-packages]\npytest = "*"\n', 'pyproject.toml': ON_PATH }],
    [
      'pdm config venv.in_project false && pdm run python -m ensurepip && pdm run python -m pip install pytest',
      'pdm run pytest',
      { 'pyproject.toml': PROJECT + ON_PATH },
    ],
    ['hatch env create', 'hatch run pytest', { 'pyproject.toml': PROJECT }],
    ['tox -e py', 'tox -e py', { 'pyproject.toml': PROJECT, 'tox.ini': '[testenv]\ncommands = pytest {posargs}\n' }],
    [
      'micromamba create -y -q -f environment.yml',
      'micromamba run -n fees pytest',
      { 'environment.yml': 'name: fees\nchannels: [conda-forge]\ndependencies: [pytest]\n', 'pyproject.toml': ON_PATH },
    ],
  ])
    it(`is found after ${install}, with its command and without`, async () => {
      const project = new Project(undefined, { ...PYTHON, ...files });
      const env = await emptyHome(project);
      await execa('sh', ['-c', install], { cwd: project.path, env });
      // Only the project's environment has this.
      await execa(
        'sh',
        ['-c', `for site in $(find "$HOME" . -type d -name site-packages -prune); do : >"$site/only_here.py"; done`],
        { cwd: project.path, env },
      );
      project.write({ 'tests/conftest.py': 'import only_here\n' });
      for (const args of [[], ['--', command]]) await check(project, EXPECTED, { args, env, cold: false });
    });

  it('is named where nothing has been installed', async () => {
    const project = new Project(undefined, { ...PYTHON, 'pyproject.toml': '[tool.poetry]\nname = "fees"\n' });
    assertRefused(await project.audit([], { env: await emptyHome(project) }), 'missing-dependency', /poetry install/);
  });

  const CODE = 'function isFree(total) {\n  return total >= 50;\n}\n';
  const COMMON = {
    'fees.js': `${CODE}module.exports = { isFree };\n`,
    'test/fees.test.js':
      "const { isFree } = require('../fees');\nit('is free', () => require('assert').ok(isFree(90) && !isFree(10)));\n",
  };
  const MODULES = {
    'fees.js': `export ${CODE}`,
    'test/fees.test.js':
      "import { expect, it } from 'vitest';\nimport { isFree } from '../fees.js';\nit('is free', () => expect([isFree(90), isFree(10)]).toEqual([true, false]));\n",
  };
  for (const [name, devDependencies, files] of [
    ['jest', { jest: '29' }, COMMON],
    ['mocha', { mocha: '10' }, COMMON],
    ['vitest', { vitest: '3', vite: '6' }, MODULES],
  ])
    it(`runs ${name} under Yarn's Plug'n'Play`, async () => {
      const manifest = {
        name: 'fees',
        type: files === MODULES ? 'module' : 'commonjs',
        scripts: { test: name },
        devDependencies,
      };
      const project = new Project(
        undefined,
        { ...files, 'package.json': JSON.stringify(manifest), 'yarn.lock': '' },
        { modules: newFolder() },
      );
      const env = await emptyHome(project);
      await execa('yarn', ['install'], { cwd: project.path, env });
      assert.ok(existsSync(join(project.path, '.pnp.cjs')));
      assert.deepEqual((await check(project, EXPECTED, { env })).notes, []);
      await check(project, EXPECTED, { env, args: ['--', 'yarn', 'test'], cold: false });
    });
});
