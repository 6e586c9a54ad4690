/** The test frameworks of Python. */
import { basename } from 'node:path';
import { quote } from '../../jail/quote.ts';
import { argsFrom, type Framework, type Invocation } from '../framework.ts';
import { type Command, valueOf } from '../shell.ts';
import { hasPackage, type Interpreter } from './interpreter.ts';
import { runnerFile } from './switches.ts';

/** Plugins that would gate on coverage, fork workers, shuffle the tests or draw a new seed, and the flags that quiet them. */
const PLUGINS: Record<string, string[]> = {
  pytest_cov: ['--no-cov'],
  xdist: ['-n0', '--dist=no'],
  pytest_randomly: ['--randomly-dont-reorganize', '--randomly-seed=0'],
  hypothesis: ['--hypothesis-seed=0'],
  random_order: ['--random-order-bucket=none'],
};
const DJANGO_WORKERS = /--parallel([ =](\d+|auto)\b)?/;
const CACHES = /\/(__pycache__|\.pytest_cache|\.hypothesis|pytest-of-[^/]+)(\/|$)/;

/** Recognises a command by its first words. */
function startingWith(...forms: RegExp[][]): Framework['recognise'] {
  return (command: Command): Invocation | undefined => {
    const words = command.words.map((word, at) => (at === 0 ? basename(valueOf(word)) : valueOf(word)));
    const form = forms.find((patterns) => patterns.every((pattern, at) => pattern.test(words[at] ?? '')));
    return form && argsFrom(command, form.length);
  };
}

export function frameworksOf(interpreter: Interpreter): Framework[] {
  const [python, PYTHON] = [basename(interpreter.executable), /^python[\d.]*$/];
  const described = (
    name: string,
    recognise: Framework['recognise'],
    start: string[],
    own = (args: string[]) => args,
  ): Framework => ({
    name,
    recognise,
    gates: [/^(-f|--looponfail|--pdb)$/],
    plain: ({ args }) => [python, ...start, ...own(args)],
    runner: { words: ({ args }) => [python, quote(runnerFile('corral_server.py')), name, ...own(args)], caches: CACHES },
  });
  const quieted = Object.entries(PLUGINS).flatMap(([name, flags]) => (hasPackage(interpreter, name) ? flags : []));
  const inOneProcess = (args: string[]): string[] => [
    ...args.join(' ').replace(DJANGO_WORKERS, '').split(' ').filter(Boolean),
    '--noinput',
  ];
  const admin = described(
    'django',
    startingWith([PYTHON, /^-m$/, /^django$/, /^test$/], [/^django-admin$/, /^test$/]),
    ['-m', 'django', 'test'],
    inOneProcess,
  );
  return [
    described('pytest', startingWith([/^py\.?test$/], [PYTHON, /^-m$/, /^pytest$/]), ['-m', 'pytest'], (args) => [
      ...args,
      ...quieted,
    ]),
    described('unittest', startingWith([PYTHON, /^-m$/, /^unittest$/]), ['-m', 'unittest']),
    described('django', startingWith([PYTHON, /^(\.\/)?manage\.py$/, /^test$/]), ['manage.py', 'test'], inOneProcess),
    { ...admin, ...(admin.runner && { runner: { ...admin.runner, env: { CORRAL_DJANGO_ADMIN: '1' } } }) },
  ];
}
