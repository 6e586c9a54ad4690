/** Preloaded into a node:test file's process: picks its tests, follows each one, and leaves a reply behind. */
import { createHook } from 'node:async_hooks';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import type { RunRequest } from '../../server/src/runner/protocol.ts';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { fromRoot } from './channel.ts';
import { namer, Recorder } from './recorder.ts';

/** Node's own class, which it does not export. Every test is an async resource, and that gives it away. */
interface Test {
  name: string;
  parent: Test | null;
  subtests: Test[];
  fn: unknown;
  skipped: boolean;
  isTodo: boolean;
  error: { cause?: unknown; failureType?: string } | null;
  run: (this: Test, ...args: unknown[]) => Promise<void>;
}

const kindOf = (test: Test): string => test.constructor.name;
const titlesOf = (test: Test): string[] => (test.parent ? [...titlesOf(test.parent), test.name] : []);
/** Subtests that a test starts as it runs belong to that test. */
const isDeclared = (test: Test): boolean =>
  kindOf(test) === 'Test' && !!test.parent && (!test.parent.parent || kindOf(test.parent) === 'Suite');

function firstError(test: Test): unknown {
  const inner =
    test.error?.failureType === 'subtestsFailed' ? test.subtests.find((each) => each.error && !each.isTodo) : undefined;
  return inner ? firstError(inner) : (test.error?.cause ?? test.error);
}

function follow(requestFile: string, replyFile: string): void {
  const recorder = new Recorder(JSON.parse(readFileSync(requestFile, 'utf8')) as RunRequest);
  const file = fromRoot(process.argv[1] ?? '');
  const exit = process.exit.bind(process);
  const name = namer();
  const running = new Set<TestId>();
  let [started, thrown] = [false, undefined as unknown];
  if (!recorder.wantsFile(file)) process.nextTick(exit, 0);

  function patch(prototype: Test): void {
    const { run } = prototype;
    prototype.run = async function (...args) {
      if (!isDeclared(this)) return run.apply(this, args);
      started = true;
      const id = name(file, titlesOf(this));
      if (!recorder.wants(id)) return run.apply(Object.assign(this, { fn: () => undefined, skipped: true }), args);
      recorder.start(id);
      running.add(id);
      // `run` goes on to start the next test, so the end of this one is caught as it reports.
      const { postRun } = this as Test & { postRun: (...rest: unknown[]) => unknown };
      Object.assign(this, {
        postRun: (...rest: unknown[]): unknown => {
          const failed = this.error ?? this.subtests.find((each) => each.error && !each.isTodo);
          if (running.delete(id)) {
            if (failed && !this.isTodo)
              recorder.fail(
                id,
                firstError(this.error ? this : (failed as Test)),
                this.error?.failureType === 'hookFailed' ? 'crash' : undefined,
              );
            recorder.end(id, this.skipped || this.isTodo ? 'skipped' : 'passed');
          }
          return recorder.finished ? exit(1) : postRun.apply(this, rest);
        },
      });
      return run.apply(this, args);
    };
  }

  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test') return;
      hook.disable();
      patch(Object.getPrototypeOf(resource) as Test);
    },
  }).enable();

  process.on('uncaughtExceptionMonitor', (error) => (thrown ??= error));
  function report(failed: boolean): void {
    for (const id of running) recorder.fail(id, thrown ?? 'The process ended during this test.', 'crash');
    if (failed && !recorder.hasFailure) recorder.failToLoad(file, thrown ?? 'The test file failed outside its tests.');
    // A file that declares no test is itself the test.
    if (!started && !failed && recorder.wantsFile(file)) recorder.end(name(file, ['(the file)']));
    writeFileSync(replyFile, JSON.stringify(recorder.reply()));
  }

  // The reply must come after every listener for the exit, since those may run the audited code, or fail.
  const emit = process.emit.bind(process) as (...args: unknown[]) => boolean;
  Object.assign(process, {
    emit(...args: unknown[]): boolean {
      if (args[0] !== 'exit') return emit(...args);
      let failed = true;
      try {
        const result = emit(...args);
        failed = args[1] !== 0 || Number(process.exitCode ?? 0) !== 0;
        return result;
      } finally {
        report(failed);
      }
    },
  });
}

const { CORRAL_LIST, CORRAL_REQUEST, CORRAL_REPLY, NODE_TEST_CONTEXT } = process.env;
if (isMainThread && CORRAL_LIST && NODE_TEST_CONTEXT) {
  appendFileSync(CORRAL_LIST, `${JSON.stringify({ file: process.argv[1], flags: process.execArgv })}\n`);
  process.exit(0);
}
if (isMainThread && CORRAL_REQUEST && CORRAL_REPLY) {
  // A test's own children inherit this hook, and must not take the request for theirs.
  delete process.env.CORRAL_REQUEST;
  follow(CORRAL_REQUEST, CORRAL_REPLY);
}
