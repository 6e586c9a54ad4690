/** Keeps the account of one request, the same way for every framework. */
import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import { setImmediate } from 'node:timers';
import type { RunRequest, Selection, SentReply, TestResult } from '../../server/src/runner/protocol.ts';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import type { Cause } from '../../server/src/verdict/verdict.ts';
import { type GroupRequest, root } from './channel.ts';
import { watchConnections } from './connections.ts';
import { lineOf } from './declared.ts';
import { causeOf, describeError } from './errors.ts';
import { memoryHeld } from './heap.ts';
import { IdleWatch } from './idling.ts';
import { Sightings } from './infection.ts';
import { type Reads, watchReads } from './reads.ts';
import { attach } from './runtime.ts';
import { Waits } from './waits.ts';

const [realSetImmediate, now, { stringify }] = [setImmediate, performance.now.bind(performance), JSON];
const { getActiveResourcesInfo } = process;
const { setTimeout, clearTimeout } = timers;
const OVERRUN = 'The test would wait past the deadline.';
const HARMLESS = 1;
const KEEPS_ALIVE = /^(Timeout|TCP|Pipe|Process|FSEvent|StatWatcher|UDP|MessagePort)/;

const keyOf = ({ file, name }: TestId): string => `${file}\0${name}`;
const countLingering = (): number => getActiveResourcesInfo.call(process).filter((type) => KEEPS_ALIVE.test(type)).length;

export const isTraced = (request: GroupRequest): boolean => request.kind === 'trace' || ('trace' in request && request.trace);

/** Gives each test of a file an id of its own, numbering those that share a name. */
export function namer(): (file: string, titles: string[]) => TestId {
  const seen = new Map<string, number>();
  return (file, titles) => {
    const name = titles.filter(Boolean).join(' > ').replaceAll('\n', ' ') || '(no title)';
    const count = (seen.get(keyOf({ file, name })) ?? 0) + 1;
    seen.set(keyOf({ file, name }), count);
    return { file, name: count === 1 ? name : `${name} (${count})` };
  };
}

interface Running {
  reached: Set<number>;
  sightings: Sightings;
  began: number;
  overlaps?: true;
  usesChild?: true;
}

/** An id must be the same object each time that it is given. */
export class Recorder {
  hasFailure = false;
  /** Set by a framework whose plain command waits for timers and sockets to close. */
  mindsLingering = false;
  hasEndHooks = false;
  readonly tracing: boolean;
  private readonly runtime = attach();
  private readonly selection: Partial<Selection>;
  private readonly only: Set<string> | undefined;
  private readonly skipped: Set<string>;
  private readonly results = new Map<TestId, TestResult>();
  private readonly calls: NonNullable<SentReply['calls']> = [];
  /** Tests that overlap are each credited with all that is reached meanwhile. */
  private readonly running = new Map<TestId, Running>();
  private readonly all = new Set<number>();
  private readonly outside = new Set<number>();
  private readonly sightingsOutside = new Sightings();
  private readonly elsewhere = new Set<number>();
  private readonly lingeringBefore = countLingering();
  private readonly waits: Waits | undefined;
  private readonly reads: Reads | undefined;
  private readonly idling: IdleWatch;
  private readonly deadlines = new Map<TestId, NodeJS.Timeout>();
  private readonly connections = watchConnections();
  private isHopeless = false;
  private steps = 0;
  private stray: string | undefined;

  /** `followsLoad` keeps what was reached since the load that this request goes on from. */
  constructor(
    readonly request: GroupRequest,
    followsLoad = false,
  ) {
    this.tracing = isTraced(request);
    this.idling = new IdleWatch(request, () => this.failRunning(OVERRUN, 'timeout'));
    this.selection = request.kind === 'call' ? {} : request;
    this.only = this.selection.tests && new Set(this.selection.tests.map(keyOf));
    this.skipped = new Set(this.selection.skip?.map(keyOf));
    // Only a baseline has no step limit.
    this.waits = request.kind === 'trace' && (request.stepLimit === 0 || request.compares) ? new Waits() : undefined;
    this.reads = this.tracing ? watchReads(this.runtime) : undefined;
    if (followsLoad) this.credit();
    else void [this.runtime.takeReached(), this.runtime.takeHitsElsewhere(), this.runtime.takeSightings()];
    this.runtime.begin(request.mutants, this.tracing, request.stepLimit);
    if ('timedAfterSteps' in request && request.timedAfterSteps) this.runtime.limitProcessorTime(request.timedAfterSteps);
    if ('compares' in request && request.compares) this.runtime.compareMutants();
    this.runtime.announce('');
  }

  /** Whether the rest of the tests need not run. */
  get finished(): boolean {
    return this.isHopeless || (this.hasFailure && 'bail' in this.request && this.request.bail);
  }

  get lingering(): number {
    return this.mindsLingering ? countLingering() - this.lingeringBefore : 0;
  }

  wantsFile(file: string): boolean {
    const { tests, files } = this.selection;
    if (this.request.kind === 'load' && this.request.purpose === 'calls') return false;
    const holdsOne = !tests?.length || tests.some((id) => id.file === file);
    return holdsOne && (files?.includes(file) ?? true) && !this.skipsFile(file);
  }

  skipsFile(file: string): boolean {
    return this.skipped.has(keyOf({ file, name: '' }));
  }

  wants(id: TestId): boolean {
    const key = keyOf(id);
    return (this.only?.has(key) ?? true) && !this.skipped.has(key) && (this.selection.files?.includes(id.file) ?? true);
  }

  start(id: TestId): void {
    if (this.running.has(id)) return;
    if (this.tracing) this.credit();
    if (this.running.size === 0) this.takeSteps();
    if (this.running.size === 0) this.waits?.restart();
    this.idling.start();
    this.running.set(id, { reached: new Set(), sightings: new Sightings(), began: this.tracing ? now() : 0 });
    if (this.running.size > 1) for (const each of this.running.values()) each.overlaps = true;
    this.runtime.examples = undefined;
    this.runtime.announce(stringify(id));
  }

  /** For a framework with no timeout: the running test has as long as the request does, and then `cancel` ends it. */
  noteNoTimeout(id: TestId, cancel: () => void): void {
    if (this.request.stepLimit === 0) return;
    const expire = (): void => {
      this.fail(id, OVERRUN, 'timeout');
      cancel();
    };
    this.deadlines.set(id, setTimeout(expire, this.request.deadlineMs).unref());
  }

  /** A test that has failed stays failed. Each test has the whole step limit to itself. */
  end(id: TestId, status: 'passed' | 'skipped' = 'passed'): void {
    const { runtime } = this;
    const running = this.running.get(id);
    if (this.tracing) this.credit();
    if (runtime.runaway && running) this.fail(id, 'A loop ran away.');
    const result = this.results.get(id) ?? { id, status };
    this.results.set(id, result);
    if ('compares' in this.request && this.request.compares) result.line = lineOf(id);
    if (!running) return;
    if (result.status === 'passed') this.connections.refused = undefined;
    if (this.running.size === 1) this.idling.stop();
    clearTimeout(this.deadlines.get(id));
    const [steps, { examples }] = [this.takeSteps(), runtime];
    if (this.tracing)
      Object.assign(result, {
        reached: [...running.reached],
        uninfected: running.sightings.uninfected,
        nearest: running.sightings.nearest,
        steps,
        examples,
        ms: now() - running.began,
        waitedMs: this.waits?.total,
        overlaps: running.overlaps,
        usesChild: running.usesChild,
      });
    runtime.runaway = false;
    this.running.delete(id);
  }

  startCall(index: number): void {
    // Only a traced call needs its own account, which costs more than most calls do.
    if (!this.tracing) return;
    this.credit();
    this.runtime.announce(stringify({ file: '', name: String(index) }));
  }

  endCall(observation: unknown): void {
    const reached = this.tracing ? this.runtime.takeReached() : undefined;
    this.calls.push({ observation: this.runtime.runaway ? undefined : observation, reached });
    Object.assign(this.runtime, { steps: 0, runaway: false });
  }

  fail(id: TestId, error: unknown, known?: Cause): void {
    if (this.results.get(id)?.status === 'failed') return;
    const { runaway } = this.runtime;
    const stuck = runaway && this.runtime.stuck;
    const cause = runaway ? 'timeout' : (known ?? causeOf(error, root, id.file));
    const message = this.request.mutants.every((number) => number === HARMLESS) ? this.describe(error) : undefined;
    const { bailOn } = this.request as Partial<RunRequest>;
    if (bailOn && new RegExp(bailOn).test(message ?? '')) this.isHopeless = true;
    const gaveUp = message?.includes('too many pre-condition failures');
    this.results.set(id, { ...this.results.get(id), id, status: 'failed', cause, runaway, stuck, message, gaveUp });
    this.hasFailure = true;
  }

  failRunning(error: unknown, cause: Cause = 'crash'): void {
    for (const id of this.running.keys()) this.fail(id, error, cause);
  }

  failToLoad(file: string, error: unknown): void {
    this.fail({ file, name: '' }, error, 'crash');
  }

  noteStray(error: unknown): void {
    this.stray ??= describeError(error);
  }

  /** Lets pending rejections surface, so that they count against this run and not the next. */
  settle(): Promise<void> {
    return new Promise((resolve) => realSetImmediate(resolve));
  }

  reply(): SentReply {
    const { runtime, request, reads } = this;
    for (const id of this.running.keys()) this.end(id);
    if (runtime.runaway && !this.hasFailure) this.noteStray('A loop ran away outside any test.');
    this.credit();
    this.takeSteps();
    this.waits?.stop();
    runtime.pause();
    const reply: SentReply = {
      tests: [...this.results.values()],
      calls: this.calls,
      acted: request.mutants.filter((number) => this.all.has(number)),
      stray: this.stray,
      lingering: this.lingering,
      hasEndHooks: this.hasEndHooks,
      steps: this.steps,
      memory: request.kind === 'load' || this.hasFailure ? memoryHeld() : 0,
    };
    if (!reads) return reply;
    const read = { readSwitches: [...reads.switches], readFiles: [...reads.files] };
    const { uninfected } = this.sightingsOutside;
    return { ...reply, ...read, uninfected, outside: [...this.outside], elsewhere: [...this.elsewhere] };
  }

  private describe(error: unknown): string {
    const [text, { refused }] = [describeError(error), this.connections];
    return refused && !text.includes(refused) ? `${text}\nMeanwhile: ${refused}` : text;
  }

  private takeSteps(): number {
    const steps = this.runtime.takeSteps();
    this.steps += steps;
    return steps;
  }

  private credit(): void {
    const [here, elsewhere] = [this.runtime.takeReached(), this.runtime.takeHitsElsewhere()];
    const seen = this.runtime.takeSightings();
    for (const { sightings } of this.running.values()) sightings.add(seen);
    if (this.running.size === 0) this.sightingsOutside.add(seen);
    for (const number of elsewhere) this.elsewhere.add(number);
    if (elsewhere.length > 0) for (const each of this.running.values()) each.usesChild = true;
    for (const number of [...here, ...elsewhere]) {
      this.all.add(number);
      for (const { reached } of this.running.values()) reached.add(number);
      if (this.running.size === 0) this.outside.add(number);
    }
  }
}
