/** The ladder's vocabulary: the runs that it asks for, what they can show, and where a mutant stands with a group of tests. */
import * as z from 'zod';
import type { Rung } from '../runner/worker.ts';
import { type TestId, testIdSchema } from '../verdict/test-id.ts';
import { causeSchema, type Cause } from '../verdict/verdict.ts';
import type { Control, GroupProfile, Reach, TestProfile } from './profile.ts';

/** One mutant before one group of tests. */
export interface Pairing {
  group: GroupProfile;
  reach: Reach;
  /** The mutant may change what is written to state that outlives its function. */
  writes: boolean;
  /** The test to try first: the one that killed it in an earlier audit, or that failed on it in a batch. */
  likelyKiller?: TestProfile | undefined;
  /** The tests that its search has passed already: in a first look at the suite, or before an edit that they do not run. */
  passedTests?: ReadonlySet<TestProfile> | undefined;
}

export interface Run {
  /** A `control` has the mutant off. */
  purpose: 'search' | 'repeat' | 'control';
  rung: Rung;
  /** Undefined for the whole group. */
  tests: TestProfile[] | undefined;
  /** Whether loops get the whole step limit. */
  patient: boolean;
}

export interface Failure {
  kind: 'failed';
  acted: boolean;
  id: TestId;
  /** Undefined where a file failed to load. */
  test: TestProfile | undefined;
  cause: Cause;
  stop?: 'steps' | 'clock' | 'death' | undefined;
  /** The loop that was stopped cannot end. */
  isStuck?: boolean | undefined;
  /** The process ended by itself, with status 0. */
  quit?: boolean | undefined;
  /** In the same request, the test passed with the mutant off and then failed again as often as it must. */
  isRetested: boolean;
  /** One of those retests passed with the mutant on. */
  isInconsistent?: boolean | undefined;
  /** The switches and probes that ran for this failure, where they were traced. */
  reached?: number[] | undefined;
}

export type RunResult =
  | Failure
  | { kind: 'passed'; acted: boolean }
  | { kind: 'control'; control: Control }
  /** Nothing failed, but an error belonged to no test, a test did not run, or the run left more behind than it should. */
  | { kind: 'unclear' };

export interface Attempt {
  run: Run;
  result: RunResult;
}

/** The standings that call for more runs of the mutant, in their order. */
export const STAGES = ['search', 'stopped', 'together', 'alone', 'suspect'] as const;
export type Stage = (typeof STAGES)[number];

export const standingSchema = z.discriminatedUnion('at', [
  /**
   * `search`: the tests that it infects are to run. `together`: the whole group is, with other mutants on too.
   * `alone`: the whole group is, with no other. `batch`: it has passed, and waits to be confirmed in a clean process.
   * `suspect`: a batch of it alone failed. `cold`: only the project's own command can say.
   */
  z.object({ at: z.enum(['search', 'together', 'alone', 'batch', 'suspect', 'survived', 'cold']) }),
  /** No test failed, but this one ran into the early step limit. It gets the whole limit unless another group kills. */
  z.object({ at: z.literal('stopped'), test: testIdSchema }),
  z.object({
    at: z.literal('killed'),
    test: testIdSchema,
    cause: causeSchema,
    stage: z.enum(STAGES),
    quit: z.boolean().optional(),
  }),
  z.object({ at: z.literal('unmeasured'), reason: z.string() }),
]);
export type Standing = z.infer<typeof standingSchema>;

export type Move =
  | { kind: 'run'; run: Run }
  /** Find out whether a test is flaky: by running it alone, or with its whole group. */
  | { kind: 'investigate'; test: TestProfile; isAlone: boolean }
  | { kind: 'advance'; to: Standing };
