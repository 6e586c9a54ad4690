/** Follows Bun's test runner, whose one process holds every file. It has no reporter to plug in, so its `test` is wrapped. */
import { createRequire } from 'node:module';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { fromRoot } from './channel.ts';
import type { Followed } from './followed.ts';
import { namer, type Recorder } from './recorder.ts';

type Fn = (...args: unknown[]) => unknown;
type Api = Record<'test' | 'it' | 'describe' | 'beforeEach' | 'afterEach' | 'afterAll', Fn> & { mock: { module: Fn } };
/** What came before the call in `test.failing.each(rows)(…)`. */
interface Chain {
  rows: number;
  mustFail?: boolean;
}
type Declare = (declare: Fn, args: unknown[], chain: Chain) => unknown;

const MODIFIERS = /^(only|skip|todo|failing|concurrent|serial)$/;
const FACTORIES = /^(each|if|\w+If)$/;
const isFunction = (value: unknown): value is Fn => typeof value === 'function';
const currentFile = (): string => fromRoot((globalThis as unknown as { Bun: { main: string } }).Bun.main);

function wrapped(scope: Fn, declare: Declare, chain: Chain = { rows: 1 }): Fn {
  return new Proxy(scope, {
    apply: (_scope, _self, args: unknown[]) => declare(scope, args, chain),
    get(_scope, key): unknown {
      const [value, word] = [Reflect.get(scope, key) as Fn, String(key)];
      const next = { ...chain, ...(word.startsWith('failing') && { mustFail: true }) };
      if (MODIFIERS.test(word)) return wrapped(value, declare, next);
      if (!FACTORIES.test(word)) return value;
      return (given: unknown) =>
        wrapped(value.call(scope, given) as Fn, declare, { ...next, ...(word === 'each' && { rows: (given as []).length }) });
    },
  });
}

/** The body keeps its length, by which Bun knows whether it takes `done`. Bun 1.3 would refuse a proxy. */
function withBody(args: unknown[], around: (run: () => unknown, given: unknown[]) => unknown): unknown[] {
  const body = args.findLast(isFunction);
  function followed(this: unknown, ...given: unknown[]): unknown {
    return around(() => body?.apply(this, given), given);
  }
  return args.map((each) => (body && each === body ? Object.defineProperty(followed, 'length', { value: body.length }) : each));
}

class Follower {
  private readonly name = namer();
  private titles: string[] = [];
  /** It begins with its `beforeEach` hooks, and gets its name when its body starts. */
  private running: { id: TestId; state: 'hooks' | 'body' | 'over' | 'unwanted' } | undefined;

  constructor(private readonly recorder: Recorder) {}

  /** Bun may call a suite's body later, but calls one at a time. */
  readonly describe: Declare = (declare, args) => {
    const titles = [...this.titles, isFunction(args[0]) ? args[0].name : String(args[0])];
    const inSuite = (run: () => unknown): unknown => {
      const outer = this.titles;
      this.titles = titles;
      const result = run();
      if (result instanceof Promise) return result.finally(() => (this.titles = outer));
      this.titles = outer;
      return result;
    };
    return declare(...withBody(args, inSuite));
  };

  readonly test: Declare = (declare, args, { rows, mustFail }) => {
    const ids = Array.from({ length: rows }, () => this.name(currentFile(), [...this.titles, String(args[0])]));
    if (!ids.some((id) => this.recorder.wants(id))) return undefined;
    return declare(...withBody(args, (run, given) => this.runBody(ids.shift(), run, given, mustFail)));
  };

  begin(): void {
    if (this.running) return this.recorder.noteStray('Corral cannot follow tests that Bun runs side by side.');
    this.running = { id: { file: currentFile(), name: '' }, state: 'hooks' };
    this.recorder.start(this.running.id);
  }

  end(): void {
    if (!this.running) return;
    const { id, state } = this.running;
    if (state === 'hooks') this.recorder.fail(id, 'A beforeEach hook failed.', 'crash');
    if (state === 'body') this.recorder.fail(id, 'The test did not end.', 'timeout');
    this.recorder.end(id, state === 'unwanted' ? 'skipped' : 'passed');
    this.running = undefined;
  }

  private runBody(id: TestId | undefined, run: () => unknown, given: unknown[], mustFail = false): unknown {
    const { running, recorder } = this;
    if (!id || running?.state !== 'hooks') {
      recorder.noteStray('Corral cannot follow a test that Bun runs again.');
      return run();
    }
    Object.assign(running.id, id);
    // A row cannot be left out of its table. One that takes `done` must run.
    running.state = recorder.wants(id) || mustFail || given.some(isFunction) ? 'body' : 'unwanted';
    if (running.state === 'unwanted') return undefined;
    const pass = (): void => void (running.state = 'over');
    const fail = (error: unknown): never => {
      pass();
      if (!mustFail) recorder.fail(running.id, error);
      throw error;
    };
    try {
      const result = run();
      return result instanceof Promise ? result.then(pass, fail) : pass();
    } catch (error) {
      return fail(error);
    }
  }
}

export const bun: Followed = {
  launch: () => ({}),
  follow(recorder, finish) {
    const [api, follower] = [createRequire(__filename)('bun:test') as Api, new Follower(recorder)];
    api.describe = wrapped(api.describe, follower.describe);
    api.test = api.it = wrapped(api.test, follower.test);
    // The project's own preloads run first, and may have imported it.
    api.mock.module('bun:test', () => ({ ...api }));
    api.beforeEach(() => {
      if (!recorder.finished) return follower.begin();
      finish();
      process.exit(1);
    });
    api.afterEach(() => follower.end());
    // No `exit` event follows the tests.
    api.afterAll(finish);
  },
};
