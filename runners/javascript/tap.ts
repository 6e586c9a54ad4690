/** Follows tap, which gives each test file a process. Before version 18 it shows no root test, so each file is one test. */
import type { EventEmitter } from 'node:events';
import { isMainThread } from 'node:worker_threads';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import type { Followed } from './followed.ts';
import { namer, type Recorder } from './recorder.ts';

const ROOT = Symbol.for('TAP private constructor');

interface Options {
  name?: string;
  skip?: unknown;
}

interface Test extends EventEmitter {
  options: Options;
  passing(): boolean;
  shouldSkipChild: (options: Options) => boolean;
}

function watch(root: Test, recorder: Recorder): void {
  const [{ shouldSkipChild }, name] = [root, namer()];
  let next: TestId | undefined;
  root.shouldSkipChild = (options): boolean => {
    next = name(recorder.request.group, [options.name ?? '']);
    if (!recorder.wants(next)) options.skip = true;
    return shouldSkipChild(options);
  };
  const ids = new Map<Options, TestId>();
  root.on('subtestAdd', ({ options }: Test) => next && ids.set(options, next));
  root.on('subtestStart', ({ options }: Test) => {
    const id = ids.get(options);
    if (id) recorder.start(id);
  });
  root.on('subtestEnd', (test: Test) => {
    const id = ids.get(test.options);
    if (id && !test.passing()) recorder.fail(id, `${id.name} failed.`, 'unknown');
    if (id) recorder.end(id);
  });
}

export const tap: Followed = {
  launch() {
    const [, file] = process.argv;
    if (!isMainThread || !file || process.env.TAP_CHILD_ID === undefined) return undefined;
    return { file, argv: [process.execPath, ...process.execArgv, ...process.argv.slice(1)], env: { ...process.env } };
  },
  follow(recorder) {
    Object.defineProperty(globalThis, ROOT, {
      configurable: true,
      set(root: Test) {
        Object.defineProperty(globalThis, ROOT, { value: root, configurable: true, writable: true });
        watch(root, recorder);
      },
    });
  },
};
