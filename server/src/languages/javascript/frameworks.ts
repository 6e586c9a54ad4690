/** For each test framework: its command with all but the tests switched off, and the runner that keeps it warm. */
import { quote } from '../../jail/quote.ts';
import type { Runner } from '../language.ts';
import { type Command, isSimple, lineOf, withoutFlags } from '../shell.ts';
import { programOf } from './scripts.ts';
import { runnerFile } from './switches.ts';

export interface Adapted {
  command: string;
  runner?: Runner;
}

const runner = (name: string): string => quote(runnerFile(name));
const NODE_CACHE = '(node|v8)-compile-cache|/tsx-(cache-)?\\d+|/tmp/jiti(/|$)|node_modules/\\.cache';
/** The flags of coverage and type checks that take a value, which would be left behind as a filter of files. */
const VITEST_VALUES =
  /^--(coverage\.(provider|reporter|include|exclude|extension|reportsDirectory|(thresholds|watermarks)\.(lines|functions|branches|statements))|typecheck\.(checker|tsconfig|include|exclude))$/;

function vitest({ variables, words: [program = '', ...written] }: Command): Adapted {
  const rest = /^(run|watch|dev)$/.test(written[0] ?? '') ? written.slice(1) : written;
  const args = withoutFlags(
    rest,
    /^(--(no-)?(coverage|typecheck)(\..*)?|--(no-)?watch|-w|--run|--ui|-u|--update)$/,
    VITEST_VALUES,
  );
  return {
    command: lineOf({ variables, words: [program, 'run', ...args, '--coverage.enabled=false', '--typecheck.enabled=false'] }),
    runner: {
      framework: 'vitest',
      command: lineOf({ variables, words: ['node', runner('vitest.cjs'), ...args] }),
      state: 'shared',
      reloadsInPart: true,
      caches: new RegExp(`${NODE_CACHE}|node_modules/\\.vite|/\\.corral(/|$)|/tmp/[\\w-]{21}(/|$)`),
    },
  };
}

function jest({ variables, words }: Command): Adapted {
  const kept = withoutFlags(words, /^(--(no-)?coverage|--collect-?[cC]overage|--watch|--watchAll|-u|--updateSnapshot)$/);
  const uncounted = kept.filter((word, index) => !(/^(-b|--bail)$/.test(kept[index - 1] ?? '') && /^\d+$/.test(word)));
  const serial = withoutFlags(uncounted, /^(-i|--runInBand|--bail|-b|--detectOpenHandles)$/, /^(-w|--maxWorkers)$/);
  const own = [
    '--runInBand',
    '--coverage=false',
    '--watchman=false',
    `--runner=${runner('jest.cjs')}`,
    `--testSequencer=${runner('jest-sequencer.cjs')}`,
  ];
  return {
    command: lineOf({ variables, words: [...kept, '--coverage=false'] }),
    runner: {
      framework: 'jest',
      command: lineOf({ variables, words: [...serial, ...own] }),
      state: 'shared',
      caches: new RegExp(`${NODE_CACHE}|/tmp/jest(_\\w+)?(/|$)`),
    },
  };
}

function mocha({ variables, words }: Command): Adapted {
  const kept = withoutFlags(words, /^(-w|--watch)$/);
  return {
    command: lineOf({ variables, words: kept }),
    runner: {
      framework: 'mocha',
      command: lineOf({
        variables,
        words: [...withoutFlags(kept, /^(-p|--parallel)$/), '--no-parallel', '--require', runner('mocha.cjs')],
      }),
      state: 'shared',
      reloadsInPart: true,
      caches: new RegExp(NODE_CACHE),
    },
  };
}

function nodeTest(command: Command): Adapted {
  const kept = withoutFlags(
    command.words,
    /^(--experimental-test-coverage|--watch|--test-update-snapshots)$/,
    /^--test-coverage-(lines|branches|functions|include|exclude)$/,
  );
  const plain = withoutFlags(kept, /^$/, /^--test-(reporter|reporter-destination|concurrency)$/);
  const { variables } = command;
  return {
    command: lineOf({ variables, words: kept }),
    runner: {
      framework: 'node:test',
      command: lineOf({ variables, words: ['node', runner('node-test.cjs'), ...plain] }),
      state: 'fresh',
      caches: new RegExp(NODE_CACHE),
    },
  };
}

/** Create React App's wrapper of jest, and its forks, would watch for ever. */
function reactScripts({ variables, words }: Command): Adapted {
  const kept = withoutFlags(words, /^--(watch|watchAll|coverage)$/);
  return { command: lineOf({ variables, words: words[1] === 'test' ? [...kept, '--watchAll=false'] : words }) };
}

const FRAMEWORKS: Record<string, (command: Command) => Adapted> = {
  vitest,
  jest,
  mocha,
  _mocha: mocha,
  'react-scripts': reactScripts,
  'react-app-rewired': reactScripts,
  craco: reactScripts,
};

export function adapt(command: Command): Adapted {
  const program = programOf(command);
  const framework = /^(node|tsx)$/.test(program) && command.words.includes('--test') ? nodeTest : FRAMEWORKS[program];
  return framework && isSimple(command) ? framework(command) : { command: lineOf(command) };
}

/**
 * A script may run jest once for each environment. One jest process can serve them all, which
 * saves its start-up. Undefined where the commands differ in anything else.
 */
export function adaptTogether(commands: Command[]): Adapted | undefined {
  const ENVIRONMENT = /^--(env|testEnvironment)$/;
  const environmentOf = (command: Command): string | undefined => /--(?:env|testEnvironment)[ =](\S+)/.exec(lineOf(command))?.[1];
  const rest = commands.map((command) => adapt({ ...command, words: withoutFlags(command.words, /^$/, ENVIRONMENT) }));
  const [first] = commands.map(adapt);
  const alike = rest.every((each) => each.runner?.framework === 'jest' && each.command === rest[0]?.command);
  if (commands.length < 2 || !alike || !first?.runner || !commands.every(environmentOf)) return undefined;
  return {
    command: commands.map((command) => adapt(command).command).join(' && '),
    runner: { ...first.runner, env: { CORRAL_JEST_ENVIRONMENTS: commands.slice(1).map(environmentOf).join(' ') } },
  };
}
