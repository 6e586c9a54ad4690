/**
 * What Corral and a runner say to each other, one JSON document a line, over the Unix socket `socket` in the exchange
 * folder. The runner says `Ready` once, then answers each `Request` with a `Reply`.
 *
 * Three files in that folder serve processes that the runner does not control, such as a test's children. The first
 * line of `state` is "TRACE STEP_LIMIT MUTANT…", they append the numbers that they reach to `hits`, and the first line of
 * `current` is the running test's id, in case the runner dies. A fourth, `sightings`, takes what watched tests report.
 */
import * as z from 'zod';
import { type TestId, testIdSchema } from '../verdict/test-id.ts';
import type { Call } from '../verdict/values.ts';
import { causeSchema } from '../verdict/verdict.ts';

/** The planted certain failure: with this mutant on, every switch throws. */
export const SABOTAGE = -1;

const abilitiesSchema = z.object({
  /**
   * What a run starts from: the state that the last one left (`shared`), a pristine fork of what was loaded (`forked`),
   * or a new process that loads for itself, and so is never asked to `load` (`new`).
   */
  state: z.enum(['shared', 'forked', 'new']),
  /** Only a new process of the runner itself is clean, and `end` finishes it. Otherwise `anew` and `toTheEnd` do that. */
  restarts: z.boolean().default(false),
});

const numbers = z.array(z.number());

/** A fixture that lasts for the whole session, with the test that first asked for it. */
const sessionFixtureSchema = z.object({ name: z.string(), test: testIdSchema });
export type SessionFixture = z.infer<typeof sessionFixtureSchema>;

export const readySchema = z.object({
  abilities: abilitiesSchema,
  /** The tests of a group share a process. `path` is the file or folder that holds them, unless they are the whole suite. */
  groups: z.array(z.object({ name: z.string(), path: z.string().optional(), isVariant: z.boolean().optional() })),
  /** Reached before any group was loaded. */
  startup: numbers.default([]),
});

export interface Switching {
  group: string;
  /** All of these are on at once. */
  mutants: number[];
  /** The code is stopped once it has taken this many steps: statements, and turns of loops. Zero for no limit. */
  stepLimit: number;
  /** After this long the runner is killed. One that can stop the tests a moment earlier can name the one that hangs. */
  deadlineMs: number;
}

/** One more run of a test: with the mutants off, which should pass, or on, which should fail. */
export type Retest = 'off' | 'on';

export interface ChosenTest extends TestId {
  /**
   * If it is the first to fail, and not by a timeout, the runner runs it again at once for each of these, traced.
   * It stops at the first that does not do as it should.
   */
  retests?: Retest[];
}

export interface Selection {
  /** Only these tests, in the order of their declaration. */
  tests?: ChosenTest[] | undefined;
  /** Only the tests of these files. */
  files?: string[] | undefined;
  skip: TestId[];
}

/** Loads the tests and the code again, for the requests that follow. */
export interface LoadRequest extends Switching, Omit<Selection, 'tests'> {
  kind: 'load';
  purpose: 'tests' | 'calls';
  /** Nothing of an earlier load may be used. */
  anew: boolean;
  trace: boolean;
  compares?: boolean | undefined;
}

/** `trace` also reports what each test reaches and costs. */
export interface RunRequest extends Switching, Selection {
  kind: 'try' | 'trace';
  /** Stop at the first failure. */
  bail: boolean;
  /** A runner may also stop at a failure whose message matches this pattern. */
  bailOn?: string | undefined;
  /** Whenever only timers are pending, the clock moves to the next one. */
  jumps?: boolean | undefined;
  /** Without `jumps`, a runner may still skip a wait that is longer than this, such as one for the framework's timeout. */
  hangsAfterMs?: number | undefined;
  /** Past so many steps, a runner may stop a test that hoards memory for a quarter of a second more of the processor. */
  timedAfterSteps?: number | undefined;
  /** After this long a runner may skip a test's waits, whatever else is pending. Never where a mutant is judged. */
  patienceMs?: number | undefined;
  /** Report `subtests`, where the framework has those. */
  subtests?: boolean | undefined;
  /** Also run what the plain command would after its last test. */
  toTheEnd: boolean;
  /** In a trace: work out the shadows too. A runner that cannot do that reports nothing as uninfected. */
  compares?: boolean | undefined;
  /** The `lateImports` of the baseline, which a runner that forks may make once for all runs of chosen tests. */
  imports?: string[] | undefined;
  /** `sessionFixtures` to set up before the first test. With `areShared` a runner that forks does that once, for all such runs. */
  fixtures?: { list: SessionFixture[]; areShared: boolean } | undefined;
}

export interface CallRequest extends Switching {
  kind: 'call';
  calls: Call[];
  trace: boolean;
}

/** Removes what earlier runs left. Only a process inside the jail can do that to the project's layer. */
export interface SweepRequest {
  kind: 'sweep';
  paths: string[];
}

/** Has no reply: the runner finishes as the plain command would, and its exit code tells. What it reaches goes to `hits`. */
export interface EndRequest {
  kind: 'end';
  mutants: number[];
  trace: boolean;
}

export type Request = LoadRequest | RunRequest | CallRequest | SweepRequest | EndRequest;

const testResultSchema = z.object({
  id: testIdSchema,
  status: z.enum(['passed', 'failed', 'skipped']),
  cause: causeSchema.optional(),
  /** Where its file declares it, in a framework whose tests are not named by their functions. */
  line: z.int().optional(),
  /** For a part of a test that can be run by itself: the name of that test. To skip a part, the runner skips all of the test. */
  within: z.string().optional(),
  /** All its parts that have names: the status of each. */
  subtests: z.record(z.string(), z.enum(['passed', 'failed', 'skipped'])).optional(),
  /** The step limit stopped it. Any other timeout is a clock's. */
  runaway: z.boolean().optional(),
  /** That loop was seen to be one that cannot end, so a higher limit would change nothing. */
  stuck: z.boolean().optional(),
  /** Only where no mutant is on, since wording a failure costs more than most tests do. */
  message: z.string().optional(),
  /** In a trace: the switches and probes that it reached, its steps, its time, and the waits that it asked for. */
  reached: numbers.optional(),
  steps: z.number().optional(),
  ms: z.number().optional(),
  waitedMs: z.number().optional(),
  /** Another test ran beside it, so each is credited with what both did. */
  overlaps: z.boolean().optional(),
  /** It ran the audited code in a process that it started. */
  usesChild: z.boolean().optional(),
  /** With `compares`: the mutants that would have changed no value, and for each in a comparison its closest operands. */
  uninfected: numbers.optional(),
  nearest: z.array(z.tuple([z.number(), z.number(), z.number()])).optional(),
  /** For a property: how many examples its body passed, and whether it failed only because too few got through. */
  examples: z.number().optional(),
  gaveUp: z.boolean().optional(),
});

export const replySchema = z.object({
  tests: z.array(testResultSchema).default([]),
  /** The `retests` that were made. */
  retests: z.array(testResultSchema).default([]),
  /** One for each call. It has no observation if it hung or could not be made. */
  calls: z.array(z.object({ observation: z.unknown().optional(), reached: numbers.optional() })).default([]),
  /** The mutants whose switch was reached. */
  acted: numbers.default([]),
  /** An error that belongs to no test, such as an unhandled rejection or a failed teardown. */
  stray: z.string().optional(),
  /** The process that ran the tests ended before they did. */
  died: z.boolean().optional(),
  /** It ended in mid-test with status 0, which the plain command may take for a pass. */
  quit: z.boolean().optional(),
  /** The runner no longer holds the group, so it did nothing. */
  unloaded: z.boolean().optional(),
  /** Something that the user should know about how the runner had to work. */
  note: z.string().optional(),
  /** In a trace: reached while no test ran, and reached in another process. */
  outside: numbers.default([]),
  elsewhere: numbers.default([]),
  /** With `compares`: those of `outside` that would have changed no value there. */
  uninfected: numbers.default([]),
  /** In a trace: the switches, and the files, whose text was read. */
  readSwitches: numbers.default([]),
  readFiles: z.array(z.string()).default([]),
  /** With `compares`: the libraries that were first imported as the tests ran. */
  lateImports: z.array(z.string()).optional(),
  /** In a trace: the session's fixtures, if they took long to set up and changed nothing but the process's own memory. */
  sessionFixtures: z.array(sessionFixtureSchema).optional(),
  /** How many timers, sockets or threads the request added that would keep the plain command from ending. */
  lingering: z.number().default(0),
  /** Code waits to run when the runner ends. */
  hasEndHooks: z.boolean().optional(),
  steps: z.number().default(0),
  memory: z.number().default(0),
});

export type Abilities = z.infer<typeof abilitiesSchema>;
export type Ready = z.infer<typeof readySchema>;
export type Group = Ready['groups'][number];
export type Reply = z.infer<typeof replySchema>;
export type TestResult = z.infer<typeof testResultSchema>;
/** As a runner may send them, with the defaults left out. */
export type SentReady = z.input<typeof readySchema>;
export type SentReply = z.input<typeof replySchema>;

export function failuresIn({ tests }: Pick<Reply, 'tests'>): TestResult[] {
  return tests.filter(({ status }) => status === 'failed');
}

export function passesIn({ tests }: Pick<Reply, 'tests'>): number {
  return tests.filter(({ status }) => status === 'passed').length;
}
