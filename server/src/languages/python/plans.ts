/** Works out how to run a Python project's tests. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, posix, relative, resolve } from 'node:path';
import { foldersUpFrom, isFolder, textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { findProgram, installationsOf } from '../../jail/toolchain.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { Reason } from '../../verdict/verdict.ts';
import { adaptTo } from '../framework.ts';
import type { Plan, PlanRequest, Step } from '../language.ts';
import { programsIn, splitCommands, valueOf } from '../shell.ts';
import { frameworksOf } from './frameworks.ts';
import { editableFolders, findInterpreter, hasPackage, type Interpreter } from './interpreter.ts';

export const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'manage.py'];
const MANAGE_TEST = 'python manage.py test';
const TEST_FOLDERS = ['tests', 'test'];
/** A thread that a library starts as it loads would be missing after a fork. */
const STEADY = { PYTHONHASHSEED: '0', OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1' };

const holds = (folder: string, names: string[]): boolean => names.some((name) => existsSync(join(folder, name)));

/** A `setup.py` in `src` only makes that folder installable, where the tests are beside it. */
function isHome(folder: string): boolean {
  const isOnlySource =
    basename(folder) === 'src' && holds(dirname(folder), TEST_FOLDERS) && !holds(folder, [...TEST_FOLDERS, 'manage.py']);
  return holds(folder, PROJECT_FILES) && !isOnlySource;
}

export function homeOf(path: string, root: string): string {
  return relative(root, foldersUpFrom(dirname(join(root, path)), root).find(isHome) ?? root) || '.';
}

function wantsPytest(folder: string): boolean {
  const tests = ['.', ...TEST_FOLDERS].map((name) => join(folder, name)).filter(isFolder);
  const files = tests.flatMap((each) =>
    readdirSync(each)
      .filter((name) => /^(test_.*|conftest)\.py$|^pytest\.ini$/.test(name))
      .map((name) => join(each, name)),
  );
  return files.some(
    (file) => !basename(file).startsWith('test_') || /^(import|from) pytest\b|^def test_/m.test(readFileSync(file, 'utf8')),
  );
}

/** A reusable app has no `manage.py`, but settings among its tests. */
function djangoCommand(folder: string): string | undefined {
  if (holds(folder, ['manage.py'])) return MANAGE_TEST;
  const files = ['.', ...TEST_FOLDERS].flatMap((each) =>
    ['test_settings.py', 'settings.py'].map((name) => posix.join(each, name)),
  );
  const settings = files.find((path) => textOrNothing(join(folder, path)).includes('INSTALLED_APPS'));
  return settings && !wantsPytest(folder)
    ? `python -m django test --settings=${settings.slice(0, -3).replaceAll('/', '.')}`
    : undefined;
}

/** The settings module that a site keeps for its tests, which `manage.py` does not choose by itself. */
function siteTestSettings(folder: string): string | undefined {
  const names = ['settings/test', 'settings/testing', 'settings/tests', 'test_settings', 'settings_test'];
  const paths = ['.', ...readdirSync(folder).sort()].flatMap((each) => names.map((name) => posix.join(each, name)));
  const derives = (path: string): boolean => /^from \S+ import \*/m.test(textOrNothing(join(folder, `${path}.py`)));
  return paths.find((path) => /^[\w/]+$/.test(path) && derives(path))?.replaceAll('/', '.');
}

/** Settings named `test` may be those of a deployment, which cannot start here. No test's traceback goes back so far. */
const failsToStart = ({ output = '' }: Reason): boolean => output.includes('in execute_from_command_line');

/** The likeliest first. */
function commandsFor(folder: string, interpreter: Interpreter): string[] {
  const command = detect(folder, interpreter);
  const settings = command === MANAGE_TEST ? siteTestSettings(folder) : undefined;
  return settings ? [`${command} --settings=${settings}`, command] : [command];
}

function detect(folder: string, interpreter: Interpreter): string {
  const django = hasPackage(interpreter, 'pytest_django') ? undefined : djangoCommand(folder);
  if (django) return django;
  if (hasPackage(interpreter, 'pytest')) return 'pytest';
  if (wantsPytest(folder)) {
    const { executable } = interpreter;
    throw new Refusal(
      'missing-dependency',
      `These tests need pytest, which ${executable} does not have. Activate the project's environment, or run: ${quote(executable)} -m pip install pytest`,
    );
  }
  const loose = TEST_FOLDERS.find((name) => isFolder(join(folder, name)) && !existsSync(join(folder, name, '__init__.py')));
  if (loose) return `python -m unittest discover -s ${loose}`;
  const inner = onlyInnerTests(folder);
  return inner ? `python -m unittest discover -s ${quote(inner)} -t .` : 'python -m unittest';
}

/** The tests of a project that keeps them all in one package's folder. A search from the top would import its optional parts too. */
function onlyInnerTests(folder: string): string | undefined {
  const names = readdirSync(folder);
  if (names.some((name) => name.startsWith('test'))) return undefined;
  const packages = names.filter((name) => holds(join(folder, name), ['__init__.py']));
  const files = packages.flatMap((name) =>
    readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' }).map((path) => join(name, path)),
  );
  const tests = files.filter((path) => /\/test[^/]*\.py$/.test(path));
  const inner = /^[^/]+\/tests?(?=\/)/.exec(tests[0] ?? '')?.[0];
  return inner && tests.every((path) => path.startsWith(`${inner}/`)) && files.includes(`${inner}/__init__.py`)
    ? inner
    : undefined;
}

function stepFor(line: string, folder: string, interpreter: Interpreter): Step {
  const [command, ...others] = splitCommands(line);
  const adapted = command && others.length === 0 ? adaptTo(frameworksOf(interpreter), command) : undefined;
  return { folder, ...(adapted ?? { command: line.replace(/^python(?= )/, basename(interpreter.executable)) }) };
}

/** The interpreter beside a program that the user's command names by path or by version. */
function namedInterpreter(line: string | undefined, folder: string): string | undefined {
  const program = valueOf(splitCommands(line ?? '')[0]?.words[0] ?? '');
  if (/^python3\.\d+$/.test(program)) return findProgram(program);
  if (!program.includes('/') || !/^(python[\d.]*|pytest)$/.test(basename(program))) return undefined;
  const path = resolve(folder, basename(program) === 'pytest' ? join(dirname(program), 'python') : program);
  return existsSync(path) ? path : undefined;
}

export async function plans({ root, folder, command, hints }: PlanRequest): Promise<Plan[]> {
  const home = join(root, folder);
  const interpreter = await findInterpreter(home, root, hints?.python, namedInterpreter(command, home));
  const { executable, version, sites, mounts, env } = interpreter;
  const steps = (command ? [command] : commandsFor(home, interpreter)).map((line) => stepFor(line, folder, interpreter));
  // Named here, an editable install can be re-pointed where the project is a copy at another path.
  const editable = editableFolders(interpreter, root);
  const programs = steps.flatMap((step) => programsIn(step.command)).filter((name) => !name.startsWith('python'));
  return steps.map((step, index) => ({
    steps: [step],
    ...(index > 0 && { answers: failsToStart }),
    runtime: `python ${version}`,
    probe: { path: executable, command: `${quote(executable)} -c 'import json, socket'` },
    toolchain: {
      readOnly: [...mounts, ...installationsOf(programs)],
      throwAway: [],
      path: [dirname(executable)],
      env: { ...STEADY, ...env, ...(editable.length > 0 && { PYTHONPATH: editable.join(delimiter) }) },
    },
    copiesOf: (path) => {
      const names = path.split('/');
      const isInPackage = existsSync(join(root, dirname(path), '__init__.py'));
      const tails = names.map((_, index) => names.slice(index).join('/')).slice(0, isInPackage ? -1 : undefined);
      return sites.flatMap((site) => tails.map((tail) => join(site, tail))).filter((copy) => existsSync(copy));
    },
    missing: {
      sign: /ModuleNotFoundError|No module named/,
      fix: `Install the project and its test dependencies for ${executable}, or activate the environment that has them.`,
    },
  }));
}
