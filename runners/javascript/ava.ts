/** Follows ava, which gives each test file a worker thread with a runner of its own. */
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { workerData } from 'node:worker_threads';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { abort, inRoot } from './channel.ts';
import type { Followed } from './followed.ts';
import { namer, type Recorder } from './recorder.ts';

interface Task {
  title: string;
  metadata: object;
}

interface Runner {
  tasks: Record<'serial' | 'concurrent', Task[]>;
  start: (this: Runner) => Promise<void>;
  runTest: (this: Runner, task: Task, context: unknown) => Promise<boolean>;
  runSingle: (
    this: Runner,
    runnable: unknown,
  ) => Promise<{ passed: boolean; title: string; error?: { cause?: unknown; assertion?: string } }>;
}

function patch(prototype: Runner, recorder: Recorder, finish: () => void): void {
  const [{ start, runTest, runSingle }, name, ids] = [prototype, namer(), new Map<string, TestId>()];
  prototype.start = async function (): Promise<void> {
    for (const task of [...this.tasks.serial, ...this.tasks.concurrent]) {
      const id = name(recorder.request.group, [task.title]);
      if (recorder.wants(id)) ids.set(task.title, id);
      else task.metadata = { ...task.metadata, skipped: true };
    }
    await start.call(Object.assign(this, { emit: emitting(this, finish) }));
  };
  prototype.runTest = async function (task, context): Promise<boolean> {
    if (recorder.finished) return false;
    const id = ids.get(task.title) as TestId;
    recorder.start(id);
    const hasPassed = await runTest.call(this, task, context);
    if (!hasPassed) recorder.fail(id, 'A hook failed.', 'crash');
    recorder.end(id);
    return hasPassed;
  };
  prototype.runSingle = async function (runnable) {
    const result = await runSingle.call(this, runnable);
    const [id, { passed, error }] = [ids.get(result.title), result];
    if (id && !passed) recorder.fail(id, error?.cause ?? error, error?.assertion ? 'assertion' : undefined);
    return result;
  };
}

/** The worker may be ended as soon as the runner says that it has finished. */
function emitting(runner: object, finish: () => void): (...args: unknown[]) => unknown {
  const emit = Reflect.get(runner, 'emit') as (...args: unknown[]) => unknown;
  return (...args) => {
    if (args[0] === 'finish') finish();
    return emit.apply(runner, args);
  };
}

export const ava: Followed = {
  launch() {
    const file = (workerData as { options?: { file?: string } } | null)?.options?.file;
    return file === undefined ? undefined : { file };
  },
  follow(recorder, finish) {
    const main = createRequire(inRoot(recorder.request.group)).resolve('ava');
    import(new URL('../lib/runner.js', pathToFileURL(main)).href)
      .then((module: { default: { prototype: Runner } }) => patch(module.default.prototype, recorder, finish))
      .catch(abort);
  },
};
