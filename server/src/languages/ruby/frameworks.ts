/** The test frameworks of Ruby. */
import { posix } from 'node:path';
import { quote } from '../../jail/quote.ts';
import { argsFrom, type Framework } from '../framework.ts';
import type { Runner } from '../language.ts';
import type { Command } from '../shell.ts';
import { runnerFile } from './switches.ts';

/** What `rails test` runs when it is given no path. A pattern after `!` takes files away. */
export const RAILS_TESTS = ['test/**/*_test.rb', '!test/{system,dummy,fixtures}/**/*_test.rb'];
/** Bootsnap's and Sprockets' caches, and the log of Rails, which grows to hundreds of megabytes. */
const caches = /\/tmp\/cache\/(bootsnap|assets)(\/|$)|\/log\/test\.log$/;

const server = (framework: string): string[] => [quote(runnerFile('server.rb')), framework];
const programAt = ({ words }: Command): number => (words.slice(0, 2).join(' ') === 'bundle exec' ? 2 : 0);

const rspec: Framework = {
  name: 'rspec',
  recognise: (command) => (command.words[programAt(command)] === 'rspec' ? argsFrom(command, programAt(command) + 1) : undefined),
  gates: [/^--(fail-fast|bisect|profile)$/, /^--(order|seed)$/],
  plain: ({ start, args }) => [...start, ...args, '--order', 'defined'],
  runner: { words: ({ start, args }) => [...start.with(-1, 'ruby'), ...server('rspec'), ...args, '--order', 'defined'], caches },
};

/** `ruby -Itest test/one_test.rb`. */
const minitest: Framework = {
  name: 'minitest',
  recognise(command) {
    const [program, ...flags] = command.words.slice(programAt(command));
    const isOneFile = program === 'ruby' && flags.pop()?.endsWith('.rb') && flags.every((flag) => /^-(I.+|w)$/.test(flag));
    return isOneFile ? argsFrom(command, command.words.length - 1) : undefined;
  },
  runner: { words: ({ start, args }) => [...start, ...server('minitest'), ...args], caches },
};

/** `bin/rails test`, alone or with whole files and folders. */
const rails: Framework = {
  name: 'minitest',
  recognise(command) {
    const [program = '', task = '', ...paths] = command.words.slice(programAt(command));
    const isKnown = /(^|\/)rails$/.test(program) && /^t(est)?$/.test(task) && paths.every((path) => /^\w+\/[\w./-]*$/.test(path));
    return isKnown ? argsFrom(command, programAt(command) + 2) : undefined;
  },
  runner: {
    words({ args }) {
      const patterns = args.map((path) => (path.endsWith('.rb') ? path : posix.join(path, '**/*_test.rb')));
      return ['bundle', 'exec', 'ruby', '-Itest', ...server('minitest'), quote(...(args.length > 0 ? patterns : RAILS_TESTS))];
    },
    env: { RAILS_ENV: 'test' },
    caches,
  },
};

export const FRAMEWORKS = [rspec, minitest, rails];

/** For all the files that match the patterns. */
export function unitRunner(framework: 'minitest' | 'test-unit', ruby: string[], patterns: string[]): Runner {
  return { framework, command: [...ruby, ...server(framework), quote(...patterns)].join(' '), caches };
}
