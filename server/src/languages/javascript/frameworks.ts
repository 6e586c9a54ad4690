/** The test frameworks of JavaScript. */
import { join } from 'node:path';
import { textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { type Adapted, adaptTo, argsFrom, type Framework } from '../framework.ts';
import { type Command, lineOf, withoutFlags } from '../shell.ts';
import { installedVersionOf } from './packages.ts';
import { isTestOf, programOf } from './scripts.ts';
import { runnerFile } from './switches.ts';

const runner = (name: string): string => quote(runnerFile(name));
const NODE_CACHE = '(node|v8)-compile-cache|/tsx-(cache-)?\\d+|/tmp/jiti(/|$)|node_modules/\\.cache';
/** From Node 22 on, each later start of a large framework then skips compiling it. */
const KEEP_COMPILED = 'NODE_COMPILE_CACHE="$CORRAL_EXCHANGE/cache/node"';
const NODE_FLAGS_WITH_VALUE = /^(-C|--conditions|-r|--require|--import|--(experimental-)?loader|--env-file)$/;
/** `only`, or a module that is loaded for its effects alone. */
const MAY_SELECT = /\.only\b|\bonly['"]?\s*:|(^|[;{)]|=>)\s*(await\s+)?(import\s*['"]\.|(import|require)\s*\()/m;

const named =
  (program: RegExp): Framework['recognise'] =>
  (command) =>
    program.test(programOf(command)) ? argsFrom(command, 1) : undefined;

const vitest: Framework = {
  name: 'vitest',
  recognise(command) {
    const start = isTestOf('vp', command) ? 2 : 1;
    const words = command.words.filter((word, at) => at !== start || !/^(run|watch|dev)$/.test(word));
    return start === 2 || programOf(command) === 'vitest' ? argsFrom({ ...command, words }, start) : undefined;
  },
  gates: [
    /^(--(no-)?(coverage|typecheck)(\..*)?|--(no-)?watch|-w|--run|--ui|-u|--update)$/,
    /^--(coverage\.(provider|reporter|include|exclude|extension|reportsDirectory|(thresholds|watermarks)\.(lines|functions|branches|statements))|typecheck\.(checker|tsconfig|include|exclude))$/,
  ],
  plain: ({ start, args }) => [...start, 'run', ...args, '--coverage.enabled=false', '--typecheck.enabled=false'],
  runner: {
    words: ({ args }) => [KEEP_COMPILED, 'node', runner('vitest.cjs'), ...args],
    caches: new RegExp(`${NODE_CACHE}|node_modules/\\.vite|/\\.corral(/|$)|/tmp/[\\w-]{21}(/|$)`),
  },
};

/** It checks types only by a command of that name, and refuses the flag. */
const vitestBefore1: Framework = { ...vitest, plain: ({ start, args }) => [...start, 'run', ...args, '--coverage=false'] };

const JEST_RUNNER: NonNullable<Framework['runner']> = {
  drops: [/^(-i|--runInBand|--detectOpenHandles|--no-cache)$/, /^(-w|--maxWorkers|--cacheDirectory)$/],
  words: ({ start, args }) => [
    KEEP_COMPILED,
    ...start,
    // Its count is optional.
    ...args.filter((word, at) => !/^(-b|--bail)(=|$)/.test(/^(\d+|true|false)$/.test(word) ? (args[at - 1] ?? '') : word)),
    '--runInBand',
    '--coverage=false',
    '--watchman=false',
    '--cacheDirectory="$CORRAL_EXCHANGE/cache/jest"',
    `--runner=${runner('jest.cjs')}`,
    `--reporters=${runner('jest-reporter.cjs')}`,
    `--testSequencer=${runner('jest-sequencer.cjs')}`,
  ],
  caches: new RegExp(`${NODE_CACHE}|/tmp/jest(_\\w+)?(/|$)`),
  sharesCache: true,
};

const jest: Framework = {
  name: 'jest',
  recognise: named(/^jest$/),
  gates: [/^(--(no-)?coverage|--collect-?[cC]overage|--watch|--watchAll|-u|--updateSnapshot)$/],
  plain: ({ start, args }) => [...start, ...args, '--coverage=false'],
  runner: JEST_RUNNER,
};

const mocha: Framework = {
  name: 'mocha',
  recognise: named(/^_?mocha$/),
  gates: [/^(-w|--watch)$/],
  runner: {
    drops: [/^(-p|--parallel)$/],
    words: ({ start, args }) => [...start, ...args, '--no-parallel', '--require', runner('mocha.cjs')],
    caches: new RegExp(NODE_CACHE),
  },
};

const nodeTest: Framework = {
  name: 'node:test',
  recognise: (command) => (command.words.includes('--test') ? named(/^(node|tsx)$/)(command) : undefined),
  gates: [
    /^(--experimental-test-coverage|--watch|--test-update-snapshots)$/,
    /^--test-coverage-(lines|branches|functions|include|exclude)$/,
  ],
  runner: {
    drops: [/^$/, /^--test-(reporter|reporter-destination|concurrency)$/],
    words: ({ start, args }) => ['node', runner('node-test.cjs'), ...start, ...args],
    caches: new RegExp(NODE_CACHE),
  },
};

/** Create React App's wrapper of jest, and its forks, would watch for ever. */
const reactScripts: Framework = {
  name: 'jest',
  recognise: (command) => (command.words[1] === 'test' ? named(/^(react-scripts|react-app-rewired|craco)$/)(command) : undefined),
  gates: [/^--(watch|watchAll|coverage)(=|$)/],
  plain: ({ start, args }) => [...start, ...args, '--watchAll=false', '--coverage=false'],
  runner: { ...JEST_RUNNER, words: (invocation) => [...JEST_RUNNER.words(invocation), '--watchAll=false'] },
};

/** A framework that is started anew for each run. */
const started = (name: string, before: string[] = []): Framework => ({
  name,
  recognise: named(new RegExp(`^${name}$`)),
  gates: [/^(-w|--watch|-u|--update-snapshots|--snapshot|--100|--check-coverage)$/],
  plain: ({ start, args }) => [...before, ...start, ...args],
  runner: {
    words: ({ start, args }) => [...before, 'node', runner('processes.cjs'), name, ...start, ...args],
    caches: new RegExp(`${NODE_CACHE}|/\\.(tap|nyc_output)(/|$)`),
  },
});
const TAP_UNGATED = ['TAP_DISABLE_COVERAGE=1', 'TAP_ALLOW_EMPTY_COVERAGE=1', 'TAP_TYPECHECK=0'];
const tape = started('tape');
const bun: Framework = {
  name: 'bun:test',
  recognise: (command) => (isTestOf('bun', command) ? argsFrom(command, 2) : undefined),
  gates: [/^(--coverage|--watch|-u|--update-snapshots)$/, /^--coverage-(reporter|dir)$/],
  runner: {
    drops: [/^--(bail|parallel)(=\d+)?$/],
    words: ({ start, args }) => [
      'node',
      runner('processes.cjs'),
      'bun',
      ...start,
      '--preload',
      runner('processes-hook.cjs'),
      ...args,
    ],
    caches: /\/\.bun(\/|$)/,
  },
};
const OTHERS = [jest, mocha, nodeTest, reactScripts, started('ava'), started('tap', TAP_UNGATED), tape, bun];

/**
 * `node FILE` runs a file's node:test tests as `node --test FILE` does, except that it may heed `only`. So a file has a
 * runner unless it says `only`, or draws in other files that might. A file of tape's tests runs as it is.
 */
export function adaptTestFile(command: Command, folder: string): Adapted | undefined {
  const { words } = command;
  const [file = '', ...others] = withoutFlags(words.slice(1), /^-/, NODE_FLAGS_WITH_VALUE);
  const isOneFile = /^(node|tsx)$/.test(programOf(command)) && others.length === 0 && /^[\w./-]+$/.test(file);
  const text = isOneFile && file === words.at(-1) && !words.includes('--test') ? textOrNothing(join(folder, file)) : '';
  if (/['"]tape['"]/.test(text)) return adaptTo([{ ...tape, recognise: named(/^node$/) }], command);
  if (!/['"]node:test['"]/.test(text) || MAY_SELECT.test(text)) return undefined;
  return { ...adapt({ ...command, words: [...words.slice(0, -1), '--test', file] }, folder), command: lineOf(command) };
}

export function adapt(command: Command, folder: string): Adapted {
  const frameworks = [installedVersionOf('vitest', folder)?.startsWith('0.') ? vitestBefore1 : vitest, ...OTHERS];
  return adaptTo(frameworks, command) ?? { command: lineOf(command) };
}

/**
 * A script may run jest once for each environment. One jest process can serve them all, which
 * saves its start-up. Undefined where the commands differ in anything else.
 */
export function adaptTogether(commands: Command[], folder: string): Adapted | undefined {
  const ENVIRONMENT = /^--(env|testEnvironment)$/;
  const environmentOf = (command: Command): string | undefined => /--(?:env|testEnvironment)[ =](\S+)/.exec(lineOf(command))?.[1];
  const rest = commands.map((command) => adapt({ ...command, words: withoutFlags(command.words, /^$/, ENVIRONMENT) }, folder));
  const adapted = commands.map((command) => adapt(command, folder));
  const [first] = adapted;
  const alike = rest.every((each) => each.runner?.framework === 'jest' && each.command === rest[0]?.command);
  if (commands.length < 2 || !alike || !first?.runner || !commands.every(environmentOf)) return undefined;
  return {
    command: adapted.map(({ command }) => command).join(' && '),
    runner: { ...first.runner, env: { CORRAL_JEST_ENVIRONMENTS: commands.slice(1).map(environmentOf).join(' ') } },
  };
}
