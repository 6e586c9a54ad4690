/** What one step of a plan showed. */
import type { Step } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Pool } from '../runner/pool.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import type { Ranked } from './climb.ts';
import type { ColdPath } from './cold-path.ts';
import type { TrialContext } from './context.ts';

export interface StepResult {
  step: Step;
  /** Its switchboard leaves out what had to step down. */
  context: TrialContext;
  results: Map<Mutant, Result>;
  /** The switches and probes that ran. Undefined where coverage could not be measured. */
  reached: Set<number> | undefined;
  loaded: Set<PlantedFile>;
  /** Where the budget left some groups out: what the others reached, and the files that those left out may well test. */
  cutShort?: { reached: Set<number>; awaited: Set<PlantedFile> } | undefined;
  notes: Reason[];
  cold: ColdPath;
  /** Where the fast rungs were used. Whoever asked for the trial closes the pool. */
  fast?: { pool: Pool; groups: Ranked[]; close: () => Promise<void> };
}
