/** Compiles one switched test binary for each package, weeding out the mutants that do not compile. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import { quote } from '../../jail/quote.ts';
import { unique } from '../../support/collections.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { BuildCell } from '../language.ts';
import { valueOf } from '../shell.ts';
import { MUTANT_IN_ERROR } from './switches.ts';

const MOST_ROUNDS = 8;
const LISTING = '{{.ImportPath}}\t{{.Dir}}\t{{.Name}}\t{{join .Imports " "}}\t{{join .Deps "\\t"}}';

export interface Build {
  /** Flags for the compiler, such as tags, as shell words. */
  flags: string[];
  patterns: string[];
  /** The folders of the audited packages, from the root. */
  audited: string[];
  /** The same, as patterns: the command may test only other packages. */
  own: string[];
}

async function succeed(cell: BuildCell, command: string): Promise<void> {
  const { code, output } = await cell.run(command);
  if (code !== 0) throw new Refusal('runner-failed', 'the code did not compile with the faults planted', output);
}

export async function build({ flags, patterns, audited, own }: Build, cell: BuildCell): Promise<void> {
  const out = (name: string): string => quote(join(cell.inside.folder, name));
  const go = (verb: string, ...words: string[]): string => ['go', verb, ...flags, ...words].join(' ');
  const list = (...words: string[]): string => go('list', '-e', '-f', quote(LISTING), ...words);
  await succeed(cell, `(${list('-test', ...patterns)} && ${list(...own)}) >${out('packages')}`);

  const packages = readFileSync(join(cell.folder, 'packages'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const [path = '', folder = '', name, imports = '', ...dependencies] = line.replace(/ \[[^\]\t]*\]/g, '').split('\t');
      const isProgram = name === 'main' && !path.endsWith('.test');
      const runsPrograms = imports.split(' ').includes('os/exec');
      return { path, folder: relative(cell.inside.root, folder) || '.', isProgram, runsPrograms, dependencies };
    });
  const subjects = new Set(
    packages.filter(({ path, folder }) => audited.includes(folder) && !/[._]test$/.test(path)).map(({ path }) => path),
  );
  // A test may build a program that holds the audited code and run it, without importing any of that code.
  const isInProgram = packages.some(
    ({ path, isProgram, dependencies }) => isProgram && [path, ...dependencies].some((each) => subjects.has(each)),
  );
  const ways = new Set([...subjects, ...packages.filter((each) => isInProgram && each.runsPrograms).map(({ path }) => path)]);
  const suites = packages.filter(
    ({ path, dependencies }) => path.endsWith('.test') && dependencies.some((each) => ways.has(each)),
  );
  const untested = [...subjects].filter((path) => !suites.some(({ dependencies }) => dependencies.includes(path)));
  // Of the compiler's flags for a package only the last count, so the project's own are said again.
  const given = flags.flatMap((flag) => /^--?gcflags=(?:[^-][^=]*=)?(.*)/.exec(valueOf(flag))?.[1] ?? []);
  // Every error is wanted at once, and no debugging information, which plain `go test` leaves out too.
  const allErrorsIn = (...own: string[]): string[] =>
    unique([...subjects, ...own]).map((path) => quote([`-gcflags=${path}=-e -dwarf=false`, ...given].join(' ')));
  const commands = [
    ...suites
      .map(({ path }) => path.slice(0, -'.test'.length))
      .map((path, n) => go("test -ldflags='-s -w'", '-c', '-vet=off', ...allErrorsIn(path), '-o', out(`${n}.test`), quote(path))),
    ...untested.map((path) => go('build', ...allErrorsIn(), '-o', '/dev/null', quote(path))),
  ];
  writeFileSync(
    join(cell.folder, 'groups.json'),
    JSON.stringify(Object.fromEntries(suites.map(({ folder }, n) => [folder, `${n}.test`]))),
  );

  // The compiler spends a quarter of its time collecting garbage at the default setting.
  const script = `(export GOGC=300; failed=0; ${commands.map((command) => `${command} || failed=1; `).join('')}exit $failed) >${out('errors')} 2>&1`;
  const supervisor = `cd ${quote(join(runnersFolder, 'go'))} && GOFLAGS= GOWORK=off go build -buildvcs=false -ldflags='-s -w' -o ${out('supervisor')} ./supervisor`;
  // One package keeps only one core busy, so the supervisor is linked beside it.
  const withSupervisor = `[ -e ${out('supervisor')} ] || (${supervisor}) >>${out('supervisor-errors')} 2>&1 & ${script}; compiled=$?; wait $! && exit $compiled`;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    if ((await cell.run(withSupervisor)).code === 0) return;
    const invalid = [...readFileSync(join(cell.folder, 'errors'), 'utf8').matchAll(MUTANT_IN_ERROR)].map(([, number]) =>
      Number(number),
    );
    if (invalid.length === 0) break;
    cell.weedOut(invalid);
  }
  await succeed(cell, `cat ${out('errors')} ${out('supervisor-errors')}; false`);
}
