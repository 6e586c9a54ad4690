/** Makes calls inside the jail, on the code or on a mutant, through a step's runner. */
import type { Pool } from '../trial/pool.ts';
import { NO_MUTANT, type Reply } from '../trial/protocol.ts';
import { countsOf } from '../trial/unit.ts';
import { type Call, keyOf, type Observation, observationSchema } from '../verdict/values.ts';

const STEP_LIMIT = 50_000;
/** The first request for a unit has to load it. */
const DEADLINE_MS = { loading: 120_000, loaded: 5000 };

export interface Evaluation {
  /** Undefined where the call hung, ended the process, or could not be made. */
  observation(): Observation | undefined;
  /** The observation as the runner sent it. Most are equal to today's, and comparing these saves reading them. */
  text: string;
  reached: number[];
}

export interface Batch {
  evaluations: Evaluation[];
  /** Reached as the modules loaded. */
  atLoad: number[];
  /** The index of a call that ended the runner. */
  fatal?: number;
}

export class Evaluator {
  private readonly pool: Pool;
  private readonly unitFor: (file: string) => string;
  private readonly loaded = new Set<string>();

  constructor(pool: Pool, unitFor: (file: string) => string) {
    this.pool = pool;
    this.unitFor = unitFor;
  }

  /** The calls must share a unit. `fresh` loads the modules again, with the mutant on. */
  async evaluate(calls: Call[], mutant: number, fresh: boolean): Promise<Batch> {
    const unit = this.unitFor(calls[0]?.file ?? '');
    const reply = await this.pool.run(unit, fresh ? 'later' : 'first', (worker) => {
      const reload = fresh || worker.stale.has(unit) || !worker.visited.has(unit);
      const deadlineMs = worker.visited.has(unit) && this.loaded.has(unit) ? DEADLINE_MS.loaded : DEADLINE_MS.loading;
      const request = { unit, calls, bail: false, trace: mutant === NO_MUTANT, stepLimit: STEP_LIMIT, deadlineMs };
      const ask = (): Promise<Reply> => worker.ask({ ...request, mutant, fresh: fresh || (reload && mutant === NO_MUTANT) });
      // A mutant that is not meant to be on as modules load needs them loaded cleanly first.
      return reload && !fresh && mutant !== NO_MUTANT
        ? worker.ask({ ...request, calls: [], mutant: NO_MUTANT, fresh: true }).then(ask)
        : ask();
    });
    this.loaded.add(unit);
    const byIndex = new Map(reply.tests.map((test) => [test.id, test]));
    const evaluations = calls.map((_, index): Evaluation => {
      const test = byIndex.get(String(index));
      const sent = test?.status === 'passed' ? test.observation : undefined;
      return {
        observation: () => observationSchema.safeParse(sent).data,
        text: keyOf(sent ?? null),
        reached: [...countsOf(test?.hits).keys()],
      };
    });
    const fatal = reply.died === undefined ? undefined : Number(reply.tests[0]?.id);
    return { evaluations, atLoad: [...countsOf(reply.outside).keys()], fatal };
  }
}
