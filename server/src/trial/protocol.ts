/**
 * What Corral and a runner say to each other, one JSON document a line, over the Unix socket `socket`
 * in the exchange folder. The runner says `Ready` once, then answers each `Request` with a `Reply`.
 *
 * Three files in that folder serve processes that the runner does not control, such as a test's children:
 * `state` holds "MUTANT TRACE STEP_LIMIT", they append the numbers that they reach to `hits`, and
 * `current` names the running test, in case the runner dies.
 */
import * as z from 'zod';
import type { Call } from '../verdict/values.ts';
import { causeSchema } from '../verdict/verdict.ts';

export const NO_MUTANT = 0;
/** The planted certain failure: every switch throws. */
export const SABOTAGE = -1;

export interface Selection {
  /** Only these tests. A fresh run loads only their files, or every file if there are none. */
  tests?: string[];
  /** Only the tests of these files. */
  files?: string[];
  skip?: string[];
}

export interface Request extends Selection {
  /** A group of tests that share a process. */
  unit: string;
  mutant: number;
  /** Load the tests and the code afresh, with the mutant already on. */
  fresh: boolean;
  /** Stop at the first failure. */
  bail: boolean;
  /** Report what each test reaches. */
  trace: boolean;
  /** The trace need not say which test reached what, so all of it may go in `outside`. */
  pooled?: boolean;
  /** Make these calls in place of any test. Each is reported as a test whose id is its index. */
  calls?: Call[];
  /** These files have changed since the last request, so whatever was loaded from them is out of date. */
  changed?: string[] | undefined;
  /** For a runner that forks: run the tests twice in one process, and report the second pass. */
  twice?: boolean;
  /** A loop is stopped once the run has passed this many switches. Zero for no limit. */
  stepLimit: number;
  /** After this long the runner is killed. One that can stop the tests a moment earlier can name the one that hangs. */
  deadlineMs: number;
}

/** Pairs of a switch's number and how often it was reached, flattened. */
const hits = z.array(z.number());

export const readySchema = z.object({
  units: z.array(z.string()),
  /** Reached before any unit was loaded. */
  startup: z.array(z.number()),
});

const testResult = z.object({
  /** `FILE::NAME`, with the file relative to the root. A file that fails to load is reported as a test of its own. */
  id: z.string(),
  status: z.enum(['passed', 'failed', 'skipped']),
  cause: causeSchema.optional(),
  message: z.string().optional(),
  hits: hits.optional(),
  /** For a property: how many examples its body passed, and whether it failed only because too few got through. */
  examples: z.number().optional(),
  gaveUp: z.boolean().optional(),
  /** What a call did. */
  observation: z.unknown().optional(),
});

export const replySchema = z.object({
  tests: z.array(testResult),
  /** Whether the mutant's switch was reached. */
  hit: z.boolean(),
  /** An error that belongs to no test, such as an unhandled rejection. */
  stray: z.string().optional(),
  /** Set where the process that ran the tests ended before they did. */
  died: z.string().optional(),
  /** Something that the user should know about how the runner had to work. */
  note: z.string().optional(),
  /** Reached while no test ran: as modules loaded, or in a fixture that tests share. */
  outside: hits.default([]),
  /** Reached in another process or thread. */
  elsewhere: z.array(z.number()).default([]),
  /** The probes that were handed an object which a probe had met before the last reload. */
  outliving: z.array(z.number()).optional(),
  /** How many timers, sockets or threads the run added that would keep the plain command from ending. */
  lingering: z.number().optional(),
  steps: z.number().default(0),
  memory: z.number().default(0),
});

export type Ready = z.infer<typeof readySchema>;
export type Reply = z.infer<typeof replySchema>;
export type TestResult = z.infer<typeof testResult>;

export function fileOfTest(id: string): string {
  return id.slice(0, Math.max(id.indexOf('::'), 0));
}

export function nameOfTest(id: string): string {
  return id.slice(id.indexOf('::') + 2);
}
