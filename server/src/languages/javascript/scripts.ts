/** Takes a test script apart: which of its commands test, which prepare, and which only check style or types. */
import { basename } from 'node:path';
import picomatch from 'picomatch';
import { type Command, isSimple, splitCommands, valueOf, withoutFlags, withVariables } from '../shell.ts';

export interface ScriptCommand extends Command {
  /** The script that holds it. */
  script: string;
}

export type Role = 'test' | 'check' | 'build' | 'fan-out' | 'unknown';

const PACKAGE_MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);
const SEQUENCERS = new Set(['run-s', 'run-p', 'npm-run-all', 'npm-run-all2']);
const TEST_PROGRAMS = /^(vitest|jest|_?mocha|ts-mocha|tape|tap|ava|uvu|jasmine|qunit|lab|borp|karma|node-tap|brittle)$/;
const CHECKERS =
  /^(eslint|prettier|standard|semistandard|ts-standard|neostandard|xo|biome|oxlint|oxfmt|dprint|jshint|tslint|stylelint|markdownlint(-cli2)?|tsd|tstyche|dtslint|attw|publint|flow|knip|depcheck|size-limit|cspell|vue-tsc|svelte-check|codecov|coveralls|licensee|lockfile-lint)$/;
const BUILDERS = /^(tsc|tsup|tsdown|rollup|esbuild|webpack|babel|swc|unbuild|microbundle|tshy|parcel|vite)$/;
const CHECK_SCRIPTS = /(^|[:_-])(lint|format|fmt|prettier|style|type-?check|types|typescript|typings|tsd|audit|size)($|[:_-])/;
const BUILD_SCRIPTS = /(^|[:_-])(pre|post)?(build|compile|bundle)($|[:_-])/;
const COVERAGE_FLAGS_WITH_VALUE =
  /^(-r|--reporter|-x|--exclude|-n|--include|-e|--extension|--lines|--branches|--functions|--statements|-o|--reports?-dir|--temp-dir(ectory)?|-c|--config|--src|--nycrc-path)$/;
const MAX_NESTING = 10;

export function programOf({ words }: Command): string {
  return basename(valueOf(words[0] ?? '')).replace(/\.[cm]?js$/, '');
}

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
  if (program === 'c8' || program === 'nyc')
    return /^(report|check-coverage)$/.test(second) ? after([]) : afterFlags(COVERAGE_FLAGS_WITH_VALUE);
  if (PACKAGE_MANAGERS.has(program) && second === 'exec') return after(rest.filter((word, n) => n > 0 || word !== '--'));
  if (PACKAGE_MANAGERS.has(program) && TEST_PROGRAMS.test(second)) return after([second, ...rest]);
  // `node --experimental-vm-modules node_modules/jest/bin/jest.js`
  const tool = command.words.findIndex((word) =>
    /node_modules\/(\.bin|[\w-]+(\/bin)?)\/(jest|_?mocha|vitest)(\.[cm]?js)?$/.test(word),
  );
  if (program === 'node' && tool > 0) {
    const flags = command.words.slice(1, tool).map(valueOf).join(' ');
    const variables = flags ? [...command.variables, `NODE_OPTIONS="$NODE_OPTIONS ${flags}"`] : command.variables;
    return { variables, words: command.words.slice(tool) };
  }
  return command;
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
  const [name = '', ...args] = /^(run|run-script|--run)$/.test(words[0] ?? '') ? words.slice(1) : words;
  const pattern = program === 'pnpm' ? /^\/(.+)\/$/.exec(valueOf(name))?.[1] : undefined;
  if (pattern) return { names: Object.keys(scripts).filter((each) => new RegExp(pattern).test(each)), args: [] };
  const script = name === 't' ? 'test' : valueOf(name);
  const isBunTest = program === 'bun' && words[0] === 'test';
  return script in scripts && !isBunTest && roleOf({ ...command, script: '' }) !== 'fan-out'
    ? { names: [script], args: args.filter((word) => word !== '--') }
    : undefined;
}

/** The plain commands that a line comes to, with every script that it calls written out. */
export function expand(
  line: string,
  scripts: Record<string, string>,
  script = '',
  inherited: string[] = [],
  depth = 0,
): ScriptCommand[] {
  return splitCommands(line).flatMap((written) => {
    const command = { ...written, variables: [...inherited, ...written.variables] };
    const called =
      isSimple(command) && depth < MAX_NESTING
        ? (scriptsCalled(command, scripts) ?? scriptsCalled(unwrapped(command), scripts))
        : undefined;
    if (!called) return [{ ...unwrapped(command), script }].filter(({ words }) => words.length > 0);
    const { variables } = unwrapped(command);
    return called.names.flatMap((name) => [
      ...expand(scripts[`pre${name}`] ?? '', scripts, `pre${name}`, variables, depth + 1),
      ...expand([scripts[name], ...called.args].join(' '), scripts, name, variables, depth + 1),
    ]);
  });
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
  if (TEST_PROGRAMS.test(program) || (/^(node|tsx)$/.test(program) && has(/^--test$/)))
    return has(/^--typecheck\.only$/) ? 'check' : 'test';
  if (CHECKERS.test(program) || CHECK_SCRIPTS.test(command.script) || (program === 'tsc' && has(/^--noEmit$/i))) return 'check';
  return BUILDERS.test(program) || BUILD_SCRIPTS.test(command.script) ? 'build' : 'unknown';
}
