/** Works out how to run a Python project's tests. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative, resolve } from 'node:path';
import { foldersUpFrom, isFolder } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { findProgram, installationsOf } from '../../jail/toolchain.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { Plan, PlanRequest, Step } from '../language.ts';
import { type Command, isSimple, lineOf, programsIn, splitCommands, valueOf, withoutFlags } from '../shell.ts';
import { editableFolders, findInterpreter, hasPackage, type Interpreter } from './interpreter.ts';
import { runnerFile } from './switches.ts';

export const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'manage.py'];
/** Plugins that would gate on coverage, fork workers, shuffle the tests or draw a new seed, and the flags that quiet them. */
const PLUGINS: Record<string, string[]> = {
  pytest_cov: ['--no-cov'],
  xdist: ['-n0', '--dist=no'],
  pytest_randomly: ['--randomly-dont-reorganize', '--randomly-seed=0'],
  hypothesis: ['--hypothesis-seed=0'],
  random_order: ['--random-order-bucket=none'],
};
const DJANGO_WORKERS = /--parallel([ =](\d+|auto)\b)?/;
/** A thread that a library starts as it loads would be missing after a fork. */
const STEADY = { PYTHONHASHSEED: '0', OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1' };

export function homeOf(path: string, root: string): string {
  const folders = foldersUpFrom(dirname(join(root, path)), root);
  return relative(root, folders.find((folder) => PROJECT_FILES.some((name) => existsSync(join(folder, name)))) ?? root) || '.';
}

function wantsPytest(folder: string): boolean {
  const tests = ['.', 'tests', 'test'].map((name) => join(folder, name)).filter(isFolder);
  const files = tests.flatMap((each) =>
    readdirSync(each)
      .filter((name) => /^(test_.*|conftest)\.py$|^pytest\.ini$/.test(name))
      .map((name) => join(each, name)),
  );
  return files.some(
    (file) => !basename(file).startsWith('test_') || /^(import|from) pytest\b|^def test_/m.test(readFileSync(file, 'utf8')),
  );
}

function detect(folder: string, interpreter: Interpreter): string {
  if (existsSync(join(folder, 'manage.py')) && !hasPackage(interpreter, 'pytest_django')) return 'python manage.py test';
  if (hasPackage(interpreter, 'pytest')) return 'pytest';
  if (wantsPytest(folder)) {
    const { executable } = interpreter;
    throw new Refusal(
      'missing-dependency',
      `These tests need pytest, which ${executable} does not have. Activate the project's environment, or run: ${quote(executable)} -m pip install pytest`,
    );
  }
  const loose = ['tests', 'test'].find((name) => isFolder(join(folder, name)) && !existsSync(join(folder, name, '__init__.py')));
  return loose ? `python -m unittest discover -s ${loose}` : 'python -m unittest';
}

/** The framework and its arguments, where the command is one that Corral can keep warm. */
function recognise(command: Command): { framework: string; args: string[] } | undefined {
  const words =
    /^(uv|poetry|pdm|pipenv)$/.test(command.words[0] ?? '') && command.words[1] === 'run'
      ? command.words.slice(2)
      : command.words;
  const [program = '', flag = '', module = ''] = words.map(valueOf);
  if (!isSimple(command)) return undefined;
  if (/^py\.?test$/.test(basename(program))) return { framework: 'pytest', args: words.slice(1) };
  if (!/^python[\d.]*$/.test(basename(program))) return undefined;
  if (/^(\.\/)?manage\.py$/.test(flag) && module === 'test')
    return {
      framework: 'django',
      args: [...words.slice(3).join(' ').replace(DJANGO_WORKERS, '').split(' ').filter(Boolean), '--noinput'],
    };
  return flag === '-m' && /^(pytest|unittest)$/.test(module) ? { framework: module, args: words.slice(3) } : undefined;
}

function stepFor(line: string, folder: string, interpreter: Interpreter): Step {
  const [command, ...others] = splitCommands(line);
  const known = command && others.length === 0 ? recognise(command) : undefined;
  const python = basename(interpreter.executable);
  if (!command || !known) return { folder, command: line.replace(/^python(?= )/, python) };
  const { framework } = known;
  const quieted = Object.entries(PLUGINS).flatMap(([name, flags]) =>
    framework === 'pytest' && hasPackage(interpreter, name) ? flags : [],
  );
  const args = [...withoutFlags(known.args, /^(-f|--looponfail|--pdb)$/), ...quieted];
  const { variables } = command;
  return {
    folder,
    command: lineOf({
      variables,
      words: [python, ...(framework === 'django' ? ['manage.py', 'test'] : ['-m', framework]), ...args],
    }),
    runner: {
      framework,
      command: lineOf({ variables, words: [python, quote(runnerFile('corral_server.py')), framework, ...args] }),
      state: 'forked',
      caches: /\/(__pycache__|\.pytest_cache|\.hypothesis|pytest-of-[^/]+)(\/|$)/,
    },
  };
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
  const step = stepFor(command ?? detect(home, interpreter), folder, interpreter);
  // Named here, an editable install can be re-pointed where the project is a copy at another path.
  const editable = editableFolders(interpreter, root);
  const programs = programsIn(step.command).filter((name) => !name.startsWith('python'));
  return [
    {
      steps: [step],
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
    },
  ];
}
