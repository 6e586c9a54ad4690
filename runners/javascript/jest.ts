/** Jest's `--runner`: opens whichever test file Corral asks for, through jest's own runner and `jest-adapter`. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fromRoot } from './channel.ts';
import { Sandboxes } from './jest-sandboxes.ts';
import { type ProjectConfig, shared, type TestFile } from './jest-shared.ts';
import { Recorder } from './recorder.ts';
import { serveShared } from './serve.ts';

interface JestRunner {
  on(event: 'test-file-failure', listener: (failure: [TestFile, unknown]) => void): void;
  runTests(files: TestFile[], watcher: unknown, ...rest: unknown[]): Promise<void>;
}
type RunnerClass = new (globalConfig: unknown, context: unknown) => JestRunner;

interface Group {
  file: TestFile;
  circus: string;
  /** Tells apart the runs of one file in several projects or environments. */
  label: string;
}

/** Type checks are no tests, and switched code would not pass them. */
function withoutTypeChecks(config: ProjectConfig): ProjectConfig['transform'] {
  return config.transform.map(([pattern, path, given]) => {
    const options = path.includes('ts-jest') ? { ...given, diagnostics: false } : given;
    return /\/ts-jest\/dist\/(legacy\/)?index\.js$/.test(path)
      ? [pattern, join(__dirname, 'jest-typescript.cjs'), { path, options }]
      : [pattern, path, options];
  });
}

function resolveEnvironment(name: string, config: ProjectConfig): string {
  const from = [join(config.rootDir, 'package.json'), config.testRunner];
  for (const [base = '', each = ''] of from.flatMap((path) => [
    [path, `jest-environment-${name}`],
    [path, name],
  ])) {
    try {
      return createRequire(base).resolve(each);
    } catch {
      // Try the next way of naming it.
    }
  }
  throw new Error(`The test environment ${name} was not found.`);
}

function findGroups(): Map<string, Group> {
  const environments = process.env.CORRAL_JEST_ENVIRONMENTS?.split(' ') ?? [];
  const contexts = new Map<TestFile['context'], TestFile['context'][]>();
  const groups = new Map<string, Group>();
  for (const { path, context } of shared.files) {
    const { config } = context;
    if (!config.testRunner.includes('jest-circus'))
      throw new Error(`Corral keeps only jest-circus warm, not ${config.testRunner}.`);
    const own = {
      ...config,
      testRunner: join(__dirname, 'jest-adapter.cjs'),
      transform: withoutTypeChecks(config),
      setupFiles: [],
      corralSetupFiles: config.setupFiles,
    };
    const variants =
      contexts.get(context) ??
      [own, ...environments.map((name) => ({ ...own, testEnvironment: resolveEnvironment(name, config) }))].map((each) => ({
        ...context,
        config: each,
      }));
    contexts.set(context, variants);
    variants.forEach((variant, index) => {
      const isShared = shared.files.some((other) => other.path === path && other.context !== context);
      const project = isShared ? (config.displayName?.name ?? `project ${contexts.size}`) : undefined;
      const label = [project, environments[index - 1]]
        .filter(Boolean)
        .map((part) => `[${part}]`)
        .join(' ');
      groups.set(`${fromRoot(path)} ${label}`.trim(), { file: { path, context: variant }, circus: config.testRunner, label });
    });
  }
  return groups;
}

export default class Runner {
  readonly supportsEventEmitters = true;
  readonly isSerial = true;
  private readonly arguments: [globalConfig: unknown, context: unknown];

  private readonly hasTeardown: boolean;

  constructor(globalConfig: { globalTeardown?: string }, context: unknown) {
    this.hasTeardown = Boolean(globalConfig.globalTeardown);
    this.arguments = [{ ...globalConfig, silent: true, verbose: false }, context];
  }

  on(): () => void {
    return () => undefined;
  }

  async runTests([any]: TestFile[], watcher: unknown): Promise<void> {
    const groups = findGroups();
    const jestRequire = createRequire(require.main?.filename ?? '');
    const coreRequire = createRequire(
      jestRequire.resolve('@jest/core', { paths: [...(require.main?.paths ?? []), any?.context.config.rootDir ?? ''] }),
    );
    const runner = new (coreRequire('jest-runner') as { default: RunnerClass }).default(...this.arguments);
    const failures = new Map<TestFile, unknown>();
    runner.on('test-file-failure', ([file, error]) => failures.set(file, error));

    // Jest 27, which react-scripts has, takes three before the options.
    const callbacks = Array.from({ length: runner.runTests.length - 3 });
    const sandboxes = new Sandboxes();
    const listed = [...groups].map(([name, { file, label }]) => ({ name, path: fromRoot(file.path), isVariant: label !== '' }));
    await serveShared(listed, true, async (request) => {
      const group = groups.get(request.group);
      if (!group) throw new Error(`There is no test file ${request.group}.`);
      const reply = await sandboxes.ask(request, (line) => {
        shared.serving = { line, circus: group.circus, label: group.label };
        return runner.runTests([group.file], watcher, ...callbacks, { serial: true });
      });
      if (reply) return reply;
      const recorder = new Recorder(request);
      recorder.failToLoad(fromRoot(group.file.path), failures.get(group.file));
      return recorder.reply();
    });
    failures.clear();
    await sandboxes.close();
    if (failures.size > 0) process.exit(1);
    // Whether the tests left handles open has been told already, so only a teardown is worth waiting for.
    if (!this.hasTeardown && !shared.files.some(({ context }) => context.config.globalTeardown)) process.exit(0);
  }
}
