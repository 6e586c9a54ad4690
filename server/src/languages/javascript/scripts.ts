/** Takes a test script apart: which of its commands test, which prepare, and which only check style or types. */
import { basename } from 'node:path';
import picomatch from 'picomatch';
import { attempt } from '../../support/attempt.ts';
import { type Command, isSimple, splitCommands, valueOf, withoutFlags, withVariables } from '../shell.ts';

export interface ScriptCommand extends Command {
  /** The script that holds it. */
  script: string;
}

export type Role = 'test' | 'check' | 'build' | 'fan-out' | 'unknown';

const PACKAGE_MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);
const SEQUENCERS = new Set(['run-s', 'run-p', 'npm-run-all', 'npm-run-all2']);
const TEST_PROGRAMS = /^(vitest|jest|_?mocha|ts-mocha|tape|tap|ava|uvu|jasmine|qunit|lab|borp|karma|node-tap|brittle)$/;
const BROWSER_DRIVERS = /^(playwright|cypress|wdio|nightwatch|testcafe|start-server-and-test|start-test)$/;
const CHECKERS =
  /^(eslint|prettier|standard|semistandard|ts-standard|neostandard|xo|biome|oxlint|oxfmt|dprint|jshint|tslint|stylelint|markdownlint(-cli2)?|tsd|tstyche|dtslint|attw|publint|flow|knip|depcheck|size-limit|cspell|vue-tsc|svelte-check|codecov|coveralls|licensee|installed-check|type-coverage|lockfile-lint)$/;
const BUILDERS = /^(tsc|tsup|tsdown|rollup|esbuild|webpack|babel|swc|unbuild|microbundle|tshy|parcel|vite)$/;
const CHECK_SCRIPTS =
  /^check:(?!.*(test|spec|unit))|(^|[:_-])(lint|format|fmt|prettier|style|type-?check|types|typescript|typings|tsd|audit|size)($|[:_-])/;
const WIDER_SUITES = /^(test[:-])?(e2e|integration|functional|acceptance)$/;
const BUILD_SCRIPTS = /(^|[:_-])(pre|post)?(build|compile|bundle)($|[:_-])/;
const COVERAGE_FLAGS_WITH_VALUE =
  /^(-r|--reporter|-x|--exclude|-n|--include|-e|--extension|--lines|--branches|--functions|--statements|-o|--reports?-dir|--temp-dir(ectory)?|-c|--config|--src|--nycrc-path|-i|--require)$/;
const ELSEWHERE = /^(-w|--workspace|--prefix|-C|--cwd|--dir)(=|$)/;

export function programOf({ words }: Command): string {
  return basename(valueOf(words[0] ?? '')).replace(/\.[cm]?js$/, '');
}

/** For a tool that does much else besides. */
export const isTestOf = (tool: string, command: Command): boolean => programOf(command) === tool && command.words[1] === 'test';

/** Removes what only launches another program: `npx`, `cross-env`, a coverage tool. */
function unwrapped(command: Command): Command {
  const [, second = '', ...rest] = command.words;
  const program = programOf(command);
  const after = (words: string[]): Command => unwrapped(withVariables(command.variables, words));
  const afterFlags = (withValue?: RegExp): Command => {
    const args = command.words.slice(1);
    const index = args.findIndex((word, n) => !word.startsWith('-') && !withValue?.test(args[n - 1] ?? ''));
    return after(index === -1 ? [] : args.slice(index));
  };
  if (program === 'cross-env' || (program === 'env' && !second.startsWith('-'))) return after([second, ...rest]);
  if (program === 'npx') return afterFlags(/^(-p|--package)$/);
  // `glob -c "node --test" PATTERN` stands in for the patterns that Node 20 lacks.
  const [given, ...more] = program === 'glob' && /^(-c|--cmd)$/.test(second) ? splitCommands(valueOf(rest[0] ?? '')) : [];
  if (given && more.length === 0) return after([...given.variables, ...given.words, `$(glob ${rest.slice(1).join(' ')})`]);
  if (program === 'c8' || program === 'nyc') {
    const inner = /^(report|check-coverage)$/.test(second) ? after([]) : afterFlags(COVERAGE_FLAGS_WITH_VALUE);
    const own = command.words.slice(0, command.words.length - inner.words.length).join(' ');
    const preloads = [...own.matchAll(/ (?:-i|--require)[ =](\S+)/g)].map(([, name = '']) => `--require ${valueOf(name)}`);
    return { ...inner, variables: withNodeFlags(inner.variables, preloads) };
  }
  if (PACKAGE_MANAGERS.has(program) && second === 'exec') return after(rest.filter((word, n) => n > 0 || word !== '--'));
  if (PACKAGE_MANAGERS.has(program) && TEST_PROGRAMS.test(second)) return after([second, ...rest]);
  // `node --experimental-vm-modules node_modules/jest/bin/jest.js`
  const tool = command.words.findIndex((word) =>
    /node_modules\/(\.bin|[\w-]+(\/bin)?)\/(jest|_?mocha|vitest)(\.[cm]?js)?$/.test(word),
  );
  if (program !== 'node' || tool <= 0) return command;
  return {
    variables: withNodeFlags(command.variables, command.words.slice(1, tool).map(valueOf)),
    words: command.words.slice(tool),
  };
}

function withNodeFlags(variables: string[], flags: string[]): string[] {
  return flags.length > 0 ? [...variables, `NODE_OPTIONS="$NODE_OPTIONS ${flags.join(' ')}"`] : variables;
}

/** The scripts that a command runs, and the arguments that it passes on. */
function scriptsCalled(command: Command, scripts: Record<string, string>): { names: string[]; args: string[] } | undefined {
  const program = programOf(command);
  const words = withoutFlags(command.words.slice(1), /^(-s|--silent|--if-present)$/);
  if (SEQUENCERS.has(program)) {
    const patterns = words.filter((word) => !word.startsWith('-')).map((word) => picomatch(valueOf(word).replaceAll(':', '/')));
    return {
      names: patterns.flatMap((matches) => Object.keys(scripts).filter((name) => matches(name.replaceAll(':', '/')))),
      args: [],
    };
  }
  if (!PACKAGE_MANAGERS.has(program) && !(program === 'node' && words[0] === '--run')) return undefined;
  if (words.slice(0, words.includes('--') ? words.indexOf('--') : undefined).some((word) => ELSEWHERE.test(word)))
    return undefined;
  const [name = '', ...args] = /^(run|run-script|--run)$/.test(words[0] ?? '') ? words.slice(1) : words;
  const written = program === 'pnpm' ? /^\/(.+)\/$/.exec(valueOf(name))?.[1] : undefined;
  const pattern = written && attempt(() => new RegExp(written));
  if (pattern) return { names: Object.keys(scripts).filter((each) => pattern.test(each)), args: [] };
  const script = name === 't' ? 'test' : valueOf(name);
  return Object.hasOwn(scripts, script) && !isTestOf('bun', command) && roleOf({ ...command, script: '' }) !== 'fan-out'
    ? { names: [script], args: args.filter((word) => word !== '--') }
    : undefined;
}

/** The plain commands that a line comes to, with every script that it calls written out. `chain` names those that it is in. */
export function expand(
  line: string,
  scripts: Record<string, string>,
  chain: string[] = [],
  inherited: string[] = [],
): ScriptCommand[] {
  const commands = splitCommands(line);
  return commands.flatMap((written, index) => {
    const command = { ...written, variables: [...inherited, ...written.variables] };
    // After a `cd`, a script's name is that of another package's script.
    const isHere = !commands.slice(0, index).some((each) => programOf(each) === 'cd');
    const called =
      isSimple(command) && isHere ? (scriptsCalled(command, scripts) ?? scriptsCalled(unwrapped(command), scripts)) : undefined;
    if (!called) return [{ ...unwrapped(command), script: chain.at(-1) ?? '' }].filter(({ words }) => words.length > 0);
    const inScript = (name: string, args: string[]): ScriptCommand[] =>
      chain.includes(name)
        ? []
        : expand([scripts[name], ...args].join(' '), scripts, [...chain, name], unwrapped(command).variables);
    return called.names.flatMap((name) => [...inScript(`pre${name}`, []), ...inScript(name, called.args)]);
  });
}

/** After the tests, a script that installs packages goes on to try the package as it is published. That needs a registry. */
export function withoutInstalls(commands: ScriptCommand[]): ScriptCommand[] {
  const installs = (command: ScriptCommand): boolean =>
    PACKAGE_MANAGERS.has(programOf(command)) && /^(i|install|ci|add|pack|link)$/.test(command.words[1] ?? '');
  return commands.filter((command, index) => {
    const before = commands.slice(0, index + 1);
    const install = before.findIndex((each) => each.script === command.script && installs(each));
    return roleOf(command) === 'test' || !before.slice(0, Math.max(install, 0)).some((each) => roleOf(each) === 'test');
  });
}

/** Those that drive a browser, where the script has other tests. The jail holds no browser, and each mutant would take minutes. */
export function browserTestsIn(commands: ScriptCommand[]): ScriptCommand[] {
  const hasOthers = commands.some((command) => roleOf(command) === 'test');
  return commands.filter((command) => hasOthers && BROWSER_DRIVERS.test(programOf(command)));
}

/** The scripts of wider tests, such as `test:e2e`, that these commands do not call. */
export function suitesBeside(commands: ScriptCommand[], scripts: Record<string, string>): string[] {
  const isCalled = (name: string): boolean => commands.some(({ script }) => script === name);
  const isTests = (name: string): boolean => expand(scripts[name] ?? '', scripts).some((each) => roleOf(each) === 'test');
  return Object.keys(scripts).filter((name) => WIDER_SUITES.test(name) && !isCalled(name) && isTests(name));
}

export function roleOf(command: ScriptCommand): Role {
  const program = programOf(command);
  const has = (flag: RegExp): boolean => command.words.some((word) => flag.test(word));
  if (
    /^(turbo|nx|lerna)$/.test(program) ||
    (PACKAGE_MANAGERS.has(program) && has(/^(-r|--recursive|-ws|--workspaces|workspaces|--filter(=.*)?)$/))
  ) {
    return has(/test/) ? 'fan-out' : has(/build/) ? 'build' : 'check';
  }
  if (
    ['bun', 'vp'].some((tool) => isTestOf(tool, command)) ||
    TEST_PROGRAMS.test(program) ||
    (/^(node|tsx)$/.test(program) && has(/^--test$/))
  )
    return has(/^--typecheck\.only$/) ? 'check' : 'test';
  if (CHECKERS.test(program) || CHECK_SCRIPTS.test(command.script) || (program === 'tsc' && has(/^--noEmit$/i))) return 'check';
  return BUILDERS.test(program) || BUILD_SCRIPTS.test(command.script) ? 'build' : 'unknown';
}
