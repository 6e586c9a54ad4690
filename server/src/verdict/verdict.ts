/** The vocabulary of a verdict. These schemas are the public JSON format: add to them, never rename. */
import * as z from 'zod';
import { producedBySchema } from './seats.ts';

export const MOST_SHARDS = 1000;
/** Begins the reason for skipping a file in another language, which it then names. */
export const CANNOT_AUDIT = 'Corral cannot audit ';

const position = z.object({ line: z.int().min(1), column: z.int().min(1) });
const locationSchema = z.object({ start: position, end: position });
export const causeSchema = z.enum(['assertion', 'crash', 'timeout', 'unknown']);
const protection = z.enum(['weak', 'protective-within-measured-scope', 'inconclusive']);
const grants = z.object({
  passEnv: z.array(z.string()),
  mounts: z.array(z.string()),
  network: z.boolean(),
  /** Of this machine's loopback. */
  ports: z.array(z.int()).optional(),
});
const reason = z.object({
  code: z.string(),
  message: z.string(),
  output: z.string().optional(),
  /** For failing tests: their ids, and what the jail withheld that they seem to need. */
  tests: z.array(z.string()).optional(),
  needs: grants.optional(),
  /** The entry for `services` in `corral.json` that they seem to need. */
  service: z.record(z.string(), z.union([z.string(), z.int()])).optional(),
});

const listedMutant = z.object({
  id: z.string(),
  file: z.string(),
  function: z.string().nullable(),
  location: locationSchema,
  original: z.string(),
  replacement: z.string(),
  origin: z.enum(['operator', 'fake', 'model']),
  operator: z.string(),
  /** For a model's fault: what the model says that it breaks. */
  breaks: z.string().optional(),
  /** In the audit of a change: it is in old code, and was tried only to find a weakening. It is not part of the grade. */
  outsideChange: z.boolean().optional(),
});

export const resultSchema = z.object({
  outcome: z.enum(['killed', 'survived', 'uncovered', 'invalid', 'ignored', 'unmeasured']),
  cause: causeSchema.optional(),
  killedBy: z.array(z.string()).optional(),
  /** Why a mutant is `ignored` or `unmeasured`, or how a survivor got past the tests. */
  reason: z.string().optional(),
  /** For an `unmeasured` mutant of a partial audit: how the tests that it had met so far had missed it. */
  provisional: z.enum(['survived', 'uncovered']).optional(),
});

/** A call, and what it does today and under the mutant, such as `return 60000`. */
const witness = z.object({ call: z.string(), today: z.string(), mutated: z.string() });
/** A model's words. They are never part of the grade. */
const opinion = z.object({
  by: z.string(),
  /** It thinks that no test is worth writing. */
  harmless: z.boolean(),
  text: z.string(),
});

const proofResult = z.object({
  opinion: opinion.optional(),
  proof: z.string().optional(),
  witness: witness.optional(),
  /** Why a missed mutant has no proof. It never means that the mutant is equivalent. */
  unproven: z.string().optional(),
});

/** What a missed mutant's gap is worked out from. It holds nothing that depends on the other mutants. */
const context = z.object({
  /** The piece of code that it is in. No test runs one of the first three. */
  part: z.enum(['file', 'function', 'block', 'condition', 'clause', 'statement']),
  location: locationSchema,
  /** The first line of that piece, a statement's line that holds the fault, or a function's name. */
  text: z.string(),
  /** The most code around the fault that is short enough to quote, and has the fault's own text only once. */
  around: z.string().optional(),
  /** Its function has the call that it deletes, or its `effect`, elsewhere too. */
  repeated: z.boolean().optional(),
  /** For a block: the condition that would have to hold, or not to hold, for it to run. */
  guard: z.object({ location: locationSchema, text: z.string(), holds: z.boolean() }).optional(),
  /** For a forced condition: the code that then never runs. */
  skips: locationSchema.optional(),
  /** For a fault in the condition of an `if`: all of that condition, and whether it must hold for the `if` to act. */
  condition: z.object({ text: z.string(), holds: z.boolean() }).optional(),
  /** For such a fault, or for a block: the statement that says best what would run. */
  effect: z.string().optional(),
  /** For a fault in a value that has a name, or in a function that no test calls: where it gets that name, and the first few places that use it. */
  value: z
    .object({
      kind: z.enum(['variable', 'default', 'result']),
      name: z.string(),
      location: locationSchema,
      uses: z.array(locationSchema),
    })
    .optional(),
  stake: z.enum(['security', 'refusal', 'write', 'result', 'other', 'slight', 'wording']),
  /** Whether it may change a value in any test. Absent where that was not measured. */
  infects: z.boolean().optional(),
  /** For a comparison: its two operands, with the values that came closest in the first of the tests. */
  nearest: z.array(z.object({ text: z.string(), value: z.string() })).optional(),
  /** The nearest tests, best first. */
  tests: z.array(z.string()),
  /** Even those tests are about other code, so the gap names none of them. */
  onlyPassBy: z.boolean().optional(),
});

export const gapSchema = z.object({
  id: z.string(),
  file: z.string(),
  function: z.string().nullable(),
  location: locationSchema,
  kind: z.enum(['needs-input', 'needs-assertion', 'unreached']),
  message: z.string(),
  /** The first is the one that the message speaks of. */
  mutants: z.array(z.string()),
  /** The nearest tests, best first. */
  tests: z.array(z.string()),
  proofs: z.array(z.string()),
  /** In a partial audit: none of its faults has met all the tests yet. */
  provisional: z.boolean().optional(),
  /** It is `harmless` only if the model thinks so of every fault of the gap. */
  opinion: opinion.optional(),
});

const mutant = listedMutant
  .extend(resultSchema.shape)
  .extend(proofResult.shape)
  .extend({
    killedBy: z.array(z.string()),
    /** For a survivor: the first few tests that reach it. */
    coveredBy: z.array(z.string()).optional(),
    context: context.optional(),
    cached: z.boolean(),
  });

const test = z.object({
  id: z.string(),
  file: z.string(),
  name: z.string(),
  kind: z.enum(['example', 'property']),
  strength: z.enum(['discriminating', 'tautological-or-weak', 'unexercised', 'not-measured']),
  passesWithFakes: z.boolean(),
  /** Where its name stands in its file. */
  location: locationSchema.optional(),
  /** How many mutants it reaches, how many of those are fakes, and for a property how many examples its body passed. */
  reached: z.int().optional(),
  reachedFakes: z.int().optional(),
  examples: z.int().optional(),
  /** Why it is `unexercised` or `not-measured`. */
  why: z.enum(['skipped', 'no-example', 'no-call', 'no-mutant', 'budget', 'unsteady', 'partial', 'out-of-time']).optional(),
});

const proof = z.object({
  id: z.string(),
  file: z.string(),
  source: z.string(),
  kills: z.array(z.string()),
  author: z.string(),
  /** What it takes to place the test: its name, the function that it is about, and the imports that it needs. */
  name: z.string(),
  subject: z.string(),
  imports: z.array(z.string()),
  /** A digest of the project's code and tests when it was checked. If they have changed, it is checked again before it is written. */
  restsOn: z.string().optional(),
  /** A record from before these were added has only new tests. */
  form: z.enum(['assertion', 'variant', 'row', 'new-test']).optional(),
  /** For a model's test: its pieces as they were written, each with the line of the file that it goes before, or null for the end. */
  insertions: z.array(z.object({ before: z.string().nullable(), code: z.string() })).optional(),
  /** The test that it grew from. A variant goes next to that: before it, if that must set shared state right again. */
  host: z.string().optional(),
  precedesHost: z.boolean().optional(),
  /** For an assertion or a row: its text, and the statement or row that it follows, with how many of the same come first. */
  edit: z
    .object({
      text: z.string(),
      after: z.string(),
      skip: z.int(),
      /** What that statement becomes, where its result has to be kept. */
      becomes: z.string().optional(),
    })
    .optional(),
});

const finding = z.object({
  /** The test's id, where the runner named it. */
  test: z.string().nullable(),
  file: z.string(),
  name: z.string(),
  location: locationSchema,
  quote: z.string(),
  reason: z.string(),
  /** What the measured strength says of the advice. */
  standing: z.enum(['corroborated', 'contradicted', 'unchecked']),
});

const critique = z.object({
  state: z.enum(['not-run', 'done', 'failed']),
  findings: z.array(finding),
  /** How many tests the critic read and did not, and how many of its findings quoted no test. */
  read: z.int().optional(),
  unread: z.int().optional(),
  discarded: z.int().optional(),
});

/** When and where a verdict was signed. `sequence` is its place in the ledger, and `previous` the hash of the record before. */
export const provenanceSchema = z.object({
  corral: z.string(),
  time: z.string(),
  commit: z.string().nullable(),
  sequence: z.int().nullable(),
  previous: z.string().nullable(),
});

export const verdictSchema = z.object({
  schemaVersion: z.literal(1),
  status: z.enum(['certified', 'needs-review', 'inconclusive']),
  /** A budget or an interrupt stopped the audit. It is then inconclusive and unsigned, but what it found can be used. */
  partial: z.boolean().optional(),
  protection,
  reasons: z.array(reason),
  /** Facts about the audit that do not change its status: a slower path, a flaky test, a file that nothing loads. */
  notes: z.array(reason),
  killRate: z.number().nullable(),
  minKillRate: z.number(),
  provenMissed: z.int(),
  files: z.array(
    z.object({
      path: z.string(),
      sha256: z.string(),
      /** Only the functions listed for it were audited. */
      partial: z.boolean().optional(),
      /** Only these runs of lines were, each as its first and its last. */
      lines: z.array(z.tuple([z.int(), z.int()])).optional(),
      /** Where it holds credentials. Reports show asterisks there. */
      masked: z.array(locationSchema).optional(),
      executableLines: z.int().optional(),
      uncoveredLines: z.array(z.int()),
      protection,
    }),
  ),
  skipped: z.array(z.object({ path: z.string(), reason: z.string() })),
  functions: z.array(
    z.object({
      file: z.string(),
      name: z.string(),
      nameLocation: locationSchema,
      location: locationSchema.optional(),
      protection,
      pseudoTested: z.boolean(),
      /** What became of a body that always fails. `survived` means that its tests cannot fail at all. */
      failingFake: resultSchema.shape.outcome.optional(),
    }),
  ),
  /** Worst first. Each missed mutant is in exactly one. A record from before these were added has none. */
  gaps: z.array(gapSchema).optional(),
  mutants: z.array(mutant),
  tests: z.array(test),
  proofs: z.array(proof),
  critique,
  producedBy: producedBySchema,
  /** How the tests were run. */
  run: z.object({
    jail: z.string(),
    grants,
    suites: z.array(
      z.object({ folder: z.string(), command: z.string(), path: z.enum(['warm', 'cold']), toolchain: z.string().optional() }),
    ),
    /** A digest of the project's code and tests. */
    code: z.string().optional(),
    /** The user's own test command, where it was not detected. */
    given: z.object({ folder: z.string(), command: z.string() }).optional(),
  }),
  /** The merge base, where only what changed since then was audited. */
  since: z.string().optional(),
  /** For a change: the ids of the mutants that were caught at the merge base, and are missed now. */
  change: z.object({ weakened: z.array(z.string()) }).optional(),
  /** For a part of an audit: which part, and the ids of the mutants of all parts. */
  shard: z.object({ index: z.int().min(1), count: z.int().min(1).max(MOST_SHARDS), mutants: z.array(z.string()) }).optional(),
  provenance: provenanceSchema.optional(),
});

export type Verdict = z.infer<typeof verdictSchema>;
export type Location = z.infer<typeof locationSchema>;
export type Position = z.infer<typeof position>;
export type Cause = z.infer<typeof causeSchema>;
export type Protection = z.infer<typeof protection>;
export type Reason = z.infer<typeof reason>;
export type ListedMutant = z.infer<typeof listedMutant>;
export type Result = z.infer<typeof resultSchema>;
export type Outcome = Result['outcome'];
export type JudgedMutant = z.infer<typeof mutant>;
export type MutantContext = z.infer<typeof context>;
export type Gap = z.infer<typeof gapSchema>;
export type JudgedTest = z.infer<typeof test>;
export type JudgedFunction = Verdict['functions'][number];
export type Finding = z.infer<typeof finding>;
export type Skipped = Verdict['skipped'][number];
export type Grants = Verdict['run']['grants'];
export type Proof = z.infer<typeof proof>;
export type Opinion = z.infer<typeof opinion>;
export type ProofResult = z.infer<typeof proofResult>;
export type ShownWitness = z.infer<typeof witness>;
