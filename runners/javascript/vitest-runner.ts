/** Vitest's `runner`, inside its worker: collects a test file once, and runs any part of it on request. */
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { abort, Channel, fromRoot, type GroupRequest } from './channel.ts';
import { declaredAt } from './declared.ts';
import { DependencyHooks } from './dependency-hooks.ts';
import { serveGroup, type Tests } from './group.ts';
import { namer, type Recorder } from './recorder.ts';

interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  location?: { line: number };
  result?: { state?: string; errors?: unknown[] };
}
interface BaseRunner {
  config: { includeTaskLocation?: boolean };
  snapshotClient: { clear(): void };
  workerState: {
    config: { snapshotOptions: { snapshotEnvironment: { resolvePath(path: string): Promise<string> } } };
  };
  moduleRunner?: { mocker?: { reset?(): void } };
  onBeforeRunTask(test: Task): unknown;
  onAfterRunTask(test: Task): unknown;
  importFile(path: string, source: string): unknown;
}
interface Engine {
  startTests(files: string[], runner: object): Promise<unknown>;
}
type Vi = Record<
  'resetModules' | 'restoreAllMocks' | 'useRealTimers' | 'unstubAllGlobals' | 'unstubAllEnvs' | 'resetConfig',
  () => unknown
>;
type RunnerClass = new (config: unknown) => BaseRunner;

const entries = JSON.parse(process.env.CORRAL_VITEST ?? '') as { main: string; runners: string; engine: string };
const main = (await import(/* @vite-ignore */ entries.main)) as { vi: Vi; TestRunner?: RunnerClass };
const engine = (await import(/* @vite-ignore */ entries.engine)) as Engine;
const Base =
  main.TestRunner ?? ((await import(/* @vite-ignore */ entries.runners)) as { VitestTestRunner: RunnerClass }).VitestTestRunner;

/** Hooks that would report to vitest's main process, or write snapshots. */
const SILENCED = [
  'onBeforeCollect',
  'onCollectStart',
  'onCollected',
  'onTaskUpdate',
  'onAfterRunFiles',
  'onAfterRunSuite',
  'onCleanupWorkerContext',
  'getImportDurations',
];

class TestFile implements Tests {
  recorder: Recorder | undefined;
  private loads = 0;
  private readonly hooks = new DependencyHooks();
  private root: Task | undefined;
  private readonly ids = new Map<Task, TestId>();
  private readonly declared = new Map<Task, { mode: string; tasks: Task[] | undefined }>();

  constructor(
    private readonly runner: BaseRunner,
    private readonly path: string,
    private readonly label: string,
  ) {}

  async load(recorder: Recorder): Promise<void> {
    this.recorder = recorder;
    const file = fromRoot(this.path);
    if (this.loads++ > 0) {
      this.runner.moduleRunner?.mocker?.reset?.();
      for (const reset of [
        'useRealTimers',
        'restoreAllMocks',
        'unstubAllGlobals',
        'unstubAllEnvs',
        'resetConfig',
        'resetModules',
      ] as const)
        main.vi[reset]();
    }
    this.runner.config.includeTaskLocation = recorder.tracing;
    this.ids.clear();
    this.declared.clear();
    const importFile = (path: string, source: string): unknown =>
      this.hooks.around(path, () => this.runner.importFile(path, source));
    const collected: Task[] = [];
    // A file that is taken from the list is collected, and not run.
    const onBeforeRunFiles = (files: Task[]): unknown => collected.push(...files.splice(0));
    if (recorder.wantsFile(file)) await engine.startTests([this.path], this.quiet({ importFile, onBeforeRunFiles }));
    [this.root] = collected;
    if (!this.root) return;
    if (this.root.result?.state === 'fail') {
      recorder.failToLoad(file, this.root.result.errors?.[0]);
      this.root.tasks = [];
    }
    const name = namer();
    const visit = (task: Task, titles: string[]): void => {
      this.declared.set(task, { mode: task.mode, tasks: task.tasks });
      if (!task.tasks)
        this.ids.set(
          task,
          declaredAt(name(file, titles), () => task.location?.line),
        );
      for (const child of task.tasks ?? []) visit(child, [...titles, child.name]);
    };
    visit(this.root, [this.label]);
  }

  async run(recorder: Recorder): Promise<void> {
    const { root, runner } = this;
    const idOf = (test: Task): TestId => this.ids.get(test) as TestId;
    this.recorder = recorder;
    if (!root || !this.prune(root, recorder)) return;
    runner.snapshotClient.clear();
    const hooks = {
      onBeforeRunFiles: (files: Task[]): unknown => files.push(root),
      onBeforeRunTask(test: Task): unknown {
        if (recorder.finished) test.mode = 'skip';
        else if (test.mode === 'run' || test.mode === 'queued') recorder.start(idOf(test));
        else recorder.end(idOf(test), 'skipped');
        return runner.onBeforeRunTask(test);
      },
      onAfterRunTask(test: Task): unknown {
        if (test.result?.state === 'fail') recorder.fail(idOf(test), test.result.errors?.[0]);
        recorder.end(idOf(test));
        return (Base.prototype as BaseRunner).onAfterRunTask.call(runner, test);
      },
    };
    await engine.startTests([], this.quiet(hooks));
    this.noteTheRest(root, recorder, undefined);
    await recorder.settle();
  }

  async importFile(path: string): Promise<unknown> {
    // A source that holds its own tests declares them if it is the file that is being run.
    const worker = (globalThis as { __vitest_worker__?: { filepath: string | undefined } }).__vitest_worker__ ?? { filepath: '' };
    const { filepath } = worker;
    worker.filepath = undefined;
    try {
      return await this.runner.importFile(path, 'collect');
    } finally {
      worker.filepath = filepath;
    }
  }

  /** Tests that skipped themselves, and those whose suite's hook failed, never reach `onAfterRunTask`. */
  private noteTheRest(task: Task, recorder: Recorder, inherited: unknown): void {
    const id = this.ids.get(task);
    if (id === undefined)
      for (const child of task.tasks ?? []) this.noteTheRest(child, recorder, inherited ?? task.result?.errors?.[0]);
    else if (inherited) recorder.fail(id, inherited, 'crash');
    else if (task.mode === 'skip' && !recorder.finished) recorder.end(id, 'skipped');
  }

  /** Leaves only the wanted tests in the tree, as if none had run. Returns whether any is left. */
  private prune(task: Task, recorder: Recorder): boolean {
    const declared = this.declared.get(task);
    Object.assign(task, { mode: declared?.mode, result: undefined });
    if (!declared?.tasks) return recorder.wants(this.ids.get(task) as TestId);
    task.tasks = declared.tasks.filter((child) => this.prune(child, recorder));
    return task.tasks.length > 0;
  }

  private quiet(hooks: object): object {
    return Object.assign(
      Object.create(this.runner) as object,
      Object.fromEntries(SILENCED.map((name) => [name, undefined])),
      hooks,
    );
  }
}

export default class Runner extends Base {
  async onBeforeCollect([path = '']: string[]): Promise<void> {
    const channel = Channel.to<GroupRequest>('relay');
    const file = new TestFile(this, path, (await channel.receive()) as unknown as string);
    // Asking the main process where the snapshots are takes longer than most runs do.
    const { snapshotEnvironment } = this.workerState.config.snapshotOptions;
    const snapshots = await snapshotEnvironment.resolvePath(path);
    snapshotEnvironment.resolvePath = () => Promise.resolve(snapshots);
    // Vitest takes an error as handled when it finds a second listener, so this one replaces its own.
    for (const event of ['uncaughtException', 'unhandledRejection']) {
      process
        .removeAllListeners(event)
        .on(event, (error) => process.listenerCount(event) === 1 && file.recorder?.noteStray(error));
    }
    await serveGroup(channel, file).catch(abort);
    main.vi.useRealTimers();
    this.snapshotClient.clear();
    this.importFile = () => undefined;
  }
}
