/** What switched code calls. One runtime serves a process, whichever bundle or sandbox asks for it. */
import { fstatSync, openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import vm from 'node:vm';
import { append } from '../../server/src/support/collections.ts';
import { Infection, Sightings } from './infection.ts';
import { Observer } from './observer.ts';
import { type Inputs, isObject } from './terms.ts';

const { parse } = JSON;
const SABOTAGE = -1;
const MOST_NUMBERS = 2 ** 22;
const NO_LIMIT = 2 ** 53;
/** What switched code finds under a number: nothing to do, a call to make, or a mutant that is on. */
const [IDLE, TO_REPORT, ON] = [0, 1, 2];

/** For this many steps before the limit, loops are checked for being stuck. One must last half of them to count. */
const LAST_STEPS = 100_000;
/**
 * A loop that hoards memory takes seconds to reach the step limit, so it is stopped once it has taken both this much processor time and
 * this much memory. Time alone would also stop a long loop that ends.
 */
const MOST = { processorMs: 250, bytes: 64 * 2 ** 20 };
const STEPS_BETWEEN_READINGS = 200_000;
const { cpuUsage, memoryUsage } = process;

function usage(): typeof MOST {
  const { user, system } = cpuUsage.call(process);
  return { processorMs: (user + system) / 1000, bytes: memoryUsage.call(process).heapUsed };
}

/** What is known of one run of a loop: the values that steered an earlier turn, which is renewed ever more seldom. */
interface Turns {
  since: number;
  count: number;
  values: unknown[];
  hasRepeated: boolean;
}

export class Runtime {
  /** Switched code counts its steps here, and calls `checkSteps` once they pass `wary`. */
  steps = 0;
  wary = NO_LIMIT;
  runaway = false;
  /** The loop that ran away could never have ended by itself. */
  stuck = false;
  /** How many examples properties have passed since this was last cleared. */
  examples: number | undefined;
  /** Called with a function of each realm in which switched code starts. */
  onRealm: ((sample: object) => void) | undefined;
  tracing = false;
  /** For the tests that a proof is grown from. */
  readonly observer: Observer;
  /** Truly private, since jest 30 walks every property of a global, and would visit each byte. */
  readonly #states = new Uint8Array(MOST_NUMBERS);
  private limit = NO_LIMIT;
  /** The steps after which a test's processor time counts, and the reading at that point. */
  private timedAfter = NO_LIMIT;
  private firstUsage: typeof MOST | undefined;
  private readonly shadows = new Infection();
  private infection: Infection | undefined;
  private top = 0;
  /** The twins that hold each mutant, and the files that have told of theirs. */
  readonly #twins = new Map<number, number[]>();
  private readonly ends = new Set<number>();
  private mutants = new Set<number>();
  private reached: number[] = [];
  /** Without a runner in this process, what is reached goes to the `hits` file. */
  private detached = true;
  private readonly files: Record<'state' | 'hits' | 'current', number>;
  private hitsRead: number;

  constructor(exchange: string) {
    const open = (name: string, flags: string): number => openSync(join(exchange, name), flags);
    this.files = { state: open('state', 'r+'), hits: open('hits', 'a+'), current: open('current', 'r+') };
    this.observer = new Observer(exchange);
    this.hitsRead = fstatSync(this.files.hits).size;
    const [line = ''] = readFileSync(join(exchange, 'state'), 'latin1').split('\n');
    const [tracing, stepLimit = 0, ...mutants] = line.split(' ').map(Number);
    this.arm(mutants, tracing === 1, stepLimit);
  }

  /** A switched file starts here. Its numbers are all below `end`. */
  watch(end: number, sample: object, twins: string): Uint8Array {
    if (!this.ends.has(end))
      for (const [twin = 0, ...mutants] of parse(twins) as number[][])
        for (const each of mutants) append(this.#twins, each, twin);
    this.ends.add(end);
    for (const mutant of this.mutants) this.watchTwinsOf(mutant);
    if (this.watchesAll) this.#states.fill(TO_REPORT, this.top || 1, end);
    this.top = Math.max(this.top, end);
    this.onRealm?.(sample);
    return this.#states;
  }

  reach(number: number): boolean {
    if (this.mutants.has(SABOTAGE)) throw new Error('Corral planted this failure');
    if (this.#states[number] === TO_REPORT) {
      this.#states[number] = this.mutants.has(number) ? ON : IDLE;
      if (this.detached) writeSync(this.files.hits, `${number}\n`);
      else this.reached.push(number);
    }
    return this.#states[number] === ON;
  }

  /** Once the limit is passed it keeps throwing, so that code which catches the error cannot loop on. */
  checkSteps(): boolean {
    if (this.steps > this.limit) this.stopLoop(false);
    if (this.steps > this.limit - LAST_STEPS) return true;
    const used = usage();
    const { processorMs, bytes } = (this.firstUsage ??= used);
    if (used.processorMs - processorMs > MOST.processorMs && used.bytes - bytes > MOST.bytes) this.stopLoop(false);
    this.wary = Math.min(this.steps + STEPS_BETWEEN_READINGS, this.limit - LAST_STEPS);
    return false;
  }

  /** Until the next request. */
  limitProcessorTime(afterSteps: number): void {
    this.timedAfter = afterSteps;
    this.takeSteps();
  }

  /** The steps since the last call. The limits then apply afresh. */
  takeSteps(): number {
    const { steps } = this;
    this.steps = 0;
    this.wary = Math.min(this.timedAfter, this.limit - LAST_STEPS);
    this.firstUsage = undefined;
    return steps;
  }

  /** `values` are all that decides whether a loop goes on. */
  turn(turns: Turns | undefined, values: unknown[]): Turns | undefined {
    if (values.some(isObject)) return undefined;
    if (!turns) return { since: this.steps, count: 1, values, hasRepeated: false };
    turns.hasRepeated ||= values.every((value, index) => Object.is(value, turns.values[index]));
    if (turns.hasRepeated && this.steps - turns.since > LAST_STEPS / 2) this.stopLoop(true);
    if (Number.isInteger(Math.log2(++turns.count))) turns.values = values;
    return turns;
  }

  see(watch: number, inputs: Inputs, table: string): void {
    if (!this.infection?.see(watch, inputs, table)) this.#states[watch] = IDLE;
  }

  /** Until the next request, which must be traced. */
  compareMutants(): void {
    this.infection = this.shadows;
  }

  /** What the watches saw since the last call. */
  takeSightings(): Sightings {
    const { sightings = new Sightings(), watches = [] } = this.infection?.take() ?? {};
    for (const watch of watches) this.#states[watch] = TO_REPORT;
    return sightings;
  }

  begin(mutants: number[], tracing: boolean, stepLimit: number, detached = false): void {
    this.arm(mutants, tracing, stepLimit);
    this.detached = detached;
    writeSync(this.files.state, `${[Number(tracing), stepLimit, ...mutants].join(' ')}\n`, 0);
  }

  /** The mutants stay on until the next request, since what this one started may still be on its way. */
  pause(): void {
    this.limit = this.wary = this.timedAfter = NO_LIMIT;
  }

  noteExamples(count: number): void {
    this.examples = (this.examples ?? 0) + count;
  }

  announce(line: string): void {
    writeSync(this.files.current, `${line}\n`, 0);
  }

  /** What was reached in this process since the last call. */
  takeReached(): number[] {
    const { reached } = this;
    this.reached = [];
    if (this.tracing) for (const number of reached) this.#states[number] = TO_REPORT;
    return reached;
  }

  /** What other processes reached since the last call. */
  takeHitsElsewhere(): number[] {
    const buffer = Buffer.alloc(fstatSync(this.files.hits).size - this.hitsRead);
    this.hitsRead += buffer.length > 0 ? readSync(this.files.hits, buffer, 0, buffer.length, this.hitsRead) : 0;
    return buffer.toString().split('\n').filter(Boolean).map(Number);
  }

  private stopLoop(isStuck: boolean): never {
    if (!this.runaway) this.stuck = isStuck;
    [this.runaway, this.steps] = [true, Math.max(this.steps, this.limit)];
    throw new Error('Corral stopped a runaway loop');
  }

  private get watchesAll(): boolean {
    return this.tracing || this.mutants.has(SABOTAGE);
  }

  private arm(mutants: number[], tracing: boolean, stepLimit: number): void {
    for (const number of this.mutants) this.#states[number] = IDLE;
    [this.mutants, this.tracing, this.limit] = [new Set(mutants), tracing, stepLimit || NO_LIMIT];
    this.runaway = false;
    this.infection = undefined;
    this.limitProcessorTime(NO_LIMIT);
    this.#states.fill(this.watchesAll ? TO_REPORT : IDLE, 1, this.top);
    for (const number of mutants) this.#states[number] = TO_REPORT;
    for (const number of mutants) this.watchTwinsOf(number);
  }

  private watchTwinsOf(mutant: number): void {
    for (const twin of this.#twins.get(mutant) ?? []) this.#states[twin] = TO_REPORT;
  }
}

function expose(scope: object, value: Runtime): void {
  Object.defineProperty(scope, '__corral__', { value, configurable: true, writable: true });
}

export function attach(exchange = process.env.CORRAL_EXCHANGE ?? ''): Runtime {
  const present = (globalThis as { __corral__?: Runtime }).__corral__;
  if (present) return present;
  const runtime = new Runtime(exchange);
  expose(globalThis, runtime);
  // Test environments such as jest's and jsdom run code in contexts of their own.
  const { createContext } = vm;
  vm.createContext = (...args: Parameters<typeof createContext>): vm.Context => {
    const context = createContext(...args);
    expose(context, runtime);
    return context;
  };
  return runtime;
}
