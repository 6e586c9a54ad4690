/** The test frameworks of Ruby. */
import { quote } from '../../jail/quote.ts';
import { argsFrom, type Framework } from '../framework.ts';
import type { Runner } from '../language.ts';
import type { Command } from '../shell.ts';
import { runnerFile } from './switches.ts';

const server = (framework: string): string[] => [quote(runnerFile('server.rb')), framework];
const programAt = ({ words }: Command): number => (words.slice(0, 2).join(' ') === 'bundle exec' ? 2 : 0);

const rspec: Framework = {
  name: 'rspec',
  recognise: (command) => (command.words[programAt(command)] === 'rspec' ? argsFrom(command, programAt(command) + 1) : undefined),
  gates: [/^--(fail-fast|bisect|profile)$/, /^--(order|seed)$/],
  plain: ({ start, args }) => [...start, ...args, '--order', 'defined'],
  runner: { words: ({ start, args }) => [...start.with(-1, 'ruby'), ...server('rspec'), ...args, '--order', 'defined'] },
};

/** `ruby -Itest test/one_test.rb`. */
const minitest: Framework = {
  name: 'minitest',
  recognise(command) {
    const [program, ...flags] = command.words.slice(programAt(command));
    const isOneFile = program === 'ruby' && flags.pop()?.endsWith('.rb') && flags.every((flag) => /^-(I.+|w)$/.test(flag));
    return isOneFile ? argsFrom(command, command.words.length - 1) : undefined;
  },
  runner: { words: ({ start, args }) => [...start, ...server('minitest'), ...args] },
};

export const FRAMEWORKS = [rspec, minitest];

/** For all the files that match a pattern. */
export function unitRunner(framework: 'minitest' | 'test-unit', ruby: string[], pattern: string): Runner {
  return { framework, command: [...ruby, ...server(framework), quote(pattern)].join(' ') };
}
