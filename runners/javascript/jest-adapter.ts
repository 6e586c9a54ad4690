/**
 * Jest's `testRunner`. It lets jest-circus set a test file up, then feeds circus's run loop one block for
 * each request, so that hooks, timeouts and retries stay circus's own.
 */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { abort, fromRoot } from './channel.ts';
import { clockOfProcess } from './clock.ts';
import { declaredAt, lineInStack } from './declared.ts';
import { serveGroup, type Tests } from './group.ts';
import { type ProjectConfig, shared } from './jest-shared.ts';
import { namer, type Recorder } from './recorder.ts';

interface Test {
  type: 'test';
  name: string;
  mode?: string;
  concurrent?: boolean;
  fn: () => unknown;
  errors: unknown[];
  /** Made where the test was declared. */
  asyncError?: Error;
}
interface Block {
  type: 'describeBlock';
  name: string;
  parent?: Block;
  hooks: { type: string }[];
  children: (Block | Test)[];
  tests: Test[];
}
interface State {
  rootDescribeBlock: Block;
  currentDescribeBlock: Block;
  hasStarted: boolean;
  hasFocusedTests: boolean;
  testTimeout: number;
  unhandledErrors: unknown[];
  unhandledRejectionErrorByPromise?: Map<unknown, unknown>;
}
interface Event {
  name: string;
  test?: Test;
  describeBlock?: Block;
  hook?: { type: string };
  error?: unknown;
  runtimeGlobals?: { expect: Expect };
}
interface Expect {
  getState(): { snapshotState: { clear(): void; save(): unknown } };
}
interface Environment {
  global: Record<symbol, unknown> & { Date: DateConstructor };
  fakeTimersModern?: { useRealTimers(): void; useFakeTimers(): void };
  handleTestEvent?(event: Event, state: State): unknown;
}
interface Runtime {
  requireModule(path: string, ...rest: unknown[]): unknown;
  unstable_importModule(path: string, ...rest: unknown[]): Promise<unknown>;
  unstable_shouldLoadAsEsm(path: string): boolean;
  resetModules(): void;
  restoreAllMocks(): void;
  enterTestCode?(): void;
}
type Circus = (
  globalConfig: unknown,
  config: ProjectConfig,
  environment: Environment,
  runtime: Runtime,
  path: string,
) => Promise<unknown>;

const isSharedHook = ({ type }: { type: string }): boolean => type.endsWith('All');
/** Circus keeps an error either bare or paired with the stack of the test's definition. */
const errorIn = (kept: unknown): unknown => (Array.isArray(kept) ? (kept[0] ?? kept[1]) : kept);

class TestFile implements Tests {
  private readonly file: string;
  private root: Block | undefined;
  private ids = new Map<Test, TestId>();
  private readonly running = new Map<Test, TestId>();
  private recorder: Recorder | undefined;
  private loads = 0;
  /** The empty block that circus has entered, and how to let it go on. */
  private slot: { block: Block; release(): void } | undefined;
  private onSlot: (() => void) | undefined;

  constructor(
    private readonly setting: {
      config: ProjectConfig;
      environment: Environment;
      runtime: Runtime;
      path: string;
      label: string;
      startsConcurrentTests: boolean;
      waitsForHandles: boolean;
      hasTeardown: boolean;
    },
    private readonly state: State,
    private readonly expect: Expect | undefined,
  ) {
    this.file = fromRoot(setting.path);
  }

  async load(recorder: Recorder): Promise<void> {
    const { config, environment, runtime, path, label } = this.setting;
    const { state } = this;
    const root: Block = { ...state.rootDescribeBlock, hooks: [...state.rootDescribeBlock.hooks], children: [], tests: [] };
    Object.assign(state, { currentDescribeBlock: root, currentlyRunningTest: null, hasStarted: false, hasFocusedTests: false });
    runtime.enterTestCode?.();
    recorder.mindsLingering = this.setting.waitsForHandles;
    if (this.loads++ > 0) {
      runtime.restoreAllMocks();
      environment.fakeTimersModern?.[config.fakeTimers?.enableGlobally ? 'useFakeTimers' : 'useRealTimers']();
      runtime.resetModules();
    }
    try {
      for (const each of recorder.wantsFile(this.file)
        ? [...(config.corralSetupFiles ?? []), ...config.setupFilesAfterEnv, path]
        : []) {
        const exported = await this.importFile(each);
        if (typeof exported === 'function' && each !== path) await (exported as () => unknown)();
      }
    } catch (error) {
      recorder.failToLoad(this.file, error);
      root.children = [];
    }
    state.hasStarted = true;
    state.testTimeout = (environment.global[Symbol.for('TEST_TIMEOUT_SYMBOL')] as number | undefined) ?? state.testTimeout;
    const name = namer();
    const idOf = ({ name: title, asyncError }: Test, titles: string[]): TestId =>
      declaredAt(name(this.file, [...titles, title]), () => lineInStack(asyncError, this.file));
    const visit = (block: Block, titles: string[]): [Test, TestId][] =>
      block.children.flatMap((child) =>
        child.type === 'test' ? [[child, idOf(child, titles)]] : visit(child, [...titles, child.name]),
      );
    this.ids = new Map(visit(root, [label]));
    this.root = root;
  }

  async run(recorder: Recorder): Promise<void> {
    const { root, slot, state } = this;
    if (!root || !slot) return;
    this.recorder = Object.assign(recorder, {
      mindsLingering: this.setting.waitsForHandles,
      hasEndHooks: this.setting.hasTeardown,
    });
    this.running.clear();
    this.expect?.getState().snapshotState.clear();
    // Copied tests keep their original parents, from which circus takes their names and their `each` hooks.
    Object.assign(slot.block, { children: this.prune(root, recorder).children, hooks: root.hooks.filter(isSharedHook) });
    await new Promise<void>((resolve) => {
      this.onSlot = resolve;
      this.addSlot();
      slot.release();
    });
    Object.assign(slot.block, { children: [], hooks: [] });
    // Circus leaves this set after a skipped test, and would blame that test for a later error.
    Object.assign(state, { currentlyRunningTest: null });
    await recorder.settle();
    for (const error of [...state.unhandledErrors.splice(0), ...(state.unhandledRejectionErrorByPromise?.values() ?? [])])
      recorder.noteStray(errorIn(error));
    state.unhandledRejectionErrorByPromise?.clear();
  }

  async importFile(path: string): Promise<unknown> {
    const { runtime } = this.setting;
    if (!runtime.unstable_shouldLoadAsEsm(path)) return runtime.requireModule(path);
    return ((await runtime.unstable_importModule(path)) as { namespace?: unknown } | undefined)?.namespace;
  }

  /** Resolves once circus waits in its first block. */
  open(): Promise<void> {
    this.addSlot();
    return new Promise((resolve) => (this.onSlot = resolve));
  }

  close(): void {
    this.slot?.release();
  }

  handle({ name, test, describeBlock, hook, error }: Event): Promise<void> | undefined {
    if (name === 'run_describe_start' && describeBlock && describeBlock === this.state.rootDescribeBlock.children.at(-1)) {
      return new Promise((release) => {
        this.slot = { block: describeBlock, release };
        this.onSlot?.();
      });
    }
    const { recorder } = this;
    if (name === 'hook_failure' && hook && isSharedHook(hook) && describeBlock) {
      for (const id of testsIn(describeBlock).flatMap((each) => this.running.get(each) ?? [])) recorder?.fail(id, error, 'crash');
    }
    const id = test && this.running.get(test);
    if (!recorder || !test || id === undefined) return undefined;
    if (name === 'test_start' && recorder.finished) {
      test.mode = 'skip';
      this.running.delete(test);
    } else if (name === 'test_start') recorder.start(id);
    else if (name === 'test_skip' || name === 'test_todo') recorder.end(id, 'skipped');
    else if (name === 'test_done') {
      const retries = Number(this.setting.environment.global[Symbol.for('RETRY_TIMES')] ?? 0);
      if (test.errors.length > 0 && (test as Test & { invocations: number }).invocations > retries)
        recorder.fail(id, errorIn(test.errors[0]));
      recorder.end(id);
    }
    return undefined;
  }

  private addSlot(): void {
    const parent = this.state.rootDescribeBlock;
    parent.children.push({ type: 'describeBlock', name: '', parent, hooks: [], children: [], tests: [] });
  }

  private prune(block: Block, recorder: Recorder): Block {
    const children = block.children.flatMap((child): (Block | Test)[] => {
      if (child.type === 'describeBlock') return [this.prune(child, recorder)].filter((each) => each.children.length > 0);
      const id = this.ids.get(child);
      if (!id || !recorder.wants(id)) return [];
      const copy = { ...child, errors: [], retryReasons: [], invocations: 0, unhandledRejectionErrorByPromise: new Map() };
      if (child.concurrent && !child.mode && !this.setting.startsConcurrentTests) startEarly(copy);
      this.running.set(copy, id);
      return [copy];
    });
    return { ...block, children };
  }
}

function testsIn(block: Block): Test[] {
  return block.children.flatMap((child) => (child.type === 'test' ? [child] : testsIn(child)));
}

/** Older circus starts all concurrent tests as the file starts, a moment that has passed here. */
function startEarly(test: Test): void {
  const started = Promise.resolve().then(test.fn);
  started.catch(() => undefined);
  Object.assign(test, { concurrent: false, fn: () => started });
}

export default async function adapter(
  globalConfig: { forceExit?: boolean; globalTeardown?: string },
  config: ProjectConfig,
  environment: Environment,
  runtime: Runtime,
  path: string,
): Promise<unknown> {
  const { serving } = shared;
  if (!serving) throw new Error('No request is waiting.');
  const { line, label } = serving;
  clockOfProcess()?.addRealm(environment.global);
  const circusRequire = createRequire(serving.circus);
  const loaded = circusRequire(serving.circus) as Circus & { default?: Circus };
  const [major = 0, minor = 0] = (
    circusRequire(join(dirname(circusRequire.resolve('jest-circus')), '../package.json')) as { version: string }
  ).version
    .split('.')
    .map(Number);
  const setting = {
    config,
    environment,
    runtime,
    path,
    label,
    startsConcurrentTests: major * 100 + minor >= 3001,
    waitsForHandles: !globalConfig.forceExit,
    hasTeardown: Boolean(globalConfig.globalTeardown ?? config.globalTeardown),
  };

  // Circus must not load the file: it is loaded for each request that asks, with the mutant on.
  const unloading = Object.create(runtime) as Runtime;
  for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(runtime))) {
    const member: unknown = Reflect.get(runtime, name);
    if (typeof member === 'function') Reflect.set(unloading, name, member.bind(runtime));
  }
  unloading.requireModule = (file, ...rest) => (file === path ? undefined : runtime.requireModule(file, ...rest));
  unloading.unstable_importModule = () => Promise.resolve();

  let file: TestFile | undefined;
  let expect: Expect | undefined;
  const theirs = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    expect ??= event.runtimeGlobals?.expect;
    if (event.name === 'run_start') {
      const opened = (file = new TestFile(setting, state, expect));
      if (expect) expect.getState().snapshotState.save = () => ({});
      void opened
        .open()
        .then(async () => {
          await serveGroup(line, opened);
          opened.close();
        })
        .catch(abort);
    }
    const waiting = theirs?.(event, state);
    return waiting ? Promise.resolve(waiting).then(() => file?.handle(event)) : file?.handle(event);
  };
  return (loaded.default ?? loaded)(
    { ...globalConfig, randomize: false },
    { ...config, setupFilesAfterEnv: [] },
    environment,
    unloading,
    path,
  );
}
