/** Takes a tool that only enters an environment off the front of a test command. Such a tool needs its own settings and caches, which the jail hides. */
import { basename, join } from 'node:path';
import * as z from 'zod';
import { textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { withLineEnds } from '../../syntax/line-ends.ts';
import { isSimple, lineOf, splitCommands, valueOf } from '../shell.ts';
import { type Manager, tomlValue } from './managers.ts';

export interface Launched {
  /** What runs inside the environment. */
  line: string;
  manager?: Manager;
  environment?: string | undefined;
}

const FLAG_WITH_VALUE = /^(-[enp]|--(env|name|prefix|python|group|extra|package|project|env-file|with))$/;
const NAMES_ENVIRONMENT = /^(?:-[enp]|--(?:env|name|prefix))(?:=(.*))?$/;
const scriptSchema = z.union([
  z.string(),
  z.array(z.string()).transform((lines) => lines.join(' && ')),
  z.object({ cmd: z.string() }).transform(({ cmd }) => cmd),
  z.object({ cmd: z.array(z.string()) }).transform(({ cmd }) => quote(...cmd)),
  z.object({ shell: z.string() }).transform(({ shell }) => shell),
]);

/** Parts a tool's own flags from the command that follows them. */
function pastFlags(words: string[]): { rest: string[]; environment: string | undefined } {
  const start = words.findIndex((word, index) => !word.startsWith('-') && !FLAG_WITH_VALUE.test(words[index - 1] ?? ''));
  const flags = words.slice(0, start === -1 ? words.length : start);
  const at = flags.findIndex((word) => NAMES_ENVIRONMENT.test(word));
  const named = at === -1 ? undefined : (NAMES_ENVIRONMENT.exec(flags[at] ?? '')?.[1] ?? flags[at + 1]);
  return { rest: words.slice(flags.length), environment: named && valueOf(named) };
}

/** Fills in `{args}` or `{posargs:default}`, or else adds the arguments at the end. */
function withArguments(script: string, args: string[]): string {
  const hole = /\{(?:pos)?args(?::([^}]*))?\}/g;
  if (!hole.test(script)) return [script, ...args].join(' ');
  return script.replace(hole, (_, usual: string | undefined) => (args.length > 0 ? args.join(' ') : (usual ?? ''))).trim();
}

function scriptOf(manager: Manager, name: string, environment: string | undefined, folder: string): string | undefined {
  const project = join(folder, 'pyproject.toml');
  const ofHatch = (each: string): unknown =>
    tomlValue(project, 'tool', 'hatch', 'envs', each, 'scripts', name) ??
    tomlValue(join(folder, 'hatch.toml'), 'envs', each, 'scripts', name);
  if (manager === 'hatch')
    return scriptSchema.safeParse(ofHatch(environment?.split('.')[0] ?? 'default') ?? ofHatch('default')).data;
  if (manager === 'pdm') return scriptSchema.safeParse(tomlValue(project, 'tool', 'pdm', 'scripts', name)).data;
  return manager === 'pipenv' ? scriptSchema.safeParse(tomlValue(join(folder, 'Pipfile'), 'scripts', name)).data : undefined;
}

/** Undefined where the commands rest on more of tox than their arguments. */
function toxCommands(folder: string, environment: string | undefined, args: string[]): string | undefined {
  const sections = withLineEnds(textOrNothing(join(folder, 'tox.ini')), '\n').split(/^(?=\[)/m);
  const settingIn = (title: string): string | undefined =>
    /^commands\s*=(.*(?:\n[ \t]+.*)*)/m.exec(sections.find((each) => each.startsWith(`[${title}]`)) ?? '')?.[1];
  const written = settingIn(`testenv:${environment}`) ?? settingIn('testenv') ?? '';
  const lines = written
    .replaceAll('\\\n', '')
    .replaceAll('{envpython}', 'python')
    .replace(/\{(toxinidir|tox_root)\}/g, '.')
    .split('\n');
  const commands = lines.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));
  const filled = commands.map((line) => withArguments(line, line.includes('{posargs') ? args : []));
  return filled.length === 0 || filled.some((line) => /\{|^[\w!,-]+: /.test(line)) ? undefined : filled.join(' && ');
}

function launchedBy(words: string[], folder: string): Launched | undefined {
  const program = basename(valueOf(words[0] ?? '')).replace(/^(micro)?mamba$/, 'conda');
  const [, verb, ...after] = words;
  if (program === 'tox') {
    const { environment } = pastFlags(words.slice(verb === 'run' || verb === 'r' ? 2 : 1));
    const line = toxCommands(folder, environment, words.includes('--') ? words.slice(words.indexOf('--') + 1) : []);
    return line === undefined ? undefined : { line, manager: 'tox', environment };
  }
  if (program === 'hatch' && verb === 'test')
    return { line: ['pytest', ...after].join(' '), manager: 'hatch', environment: 'hatch-test' };
  const manager = (['uv', 'poetry', 'pipenv', 'pdm', 'hatch', 'conda'] as const).find((each) => each === program);
  if (!manager || verb !== 'run') return undefined;

  const {
    rest: [first = '', ...args],
    environment: flagged,
  } = pastFlags(after);
  const [, prefixed, name = first] = (manager === 'hatch' && /^([\w.-]+):(.+)$/.exec(first)) || [];
  const environment = manager === 'conda' ? flagged : manager === 'hatch' ? (prefixed ?? 'default') : undefined;
  const script = scriptOf(manager, name, environment, folder);
  return { line: script === undefined ? [name, ...args].join(' ') : withArguments(script, args), manager, environment };
}

export function withoutLauncher(line: string, folder: string): Launched {
  const commands = splitCommands(line);
  const parts = commands.map((command) => (isSimple(command) ? launchedBy(command.words, folder) : undefined));
  const first = parts.find(Boolean);
  if (!first || /[;\n]/.test(line)) return { line };
  const inner = commands.map((command, index) => lineOf({ ...command, words: [parts[index]?.line ?? command.words.join(' ')] }));
  return { ...first, line: inner.join(' && ') };
}
