/** Finds the Ruby that the user's shell would run, and its gems. Nothing of the project's is run to do so. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { askHost } from '../../jail/host.ts';
import { textOrNothing } from '../../jail/paths.ts';
import { findProgram, partsOfPrefix, type Toolchain } from '../../jail/toolchain.ts';
import { Refusal } from '../../verdict/refusal.ts';
import { runnerFile } from './switches.ts';

const QUESTION = 'puts RbConfig.ruby, RUBY_VERSION, RbConfig::CONFIG["prefix"], Gem.dir, Gem.bindir, Gem.path';
const answerSchema = z.tuple([z.string(), z.string(), z.string(), z.string(), z.string()], z.string());
/** Where Bundler finds gems and which it leaves out. Its other settings may hold credentials. */
const BUNDLER_SETTINGS = ['BUNDLE_PATH', 'BUNDLE_WITHOUT', 'BUNDLE_WITH', 'BUNDLE_GEMFILE'];

export interface Interpreter {
  executable: string;
  version: string;
  gemFolders: string[];
  toolchain: Toolchain;
}

function bundlerSettings(): Record<string, string> {
  const saved = textOrNothing(join(homedir(), '.bundle', 'config'));
  return Object.fromEntries(
    BUNDLER_SETTINGS.flatMap((name) => {
      const value = process.env[name] ?? new RegExp(`^${name}: *["']?(.*?)["']?\\s*$`, 'm').exec(saved)?.[1];
      return value ? [[name, value.replace(/^~(?=\/)/, homedir())]] : [];
    }),
  );
}

export async function findInterpreter(folder: string): Promise<Interpreter> {
  const program = findProgram('ruby');
  if (!program)
    throw new Refusal('no-toolchain', 'There is no `ruby` on the PATH. Install Ruby, or start Corral from a shell that has it.');
  // The folder tells a shim, such as rbenv's, which version is meant. The emptied variables could make it run a Gemfile.
  const answer = await askHost(program, ['-e', QUESTION], folder, { RUBYOPT: '', RUBYLIB: '', RUBYGEMS_GEMDEPS: '' });
  if (!answer.ok)
    throw new Refusal('no-toolchain', `${program} does not start here. Install the version that it asks for.`, answer.complaint);
  const [executable, version, prefix, home, programs, ...gemFolders] = answerSchema.parse(answer.stdout.split('\n'));
  if (parseInt(version) < 3) throw new Refusal('no-toolchain', `${program} is Ruby ${version}. Switch to Ruby 3.0 or newer.`);
  const bundler = bundlerSettings();
  const bundled = [bundler.BUNDLE_PATH ?? ''].filter((path) => isAbsolute(path));
  // `~/.gem` itself may hold credentials, so only the folders with code are shown.
  const parts = gemFolders.flatMap((each) =>
    ['gems', 'specifications', 'extensions', 'bundler', 'bin'].map((name) => join(each, name)),
  );
  return {
    executable,
    version,
    gemFolders,
    toolchain: {
      readOnly: [...partsOfPrefix(prefix), ...parts, ...bundled],
      throwAway: [],
      path: [dirname(executable), programs, ...gemFolders.map((each) => join(each, 'bin')).filter((each) => existsSync(each))],
      env: {
        ...bundler,
        GEM_HOME: home,
        GEM_PATH: gemFolders.join(delimiter),
        RUBYLIB: runnerFile('preload'),
        RUBYOPT: '-rcorral_no_coverage',
        SEED: '0',
        // Rails would share the tests among processes, or hand them to a server that has loaded the code already.
        PARALLEL_WORKERS: '1',
        DISABLE_SPRING: '1',
      },
    },
  };
}
