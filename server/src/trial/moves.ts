/** The ladder's vocabulary: the runs that it asks for, what they can show, and where a mutant stands with a group of tests. */
import * as z from 'zod';
import type { Rung } from '../runner/worker.ts';
import { type TestId, testIdSchema } from '../verdict/test-id.ts';
import { type Cause, causeSchema } from '../verdict/verdict.ts';
import type { GroupProfile, Reach, TestProfile } from './profile.ts';

/** One mutant before one group of tests. */
export interface Pairing {
  group: GroupProfile;
  reach: Reach;
  /** The mutant may change what is written to state that outlives its function. */
  writes: boolean;
}

export interface Run {
  /** A `control` has the mutant off. */
  purpose: 'search' | 'repeat' | 'control';
  rung: Rung;
  /** Undefined for the whole group. */
  tests: TestProfile[] | undefined;
  /** Whether loops get the whole step limit. */
  patient: boolean;
  /** A run is made a second time where an earlier mutant may have spoilt the first. */
  round: number;
  /** The failing test must be seen to reach these. */
  detour?: number[];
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
  /** No other test ran before it. */
  wasFirst: boolean;
  keptDetour: boolean;
}

export type RunResult =
  | Failure
  /** A control also says whether its test missed code that it reached in the baseline, and what more it reached. */
  | { kind: 'passed'; acted: boolean; missedCode?: boolean; detour?: number[] }
  /** Nothing failed, but an error belonged to no test, a test did not run, or the run left more behind than it should. */
  | { kind: 'unclear' };

export interface Attempt {
  run: Run;
  result: RunResult;
}

/** The standings from which the ladder goes on, in their order. */
export const STAGES = ['search', 'stopped', 'alone', 'suspect'] as const;
export type Stage = (typeof STAGES)[number];

export const standingSchema = z.discriminatedUnion('at', [
  /**
   * `search`: the tests that reach it are to run. `alone`: the whole group is. `batch`: it has passed those, and waits to
   * be confirmed beside others. `suspect`: a batch of it alone failed. `cold`: only the project's own command can say.
   */
  z.object({ at: z.enum(['search', 'alone', 'batch', 'suspect', 'survived', 'cold']) }),
  /** No test failed, but a first look at this one ran out of steps. It gets the whole limit unless another group kills. */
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
  /** Find out whether a test is flaky. */
  | { kind: 'investigate'; test: TestProfile }
  | { kind: 'advance'; to: Standing };
