/** Tries mutants through a step's runner: a pool of workers that hold the switched code. */
import { readFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import * as z from 'zod';
import type { Cell } from '../jail/cell.ts';
import type { Launch } from '../jail/launch.ts';
import type { Runner, Step } from '../languages/language.ts';
import { compareText, groupBy } from '../support/collections.ts';
import { causeSchema, type Result } from '../verdict/verdict.ts';
import { Attempts, type Decision, type Kill } from './attempts.ts';
import { measure } from './baseline.ts';
import { type Bench, switchedFilesIn } from './bench.ts';
import { buildRunner } from './build.ts';
import { Pool, type Urgency } from './pool.ts';
import { type KnownTest, type Reach, Unit } from './unit.ts';
import { Worker } from './worker.ts';

/** With more units than this, those that name an audited file are measured and tried before the rest. */
const MANY_UNITS = 16;
const FEW_TESTS = 16;
const MANY_TESTS = 200;

/** One mutant's way through a wave of units. */
export interface Case {
  id: string;
  number: number;
  survivedIn: Set<Unit>;
  undecided?: true;
  kill?: Kill & { rank: number };
  /** Called early, for progress: an earlier unit may yet take the credit. */
  onKill(kill: Kill): void;
}

type Task = (worker: Worker, each: Case, reach: Reach) => Promise<Decision | 'passed'>;

/** What is worth keeping for a later audit. */
const settled = z.union([z.enum(['passed', 'survived']), z.object({ test: z.string(), cause: causeSchema })]);

/** A variant of a file, such as `a.test.js [jsdom]`, reaches the same mutants and seldom kills more. So it goes last. */
const isVariant = (name: string): boolean => name.endsWith(']');

export class WarmPath {
  readonly units: Unit[] = [];
  readonly pool = new Pool();
  private readonly bench: Bench;
  private readonly step: Step;
  private readonly runner: Runner;
  private readonly attempts = new Map<Unit, Attempts>();
  private readonly startup = new Set<number>();
  private names: string[] = [];

  constructor(bench: Bench, step: Step, runner: Runner) {
    this.bench = bench;
    this.step = step;
    this.runner = runner;
  }

  /** Starts the workers, and returns the units in the groups in which they are to be taken. */
  async start(): Promise<Unit[][]> {
    const { bench, runner, step } = this;
    const { jail, jobs } = bench;
    const built = await buildRunner(bench, step);
    const toolchain = { ...bench.toolchain, readOnly: [...bench.toolchain.readOnly, ...(built ? [built] : [])] };
    const env = { ...runner.env, ...(built && { CORRAL_BUILD: built }) };
    const launchIn = (cell: Cell): Launch => ({
      command: runner.command,
      env,
      folder: step.folder,
      toolchain,
      files: switchedFilesIn(cell, bench),
    });
    const kept = bench.paddock?.take(this.key) ?? [];
    await Promise.all(kept.map((worker) => worker.renew(launchIn, bench.board.first)));
    this.pool.workers.push(...kept, ...Array.from({ length: jobs - kept.length }, () => new Worker(jail, launchIn)));
    const [ready] = await Promise.all(this.pool.workers.map((worker) => worker.ready()));
    for (const number of ready?.startup ?? []) this.startup.add(number);
    this.names = ready?.units ?? [];
    const units = this.names
      .toSorted((a, b) => Number(isVariant(a)) - Number(isVariant(b)) || compareText(a, b))
      .map((name) => new Unit(name, this.runner));
    const likely = new Set(units.length > MANY_UNITS ? units.filter((unit) => this.namesAuditedFile(unit)) : units);
    return [[...likely], units.filter((unit) => !likely.has(unit))].filter((wave) => wave.length > 0);
  }

  /** Workers are kept for the next audit only if a reload is known to bring them back to a clean state. */
  async close(): Promise<void> {
    const { paddock } = this.bench;
    const isClean = ({ reloads, reach, beyondReach }: Unit): boolean =>
      reloads && beyondReach.size === 0 && ![...reach.values()].some(({ sticky }) => sticky);
    if (paddock && !this.runner.build && this.startup.size === 0 && this.units.every(isClean))
      paddock.keep(this.key, await this.pool.drain());
    else await this.pool.close();
  }

  private get key(): string {
    return JSON.stringify([this.step, this.bench.board.files.map(({ source }) => source.path)]);
  }

  /**
   * Measures each unit, and makes the quick attempts on it while it is still loaded. Units are taken side
   * by side, but the earliest one that kills is the killer, so the verdict is the same at any number of workers.
   */
  async attempt(wave: Unit[], cases: Case[]): Promise<void> {
    this.units.push(...wave.filter((unit) => !this.units.includes(unit)));
    await Promise.all(
      wave.map(async (unit, rank) => {
        if (!this.attempts.has(unit)) {
          await this.pool.run(unit.name, 'first', (worker) => measure(unit, worker, this.bench.board));
          this.bench.recall?.open(unit, this.step, this.names, this.bench);
          this.pool.noteLoadTime(unit.name, this.runner.state === 'shared' ? (unit.firstPass?.ms ?? 0) : 0);
        }
        const attempts = this.attemptsOn(unit);
        if (isVariant(unit.name) && wave.some(({ name }) => unit.name.startsWith(`${name} [`))) return;
        await this.forEachReached(unit, rank, cases, 'first', async (worker, { number }, reach) => {
          const steady = reach.tests.filter(({ id, steady }) => steady && unit.judges(id));
          const tests = this.runner.state === 'shared' && steady.length <= MANY_TESTS ? steady : representatives(steady);
          if (reach.needsReload || tests.length === 0 || this.runner.state === 'fresh') return 'passed';
          const attempt = await attempts.warm(worker, number, tests);
          return attempt === 'doubtful' ? attempts.decide(worker, number, reach) : attempt;
        });
      }),
    );
  }

  /** Decides what the quick attempts left, on the reload path. Undefined leaves a mutant to the cold path. */
  async decide(wave: Unit[], each: Case): Promise<Result | undefined> {
    const { number } = each;
    if (this.bench.board.invalid.has(number)) return { outcome: 'invalid' };
    if (this.startup.has(number) || wave.some((unit) => unit.beyondReach.has(number))) return undefined;
    if (!each.kill) {
      const decide = (unit: Unit, rank: number): Promise<void> =>
        this.forEachReached(unit, rank, [each], 'later', (worker, _each, reach) =>
          this.attemptsOn(unit).decide(worker, number, reach),
        );
      await Promise.all(wave.map(decide));
    }
    if (each.kill) return { outcome: 'killed', cause: each.kill.cause, killedBy: [each.kill.test] };
    if (each.undecided) return undefined;
    return { outcome: each.survivedIn.size > 0 ? 'survived' : 'uncovered' };
  }

  /** Every number that any test, load or start-up reached. */
  reached(): Set<number> {
    return new Set([...this.startup, ...this.units.flatMap((unit) => [...unit.reach.keys()])]);
  }

  attemptsOn(unit: Unit): Attempts {
    const attempts = this.attempts.get(unit) ?? new Attempts(unit, this.bench.board);
    this.attempts.set(unit, attempts);
    return attempts;
  }

  private async forEachReached(unit: Unit, rank: number, cases: Case[], urgency: Urgency, task: Task): Promise<void> {
    const tasks = cases.flatMap((each) => {
      const reach = unit.reach.get(each.number);
      const isMoot = (): boolean => each.survivedIn.has(unit) || (each.kill !== undefined && each.kill.rank < rank);
      if (!reach || isMoot() || this.startup.has(each.number)) return [];
      return this.pool.run(unit.name, urgency, async (worker) => {
        if (isMoot()) return;
        const question = { mutant: each.id, detail: urgency, schema: settled, ask: () => task(worker, each, reach) };
        const decision = await (this.bench.recall?.inUnit<Decision | 'passed'>(unit, question) ?? question.ask());
        if (decision === 'survived') each.survivedIn.add(unit);
        else if (decision === 'undecided') each.undecided = true;
        else if (decision !== 'passed' && !isMoot()) {
          each.kill = { ...decision, rank };
          each.onKill(decision);
        }
      });
    });
    await Promise.all(tasks);
  }

  private namesAuditedFile({ name }: Unit): boolean {
    const stems = this.bench.board.files.map(({ source }) => basename(source.path, extname(source.path)));
    try {
      const text = name + readFileSync(join(this.bench.jail.root, name), 'utf8');
      return stems.some((stem) => text.includes(`/${stem}`));
    } catch {
      return false;
    }
  }
}

/**
 * Where deciding needs no reload, or the tests cost far more than one, a survivor would only run them twice over.
 * So the quick attempt takes one row of each table-driven test, and no more than a few.
 */
function representatives(tests: KnownTest[]): KnownTest[] {
  if (tests.length <= FEW_TESTS) return tests;
  const firstRows = [...groupBy(tests, ({ id }) => id.replace(/\[.*\]$/s, '')).values()].flatMap((rows) => rows.slice(0, 1));
  const focused = new Set(firstRows.toSorted((a, b) => a.hits.length - b.hits.length).slice(0, FEW_TESTS));
  return tests.filter((test) => focused.has(test));
}
