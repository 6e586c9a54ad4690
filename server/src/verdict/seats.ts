/** What a verdict says about the models that took part in it. */
import * as z from 'zod';

export const SEATS = ['mutant-generator', 'test-writer', 'test-critic'] as const;
export type SeatName = (typeof SEATS)[number];

const workSchema = z.object({
  requests: z.int(),
  /** Requests that came to nothing. */
  failures: z.int(),
  /** Faults, tests or findings that it gave. */
  proposed: z.int(),
  /** Faults that compile, tests that pass on the unchanged code, or findings that quote a real test. */
  valid: z.int(),
  /** Faults that survived and were proven, tests that killed, or findings that the measurements corroborate. */
  proven: z.int(),
  contradicted: z.int(),
  seconds: z.number(),
  tokens: z.number(),
});
export type Work = z.infer<typeof workSchema>;

const seatSchema = z.looseObject({
  provider: z.string(),
  model: z.string(),
  /** The hash of its weights, or its resolved id. */
  id: z.string().optional(),
  local: z.boolean().optional(),
  why: z.string().optional(),
  /** The names under which the backend answered. */
  answeredAs: z.array(z.string()).optional(),
  /** By language. Replies that were stored by an earlier audit are not counted again. */
  work: z.record(z.string(), workSchema).optional(),
  failures: z.array(z.object({ item: z.string(), problem: z.string() })).optional(),
});
export type SeatRecord = z.infer<typeof seatSchema>;

export const producedBySchema = z.object({
  'mutant-generator': seatSchema.nullable(),
  'test-writer': seatSchema.nullable(),
  'test-critic': seatSchema.nullable(),
});

export function noWork(): Work {
  return { requests: 0, failures: 0, proposed: 0, valid: 0, proven: 0, contradicted: 0, seconds: 0, tokens: 0 };
}

export function addWork(total: Work, more: Partial<Work>): Work {
  const sum = noWork();
  for (const key of workSchema.keyof().options) sum[key] = total[key] + (more[key] ?? 0);
  return sum;
}
