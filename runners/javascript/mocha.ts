/** Loaded with `--require`: lets mocha read its options and find its files, then takes over the run. */
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type Mocha from 'mocha';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { abort, fromRoot } from './channel.ts';
import { declaredAt, lineInStack } from './declared.ts';
import { DependencyHooks } from './dependency-hooks.ts';
import { answererFor, type Tests } from './group.ts';
import { Loader } from './loader.ts';
import { namer, type Recorder } from './recorder.ts';
import { serveShared } from './serve.ts';

const ERROR_EVENTS = ['uncaughtException', 'unhandledRejection'];
const projectRequire = createRequire(realpathSync(process.argv[1] ?? ''));
const exported = projectRequire('mocha') as typeof Mocha & { default?: typeof Mocha };
const ProjectMocha = exported.default ?? exported;
const run = Reflect.get(ProjectMocha.prototype, 'run');

/** Where each test was added to its suite. Only a traced load takes the time to note that. */
let origins: WeakMap<Mocha.Test, Error> | undefined;
const { addTest } = ProjectMocha.Suite.prototype;
ProjectMocha.Suite.prototype.addTest = function (test): Mocha.Suite {
  origins?.set(test, new Error());
  return addTest.call(this, test);
};

interface Internals {
  _beforeAll: unknown[];
  _beforeEach: unknown[];
  _afterEach: unknown[];
  _afterAll: unknown[];
  _onlyTests: unknown[];
  _onlySuites: unknown[];
  hasOnly(): boolean;
  filterOnly(): void;
}
const internals = (suite: Mocha.Suite): Internals => suite as unknown as Internals;
const hookCount = (suite: Mocha.Suite): number => {
  const { _beforeAll, _beforeEach, _afterEach, _afterAll } = internals(suite);
  return _beforeAll.length + _beforeEach.length + _afterEach.length + _afterAll.length;
};

class Suites implements Tests {
  private readonly options: Mocha.MochaOptions & { exit?: boolean; globalTeardown?: unknown[] };
  private readonly files: string[];
  private readonly loader = new Loader();
  private readonly hooks = new DependencyHooks();
  /** Files that hold tests and nothing that other files depend on, so that a reload can leave them out. */
  private readonly optional = new Set<string>();
  private mocha: Mocha | undefined;
  private ids = new Map<Mocha.Runnable, TestId>();
  private declared = new Map<Mocha.Suite, Mocha.Test[]>();
  recorder: Recorder | undefined;

  constructor(configured: Mocha) {
    this.options = { ...configured.options, reporter: function silent() {} as unknown as string, bail: false };
    this.files = configured.files.map((file) => resolve(file));
  }

  async load(recorder: Recorder): Promise<void> {
    this.recorder = recorder;
    recorder.mindsLingering = !this.options.exit;
    this.loader.forget();
    origins = recorder.tracing ? new WeakMap() : undefined;
    const mocha = (this.mocha = new ProjectMocha(this.options)
      .cleanReferencesAfterRun(false)
      .enableGlobalSetup(false)
      .enableGlobalTeardown(false));
    const { suite } = mocha;
    const isForCalls = recorder.request.kind === 'load' && recorder.request.purpose === 'calls';
    for (const file of this.files) {
      const skipped = isForCalls || recorder.skipsFile(fromRoot(file));
      if (skipped || (this.optional.has(file) && !recorder.wantsFile(fromRoot(file)))) continue;
      const [hooks, tests] = [hookCount(suite), suite.total()];
      try {
        suite.emit('pre-require', globalThis, file, mocha);
        await this.hooks.around(file, () => this.loader.load(file));
        suite.emit('post-require', globalThis, file, mocha);
        if (hookCount(suite) === hooks && suite.total() > tests) this.optional.add(file);
      } catch (error) {
        this.optional.add(file);
        recorder.failToLoad(fromRoot(file), error);
        // One failure is enough to tell of a mutant.
        if (recorder.request.mutants.length > 0) break;
      }
    }
    this.index(suite);
    await recorder.settle();
  }

  async run(recorder: Recorder): Promise<void> {
    const { mocha, ids } = this;
    if (!mocha) return;
    this.recorder = recorder;
    for (const [suite, tests] of this.declared) {
      suite.tests = tests.filter((test) => recorder.wants(ids.get(test) as TestId));
      suite.bail('bail' in recorder.request && recorder.request.bail);
    }
    const globals = new Set(Object.keys(globalThis));
    await new Promise<void>((done) => {
      const runner = run.call(mocha, () => {
        // Its handlers would end the process on an error that comes after its run.
        runner.dispose();
        done();
      });
      this.listen(runner, recorder);
    });
    await recorder.settle();
    recorder.mindsLingering = !this.options.exit;
    const listens = process.listenerCount('exit') + process.listenerCount('beforeExit') > 0;
    recorder.hasEndHooks = listens || Boolean(this.options.globalTeardown?.length) || recorder.lingering > 0;
    // Mocha looks for leaks against the globals that it finds, so one left in place would go unseen next time.
    if (this.options.checkLeaks)
      for (const name of Object.keys(globalThis)) if (!globals.has(name)) Reflect.deleteProperty(globalThis, name);
  }

  importFile(file: string): Promise<unknown> {
    return this.loader.load(file);
  }

  private index(root: Mocha.Suite): void {
    if (internals(root).hasOnly()) internals(root).filterOnly();
    const name = namer();
    [this.ids, this.declared] = [new Map<Mocha.Runnable, TestId>(), new Map<Mocha.Suite, Mocha.Test[]>()];
    const visit = (suite: Mocha.Suite): void => {
      Object.assign(suite, { _onlyTests: [], _onlySuites: [] });
      this.declared.set(suite, suite.tests);
      for (const test of suite.tests) {
        const id = name(fromRoot(test.file ?? ''), test.titlePath());
        this.ids.set(
          test,
          declaredAt(id, () => lineInStack(origins?.get(test), id.file)),
        );
      }
      suite.suites.forEach(visit);
    };
    visit(root);
  }

  /** A test lasts until the next one starts, so that its `afterEach` hooks count as part of it. */
  private listen(runner: Mocha.Runner, recorder: Recorder): void {
    const idOf = (test: Mocha.Runnable): TestId | undefined =>
      this.ids.get((test as { retriedTest?(): Mocha.Runnable | undefined }).retriedTest?.() ?? test);
    let current: TestId | undefined;
    const endCurrent = (): void => {
      if (current !== undefined) recorder.end(current);
      current = undefined;
    };
    runner.on('suite', endCurrent).on('suite end', endCurrent);
    runner.on('hook', (hook) => hook.title.startsWith('"after all"') && endCurrent());
    runner.on('test', (test) => {
      if (idOf(test) !== current) endCurrent();
      current = idOf(test);
      if (current !== undefined) recorder.start(current);
    });
    runner.on('pending', (test) => {
      if (idOf(test) !== current) endCurrent();
      const id = idOf(test);
      if (id) recorder.end(id, 'skipped');
      current = undefined;
    });
    runner.on('fail', (failed: Mocha.Runnable, error: unknown) => {
      const id = idOf(failed) ?? current;
      const isShared = /^"(before|after) all"/.test(failed.title);
      if (isShared) failed.parent?.eachTest((test) => recorder.fail(idOf(test) as TestId, error, 'crash'));
      else if (id === undefined) recorder.noteStray(error);
      else recorder.fail(id, error);
      if (recorder.finished) runner.abort();
    });
  }
}

type WithFixtures = Mocha & Partial<Record<'runGlobalSetup' | 'runGlobalTeardown', (context: object) => Promise<unknown>>>;

/** Mocha goes on from here to a run of nothing, and so ends as it always does. */
async function serve(configured: WithFixtures): Promise<void> {
  const context = {};
  await configured.runGlobalSetup?.(context);
  const suites = new Suites(configured);
  const noteStray = (error: unknown): void => suites.recorder?.noteStray(error);
  // Mocha's own handlers would end the process.
  process.removeAllListeners('unhandledRejection');
  for (const event of ERROR_EVENTS) process.on(event, noteStray);
  await serveShared([{ name: 'mocha' }], true, answererFor(suites));
  for (const event of ERROR_EVENTS) process.removeAllListeners(event);
  await configured.runGlobalTeardown?.(context);
  Object.assign(configured, { run: (done: (failures: number) => void) => done(0) });
}

Object.assign(ProjectMocha.prototype, {
  loadFiles() {},
  loadFilesAsync(this: Mocha) {
    if (this.options.delay) throw new Error('Corral cannot keep a delayed root suite warm.');
    return serve(this).catch(abort);
  },
});
