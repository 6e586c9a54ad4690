/** Preloaded into each process of a run that `processes` starts. As the main program it makes calls. */
import { appendFileSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { ava } from './ava.ts';
import { bun } from './bun.ts';
import { makeCalls } from './calls.ts';
import type { GroupRequest } from './channel.ts';
import { FILES, type Followed } from './followed.ts';
import { Loader } from './loader.ts';
import { Recorder } from './recorder.ts';
import { attach } from './runtime.ts';
import { tap } from './tap.ts';
import { tape } from './tape.ts';

const FRAMEWORKS: Record<string, Followed> = { ava, bun, tap, tape };
const [exit, write, { stringify }] = [process.exit.bind(process), writeFileSync, JSON];

function begin(request: GroupRequest, framework: Followed): void {
  const recorder = new Recorder(request);
  let [thrown, isOver]: [unknown, boolean] = [undefined, false];
  const finish = (): void => {
    if (isOver) return;
    isOver = true;
    recorder.failRunning(thrown ?? 'The process ended during this test.');
    write(FILES.reply, stringify(recorder.reply()));
    attach().begin(request.mutants, recorder.tracing, request.stepLimit, true);
  };
  process.on('uncaughtExceptionMonitor', (error) => (thrown ??= error)).on('exit', finish);
  if (request.kind !== 'call') return framework.follow(recorder, finish);
  for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => undefined);
  void makeCalls(request.calls, recorder, (file) => new Loader().load(file)).finally(() => exit(0));
}

const framework = FRAMEWORKS[process.env.CORRAL_FOLLOW ?? ''];
const launch = framework && (process.argv[1] === __filename ? {} : framework.launch());
if (framework && launch) {
  // A test's own children inherit this hook.
  delete process.env.CORRAL_FOLLOW;
  const request = JSON.parse(readFileSync(FILES.request, 'utf8')) as GroupRequest | null;
  if (request) begin(request, framework);
  else {
    appendFileSync(FILES.launches, `${stringify(launch)}\n`);
    // An empty plan is no failure, so tap goes on to the next file.
    writeSync(1, '1..0\n');
    exit(0);
  }
}
