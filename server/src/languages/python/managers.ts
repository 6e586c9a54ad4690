/**
 * Finds the environments that Poetry, Pipenv, PDM, Hatch, conda and tox have made for a project. It reads their files and starts none
 * of them, since most would load a project's own plugins, outside the jail.
 */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import * as toml from 'smol-toml';
import { isFolder, realPathOf, textOrNothing } from '../../jail/paths.ts';
import { attempt } from '../../support/attempt.ts';
import { linesOf } from '../../syntax/line-ends.ts';

export const MANAGERS = ['uv', 'poetry', 'pipenv', 'pdm', 'hatch', 'conda', 'tox'] as const;
export type Manager = (typeof MANAGERS)[number];

const MAC_FOLDERS = { CACHE: 'Library/Caches', CONFIG: 'Library/Application Support', DATA: 'Library/Application Support' };
const LINUX_FOLDERS = { CACHE: '.cache', CONFIG: '.config', DATA: '.local/share' };

function userFolder(kind: keyof typeof LINUX_FOLDERS, tool: string): string {
  const usual = join(homedir(), (process.platform === 'darwin' ? MAC_FOLDERS : LINUX_FOLDERS)[kind]);
  return join(process.env[`XDG_${kind}_HOME`] || usual, tool);
}

function foldersIn(folder: string): string[] {
  return isFolder(folder)
    ? readdirSync(folder)
        .sort()
        .map((name) => join(folder, name))
    : [];
}

/** The value at this path of a TOML file. A file that is missing or broken has none: its own tool will complain of it. */
export function tomlValue(file: string, ...path: string[]): unknown {
  const document: unknown = attempt(() => toml.parse(textOrNothing(file).replace(/^\uFEFF/, '')));
  return path.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], document);
}

function tomlText(file: string, ...path: string[]): string | undefined {
  const value = tomlValue(file, ...path);
  return typeof value === 'string' ? value.replace(/^~(?=\/)/, homedir()) : undefined;
}

/** Poetry and Hatch both tell projects apart by this. */
function tagOf(folder: string): string {
  return createHash('sha256').update(folder).digest('base64url').slice(0, 8);
}

function ofPoetry(folder: string): string[] {
  const { env } = process;
  const config = join(env.POETRY_CONFIG_DIR || userFolder('CONFIG', 'pypoetry'), 'config.toml');
  const cache = env.POETRY_CACHE_DIR || tomlText(config, 'cache-dir') || userFolder('CACHE', 'pypoetry');
  const given = env.POETRY_VIRTUALENVS_PATH || tomlText(config, 'virtualenvs', 'path');
  const homes = given
    ? [given.replace('{cache-dir}', cache)]
    : [cache, userFolder('DATA', 'pypoetry')].map((each) => join(each, 'virtualenvs'));
  const own = homes.flatMap(foldersIn).filter((path) => basename(path).includes(`-${tagOf(folder)}-py`));
  const isInUse = (path: string): boolean => {
    const [, name = '', minor] = /^(.*)-py([\d.]+)$/.exec(basename(path)) ?? [];
    return tomlText(join(dirname(path), 'envs.toml'), name, 'minor') === minor;
  };
  return [...own.filter(isInUse), ...own];
}

function ofPipenv(folder: string): string[] {
  const home =
    process.env.WORKON_HOME?.replace(/^~(?=\/)/, homedir()) ||
    join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'virtualenvs');
  return foldersIn(home).filter((path) => realPathOf(textOrNothing(join(path, '.project')).trim() || '/') === folder);
}

/** The project says which, so only a virtual environment will do. Any other program would have to be started, to be asked about itself. */
function ofPdm(folder: string): string[] {
  const prefix = dirname(dirname(resolve(folder, textOrNothing(join(folder, '.pdm-python')).trim() || 'none/bin/python')));
  return existsSync(join(prefix, 'pyvenv.cfg')) ? [prefix] : [];
}

/** The default environment has the project's name. */
function ofHatch(folder: string, name: string | undefined): string[] {
  const data = process.env.HATCH_DATA_DIR || userFolder('DATA', 'hatch');
  const all = foldersIn(join(data, 'env/virtual')).flatMap((project) => foldersIn(join(project, tagOf(folder))));
  const nameOf = (path: string): string => (basename(path) === basename(dirname(dirname(path))) ? 'default' : basename(path));
  // Those of a matrix have names such as `test.py3.12`.
  const isNamed = (path: string, wanted: string): boolean => nameOf(path) === wanted || nameOf(path).startsWith(`${wanted}.`);
  return (name ? [name] : ['test', 'tests', 'hatch-test', 'default']).flatMap((wanted) =>
    all.filter((path) => isNamed(path, wanted)),
  );
}

function ofConda(folder: string, given: string | undefined): string[] {
  if (given?.includes('/')) return [resolve(folder, given)];
  const declared = ['environment.yml', 'environment.yaml'].map((file) => textOrNothing(join(folder, file))).join('\n');
  const name = given ?? /^\uFEFF?name:\s*['"]?([\w.-]+)/m.exec(declared)?.[1];
  const { MAMBA_ROOT_PREFIX: mamba, CONDA_EXE: conda } = process.env;
  const roots = [mamba, conda && dirname(dirname(conda))].flatMap((root) => (root ? foldersIn(join(root, 'envs')) : []));
  const listed = linesOf(textOrNothing(join(homedir(), '.conda/environments.txt')));
  return [...listed, ...roots].filter((path) => basename(path) === name);
}

function ofTox(folder: string, name: string | undefined): string[] {
  return foldersIn(join(folder, '.tox')).filter((path) =>
    name ? basename(path) === name : /^(py|test|unit)/.test(basename(path)),
  );
}

/** Their prefixes, the likeliest first. `name` is the one that the user's command names. */
export function environmentsOf(manager: Manager, folder: string, name?: string): string[] {
  const ofUv = (): string[] => [resolve(folder, process.env.UV_PROJECT_ENVIRONMENT || '.venv')];
  const finders = { uv: ofUv, poetry: ofPoetry, pipenv: ofPipenv, pdm: ofPdm, hatch: ofHatch, conda: ofConda, tox: ofTox };
  return finders[manager](folder, name);
}

/** What the user runs to make the project's environment. */
export function installCommandIn(folder: string): string | undefined {
  const signs = {
    'uv.lock': 'uv sync',
    'poetry.lock': 'poetry install',
    Pipfile: 'pipenv install --dev',
    'pdm.lock': 'pdm install',
  };
  const isPoetry = tomlValue(join(folder, 'pyproject.toml'), 'tool', 'poetry') !== undefined;
  return Object.entries(signs).find(([file]) => existsSync(join(folder, file)))?.[1] ?? (isPoetry ? 'poetry install' : undefined);
}
