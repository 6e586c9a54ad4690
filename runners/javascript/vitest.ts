/** Starts the project's vitest through its Node API, and passes each request on to the worker that holds the test file. */
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer, type Server, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { SentReply } from '../../server/src/runner/protocol.ts';
import { abort, Channel, exchange, fromRoot } from './channel.ts';
import { describeError } from './errors.ts';
import { serveShared } from './serve.ts';

interface Project {
  config: Record<string, unknown> & { root: string; name?: string; runner?: string; browser?: { enabled?: boolean } };
  _serializedConfig?: unknown;
}
/** An object since vitest 2.1, and a pair before. */
type Specification = { project?: Project & { workspaceProject?: Project }; moduleId?: string; 0?: Project; 1?: string };
interface Vitest {
  projects: Project[];
  state: { getUnhandledErrors(): unknown[] };
  config: { fileParallelism?: boolean; globalSetup?: string[] };
  initializeGlobalSetup?(specifications: Specification[]): Promise<void>;
  close(): Promise<void>;
  init?(): Promise<void>;
  standalone?(): Promise<void>;
  globTestSpecifications?(filters: string[]): Promise<Specification[]>;
  globTestFiles(filters: string[]): Promise<Specification[]>;
  runTestSpecifications?(specifications: Specification[], all: boolean): Promise<unknown>;
  runFiles(specifications: Specification[], all: boolean): Promise<unknown>;
}
interface Group {
  specification: Specification;
  path: string;
  /** Tells apart the runs of one file in several projects. */
  label: string;
}
interface VitestApi {
  parseCLI(argv: string[]): { filter: string[]; options: Record<string, unknown> };
  createVitest(mode: 'test', options: object): Promise<Vitest>;
}

/** The ES module that a subpath of vitest names. Its `require` form, where it has one, is a stub. */
function entryOf(manifest: string, subpath: string): string | undefined {
  type Target = string | { import?: Target; default?: Target } | undefined;
  let target = (JSON.parse(readFileSync(manifest, 'utf8')) as { exports: Record<string, Target> }).exports[subpath];
  while (typeof target === 'object') target = target.import ?? target.default;
  return target && pathToFileURL(join(dirname(manifest), target)).href;
}

/** Vite serves only files under the project, and leaves those in a `node_modules` untransformed. This is the jail's copy of it. */
function placeRunner(root: string): string {
  const runner = join(root, '.corral', 'node_modules', 'vitest-runner.mjs');
  cpSync(join(__dirname, 'vitest-runner.mjs'), runner);
  return runner;
}

async function start(): Promise<{ vitest: Vitest; groups: Map<string, Group> }> {
  const manifest = createRequire(join(process.cwd(), 'package.json')).resolve('vitest/package.json');
  const api = (await import(entryOf(manifest, './node') ?? '')) as VitestApi;
  const runnerPackage = (): string | undefined => {
    try {
      return entryOf(createRequire(manifest).resolve('@vitest/runner/package.json'), '.');
    } catch {
      return entryOf(manifest, './internal/browser');
    }
  };
  const entries = { main: entryOf(manifest, '.'), runners: entryOf(manifest, './runners'), engine: runnerPackage() };
  Object.assign(process.env, {
    TEST: 'true',
    VITEST: 'true',
    NODE_ENV: process.env.NODE_ENV ?? 'test',
    CORRAL_VITEST: JSON.stringify(entries),
  });

  const { filter, options } = api.parseCLI(['vitest', 'run', ...process.argv.slice(2)]);
  const off = { enabled: false };
  const own = {
    watch: false,
    run: true,
    bail: 0,
    reporters: [{}],
    coverage: off,
    typecheck: off,
    silent: true,
    cache: false,
    api: false,
  };
  const vitest = await api.createVitest('test', { ...options, reporter: undefined, ...own });
  for (const project of vitest.projects) {
    if (project.config.browser?.enabled) abort('these tests run in a browser');
    if (project.config.runner !== undefined) abort('these tests have a runner of their own');
    const pool = project.config.pool === 'threads' ? 'threads' : 'forks';
    Object.assign(project.config, {
      runner: placeRunner(project.config.root),
      pool,
      isolate: true,
      typecheck: { ...(project.config.typecheck as object), ...off },
    });
    project._serializedConfig = undefined;
  }
  await (vitest.standalone ?? vitest.init)?.call(vitest);

  const specifications = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, filter);
  // What the global set-up reaches then counts as start-up.
  await vitest.initializeGlobalSetup?.(specifications);
  const fileOf = (each: Specification): string => fromRoot(each.moduleId ?? each[1] ?? '');
  const files = specifications.map(fileOf);
  const groups = specifications.map((specification, index) => {
    const file = fileOf(specification);
    const name = (specification[0] ?? specification.project)?.config.name ?? index;
    const label = files.indexOf(file) === files.lastIndexOf(file) ? '' : `[${name}]`;
    return [`${file} ${label}`.trim(), { specification, label, path: file }] as const;
  });
  return { vitest, groups: new Map(groups) };
}

interface Open {
  name: string;
  worker: Channel<SentReply>;
  finished: Promise<void>;
}

async function open(vitest: Vitest, relay: Server, name: string, { specification, label }: Group): Promise<Open> {
  let failure: unknown;
  const finished = (vitest.runTestSpecifications ?? vitest.runFiles).call(vitest, [specification], false).then(
    () => void (failure = vitest.state.getUnhandledErrors()[0]),
    (error: unknown) => void (failure = error),
  );
  const [socket] = (await Promise.race([once(relay, 'connection') as Promise<Socket[]>, finished])) ?? [];
  if (!socket) throw new Error(`${name} could not be started:\n${describeError(failure)}`);
  const worker = new Channel<SentReply>(socket);
  worker.send(label);
  return { name, worker, finished };
}

/** Each file that is opened gets a new process. Only what spans files needs a new vitest: a global set-up, or a fixed order. */
async function serve(): Promise<void> {
  const { vitest, groups } = await start();
  rmSync(join(exchange, 'relay'), { force: true });
  const relay = createServer().listen(join(exchange, 'relay'));
  const hasEndHooks = [vitest, ...vitest.projects].some(({ config }) => [config.globalSetup ?? []].flat().length > 0);
  const restarts = hasEndHooks || (vitest.config.fileParallelism === false && groups.size > 1);
  let current: Open | undefined;
  const close = async (): Promise<void> => {
    current?.worker.close();
    await current?.finished;
    current = undefined;
  };

  const listed = [...groups].map(([name, { path, label }]) => ({ name, path, isVariant: label !== '' }));
  await serveShared(listed, restarts, async (request) => {
    const group = groups.get(request.group);
    if (!group) throw new Error(`There is no test file ${request.group}.`);
    if (request.kind !== 'load' && current?.name !== request.group) return { unloaded: true };
    if (request.kind === 'load' && (request.anew || current?.name !== request.group)) await close();
    const { worker } = (current ??= await open(vitest, relay, request.group, group));
    worker.send(request);
    return { ...((await worker.receive()) ?? { died: true }), hasEndHooks };
  });
  await close();
  // Each file ended with no test of vitest's own knowing, which it takes for a failure.
  process.exitCode = 0;
  await vitest.close();
}

serve().then(() => process.exit(), abort);
