/** Finds the tests that a built C project can name, and runs one. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Recipe } from '../../server/src/languages/c/build.ts';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { inRoot } from '../javascript/channel.ts';

const KEPT_OUTPUT = 8192;
/** How long to wait for the last output where a daemon holds the pipes open. */
const DRAIN_MS = 100;
const FLOOD = 64 * 2 ** 20;
/** A test with any other property is left to CTest itself. */
const PLAIN_PROPERTIES = /^(WORKING_DIRECTORY|ENVIRONMENT|LABELS|COST|RUN_SERIAL|PROCESSORS)$/;

export interface Program {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Test {
  id: TestId;
  programs: Program[];
}

export interface Ending {
  code: number | null;
  output: string;
  hung: boolean;
}

interface CTest {
  name: string;
  command?: string[];
  properties?: { name: string; value: unknown }[];
}

function listedByCTest(folder: string, { testFiles, buildFile }: Recipe): Test[] {
  const listing = execFileSync('ctest', ['--show-only=json-v1'], { cwd: folder, encoding: 'utf8', maxBuffer: FLOOD });
  return (JSON.parse(listing) as { tests: CTest[] }).tests.flatMap(({ name, command, properties = [] }, index) => {
    const valueOf = (property: string): unknown => properties.find((each) => each.name === property)?.value;
    if (valueOf('DISABLED')) return [];
    const variables = ((valueOf('ENVIRONMENT') ?? []) as string[]).map((each) => each.split(/=(.*)/s) as [string, string]);
    const isPlain = command && properties.every((each) => PLAIN_PROPERTIES.test(each.name));
    const program = isPlain
      ? { argv: command, cwd: resolve(folder, String(valueOf('WORKING_DIRECTORY'))), env: Object.fromEntries(variables) }
      : { argv: ['ctest', '--output-on-failure', '-I', `${index + 1},${index + 1}`], cwd: folder, env: {} };
    const file = testFiles.find((path) => [name, basename(command?.[0] ?? '')].includes(basename(path, '.c'))) ?? buildFile;
    return { id: { file, name }, programs: [program] };
  });
}

/** A proving test that is being checked is one more test: the programs that may hold it, with it switched on. */
export function findTests(recipe: Recipe): Test[] {
  const { tests, testFiles, buildFile } = recipe;
  const [home = buildFile] = testFiles.length === 1 ? testFiles : [];
  const whole = (command: string, name = command): Test[] => [
    { id: { file: home, name }, programs: [{ argv: ['/bin/sh', '-c', command], cwd: '.', env: {} }] },
  ];
  const own = 'ctest' in tests ? listedByCTest(resolve(tests.ctest), recipe) : whole(tests.command, tests.name);
  const added = testFiles
    .filter((file) => existsSync(inRoot(file)))
    .flatMap((file) => {
      const holders = own.some(({ id }) => id.file === file) ? own.filter(({ id }) => id.file === file) : own;
      return [...readFileSync(inRoot(file), 'latin1').matchAll(/\/\* corral-test (\w+) \*\//g)].map(([, name = '']) => ({
        id: { file, name },
        programs: holders
          .flatMap(({ programs }) => programs)
          .map((each) => ({ ...each, env: { ...each.env, CORRAL_TEST: name } })),
      }));
    });
  return [...own, ...added];
}

/** Whatever the program started is ended with it. */
export async function run({ argv: [program = '', ...args], cwd, env }: Program, patienceMs: number): Promise<Ending> {
  const variables = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, CORRAL_TEST: '', ...env };
  const child = spawn(program, args, { cwd, env: variables, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const ending: Ending = { code: null, output: '', hung: false };
  const kill = (hung: boolean): void => {
    ending.hung ||= hung;
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has no member left.
    }
  };
  let written = 0;
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (bytes: Buffer) => {
      ending.output = (ending.output + bytes.toString('latin1', Math.max(0, bytes.length - KEPT_OUTPUT))).slice(-KEPT_OUTPUT);
      if ((written += bytes.length) > FLOOD) kill(true);
    });
  }
  const timer = setTimeout(() => kill(true), patienceMs);
  child.on('exit', () => {
    kill(false);
    setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), DRAIN_MS).unref();
  });
  [ending.code] = (await once(child, 'close').catch(() => [127])) as [number | null];
  clearTimeout(timer);
  return ending;
}
