/** Finds the interpreter that the user means, and what it needs. One that belongs to the project is never run outside the jail. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { askHost } from '../../jail/host.ts';
import { foldersUpFrom, isFolder, isInside, textOrNothing } from '../../jail/paths.ts';
import { findProgram, installationOf, partsOfPrefix } from '../../jail/toolchain.ts';
import { linesOf } from '../../syntax/line-ends.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { Launched } from './launchers.ts';
import { environmentsOf, MANAGERS } from './managers.ts';

const QUESTION =
  'import json, site, sys; print(json.dumps([sys.executable, "%d.%d.%d" % sys.version_info[:3], sys.base_prefix, site.getsitepackages(), site.getuserbase(), site.getusersitepackages()]))';
const answerSchema = z.tuple([z.string(), z.string(), z.string(), z.array(z.string()), z.string(), z.string()]);
const LEAST_MINOR_VERSION = 9;

export interface Interpreter {
  executable: string;
  version: string;
  /** The folders that hold its installed packages. */
  sites: string[];
  mounts: string[];
  env: Record<string, string>;
}

const pythonIn = (prefix: string): string | undefined =>
  ['python', 'python3'].map((name) => join(prefix, 'bin', name)).find((path) => existsSync(path));

/** What the user's own command says of the interpreter. `program` is one that it names by path or by version. */
export type Wanted = Omit<Launched, 'line'> & { program?: string | undefined };

/** These run their command in an environment that is active or in the project, before they turn to their own. */
const PREFER_LOCAL = ['poetry', 'pipenv'];

/** Of several, those that can run tests come first. */
function testingFirst(prefixes: string[]): string[] {
  const hasPytest = (prefix: string): boolean => hasPackage({ sites: sitesOf(prefix) }, 'pytest');
  return [...prefixes.filter(hasPytest), ...prefixes];
}

/** The environment of the command's own tool, the active one, one in the project, the editor's choice, any tool's, then the `PATH`. */
function choose(folder: string, root: string, hint: string | undefined, { manager, environment }: Wanted): string | undefined {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  // Conda's base environment is active without anyone having chosen it.
  const active = [VIRTUAL_ENV, CONDA_DEFAULT_ENV === 'base' ? undefined : CONDA_PREFIX];
  const folders = foldersUpFrom(folder, root);
  const local = folders.flatMap((each) => ['.venv', 'venv', 'env'].map((name) => join(each, name)));
  const firstPythonIn = (prefixes: (string | undefined)[]): string | undefined =>
    prefixes.map((prefix) => prefix && pythonIn(prefix)).find(Boolean);

  const own = manager ? folders.flatMap((each) => environmentsOf(manager, each, environment)) : [];
  const before = PREFER_LOCAL.includes(manager ?? '') ? [...active, join(folder, '.venv')] : [];
  const ofCommand = firstPythonIn([...before, ...own]);
  if (ofCommand) return ofCommand;
  if (manager && environment)
    throw new Refusal(
      'missing-dependency',
      `${manager} has no environment named ${environment} here. Run the test command once by yourself, so that it makes one.`,
    );

  const hinted = hint && isAbsolute(hint) ? statSync(hint, { throwIfNoEntry: false }) : undefined;
  return (
    firstPythonIn([...active, ...local, hinted?.isDirectory() ? hint : undefined]) ??
    (hinted?.isFile() ? hint : undefined) ??
    firstPythonIn(testingFirst(folders.flatMap((each) => MANAGERS.flatMap((tool) => environmentsOf(tool, each))))) ??
    findProgram('python3') ??
    findProgram('python')
  );
}

function sitesOf(prefix: string): string[] {
  const library = join(prefix, 'lib');
  const versions = existsSync(library) ? readdirSync(library).filter((name) => /^(python|pypy)3/.test(name)) : [];
  return versions.flatMap((name) => ['site-packages', 'dist-packages'].map((site) => join(library, name, site))).filter(isFolder);
}

/** Reads an environment's layout from its files. */
function describeEnvironment(executable: string): Interpreter {
  const prefix = dirname(dirname(executable));
  const file = join(prefix, 'pyvenv.cfg');
  const settings = textOrNothing(file);
  const setting = (name: string): string | undefined => new RegExp(`^${name}\\s*=\\s*(.*?)\\s*$`, 'm').exec(settings)?.[1];
  const home = setting('home');
  const base = home && pythonIn(dirname(home)) ? dirname(home) : undefined;
  const sites = [...sitesOf(prefix), ...(base && setting('include-system-site-packages') === 'true' ? sitesOf(base) : [])];
  const version =
    /^\d+\.\d+(\.\d+)?/.exec(setting('version(?:_info)?') ?? /python(3\.\d+)/.exec(sites[0] ?? '')?.[1] ?? '')?.[0] ?? '3';
  return {
    executable,
    version,
    sites,
    mounts: [file, ...installationOf(executable), ...(base ? partsOfPrefix(base) : [])],
    env: {},
  };
}

async function ask(program: string, folder: string): Promise<Interpreter> {
  // -I keeps the project's folder off the import path. The folder still tells a shim, such as pyenv's, which version is meant.
  const answer = await askHost(program, ['-I', '-c', QUESTION], folder);
  if (!answer.ok)
    throw new Refusal('no-toolchain', `${program} does not start. Mend it, or activate another environment.`, answer.complaint);
  const [executable, version, base, sites, userBase, userSite] = answerSchema.parse(JSON.parse(answer.stdout));
  const own = existsSync(userSite) ? [userSite, join(userBase, 'bin')] : [];
  return {
    executable,
    version,
    sites: [userSite, ...sites].filter((site) => existsSync(site)),
    mounts: [join(dirname(dirname(executable)), 'pyvenv.cfg'), ...installationOf(executable), ...partsOfPrefix(base), ...own],
    env: own.length > 0 ? { PYTHONUSERBASE: userBase } : {},
  };
}

export async function findInterpreter(
  folder: string,
  root: string,
  hint: string | undefined,
  wanted: Wanted,
): Promise<Interpreter> {
  const program = wanted.program ?? choose(folder, root, hint, wanted);
  if (!program)
    throw new Refusal(
      'no-toolchain',
      'No Python was found. Install Python 3.9 or newer, or activate the environment that runs these tests.',
    );
  const isEnvironment = isInside(program, root) || existsSync(join(dirname(dirname(program)), 'pyvenv.cfg'));
  const interpreter = isEnvironment ? describeEnvironment(program) : await ask(program, folder);
  if (Number(interpreter.version.split('.')[1]) < LEAST_MINOR_VERSION) {
    throw new Refusal(
      'no-toolchain',
      `${program} is Python ${interpreter.version}. Activate an environment with Python 3.9 or newer.`,
    );
  }
  return interpreter;
}

export function hasPackage({ sites }: Pick<Interpreter, 'sites'>, name: string): boolean {
  return sites.some((site) => existsSync(join(site, name)) || existsSync(join(site, `${name}.py`)));
}

/** The project's folders that an editable install puts on the import path. */
export function editableFolders({ sites }: Interpreter, root: string): string[] {
  return sites
    .flatMap((site) =>
      readdirSync(site)
        .filter((name) => /\.pth$|^__editable__.*_finder\.py$/.test(name))
        .map((name) => join(site, name)),
    )
    .flatMap((file) => {
      const text = readFileSync(file, 'utf8');
      const mapping = /^MAPPING\b.*$/m.exec(text)?.[0];
      return mapping ? [...mapping.matchAll(/: '(\/[^']+)'/g)].map(([, path = '']) => dirname(path)) : linesOf(text);
    })
    .filter((path) => isAbsolute(path) && isInside(path, root));
}
