/** Works out how to run a Ruby project's tests. */
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { foldersUpFrom, isFolder, isInside, textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { installationsOf, joinToolchains } from '../../jail/toolchain.ts';
import { Refusal } from '../../verdict/refusal.ts';
import { adaptTo } from '../framework.ts';
import type { Plan, PlanRequest, Step } from '../language.ts';
import { programsIn, splitCommands } from '../shell.ts';
import { FRAMEWORKS, RAILS_TESTS, unitRunner } from './frameworks.ts';
import { findInterpreter } from './interpreter.ts';

export const PROJECT_FILES = ['Gemfile', 'gems.rb', '.rspec'];
const USUAL_TESTS = 'test/**/{*_test,test_*,spec_*}.rb';
const RAKE_TESTS = /\.(?:pattern\s*=|test_files\s*=\s*(?:\w+::)?(?:FileList|Dir)(?:\[|\.glob\())\s*["']([^"'#]+)["'][\])]?\s*$/m;

function filesUnder(folder: string, name: RegExp): string[] {
  const paths = isFolder(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return paths.filter((path) => name.test(path)).map((path) => join(folder, path));
}

const specsIn = (home: string): string[] => filesUnder(join(home, 'spec'), /_spec\.rb$/);
const unitTestsIn = (home: string): string[] =>
  filesUnder(join(home, 'test'), /(^|\/)(test|spec)_(?!helper)[^/]*\.rb$|_test\.rb$/);

export function hasTests(home: string): boolean {
  return specsIn(home).length + unitTestsIn(home).length > 0;
}

export function homeOf(path: string, root: string): string {
  const isHome = (folder: string): boolean =>
    readdirSync(folder).some((name) => PROJECT_FILES.includes(name) || name.endsWith('.gemspec'));
  const folders = foldersUpFrom(dirname(join(root, path)), root).filter((folder) => existsSync(folder));
  return relative(root, folders.find(isHome) ?? root) || '.';
}

/** test-unit shares minitest's layout. */
function unitStep(folder: string, home: string, start: string[], patterns: string[], samples: string[]): Step {
  const ruby = [...start, 'ruby', '-Ilib', `-I${patterns[0]?.startsWith('spec/') ? 'spec' : 'test'}`];
  const helpers = ['test_helper.rb', 'helper.rb'].map((name) => join(home, 'test', name));
  const isTestUnit = [...helpers, ...samples.slice(0, 3)].some((path) => /["']test[/-]unit["']/.test(textOrNothing(path)));
  const globs = patterns.map((pattern) => `Dir[${JSON.stringify(pattern.replace(/^!/, ''))}]`);
  const loader = `${globs.length > 1 ? `(${globs.join(' - ')})` : globs.join()}.sort.each { |file| require "./#{file}" }`;
  const command = [...ruby, '-e', quote(isTestUnit ? loader : `${loader}; require "minitest/autorun"`)].join(' ');
  return { folder, command, runner: unitRunner(isTestUnit ? 'test-unit' : 'minitest', ruby, patterns) };
}

/** `rails test` itself may first build the assets, which installs packages. So its files are loaded as any others are. */
function stepForTestFolder(folder: string, home: string, start: string[], tests: string[]): Step {
  const named = RAKE_TESTS.exec(textOrNothing(join(home, 'Rakefile')))?.[1];
  if (!existsSync(join(home, 'bin', 'rails')))
    return unitStep(folder, home, start, [named?.startsWith('test/') ? named : USUAL_TESTS], tests);
  const hasSystemTests = tests.some((path) => isInside(path, join(home, 'test', 'system')));
  const leftOut = hasSystemTests ? ['`bin/rails test:system` needs a browser and was not run'] : [];
  return { ...unitStep(folder, home, start, RAILS_TESTS, tests), leftOut };
}

function detect(root: string, folder: string): Step[] {
  const home = join(root, folder);
  // Without a lock file nobody has run `bundle install` here, so the system's gems are meant.
  const start = ['Gemfile.lock', 'gems.locked'].some((name) => existsSync(join(home, name))) ? ['bundle', 'exec'] : [];
  const [specs, tests] = [specsIn(home), unitTestsIn(home)];
  const isMinitest = [join(home, 'spec', 'spec_helper.rb'), ...specs.slice(0, 1)].some((path) =>
    /require ["']minitest\/([\w/]*autorun|spec)/.test(textOrNothing(path)),
  );
  const steps = [
    ...(specs.length === 0
      ? []
      : [isMinitest ? unitStep(folder, home, start, ['spec/**/*_spec.rb'], []) : stepFor([...start, 'rspec'].join(' '), folder)]),
    ...(tests.length === 0 ? [] : [stepForTestFolder(folder, home, start, tests)]),
  ];
  if (steps.length > 0) return steps;
  throw new Refusal(
    'no-test-command',
    `No Ruby tests were found in spec/ or test/ of ${folder === '.' ? 'this project' : folder}. Give the command: corral audit -- COMMAND`,
  );
}

function stepFor(line: string, folder: string): Step {
  const [command, ...others] = splitCommands(line);
  return { folder, ...((command && others.length === 0 && adaptTo(FRAMEWORKS, command)) || { command: line }) };
}

export async function plans({ root, folder, command }: PlanRequest): Promise<Plan[]> {
  const { executable, version, gemFolders, toolchain } = await findInterpreter(join(root, folder));
  const steps = command === undefined ? detect(root, folder) : [stepFor(command, folder)];
  const programs = programsIn(command ?? '');
  return [
    {
      steps,
      runtime: `ruby ${version}`,
      probe: { path: executable, command: 'ruby -rjson -rsocket -e 0' },
      toolchain: joinToolchains(toolchain, { readOnly: installationsOf(programs) }),
      copiesOf: (path) => {
        const tail = /(?:^|\/)(lib\/.*)$/.exec(path)?.[1];
        const gems = gemFolders.map((each) => join(each, 'gems')).filter((each) => existsSync(each));
        const copies = tail ? gems.flatMap((each) => readdirSync(each).map((gem) => join(each, gem, tail))) : [];
        return copies.filter((copy) => existsSync(copy));
      },
      missing: {
        sign: /cannot load such file|Bundler::GemNotFound|Could not find (gem )?\S+ in|Gem::MissingSpec/,
        fix: 'A gem is not installed, and the jail has no network. Run `bundle install` first.',
      },
    },
  ];
}
