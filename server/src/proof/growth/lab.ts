/** Runs one round of experiments: each on the code, the likeliest on each mutant, and on the code again those that differed. */
import pLimit from 'p-limit';
import { spliceAll } from '../../languages/editing.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { deadlineFor, stepLimitFor } from '../../runner/limits.ts';
import { groupHolding } from '../../runner/open-pool.ts';
import type { Pool } from '../../runner/pool.ts';
import type { TestResult } from '../../runner/protocol.ts';
import { type Order, unhurried } from '../../runner/worker.ts';
import { groupBy, sum, unique } from '../../support/collections.ts';
import { debug } from '../../support/costs.ts';
import type { TestProfile } from '../../trial/profile.ts';
import { showTest, type TestId } from '../../verdict/test-id.ts';
import type { ProofContext } from '../context.ts';
import { checkLoaded, copyNumberIn, copyOf, type Dropped, withCopies } from '../copies.ts';
import { besideHost } from '../placing.ts';
import { type Experiment, watching } from './experiment.ts';
import type { GrowingLanguage } from './host.ts';
import { Sightings, sightingsIn } from './sightings.ts';

const [MOST_RESTARTS, MOST_COMPANY, LEAST_MS, LEAST_PATIENCE_MS] = [3, 20, 30, 500];

/** What an experiment did in one run. */
export interface Run {
  sightings: Sightings;
  passed: boolean;
}

/** An experiment that has run on the unchanged code. */
export interface Traced extends Run {
  experiment: Experiment;
  results: TestResult[];
  reached: Set<number>;
  /** Its second run there, if any mutant was tried on it. */
  again?: Run | undefined;
  mutated: Map<Mutant, Run>;
}

/** Picks the experiments to try on a mutant. `actsAtLoad` if its code ran outside any test. */
export type Choose = (mutant: Mutant, traced: Traced[], actsAtLoad: boolean) => Traced[];

export class Lab {
  /** What was said of each experiment that did not load. */
  readonly complaints = new Map<Experiment, string>();

  constructor(
    private readonly context: ProofContext,
    private readonly language: GrowingLanguage,
    private readonly experiments: Experiment[],
  ) {}

  async run(mutants: Mutant[], choose: Choose): Promise<Traced[]> {
    const paths = unique(this.experiments.map(({ origin }) => origin.file.source.path));
    return withCopies(
      this.context,
      (dropped) => Promise.resolve(this.filesWithout(dropped)),
      async (pool) => {
        const traces = await Promise.all(paths.map((path) => this.trace(pool, path)));
        await Promise.all(traces.map((each) => this.mutate(pool, each, mutants, choose)));
        return traces.flatMap(({ traced }) => traced);
      },
    );
  }

  /** A copy goes before its host, which then puts right whatever shared state the copy overwrote. */
  private filesWithout(dropped: Dropped): Map<string, Buffer> {
    const { language } = this;
    for (const [number, experiment] of this.experiments.entries())
      if (dropped.has(number)) this.complaints.set(experiment, dropped.get(number) ?? '');
    const kept = [...this.experiments.entries()].filter(([number]) => !dropped.has(number));
    debug('%d experiments', kept.length);
    return new Map(
      [...groupBy(kept, ([, { origin }]) => origin.file)].flatMap(([file, own]): [string, Buffer][] => {
        const { source } = file;
        const splices = own.map(([number, each]) =>
          besideHost(
            each.origin.host,
            copyOf(each.test, number, file, language, watching(each, number, language)),
            true,
            language,
          ),
        );
        const { trailer = '', files = [] } = language.growing.observer.support?.(file, this.context.trial.jail.root) ?? {};
        const text = language.cold.unchecked(spliceAll(source.text, splices) + trailer, source.path);
        return [
          [source.path, source.encode(text)],
          ...[...files].map(([path, each]): [string, Buffer] => [path, Buffer.from(each)]),
        ];
      }),
    );
  }

  private async trace(pool: Pool, path: string): Promise<{ order: Order; traced: Traced[]; atLoad: Set<number> }> {
    const runs = this.experiments.flatMap(({ origin, kind }) =>
      origin.file.source.path === path ? origin.runs.slice(0, kind === 'host' ? undefined : 1) : [],
    );
    const isShared = pool.ready.abilities.state === 'shared';
    const file = this.context.runsAs(path);
    const own = this.context.ran.filter(({ id }) => id.file === file);
    const order = unhurried(groupHolding(pool, file)?.name ?? '', { rung: 'reload', files: [file], compares: true });
    order.stepLimit = stepLimitFor(Math.max(0, ...runs.map(({ steps }) => steps)), this.language, false);
    order.deadlineMs = { ...order.deadlineMs, tests: deadlineFor(sum([...runs, ...own].map(({ ms }) => ms + LEAST_MS))) };
    // A copy that is never answered would wait out its framework's timeout, and a few of those would use up the deadline.
    order.patienceMs = LEAST_PATIENCE_MS + 10 * Math.max(0, ...runs.map(({ ms }) => ms));
    // Where runs share state, a test may count on what the earlier ones of its file leave.
    const skip: TestId[] = isShared ? [] : own.map(({ id }) => id);
    const [traced, atLoad] = [new Array<Traced>(), new Set<number>()];
    for (let starts = 0; starts < MOST_RESTARTS; starts++) {
      const report = await pool.run(order.group, 'first', (worker) => worker.observe({ ...order, skip }));
      if (!report.died) checkLoaded(report);
      for (const number of [...(report.atLoad ?? []), ...report.outside]) atLoad.add(number);
      for (const [experiment, { results, ...run }] of this.runsIn(report)) {
        const reached = new Set(results.flatMap((each) => each.reached ?? []));
        if (!results.some(({ cause }) => cause === 'timeout'))
          traced.push({ ...run, experiment, results, reached, mutated: new Map() });
      }
      const last = report.tests.findLast(({ status }) => status === 'failed');
      if (!last || !(report.died || (pool.ready.abilities.state === 'new' && last.cause !== 'assertion'))) break;
      skip.push(...report.tests.map(({ id }) => id).filter(({ name }) => copyNumberIn(name) !== undefined));
    }
    return { order: { ...order, trace: false, compares: false }, traced, atLoad };
  }

  private async mutate(
    pool: Pool,
    { order, traced, atLoad }: Awaited<ReturnType<Lab['trace']>>,
    mutants: Mutant[],
    choose: Choose,
  ): Promise<void> {
    const isShared = pool.ready.abilities.state === 'shared';
    const run = async (chosen: Traced[], changes: Partial<Order>): Promise<Map<Experiment, Run>> => {
      const ids = chosen
        .flatMap(({ results, experiment }) => [...results, ...(isShared ? this.companyOf(experiment) : [])])
        .map(({ id }) => id);
      const tests = [...new Map(ids.map((id) => [showTest(id), id])).values()];
      const asked: Order = { ...order, rung: 'warm', tests, ...changes };
      return this.runsIn(
        await pool.run(order.group, asked.rung === 'warm' ? 'first' : 'later', (worker) => worker.observe(asked)),
      );
    };
    // The budget is looked at as each mutant's turn comes, so none waits in the pool.
    const inTurn = pLimit(this.context.trial.jobs);
    await Promise.all(
      mutants.map((mutant) =>
        inTurn(async () => {
          const number = this.context.trial.board.numberOf(mutant) ?? 0;
          const chosen = this.context.trial.budget.isSpent ? [] : choose(mutant, traced, atLoad.has(number));
          if (chosen.length === 0) return;
          const runs = await run(chosen, {
            mutants: [number],
            ...(atLoad.has(number) && { rung: 'reload', actsAfterLoad: false }),
          });
          for (const each of chosen) {
            const own = runs.get(each.experiment);
            if (own && (own.passed !== each.passed || !own.sightings.equals(each.sightings))) each.mutated.set(mutant, own);
          }
        }),
      ),
    );
    const differing = traced.filter(({ mutated }) => mutated.size > 0);
    const controls = differing.length > 0 ? await run(differing, {}) : undefined;
    for (const each of differing) each.again = controls?.get(each.experiment);
  }

  /** Its host, and where they are few and quick, the earlier tests of its file. */
  private companyOf({ origin: { runs } }: Experiment): TestProfile[] {
    const own = this.context.ran.filter(({ id }) => id.file === runs[0]?.id.file);
    const earlier = own.slice(
      0,
      own.findIndex((test) => runs.includes(test)),
    );
    return [...(earlier.length <= MOST_COMPANY ? earlier.filter(({ waitedMs }) => waitedMs === 0) : []), ...runs.slice(0, 1)];
  }

  private runsIn({
    tests,
    sightings,
  }: {
    tests: TestResult[];
    sightings: string;
  }): Map<Experiment, Run & { results: TestResult[] }> {
    const seen = sightingsIn(sightings);
    return new Map(
      [
        ...groupBy(
          tests.filter(({ status }) => status !== 'skipped'),
          ({ id }) => copyNumberIn(id.name) ?? -1,
        ),
      ].flatMap(([number, results]) => {
        const [experiment, own = new Sightings()] = [this.experiments[number], seen.get(number)];
        const passed = !own.thrown && results.every(({ status }) => status === 'passed');
        return experiment && !results.some(({ cause }) => cause === 'timeout')
          ? [[experiment, { results, sightings: own, passed }]]
          : [];
      }),
    );
  }
}
