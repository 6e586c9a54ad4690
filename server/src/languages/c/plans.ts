/** Works out how to build and run a C project's tests. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import { askHost } from '../../jail/host.ts';
import { foldersUpFrom, isFolder, textOrNothing } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { findProgram, installationOf, installationsOf, joinToolchains } from '../../jail/toolchain.ts';
import { unique } from '../../support/collections.ts';
import { Refusal } from '../../verdict/refusal.ts';
import * as go from '../go/plans.ts';
import type { Plan, PlanRequest, Step } from '../language.ts';
import { type Command, isSimple, lineOf, programsIn, splitCommands, valueOf } from '../shell.ts';
import { build, type Recipe } from './build.ts';
import { isUnderCgo, usesCgo, withGo } from './cgo.ts';
import { runnerFile } from './switches.ts';

export const TEST_FILE = /(^|\/)((test|check)_[^/]*|[^/]*[_.-]tests?|tests?)\.[ch]$|(^|\/)tests?\//;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const TEST_TARGETS = ['test', 'check', 'tests', 'run-tests', 'run_tests', 'unittest', 'smoke'];
const BUILD_FOLDER = 'corral-build';
/** Meson fills new memory with a random byte, unless it is given one. */
const MESON = [
  `meson setup ${BUILD_FOLDER}`,
  `meson compile -C ${BUILD_FOLDER}`,
  `MALLOC_PERTURB_=165 meson test -C ${BUILD_FOLDER} --no-rebuild --print-errorlogs`,
].join(' && ');
const ONLY_BUILDS = /^(g?cc|clang|c\d\d)(-[\d.]+)?$|^(cmake|make|ninja|meson|mkdir|ar|configure)$/;
const TOOLS = ['cc', 'gcc', 'clang', 'make', 'cmake', 'ninja', 'pkg-config'];

const read = (folder: string, ...names: string[]): string => names.map((name) => textOrNothing(join(folder, name))).join('\n');

const hasCTest = (folder: string): boolean =>
  /\benable_testing\s*\(|\binclude\s*\(\s*CTest/i.test(read(folder, 'CMakeLists.txt'));

const hasMesonTests = (folder: string): boolean =>
  /^\s*project\s*\(/m.test(read(folder, 'meson.build')) &&
  /^\s*test\s*\(/m.test(read(folder, ...['.', 'src', 'test', 'tests'].map((name) => join(name, 'meson.build')))) &&
  findProgram('meson') !== undefined;

/** A Makefile that never speaks of C belongs to another language. */
function testTarget(folder: string): string | undefined {
  const text = read(folder, ...MAKEFILES);
  return /\.[co]\b|\bCC\b|\bCFLAGS\b/.test(text)
    ? TEST_TARGETS.find((name) => new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!=)`, 'm').test(text))
    : undefined;
}

export function hasTests(home: string, file: string): boolean {
  return hasCTest(home) || testTarget(home) !== undefined || hasMesonTests(home) || usesCgo(dirname(file));
}

export function homeOf(path: string, root: string): string {
  if (usesCgo(dirname(join(root, path)))) return go.homeOf(path, root);
  const folders = foldersUpFrom(dirname(join(root, path)), root);
  return relative(root, folders.findLast(hasCTest) ?? folders.find(testTarget) ?? folders.findLast(hasMesonTests) ?? root) || '.';
}

function testFilesIn(root: string, folder: string): string[] {
  const inFolder = (name: string, recursive: boolean): string[] =>
    readdirSync(join(root, folder, name), { recursive, encoding: 'utf8' }).map((path) => posix.join(name, path));
  const folders = ['test', 'tests', 'src'].filter((name) => isFolder(join(root, folder, name)));
  return [...inFolder('.', false), ...folders.flatMap((name) => inFolder(name, true))]
    .filter((path) => path.endsWith('.c') && TEST_FILE.test(path) && /\bmain\s*\(/.test(read(join(root, folder), path)))
    .map((path) => posix.join(folder, path))
    .sort();
}

type Way = Pick<Recipe, 'build' | 'tests' | 'buildFile' | 'mayCompile' | 'includes'> & { command: string };

/** The options, off by default, that a project's tests stand behind. */
function testOptionsIn(lists: string): string[] {
  const guards = lists.matchAll(
    /^\s*if\s*\(\s*(\w*TEST\w*)\s*\)(?:(?!endif)[^])*?(enable_testing|add_test|add_subdirectory\s*\(\s*"?test)/gim,
  );
  const isOn = (name: string): boolean =>
    name === 'BUILD_TESTING' || new RegExp(`option\\s*\\(\\s*${name}\\s+"[^"]*"\\s+ON\\b`, 'i').test(lists);
  return unique([...guards].map(([, name = '']) => name)).filter(
    (name) => !isOn(name) && !/FUZZ|PERF|BENCH|NETWORK|ONLINE/.test(name),
  );
}

function withCMake(home: string): Way {
  const options = testOptionsIn(read(home, 'CMakeLists.txt')).map((name) => ` -D${name}=ON`);
  const build = `cmake -S . -B ${BUILD_FOLDER}${options.join('')} >/dev/null && cmake --build ${BUILD_FOLDER} --parallel 2`;
  const command = `${build} >/dev/null && cd ${BUILD_FOLDER} && ctest --output-on-failure --stop-on-failure`;
  return { command, build, tests: { ctest: BUILD_FOLDER }, buildFile: 'CMakeLists.txt' };
}

/** Make is told to build everything, since an object left from an earlier build may not know all its sources. */
function withCommand(line: string, home: string): Way {
  const commands = splitCommands(line);
  const programOf = ({ words }: Command): string => basename(valueOf(words[0] ?? ''));
  const isGenerated = ['configure', 'CMakeCache.txt'].some((name) => existsSync(join(home, name)));
  const anew = (each: Command): string =>
    lineOf(programOf(each) === 'make' && !isGenerated ? { ...each, words: each.words.toSpliced(1, 0, '-B') } : each);
  const isPlain = commands.every(isSimple) && !/[;\n]/.test(line);
  const count = isPlain
    ? commands
        .slice(0, -1)
        .findIndex(
          (each) =>
            !ONLY_BUILDS.test(programOf(each)) || /\b(test|check)s?$/.test(programOf(each) === 'make' ? lineOf(each) : ''),
        )
    : 0;
  const [building, testing] = [commands.slice(0, count), commands.slice(count)];
  const command = isPlain ? commands.map(anew).join(' && ') : line;
  // A last step that builds too must be run once, to leave its products.
  const buildsToo = !isPlain || building.length === 0 || testing.some((each) => ONLY_BUILDS.test(programOf(each)));
  // A rule that runs its own product does nothing once that is up to date.
  const runsAsItBuilds = /^\t[^\n]*\.\/\$@(\s|$)/m.test(read(home, ...MAKEFILES));
  const tests = isPlain ? testing.map(runsAsItBuilds ? anew : lineOf).join(' && ') : line;
  return {
    command,
    includes: buildsToo ? tests : undefined,
    build: buildsToo ? command : building.map(anew).join(' && '),
    // A generator would write the path of the compiler's stand-in into the build.
    mayCompile: buildsToo && !/\b(cmake|meson|configure)\b/.test(line + read(home, ...MAKEFILES)),
    tests: { command: tests },
    buildFile: [...MAKEFILES, 'meson.build'].find((name) => existsSync(join(home, name))) ?? 'tests',
  };
}

function detect(home: string): Way {
  const target = testTarget(home);
  if (hasCTest(home) && (findProgram('cmake') || !target)) return withCMake(home);
  if (target) return withCommand(`make ${target}`, home);
  if (hasMesonTests(home)) return withCommand(MESON, home);
  const message = `${home} has no tests for CTest or an installed Meson, and no Makefile with a test or check target. Give the command: corral audit -- "BUILD && TEST"`;
  throw new Refusal('no-test-command', message);
}

function wayFor(request: PlanRequest): Way {
  const home = join(request.root, request.folder);
  const underGo = isUnderCgo(request) ? withGo(request) : undefined;
  return underGo ?? (request.command === undefined ? detect(home) : withCommand(request.command, home));
}

function stepFor(request: PlanRequest): Step {
  const { root, folder } = request;
  const { command, ...way } = wayFor(request);
  const recipe = { ...way, buildFile: posix.join(folder, way.buildFile), testFiles: testFilesIn(root, folder) };
  return {
    folder,
    command,
    runner: {
      framework: 'ctest' in way.tests ? 'CTest' : 'its own command',
      command: `ELECTRON_RUN_AS_NODE=1 ${quote(process.execPath, runnerFile('supervisor.cjs'))}`,
      caches: /\/corral-build(\/|$)/,
      testFiles: recipe.testFiles,
      build: (cell) => build(recipe, cell),
    },
  };
}

export async function plans(request: PlanRequest): Promise<Plan[]> {
  const home = join(request.root, request.folder);
  const compiler = ['cc', 'gcc', 'clang'].map(findProgram).find(Boolean);
  if (!compiler) throw new Refusal('no-toolchain', 'There is no C compiler on the PATH. Install gcc or clang.');
  const { stdout } = await askHost(compiler, ['--version'], '/');
  const step = stepFor(request);
  const programs = programsIn(step.command);
  // The supervisor runs on Corral's own Node, which in a desktop editor is the editor.
  const node = process.versions.electron ? [dirname(process.execPath)] : installationOf(process.execPath);
  const ofGo = isUnderCgo(request) ? (await go.findToolchain(home)).toolchain : {};
  const plan: Plan = {
    steps: [step],
    runtime: `${/clang/.test(stdout) ? 'clang' : 'gcc'} ${/\d+\.\d+\.\d+(?!\S*\))/.exec(stdout)?.[0] ?? ''}`.trim(),
    probe: { path: compiler, command: `${quote(compiler)} --version` },
    toolchain: joinToolchains({ readOnly: [...node, ...installationsOf([...TOOLS, ...programs])] }, ofGo),
    missing: {
      sign: /\.h'?:? (No such file|file not found)|cannot find -l|Could NOT find/,
      fix: 'A library that the build needs is not installed, or not under /usr. Install its development package, or show it with --mount.',
    },
  };
  // AddressSanitizer reserves terabytes, so it starts only without the jail's cap on memory. It has a cap of its own.
  const ASAN_OPTIONS = `hard_rss_limit_mb=4096${process.platform === 'linux' ? ':detect_leaks=1' : ''}`;
  const sanitized = { ...plan.toolchain, uncapped: true, env: { ...plan.toolchain.env, ASAN_OPTIONS } };
  const maySanitize = /-fsanitize=\S*address/.test(step.command + read(home, 'CMakeLists.txt', ...MAKEFILES));
  return maySanitize ? [plan, { ...plan, toolchain: sanitized }] : [plan];
}
