/** Keeps the account of one run of tests, the same way for every framework. */
import { setImmediate } from 'node:timers';
import { inspect, stripVTControlCharacters } from 'node:util';
import type { Reply, Request, TestResult } from '../../server/src/trial/protocol.ts';
import type { Cause } from '../../server/src/verdict/verdict.ts';
import { type Import, makeCalls } from './calls.ts';
import { attach } from './runtime.ts';

const realSetImmediate = setImmediate;
const MAX_MESSAGE = 3000;
const LOADING = '(loading)';

interface ErrorLike {
  name?: unknown;
  message?: unknown;
  code?: unknown;
  stack?: unknown;
  matcherResult?: unknown;
  cause?: unknown;
}

function causeOf(error: unknown, testFile: string): Cause {
  const { name, message, code, matcherResult, cause } = (error ?? {}) as ErrorLike;
  const text = stripVTControlCharacters(typeof error === 'string' ? error : String(message)).trimStart();
  if (/^(thrown: ")?(Exceeded timeout|Timeout of \d+|(Test|Hook|test) timed out)/.test(text)) return 'timeout';
  // fast-check wraps what a property's body threw: as the cause, or in its message.
  if (text.startsWith('Property failed after') && cause) return causeOf(cause, testFile);
  if (text.startsWith('Property failed after') && /^Got (?!Assert|Jest)\w+Error\b/m.test(text)) return 'crash';
  if (matcherResult !== undefined || code === 'ERR_ASSERTION' || /Assert|TestingLibrary/.test(String(name))) return 'assertion';
  // Jest replaces an error of node:assert by a bare message.
  if (name === undefined && /^assert[.(]/.test(text)) return 'assertion';
  if (name !== 'Error') return 'crash';
  if (/^(expect|assert|snapshot|promise (resolved|rejected)|Property failed)/i.test(text)) return 'assertion';
  // A plain error that the test itself threw is its own way of objecting.
  const thrownAt = /^\s+at .*$/m.exec(String((error as ErrorLike).stack))?.[0] ?? '';
  return thrownAt.includes(testFile) ? 'assertion' : 'crash';
}

export function describeError(error: unknown): string {
  const { stack, message } = (error ?? {}) as ErrorLike;
  const text =
    typeof stack === 'string' ? (stack.includes(String(message)) ? stack : `${String(message)}\n${stack}`) : inspect(error);
  const lines = stripVTControlCharacters(text).split('\n');
  return lines
    .filter((line) => !/^\s+at .*(node_modules|node:|\/runners\/javascript\/|<anonymous>\))/.test(line))
    .join('\n')
    .slice(0, MAX_MESSAGE);
}

/** Gives each test of a file an id of its own, numbering those that share a name. */
export function namer(): (file: string, titles: string[]) => string {
  const seen = new Map<string, number>();
  return (file, titles) => {
    const id = `${file}::${titles.filter(Boolean).join(' > ').replaceAll('\n', ' ')}`;
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    return count === 1 ? id : `${id} (${count})`;
  };
}

function flatten(counts: Map<number, number>): number[] {
  return [...counts].sort(([a], [b]) => a - b).flat();
}

function add(counts: Map<number, number>, more: Iterable<[number, number]>): void {
  for (const [number, count] of more) counts.set(number, (counts.get(number) ?? 0) + count);
}

export class Recorder {
  readonly request: Request;
  hasFailure = false;
  lingering: number | undefined;
  private readonly runtime = attach().runtime;
  private readonly tracesEach: boolean;
  private readonly only: Set<string> | undefined;
  private readonly results = new Map<string, TestResult>();
  /** Tests that overlap are each credited with all that is reached meanwhile. */
  private readonly running = new Map<string, Map<number, number>>();
  private readonly outside = new Map<number, number>();
  private readonly elsewhere = new Set<number>();
  private stray: string | undefined;

  constructor(request: Request) {
    this.request = request;
    this.tracesEach = request.trace && !request.pooled;
    this.only = request.tests && new Set(request.tests);
    this.runtime.begin(request.mutant, request.trace, request.stepLimit);
    if (request.fresh) this.runtime.loads++;
    this.runtime.announce('');
  }

  /** Whether the rest of the tests need not run. */
  get finished(): boolean {
    return this.hasFailure && this.request.bail;
  }

  wantsFile(file: string): boolean {
    const { tests, files, skip, calls } = this.request;
    if (calls) return false;
    const holdsOne = !tests?.length || tests.some((id) => id.startsWith(`${file}::`));
    return holdsOne && (files?.includes(file) ?? true) && !skip?.includes(`${file}::${LOADING}`);
  }

  wants(id: string): boolean {
    const { files, skip } = this.request;
    return (this.only?.has(id) ?? true) && !skip?.includes(id) && (files?.some((file) => id.startsWith(`${file}::`)) ?? true);
  }

  start(id: string): void {
    if (this.running.has(id)) return;
    if (this.tracesEach) this.credit();
    this.running.set(id, new Map());
    this.runtime.examples = undefined;
    this.runtime.announce(id);
  }

  /** A test that has failed stays failed. */
  end(id: string, status: 'passed' | 'skipped' = 'passed'): void {
    if (this.tracesEach) this.credit();
    if (this.runtime.runaway && this.running.has(id)) this.fail(id, 'A loop ran away.');
    const result = this.results.get(id) ?? { id, status };
    const counts = this.running.get(id);
    if (counts && this.tracesEach) Object.assign(result, { hits: flatten(counts), examples: this.runtime.examples });
    this.results.set(id, result);
    this.running.delete(id);
  }

  /** Each call has the whole step limit to itself. */
  endCall(id: string, observation: unknown): void {
    if (this.request.trace) this.end(id);
    this.results.set(id, { ...this.results.get(id), id, status: this.runtime.runaway ? 'failed' : 'passed', observation });
    Object.assign(this.runtime, { steps: 0, runaway: false });
  }

  fail(id: string, error: unknown, known?: Cause): void {
    if (this.results.get(id)?.status === 'failed') return;
    const cause = this.runtime.runaway ? 'timeout' : (known ?? causeOf(error, id.slice(0, id.indexOf('::'))));
    // Building a stack costs more than most tests do, and only a failure with no mutant is ever shown.
    const message = this.request.mutant > 1 ? undefined : describeError(error);
    const gaveUp = message?.includes('too many pre-condition failures');
    this.results.set(id, { ...this.results.get(id), id, status: 'failed', cause, message, gaveUp });
    this.hasFailure = true;
  }

  failToLoad(file: string, error: unknown): void {
    this.fail(`${file}::${LOADING}`, error, 'crash');
  }

  noteStray(error: unknown): void {
    this.stray ??= describeError(error);
  }

  /** Lets pending rejections surface, so that they count against this run and not the next. */
  settle(): Promise<void> {
    return new Promise((resolve) => realSetImmediate(resolve));
  }

  reply(): Reply {
    for (const id of this.running.keys()) this.end(id);
    this.credit();
    const { hit, steps } = this.runtime;
    const reply: Reply = {
      tests: [...this.results.values()],
      hit: hit || this.elsewhere.has(this.request.mutant),
      stray: this.stray,
      outside: flatten(this.outside),
      elsewhere: [...this.elsewhere],
      outliving: [...this.runtime.outliving],
      lingering: this.lingering,
      steps,
      memory: this.request.fresh ? process.memoryUsage.rss() : 0,
    };
    this.runtime.begin(0, false, 0);
    return reply;
  }

  private credit(): void {
    const counts = this.runtime.takeCounts();
    const elsewhere = this.runtime.takeHitsElsewhere();
    for (const number of elsewhere) this.elsewhere.add(number);
    for (const each of this.running.values()) add(each, [...counts, ...elsewhere.map((number): [number, number] => [number, 1])]);
    if (this.running.size === 0) add(this.outside, counts);
  }
}

export interface Line {
  receive(): Promise<Request | undefined>;
  send(reply: Reply): void;
}

/** Serves requests for one unit until the line closes. */
export async function serveUnit(
  line: Line,
  tests: Record<'load' | 'run', (recorder: Recorder) => Promise<void>> & { importFile: Import },
): Promise<void> {
  for (let [request, loaded] = [await line.receive(), false]; request; [request, loaded] = [await line.receive(), true]) {
    if (!loaded && !request.fresh) await tests.load(new Recorder({ ...request, mutant: 0, tests: undefined, files: undefined }));
    const recorder = new Recorder(request);
    if (request.fresh) await tests.load(recorder);
    if (request.calls) await makeCalls(recorder, (file) => tests.importFile(file));
    else if (!recorder.finished) await tests.run(recorder);
    line.send(recorder.reply());
  }
}
