/** Makes calls inside the jail, on the code or on a mutant, through a step's runner. */
import type { Pool } from '../runner/pool.ts';
import { type Call, keyOf, type Observation, observationSchema } from '../verdict/values.ts';

const STEP_LIMIT = 50_000;
/** The first calls of a module have to import it. */
const DEADLINE_MS = { loading: 120_000, loaded: 5000 };

export interface Evaluation {
  /** Undefined where the call hung, ended the process, or could not be made. */
  observation(): Observation | undefined;
  /** The observation as the runner sent it. Most are equal to today's, and comparing these saves reading them. */
  text: string;
  reached: number[];
}

export interface Evaluations {
  evaluations: Evaluation[];
  /** Reached as the modules loaded. */
  atLoad: number[];
  /** The index of a call that ended the runner. */
  fatal?: number | undefined;
}

export class Evaluator {
  private readonly loaded = new Set<string>();

  constructor(
    private readonly pool: Pool,
    private readonly groupFor: (file: string) => string,
  ) {}

  /** The calls must share a group. With no mutant they are traced. `reload` loads the modules again, with the mutant on. */
  async evaluate(calls: Call[], mutant: number | undefined, reload: boolean): Promise<Evaluations> {
    const group = this.groupFor(calls[0]?.file ?? '');
    const report = await this.pool.run(group, reload ? 'later' : 'first', (worker) =>
      worker.call({
        group,
        calls,
        rung: reload ? 'reload' : 'warm',
        mutants: mutant === undefined ? [] : [mutant],
        trace: mutant === undefined,
        stepLimit: STEP_LIMIT,
        deadlineMs: {
          load: DEADLINE_MS.loading,
          tests: worker.visited.has(group) && this.loaded.has(group) ? DEADLINE_MS.loaded : DEADLINE_MS.loading,
        },
      }),
    );
    this.loaded.add(group);
    const evaluations = calls.map((_, index): Evaluation => {
      const { observation, reached = [] } = report.calls[index] ?? {};
      const sorted = reached.toSorted((a, b) => a - b);
      return {
        observation: () => observationSchema.safeParse(observation).data,
        text: keyOf(observation ?? null),
        reached: sorted,
      };
    });
    const fatal = report.died ? Number(report.tests.at(-1)?.id.name || NaN) : undefined;
    return { evaluations, atLoad: [...(report.atLoad ?? []), ...report.outside], fatal };
  }
}
