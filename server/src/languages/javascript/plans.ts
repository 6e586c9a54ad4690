/** Works out how to run a package's tests, from its test script or from the framework that it has. */
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { foldersUpFrom } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { installationsOf, joinToolchains } from '../../jail/toolchain.ts';
import { unique } from '../../support/collections.ts';
import { Refusal } from '../../verdict/refusal.ts';
import type { Reason } from '../../verdict/verdict.ts';
import type { Plan, PlanRequest, Step } from '../language.ts';
import { lineOf, splitCommands } from '../shell.ts';
import { adapt, adaptTestFile, adaptTogether } from './frameworks.ts';
import { findNode, nodeToolchain } from './node.ts';
import {
  copiesOf,
  dependsOn,
  installedVersionOf,
  manifestIn,
  migrationScriptOf,
  packageOf,
  packagesUnder,
  testScriptOf,
} from './packages.ts';
import { plugAndPlayToolchain } from './plug-n-play.ts';
import { browserTestsIn, expand, programOf, roleOf, type ScriptCommand, suitesBeside, withoutInstalls } from './scripts.ts';
import { runnerFile } from './switches.ts';

const CONFIGURATIONS = { vitest: /^vitest\.(config|workspace)\./, jest: /^jest\.config\./, mocha: /^\.mocharc\./ };
const TYPE_ERRORS = /^(.+?)\((\d+),\d+\): error /gm;
const FAULT_CHECK = {
  command: quote('node', runnerFile('type-check.cjs')),
  files: /\.([cm]?ts|tsx)$/,
  keepsTypes: /^(boundary|regex|update|swap-method|sql-(?!drop))/,
  readsLayout: /@ts-(ignore|expect-error)/,
};
const UNBUILT = /(Cannot find module|Failed to (load url|resolve import)) \S*\b(dist|build|lib|out)\b/;
/** A helper's folder or a tool's subcommand, and never a file's name: a test that is taken for a set-up could kill nothing. */
const PREPARES = /(^|\/)(support|fixtures?)\/|^(db:[\w:]+|(migrate|seed)(:[\w:]+)?)$/;
const TS_NODE_UNCHECKED = { TS_NODE_TRANSPILE_ONLY: 'true', TS_NODE_LOG_ERROR: 'true' };

function hasTypeScript(root: string, folder: string): boolean {
  const isConfigured = foldersUpFrom(join(root, folder), root).some((each) => existsSync(join(each, 'tsconfig.json')));
  return isConfigured && installedVersionOf('typescript', join(root, folder)) !== undefined;
}

function detectedCommand(folder: string): string | undefined {
  const manifest = manifestIn(folder);
  const script = testScriptOf(manifest);
  if (script) return `npm run ${script}`;
  const names = readdirSync(folder);
  const framework = Object.entries(CONFIGURATIONS).find(
    ([name, pattern]) => names.some((each) => pattern.test(each)) || (manifest && dependsOn(manifest, name)),
  );
  if (!framework && names.some((name) => /^(bun\.lockb?|bunfig\.toml)$/.test(name))) return 'bun test';
  return (
    framework?.[0] ??
    (names.some((name) => /^test$|[.-]test\.[cm]?[jt]s$|^test\.[cm]?js$/.test(name)) ? 'node --test' : undefined)
  );
}

/** The workspace's packages that have tests and hold an audited file, or depend on one, however indirectly. */
function dependents({ root, folder, paths }: PlanRequest): string[] {
  const owners = unique(paths.flatMap((path) => packageOf(path, root) ?? []));
  const packages = packagesUnder(join(root, folder));
  const manifests = new Map([...owners, ...packages].map((each) => [each, manifestIn(each)]));
  const affected = new Set(owners);
  for (const each of affected) {
    const name = manifests.get(each)?.name;
    for (const [other, manifest] of manifests) if (name && manifest && dependsOn(manifest, name)) affected.add(other);
  }
  return packages.filter((each) => affected.has(each) && testScriptOf(manifests.get(each))).map((each) => relative(root, each));
}

/** A command that Corral does not know prepares for the tests if it comes before them, and is a test if it says so or comes last. */
function isTest(command: ScriptCommand, index: number, all: ScriptCommand[]): boolean {
  if (roleOf(command) !== 'unknown') return roleOf(command) === 'test';
  if (/^(rm|rimraf|del|mkdir|mkdirp|cp|echo|cd|export)$/.test(programOf(command)) || command.script.startsWith('pre'))
    return false;
  const knownTestFollows = all.slice(index).some((each) => roleOf(each) === 'test');
  const says = (pattern: RegExp): boolean => command.words.some((word) => pattern.test(word));
  return !knownTestFollows || (says(/test|spec/) && !says(PREPARES));
}

/** Which builds run before the tests: none, those of the test script, or also the package's own build script. */
type Building = 'none' | 'scripted' | 'guessed';

function stepsIn(request: PlanRequest, building: Building): Step[] {
  const { root, folder } = request;
  const manifest = manifestIn(join(root, folder));
  const line = request.command ?? detectedCommand(join(root, folder));
  const all = line === undefined ? [] : withoutInstalls(expand(line, manifest?.scripts ?? {}));
  const inBrowser = request.command === undefined ? browserTestsIn(all) : [];
  const commands = all.filter((command) => !inBrowser.includes(command));
  const fansOut = line === undefined || commands.some((command) => roleOf(command) === 'fan-out');
  const tests = commands.filter(fansOut ? (command) => roleOf(command) === 'test' : isTest);
  const otherSuites = request.command === undefined ? suitesBeside(all, manifest?.scripts ?? {}) : [];
  const leftOut = [
    ...inBrowser.map((each) => `\`${lineOf(each)}\` needs a browser and was not run`),
    ...otherSuites.map((name) => `\`npm run ${name}\` is not part of the test command and was not run`),
  ];
  return [
    ...stepsOf(commands, tests, request, building).map((step) => (leftOut.length > 0 ? { ...step, leftOut } : step)),
    ...(fansOut ? dependents(request) : []).flatMap((each) =>
      stepsIn({ ...request, folder: each, command: undefined }, building),
    ),
  ];
}

/** The package's build script, or else the compiler that it is set up for. */
function buildIn(folder: string): ScriptCommand[] {
  const { scripts = {} } = manifestIn(folder) ?? {};
  const script = ['build', 'compile'].find((name) => scripts[name]);
  return expand(script ? `npm run ${script}` : existsSync(join(folder, 'tsconfig.json')) ? 'tsc' : '', scripts);
}

function needsBuild({ code, output = '' }: Reason): boolean {
  return code === 'other-copy' || code === 'no-tests' || (code === 'failing-tests' && UNBUILT.test(output));
}

/** A step for each of the `tests` among a script's commands. */
function stepsOf(commands: ScriptCommand[], tests: ScriptCommand[], { root, folder }: PlanRequest, building: Building): Step[] {
  const home = join(root, folder);
  const manifest = manifestIn(home);
  const prepares = (command: ScriptCommand): boolean =>
    !tests.includes(command) && (roleOf(command) === 'unknown' || (building !== 'none' && roleOf(command) === 'build'));
  const setUp = (test: ScriptCommand): string =>
    [...(building === 'guessed' ? buildIn(home) : []), ...commands.slice(0, commands.indexOf(test))]
      .filter(prepares)
      // Its exit status is no test's word: a compiler that minds the types still writes its output.
      .map((command) => `${lineOf(command)}; `)
      .join('');
  const together = adaptTogether(tests, home);
  return (together ? tests.slice(0, 1) : tests).map((test) => {
    const { command, runner } = together ?? adaptTestFile(test, home) ?? adapt(test, home);
    const env = {
      npm_lifecycle_event: test.script || 'test',
      npm_package_name: manifest?.name ?? '',
      ...TS_NODE_UNCHECKED,
    };
    return {
      folder,
      command: setUp(test) + command,
      ...(/^(vitest|jest)$/.test(runner?.framework ?? '') && {
        // jest takes each for a pattern.
        only: (files: string[]) =>
          [
            setUp(test) + command,
            ...(files.every((file) => /^[\w./@-]+$/.test(file)) ? files.map((file) => relative(folder, file)) : []),
          ].join(' '),
      }),
      env,
      traceEnv: { NODE_OPTIONS: `--require ${JSON.stringify(runnerFile('preload.cjs'))}` },
      ...(runner && { runner: { ...runner, command: setUp(test) + runner.command, isPrepared: setUp(test) !== '' } }),
    };
  });
}

/** Checking only the test files takes half the time, where the compiler can be asked to. */
function typeCheckIn(root: string, folder: string): (testFiles: string[]) => string {
  const flags = installedVersionOf('ts-jest', join(root, folder)) ? ['--all'] : [];
  return (testFiles) =>
    `${quote('node', runnerFile('type-errors.cjs'), ...flags, ...testFiles.map((file) => relative(folder, file)))} || tsc --noEmit --pretty false --skipLibCheck`;
}

/** The tests alone come first. A build is added only if the tests turn out to need it. */
export async function plans(request: PlanRequest): Promise<Plan[]> {
  const { root, folder } = request;
  const [alone, built] = [stepsIn(request, 'none'), stepsIn(request, 'scripted')];
  if (alone.length === 0) {
    const where = folder === '.' ? 'this project' : folder;
    throw new Refusal(
      'no-test-command',
      `No test command was found for ${where}. Add a "test" script to its package.json, or give one: corral audit -- COMMAND`,
    );
  }
  const node = await findNode(join(root, folder));
  const differs = (steps: Step[]): boolean => JSON.stringify(steps) !== JSON.stringify(alone);
  const guessed = differs(built) ? undefined : stepsIn(request, 'guessed');
  const migration = migrationScriptOf(manifestIn(join(root, folder)));
  const alternatives = [alone, ...[guessed ?? built].filter(differs)];
  return alternatives.map((steps) => ({
    steps,
    ...(steps === guessed && { answers: needsBuild }),
    runtime: `node ${node.version}`,
    copiesOf: (path) => copiesOf(path, root),
    migration: migration && `npm run ${migration}`,
    missing: {
      sign: /Cannot find (module|package) '[^./]|ERR_MODULE_NOT_FOUND.*package|Failed to resolve entry for package/,
      fix: "Install the project's dependencies, as with `npm install`, and build any that are packages of its own workspace.",
    },
    typeCheck: existsSync(join(root, folder, 'tsconfig.json'))
      ? { command: typeCheckIn(root, folder), errors: TYPE_ERRORS }
      : undefined,
    faultCheck: hasTypeScript(root, folder) ? FAULT_CHECK : undefined,
    probe: { path: node.executable, command: 'node --version' },
    toolchain: joinToolchains(
      ...unique(steps.map((step) => step.folder)).map((each) => nodeToolchain(node, join(root, each), root)),
      {
        readOnly: installationsOf(steps.flatMap((step) => splitCommands(step.command).map(programOf))),
      },
      plugAndPlayToolchain(join(root, folder), root),
    ),
  }));
}
