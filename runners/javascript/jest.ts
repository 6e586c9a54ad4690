/** Jest's `--runner`: opens whichever test file Corral asks for, through jest's own runner and `jest-adapter`. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Request } from '../../server/src/trial/protocol.ts';
import { Channel, fromRoot, inRoot, readyWith } from './channel.ts';
import { Sandboxes } from './jest-sandboxes.ts';
import { type ProjectConfig, shared, type TestFile } from './jest-shared.ts';
import { Recorder } from './recorder.ts';

interface JestRunner {
  on(event: 'test-file-failure', listener: (failure: [TestFile, unknown]) => void): void;
  runTests(files: TestFile[], watcher: unknown, options: { serial: true }): Promise<void>;
}
type RunnerClass = new (globalConfig: unknown, context: unknown) => JestRunner;

interface Unit {
  file: TestFile;
  circus: string;
  /** Tells apart the runs of one file in several projects or environments. */
  label: string;
}

/** Type checks are no tests, and switched code would not pass them. */
function withoutTypeChecks(config: ProjectConfig): ProjectConfig['transform'] {
  return config.transform.map(([pattern, path, options]) => [
    pattern,
    path,
    path.includes('ts-jest') ? { ...options, diagnostics: false } : options,
  ]);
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

function findUnits(): Map<string, Unit> {
  const environments = process.env.CORRAL_JEST_ENVIRONMENTS?.split(' ') ?? [];
  const contexts = new Map<TestFile['context'], TestFile['context'][]>();
  const units = new Map<string, Unit>();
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
      units.set(`${fromRoot(path)} ${label}`.trim(), { file: { path, context: variant }, circus: config.testRunner, label });
    });
  }
  return units;
}

export default class Runner {
  readonly supportsEventEmitters = true;
  readonly isSerial = true;
  private readonly arguments: [globalConfig: unknown, context: unknown];

  constructor(globalConfig: object, context: unknown) {
    this.arguments = [{ ...globalConfig, silent: true, verbose: false }, context];
  }

  on(): () => void {
    return () => undefined;
  }

  async runTests([any]: TestFile[], watcher: unknown): Promise<void> {
    const units = findUnits();
    const jestRequire = createRequire(require.main?.filename ?? '');
    const coreRequire = createRequire(
      jestRequire.resolve('@jest/core', { paths: [...(require.main?.paths ?? []), any?.context.config.rootDir ?? ''] }),
    );
    const runner = new (coreRequire('jest-runner') as { default: RunnerClass }).default(...this.arguments);
    const failures = new Map<TestFile, unknown>();
    runner.on('test-file-failure', ([file, error]) => failures.set(file, error));

    const channel = Channel.to<Request>('socket');
    channel.send(readyWith([...units.keys()]));
    const sandboxes = new Sandboxes();
    for (let request = await channel.receive(); request; request = await channel.receive()) {
      const unit = units.get(request.unit);
      if (!unit) throw new Error(`There is no test file ${request.unit}.`);
      if (request.changed) shared.changed = request.changed.map(inRoot);
      const reply = await sandboxes.ask(request, (line) => {
        shared.serving = { line, circus: unit.circus, label: unit.label };
        return runner.runTests([unit.file], watcher, { serial: true });
      });
      const recorder = reply ? undefined : new Recorder(request);
      recorder?.failToLoad(fromRoot(unit.file.path), failures.get(unit.file));
      channel.send(reply ?? recorder?.reply());
    }
    process.exit(0);
  }
}
