/** What the baseline learnt about one unit of tests, and how to run it. */
import type { Runner } from '../languages/language.ts';
import { HARMLESS } from '../languages/switches.ts';
import { fileOfTest, NO_MUTANT, type Reply, type Request, type TestResult } from './protocol.ts';
import type { Worker } from './worker.ts';

export const BASELINE_DEADLINE_MS = 1_800_000;
/** A finite loop that a mutant lengthens must not be taken for a runaway, so the floor is high. */
const LEAST_STEP_LIMIT = 500_000;

export function deadlineFor(baselineMs: number): number {
  return 5000 + 3 * baselineMs;
}

export function stepLimitFor(baselineSteps: number): number {
  return Math.max(LEAST_STEP_LIMIT, 100 * baselineSteps);
}

export interface KnownTest {
  id: string;
  skipped: boolean;
  /** For a property, how many examples its body passed. */
  examples: number | undefined;
  /** Flattened pairs of a number and its count, from the first pass. */
  hits: number[];
  steps: number;
  /** It passes again in the same process, by the same route. Only such a test can kill on the warm path. */
  steady: boolean;
  /** How many times it has passed with no mutant, or the harmless one. */
  passes: number;
}

/** How one switch is reached in one unit. */
export interface Reach {
  tests: KnownTest[];
  /** Its effect outlives the test that reached it: it ran as modules loaded, or less often on a second pass. */
  remembered: boolean;
  /** Only code that was loaded with the mutant on shows its effect. A fork meets a cache or a child process unaided. */
  needsReload: boolean;
  /** It meets state that outlives a reload, so only a new process can show that it survives. */
  sticky: boolean;
}

export class Unit {
  readonly name: string;
  readonly runner: Runner;
  readonly tests = new Map<string, KnownTest>();
  readonly reach = new Map<number, Reach>();
  /** Tests that judge nothing, each with what it said when it failed. */
  readonly flaky = new Map<string, string>();
  readonly setAside = new Map<string, string>();
  /** Those set aside as properties that fail because no example gets through their filters. */
  readonly starved = new Set<string>();
  /** Switches reached in a process that outlives the unit, so that no run of it can turn them on. */
  readonly beyondReach = new Set<number>();
  /** The probes of statements that act on the same object before and after a reload. */
  outliving: number[] = [];
  reachedOnReload = new Set<number>();
  /** How many timers, sockets or threads a run with no mutant leaves behind. */
  lingering = 0;
  /** Whether a reload passed its controls, and the tests leave no file that a later run would meet. */
  reloads = true;
  seesSabotage = false;
  note: string | undefined;
  firstPass: { ms: number; steps: number } | undefined;

  constructor(name: string, runner: Runner) {
    this.name = name;
    this.runner = runner;
  }

  judges(id: string): boolean {
    return !this.flaky.has(id) && !this.setAside.has(id);
  }

  /** How many tests must pass in these files, or in all. */
  expectedIn(files: string[] | undefined): number {
    return [...this.tests.values()].filter(
      ({ id, skipped }) => !skipped && this.judges(id) && (!files || files.includes(fileOfTest(id))),
    ).length;
  }

  async run(worker: Worker, options: Partial<Request>): Promise<Reply> {
    const request: Request = {
      unit: this.name,
      mutant: NO_MUTANT,
      fresh: false,
      bail: true,
      trace: false,
      skip: [...this.flaky.keys(), ...this.setAside.keys()],
      stepLimit: this.firstPass ? stepLimitFor(this.firstPass.steps) : 0,
      deadlineMs: this.firstPass ? Math.round(deadlineFor(this.firstPass.ms)) : BASELINE_DEADLINE_MS,
      ...options,
    };
    const reply = await worker.ask(request);
    this.note ??= reply.note;
    if (request.mutant === NO_MUTANT || request.mutant === HARMLESS) {
      for (const { id, status } of reply.tests) {
        const test = this.tests.get(id);
        if (test && status === 'passed') test.passes += request.twice ? 2 : 1;
      }
    }
    return reply;
  }

  /** Runs in a new process, on an untouched project. */
  async runAnew(worker: Worker, options: Partial<Request>): Promise<Reply> {
    if (worker.unit !== undefined) await worker.stop();
    return this.run(worker, { ...options, fresh: true });
  }
}

export function failuresIn(reply: Reply): TestResult[] {
  return reply.tests.filter((test) => test.status === 'failed');
}

export function passesIn(reply: Reply): number {
  return reply.tests.filter((test) => test.status === 'passed').length;
}

export function isClean(reply: Reply): boolean {
  return failuresIn(reply).length === 0 && reply.stray === undefined;
}

export function countsOf(hits: number[] = []): Map<number, number> {
  const counts = new Map<number, number>();
  for (let index = 0; index < hits.length; index += 2) counts.set(hits[index] ?? 0, hits[index + 1] ?? 0);
  return counts;
}

export function sameHits(a: number[] = [], b: number[] = []): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}
