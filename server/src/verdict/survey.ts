/** What `corral survey` finds. This schema is the public JSON format: add to it, never rename. */
import * as z from 'zod';
import { gapSchema, verdictSchema } from './verdict.ts';

/** A kill rate, and the range that holds the true one 19 times in 20. The rate is null where nothing is known. */
const estimate = z.object({ killRate: z.number().nullable(), low: z.number(), high: z.number() });

const rating = estimate.extend({
  mutants: z.int(),
  /** Those whose outcome is known: the sample, and the `uncovered`. */
  tried: z.int(),
  /** Those in code that no test runs. They are counted exactly, with no run. */
  uncovered: z.int(),
});

/** One survey, or the last of several of the same code. */
export const trendPointSchema = estimate.extend({ time: z.string(), commit: z.string().nullable() });

export const surveySchema = z.object({
  schemaVersion: z.literal(1),
  project: z.string(),
  /** The files and folders that were asked for. With none it is the whole project. */
  paths: z.array(z.string()),
  seed: z.int(),
  estimate: rating,
  /** Each with all that is below it, by path. */
  folders: z.array(rating.extend({ folder: z.string() })),
  /** Most in need first. `commits` counts those that changed the file, among the repository's latest. */
  files: z.array(rating.extend({ file: z.string(), commits: z.int() })),
  /** Of the sample only. */
  gaps: z.array(gapSchema),
  /** Oldest first, with this survey last. */
  trend: z.array(trendPointSchema),
  /** Why some tests could not be run, and what else bears on the figures. */
  refusals: verdictSchema.shape.reasons,
  notes: verdictSchema.shape.notes,
});

export type Survey = z.infer<typeof surveySchema>;
export type Estimate = z.infer<typeof estimate>;
export type Rating = z.infer<typeof rating>;
export type TrendPoint = z.infer<typeof trendPointSchema>;
