/** Tries mutants through a step's runner: a pool of workers that hold the switched code. */
import { readFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import type { Runner, Step } from '../languages/language.ts';
import type { Result } from '../verdict/verdict.ts';
import { Attempts, type Kill } from './attempts.ts';
import { measure } from './baseline.ts';
import type { Bench } from './bench.ts';
import { Pool } from './pool.ts';
import { Unit } from './unit.ts';
import { Worker } from './worker.ts';

/** With more units than this, those that name an audited file are measured and tried before the rest. */
const MANY_UNITS = 16;

export class WarmPath {
  readonly units: Unit[] = [];
  readonly pool: Pool;
  private readonly bench: Bench;
  private readonly runner: Runner;
  private readonly attempts = new Map<Unit, Attempts>();
  private readonly startup = new Set<number>();

  constructor(bench: Bench, step: Step, runner: Runner) {
    const { jail, jobs, board, toolchain } = bench;
    this.bench = bench;
    this.runner = runner;
    const newWorker = (): Worker =>
      new Worker(jail, (cell) => ({ ...runner, folder: step.folder, toolchain, files: board.switchedFiles(cell.inside.exchange) }));
    this.pool = new Pool(Array.from({ length: jobs }, newWorker));
  }

  /** Starts the workers, and returns the units in the groups in which they are to be taken. */
  async start(): Promise<Unit[][]> {
    const [ready] = await Promise.all(this.pool.workers.map((worker) => worker.ready()));
    for (const number of ready?.startup ?? []) this.startup.add(number);
    const units = (ready?.units ?? []).toSorted().map((name) => new Unit(name, this.runner));
    const likely = new Set(units.length > MANY_UNITS ? units.filter((unit) => this.namesAuditedFile(unit)) : units);
    return [[...likely], units.filter((unit) => !likely.has(unit))].filter((wave) => wave.length > 0);
  }

  async measure(wave: Unit[]): Promise<void> {
    this.units.push(...wave);
    await Promise.all(
      wave.map(async (unit) => {
        await this.pool.run(unit.name, 'first', (worker) => measure(unit, worker));
        this.pool.noteLoadTime(unit.name, this.runner.state === 'shared' ? (unit.firstPass?.ms ?? 0) : 0);
        this.attempts.set(unit, new Attempts(unit));
      }),
    );
  }

  /** Every number that any test, load or start-up reached. */
  reached(): Set<number> {
    return new Set([...this.startup, ...this.units.flatMap((unit) => [...unit.reach.keys()])]);
  }

  attemptsOn(unit: Unit): Attempts {
    return this.attempts.get(unit) ?? new Attempts(unit);
  }

  /** Units are taken one after another, so the killer is the same at any number of workers. Undefined leaves it to the cold path. */
  async try(mutant: number, wave: Unit[]): Promise<Result | undefined> {
    if (this.startup.has(mutant) || wave.some((unit) => unit.beyondReach.has(mutant))) return undefined;
    const reaching = wave.flatMap((unit) => {
      const reach = unit.reach.get(mutant);
      return reach ? [{ unit, reach, attempts: this.attemptsOn(unit) }] : [];
    });
    if (reaching.length === 0) return { outcome: 'uncovered' };

    const settled = new Set<Unit>();
    for (const { unit, reach, attempts } of reaching) {
      const tests = reach.tests.filter(({ id, steady }) => steady && unit.judges(id));
      if (reach.remembered || tests.length === 0 || this.runner.state === 'fresh') continue;
      const attempt = await this.pool.run(unit.name, 'first', (worker) => attempts.warm(worker, mutant, tests));
      if (typeof attempt === 'object') return killed(attempt);
      if (attempt === 'passed') continue;
      const decision = await this.pool.run(unit.name, 'later', (worker) => attempts.decide(worker, mutant, reach));
      if (typeof decision === 'object') return killed(decision);
      if (decision === 'survived') settled.add(unit);
    }
    let undecided = false;
    for (const { unit, reach, attempts } of reaching.filter((each) => !settled.has(each.unit))) {
      const decision = await this.pool.run(unit.name, 'later', (worker) => attempts.decide(worker, mutant, reach));
      if (typeof decision === 'object') return killed(decision);
      undecided ||= decision === 'undecided';
    }
    return undecided ? undefined : { outcome: 'survived' };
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

function killed({ test, cause }: Kill): Result {
  return { outcome: 'killed', cause, killedBy: [test] };
}
