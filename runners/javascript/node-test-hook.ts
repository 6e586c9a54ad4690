/**
 * Preloaded into a node:test file's process, where it answers the supervisor. A clean process has the file as its main
 * program, and ends as it always does. A kept one has `node-test-kept`, and runs the file again for each request.
 */
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { makeCalls } from './calls.ts';
import { fromRoot } from './channel.ts';
import { noteOwnChannels } from './idling.ts';
import { dropGarbage, memoryHeld } from './heap.ts';
import { Loader } from './loader.ts';
import { receive, send } from './node-test-line.ts';
import { listTestFiles } from './node-test-listing.ts';
import { type Follower, TestTree } from './node-test-tree.ts';
import { Recorder } from './recorder.ts';

const OUTSIDE_TESTS = 'The test file failed outside its tests.';
const exit = process.exit.bind(process);

class FileProcess implements Follower {
  private readonly file: string;
  private readonly tree: TestTree;
  private recorder = new Recorder(receive());
  private isKept = false;
  private isEnding = false;
  private lastRunFailed = false;
  private thrown: unknown;

  constructor(private readonly path: string) {
    noteOwnChannels();
    this.file = fromRoot(path);
    this.tree = new TestTree(this.file, this);
    process.on('uncaughtExceptionMonitor', (error) => (this.thrown ??= error));
    this.reportAtExit();
    if (process.argv[1] === path && !this.recorder.wantsFile(this.file)) exit(0);
  }

  recorderOfRun(): Recorder {
    if (this.isLoading) this.answer();
    return this.recorder;
  }

  onFinished(): void {
    if (!this.isKept) exit(1);
  }

  async keep(): Promise<void> {
    const loader = new Loader();
    [this.isKept, process.argv[1]] = [true, this.path];
    for (; ; this.answer()) {
      const { request } = this.recorder;
      if (request.kind === 'load') loader.forget();
      else if (request.kind !== 'call') loader.forgetOnly(realpathSync(this.path));

      if (request.kind === 'call') await makeCalls(request.calls, this.recorder, (file) => loader.load(file));
      else if (request.kind === 'load' && request.purpose === 'calls') ignoreErrors();
      else await this.runFile(loader);
      if (this.isEnding) return;
    }
  }

  private get isLoading(): boolean {
    return this.recorder.request.kind === 'load' && !this.recorder.hasFailure;
  }

  private answer(): void {
    const wasLoad = this.recorder.request.kind === 'load';
    send({ reply: { ...this.recorder.reply(), memory: memoryHeld() }, isLast: false });
    dropGarbage();
    const request = receive();
    this.recorder = new Recorder(request, wasLoad && request.kind !== 'load');
  }

  private async runFile(loader: Loader): Promise<void> {
    (createRequire(__filename)('node:test') as typeof import('node:test')).mock.reset();
    this.tree.startOver();
    [this.thrown, process.exitCode] = [undefined, 0];
    try {
      if (this.recorder.wantsFile(this.file)) await loader.load(this.path);
    } catch (error) {
      this.failOutsideTests(error);
    }
    await this.tree.untilIdle(() => this.recorder.settle());
    // Node sets the exit code for a failed test a moment later, which may be during the next run.
    if (!this.isEnding) this.conclude(process.exitCode !== 0 && !this.lastRunFailed);
    this.lastRunFailed = this.recorder.hasFailure;
  }

  /** In a kept process, an earlier run may be to blame for what no test owns. */
  private failOutsideTests(error: unknown): void {
    if (this.isKept && this.recorder.request.kind !== 'load') this.recorder.noteStray(error);
    else this.recorder.failToLoad(this.file, error);
  }

  private conclude(hasFailed: boolean): void {
    if (hasFailed && !this.recorder.hasFailure) this.failOutsideTests(this.thrown ?? OUTSIDE_TESTS);
    if (hasFailed || this.tree.hasStarted || !this.isLoading) return;
    // A file that declares no test is itself the test.
    const recorder = this.recorderOfRun();
    if (recorder.wantsFile(this.file)) recorder.end({ file: this.file, name: '(the file)' });
  }

  /** With nothing left to wait for, Node would cancel the running tests, and then take no more. */
  private goesOn(): boolean {
    this.isEnding ||= !this.isKept || !this.tree.cancelRunning();
    if (!this.isEnding) void this.recorder.settle();
    return !this.isEnding;
  }

  /** The reply must come after every listener for the exit, since those may run the audited code, or fail. */
  private reportAtExit(): void {
    const report = (hasFailed: boolean): void => {
      const quit = !hasFailed && !this.isEnding;
      if (quit && this.tree.running.size === 0) this.recorder.failToLoad(this.file, 'The process ended before its tests did.');
      for (const id of this.tree.running.keys())
        this.recorder.fail(id, this.thrown ?? 'The process ended during this test.', 'crash');
      this.conclude(hasFailed);
      send({ reply: { ...this.recorder.reply(), quit, hasEndHooks: process.listenerCount('exit') > 0 }, isLast: true });
    };
    const emit = process.emit.bind(process) as (...args: unknown[]) => boolean;
    Object.assign(process, {
      emit: (...args: unknown[]): boolean => {
        if (args[0] === 'beforeExit' && this.goesOn()) return true;
        if (args[0] !== 'exit') return emit(...args);
        let hasFailed = true;
        try {
          const result = emit(...args);
          hasFailed = args[1] !== 0 || Number(process.exitCode ?? 0) !== 0;
          return result;
        } finally {
          report(hasFailed);
        }
      },
    });
  }
}

function ignoreErrors(): void {
  for (const event of ['uncaughtException', 'unhandledRejection']) process.removeAllListeners(event).on(event, () => undefined);
}

const { CORRAL_LIST, CORRAL_FILE } = process.env;
if (isMainThread && CORRAL_LIST) listTestFiles(CORRAL_LIST);
// A test's own children inherit this hook, and must not take the line for theirs.
delete process.env.CORRAL_FILE;
export const fileProcess = isMainThread && CORRAL_FILE ? new FileProcess(CORRAL_FILE) : undefined;
