/** What every rung needs to try the mutants of one set of files. */
import type { Language } from '../languages/language.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { SwitchedProject } from '../runner/build.ts';
import type { WorkerCache } from '../runner/worker-cache.ts';
import type { TestId } from '../verdict/test-id.ts';
import type { Result } from '../verdict/verdict.ts';
import type { Budget } from './budget.ts';
import type { Declarations } from './declarations.ts';
import type { Exposures } from './exposure.ts';
import type { OutcomeCache } from './outcome-cache.ts';

export interface TrialContext extends SwitchedProject {
  jobs: number;
  budget: Budget;
  language: Language;
  /** Every code file of the project. */
  codeFiles: string[];
  declarations: Declarations;
  exposures: Exposures;
  /** Test files that are not to be run. */
  leftOut?: string[] | undefined;
  /** Tests that have missed these mutants before, and are not run. The rest only look for kills, so no survivor is confirmed. */
  passedOver?: TestId[] | undefined;
  /** Those tests still run once, to show that they pass and that the rest do the same without them. */
  checksPassedOver?: boolean | undefined;
  /** A test earns nothing by reading the code's text, where in an audit it would be given the spliced file. */
  ignoresText?: boolean | undefined;
  /** The outcomes will be graded, so the tests must also pass with no switches in. */
  isGraded?: boolean | undefined;
  workers?: WorkerCache | undefined;
  outcomes?: OutcomeCache | undefined;
  /** Told of the mutants that no test has killed, before the slow work of confirming them. */
  beforeConfirming?: ((missed: Mutant[]) => void) | undefined;
  /** Tells the user what is going on. */
  say: (text: string) => void;
  /** Tells the user something that must stay in sight. */
  remark: (text: string) => void;
  /** Tells of a result before the step is over. More tests may overturn a provisional one. */
  announce: (mutant: Mutant, result: Result, isProvisional: boolean) => void;
}
