/** Works out how to run a Python project's tests. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, posix, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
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
import { withoutLauncher } from './launchers.ts';
import { installCommandIn } from './managers.ts';

export const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'Pipfile', 'manage.py'];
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
    const install = installCommandIn(folder) ?? `${quote(executable)} -m pip install pytest`;
    throw new Refusal(
      'missing-dependency',
      `These tests need pytest, which ${executable} does not have. Activate the project's environment, or run: ${install}`,
    );
  }
  return unittestCommand(folder);
}

/** By itself unittest finds only files whose names begin with `test`. */
const OTHER_PATTERNS = ['*_tests.py', '*_test.py'];

function unittestCommand(folder: string): string {
  const folders = readdirSync(folder).filter((name) => TEST_FOLDERS.includes(name) || holds(join(folder, name), ['__init__.py']));
  const filesUnder = (name: string): string[] =>
    readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' }).map((path) => join(name, path));
  const files = [...readdirSync(folder), ...folders.filter((name) => isFolder(join(folder, name))).flatMap(filesUnder)];
  const matching = (pattern: string): string[] => files.filter((path) => picomatch.isMatch(basename(path), pattern));
  const pattern = matching('test*.py').length > 0 ? undefined : OTHER_PATTERNS.find((each) => matching(each).length > 0);
  const tests = matching(pattern ?? 'test*.py');

  const loose = TEST_FOLDERS.find((name) => isFolder(join(folder, name)) && !files.includes(`${name}/__init__.py`));
  // A search from the top would import a package's optional parts too, so it starts where all the tests are.
  const inner = /^[^/]+\/tests?(?=\/)/.exec(tests[0] ?? '')?.[0];
  const holdsAll = inner && tests.every((path) => path.startsWith(`${inner}/`)) && files.includes(`${inner}/__init__.py`);
  const start = loose
    ? ['-s', loose]
    : holdsAll && !TEST_FOLDERS.some((name) => files.includes(name))
      ? ['-s', inner, '-t', '.']
      : [];
  const flags = [...start, ...(pattern ? ['-p', pattern] : [])];
  return flags.length > 0 ? `python -m unittest discover ${quote(...flags)}` : 'python -m unittest';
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

/** Before each run tox installs a new copy of the project, so its tests meet the source as it stands. */
function sourceFoldersFor({ executable }: Interpreter, home: string): string[] {
  return executable.includes('/.tox/') ? [join(home, 'src'), home].filter(isFolder) : [];
}

export async function plans({ root, folder, command: given, hints }: PlanRequest): Promise<Plan[]> {
  const home = join(root, folder);
  const { line: command, ...launched } = withoutLauncher(given ?? '', home);
  const interpreter = await findInterpreter(home, root, hints?.python, { ...launched, program: namedInterpreter(command, home) });
  const install = installCommandIn(home);
  const { executable, version, sites, mounts, env } = interpreter;
  const steps = (command ? [command] : commandsFor(home, interpreter)).map((line) => stepFor(line, folder, interpreter));
  // Named here, an editable install can be re-pointed where the project is a copy at another path.
  const editable = [...editableFolders(interpreter, root), ...sourceFoldersFor(interpreter, home)];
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
      sign: /ModuleNotFoundError|No module named|async def functions are not natively supported/,
      fix: `Install the project and its test dependencies for ${executable}${install ? ` (${install})` : ''}, or activate the environment that has them.`,
    },
  }));
}
