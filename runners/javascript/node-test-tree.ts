/** Picks node:test's tests as they come to run, and follows each one. It knows Node's own classes, and nothing else does. */
import { createHook } from 'node:async_hooks';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { declaredAt } from './declared.ts';
import { namer, type Recorder } from './recorder.ts';

/** Node does not export this class. Every test is an async resource, and that gives it away. */
interface Test {
  name: string;
  loc?: { file?: string; line: number };
  parent: Test | null;
  subtests: Test[];
  hooks: Record<string, unknown>;
  fn: unknown;
  skipped: boolean;
  finished: boolean;
  isTodo: boolean;
  error: { cause?: unknown; failureType?: string } | null;
  abortController: AbortController;
  fail(error: unknown): void;
  run: (this: Test, ...args: unknown[]) => Promise<void>;
  runHook: (this: Test, name: string, ...args: unknown[]) => Promise<void>;
  postRun: (this: Test, ...args: unknown[]) => unknown;
}

const NO_HOOKS = { before: [], after: [], beforeEach: [], afterEach: [], ownAfterEachCount: 0 };

const kindOf = (test: Test): string => test.constructor.name;
const titlesOf = (test: Test): string[] => (test.parent ? [...titlesOf(test.parent), test.name] : []);
const testsIn = (test: Test): Test[] => (kindOf(test) === 'Suite' ? test.subtests.flatMap(testsIn) : [test]);
/** Subtests that a test starts as it runs belong to that test. */
const isDeclared = (test: Test): boolean =>
  kindOf(test) === 'Test' && !!test.parent && (!test.parent.parent || kindOf(test.parent) === 'Suite');
const copyOf = (hooks: Test['hooks']): Test['hooks'] =>
  Object.fromEntries(Object.entries(hooks).map(([name, each]) => [name, Array.isArray(each) ? each.slice() : each]));

function firstError(test: Test): unknown {
  const inner =
    test.error?.failureType === 'subtestsFailed' ? test.subtests.find((each) => each.error && !each.isTodo) : undefined;
  return inner ? firstError(inner) : (test.error?.cause ?? test.error);
}

export interface Follower {
  /** The account of the run. It is first asked for just before a test, or a suite's hook, would start. */
  recorderOfRun(): Recorder;
  /** The run has failed, and needs no more tests. */
  onFinished(): void;
}

export class TestTree {
  readonly running = new Map<TestId, Test>();
  hasStarted = false;
  private readonly ids = new WeakMap<Test, TestId>();
  private name = namer();
  private root: Test | undefined;
  private firstHooks: Test['hooks'] | undefined;
  private closings = 0;
  private onClosed: (() => void) | undefined;

  constructor(
    private readonly file: string,
    private readonly follower: Follower,
  ) {
    const hook = createHook({
      init: (_id, type, _trigger, resource) => {
        if (type !== 'Test') return;
        hook.disable();
        this.root = resource as Test;
        this.patch(Object.getPrototypeOf(resource) as Test);
      },
    }).enable();
  }

  /** Before the file runs again. Only the hooks that were there before its first run stay. */
  startOver(): void {
    this.firstHooks ??= copyOf(this.root?.hooks ?? NO_HOOKS);
    if (this.root) Object.assign(this.root.hooks, copyOf(this.firstHooks));
    [this.name, this.hasStarted] = [namer(), false];
  }

  /** Until every test that has been declared is over, and the file's `after` hooks too. */
  async untilIdle(settle: () => Promise<void>): Promise<void> {
    for (await settle(); this.closings > 0 || this.root?.subtests.some(({ finished }) => !finished); await settle())
      await new Promise<void>((resolve) => (this.onClosed = resolve));
  }

  /** Whether any test was left to cancel. */
  cancelRunning(): boolean {
    const stuck = [...this.running.values()].filter(({ abortController }) => !abortController.signal.aborted);
    for (const test of stuck) {
      test.fail(new Error('The test waits for something that cannot happen.'));
      test.abortController.abort();
    }
    return stuck.length > 0;
  }

  private idOf(test: Test): TestId {
    const line = (): number | undefined => (test.loc?.file?.replace(/\?.*/, '').endsWith(this.file) ? test.loc.line : undefined);
    const id = this.ids.get(test) ?? declaredAt(this.name(this.file, titlesOf(test)), line);
    this.ids.set(test, id);
    return id;
  }

  private wants(test: Test): boolean {
    const recorder = this.follower.recorderOfRun();
    return recorder.wants(this.idOf(test)) && !recorder.finished && recorder.request.kind !== 'load';
  }

  private patch(prototype: Test): void {
    const { run, runHook } = prototype;
    const runTest = (test: Test, args: unknown[]): Promise<void> => {
      if (test === this.root) return this.close(run.apply(test, args));
      if (isDeclared(test)) this.follow(test);
      return run.apply(test, args);
    };
    const opened = new WeakSet<Test>();
    const open = (suite: Test): void => {
      opened.add(suite);
      const wanted = testsIn(suite).map((test) => this.wants(test));
      if (wanted.length > 0 && !wanted.includes(true)) Object.assign(suite.hooks, { before: [], after: [] });
    };
    prototype.run = function (...args) {
      return runTest(this, args);
    };
    prototype.runHook = function (...args) {
      if (kindOf(this) === 'Suite' && !opened.has(this)) open(this);
      return runHook.apply(this, args);
    };
  }

  /** Node runs the root, and so the file's `after` hooks, whenever it has no test left. */
  private close(closing: Promise<void>): Promise<void> {
    this.closings++;
    return closing.finally(() => {
      this.closings--;
      this.onClosed?.();
    });
  }

  private follow(test: Test): void {
    this.hasStarted = true;
    if (!this.wants(test)) return void Object.assign(test, { fn: () => undefined, skipped: true });
    const [recorder, id, { postRun }] = [this.follower.recorderOfRun(), this.idOf(test), test];
    recorder.start(id);
    recorder.noteNoTimeout(id, () => this.cancelRunning());
    this.running.set(id, test);
    // `run` goes on to start the next test, so the end of this one is caught as it reports.
    test.postRun = (...args): unknown => {
      const failed = test.error ? test : test.subtests.find((each) => each.error && !each.isTodo);
      if (this.running.delete(id)) {
        const cause = test.error?.failureType === 'hookFailed' ? 'crash' : undefined;
        if (failed && !test.isTodo) recorder.fail(id, firstError(failed), cause);
        recorder.end(id, test.skipped || test.isTodo ? 'skipped' : 'passed');
      }
      if (recorder.finished) this.follower.onFinished();
      return postRun.apply(test, args);
    };
  }
}
