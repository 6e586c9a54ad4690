/** What switched code calls. One runtime serves a process, whichever bundle or sandbox asks for it. */
import { fstatSync, openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { types } from 'node:util';
import vm from 'node:vm';

const LOOP_TICK = 0;
const SABOTAGE = -1;

export interface Switch {
  (number: number, receiver?: unknown, members?: string): boolean;
  runtime: Runtime;
}

export class Runtime {
  /** Whether the mutant's switch was reached since `begin`. */
  hit = false;
  runaway = false;
  /** How many switches and probes have been passed: a measure of work that needs no clock. */
  steps = 0;
  /** How many examples properties have passed since this was last cleared. */
  examples: number | undefined;
  /** How many times the tests have been loaded. */
  loads = 0;
  /** The probes whose receiver was first met under an earlier load. */
  readonly outliving = new Set<number>();
  private readonly metIn = new WeakMap<object, number>();
  private mutant = 0;
  private tracing = false;
  private stepLimit = 0;
  /** Without a runner in this process, hits go to the `hits` file. */
  private detached = true;
  private counts = new Map<number, number>();
  private readonly files: Record<'state' | 'hits' | 'current', number>;
  private hitsRead = 0;

  constructor(exchange: string) {
    const open = (name: string, flags: string): number => openSync(join(exchange, name), flags);
    this.files = { state: open('state', 'r+'), hits: open('hits', 'a+'), current: open('current', 'r+') };
    const [mutant = 0, tracing = 0, stepLimit = 0] = readFileSync(join(exchange, 'state'), 'utf8').trim().split(' ').map(Number);
    [this.mutant, this.tracing, this.stepLimit] = [mutant, tracing === 1, stepLimit];
  }

  reach(number: number, receiver?: unknown, members?: string): boolean {
    this.steps++;
    if (number === LOOP_TICK) return this.tick();
    if (this.tracing || (this.detached && number === this.mutant)) {
      const count = this.counts.get(number) ?? 0;
      this.counts.set(number, count + 1);
      if (this.detached && count === 0) writeSync(this.files.hits, `${number}\n`);
      if (receiver) this.meet(number, receiver, members?.split('.') ?? []);
    }
    if (this.mutant === SABOTAGE) throw new Error('Corral planted this failure');
    if (number !== this.mutant) return false;
    return (this.hit = true);
  }

  begin(mutant: number, tracing: boolean, stepLimit: number): void {
    Object.assign(this, { mutant, tracing, stepLimit, detached: false, hit: false, runaway: false, steps: 0 });
    this.counts.clear();
    this.outliving.clear();
    this.hitsRead = fstatSync(this.files.hits).size;
    writeSync(this.files.state, `${mutant} ${Number(tracing)} ${stepLimit}`.padEnd(48), 0);
  }

  noteExamples(count: number): void {
    this.examples = (this.examples ?? 0) + count;
  }

  announce(test: string): void {
    writeSync(this.files.current, `${test}\n`, 0);
  }

  /** What was reached in this process since the last call. */
  takeCounts(): Map<number, number> {
    const { counts } = this;
    this.counts = new Map();
    return counts;
  }

  /** What other processes reached since the last call. */
  takeHitsElsewhere(): number[] {
    const buffer = Buffer.alloc(fstatSync(this.files.hits).size - this.hitsRead);
    this.hitsRead += buffer.length > 0 ? readSync(this.files.hits, buffer, 0, buffer.length, this.hitsRead) : 0;
    return buffer.toString().split('\n').filter(Boolean).map(Number);
  }

  /** Follows plain members only, since a getter or a proxy would run the project's code. */
  private meet(probe: number, receiver: unknown, [member, ...rest]: string[]): void {
    if (!receiver || (typeof receiver !== 'object' && typeof receiver !== 'function')) return;
    const load = this.metIn.get(receiver);
    if (load === undefined) this.metIn.set(receiver, this.loads);
    else if (load < this.loads) this.outliving.add(probe);
    if (member && !types.isProxy(receiver)) this.meet(probe, Object.getOwnPropertyDescriptor(receiver, member)?.value, rest);
  }

  /** Once tripped it keeps throwing, so that code which catches the error cannot loop on. */
  private tick(): boolean {
    if (this.steps <= this.stepLimit || this.stepLimit === 0) return false;
    this.runaway = true;
    throw new Error('Corral stopped a runaway loop');
  }
}

function expose(scope: object, value: Switch): void {
  Object.defineProperty(scope, '__corral__', { value, configurable: true, writable: true });
}

export function attach(exchange = process.env.CORRAL_EXCHANGE ?? ''): Switch {
  const present = (globalThis as { __corral__?: Switch }).__corral__;
  if (present) return present;
  const runtime = new Runtime(exchange);
  const reach = Object.assign(
    (number: number, receiver?: unknown, members?: string) => runtime.reach(number, receiver, members),
    { runtime },
  );
  expose(globalThis, reach);
  // Test environments such as jest's and jsdom run code in contexts of their own.
  const { createContext } = vm;
  vm.createContext = (...args: Parameters<typeof createContext>): vm.Context => {
    const context = createContext(...args);
    expose(context, reach);
    return context;
  };
  return reach;
}
