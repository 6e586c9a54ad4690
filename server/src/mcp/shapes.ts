/** What the tools take and give. No argument names a command, a grant or a seat. */
import * as z from 'zod';

/** Codex gives up on a call after five minutes, and does not cancel it. This leaves time for the runs under way, and for a model. */
export const DEFAULT_BUDGET_SECONDS = 150;

const ids = z.array(z.string()).describe('Ids of gaps');

export const ARGUMENTS = {
  audit: z.strictObject({
    paths: z
      .array(z.string())
      .optional()
      .describe('Source files, folders, or lines as FILE:10-40. Default: the whole project, which can be slow.'),
    since: z.string().min(1).optional().describe('Only what changed since the merge base with this git ref'),
    budgetSeconds: z
      .number()
      .positive()
      .optional()
      .describe(`Stop after this long. The next audit goes on from there. Default: ${DEFAULT_BUDGET_SECONDS}.`),
  }),
  gaps: z.strictObject({
    path: z
      .string()
      .optional()
      .describe('The gaps of this file or folder. Default: those of the last audit if it was of a change, and else all.'),
    cursor: z.string().optional().describe('From the last reply, for the next page'),
  }),
  check: z.strictObject({ gaps: ids.optional() }),
  apply: z.strictObject({ gaps: ids.min(1) }),
};
export type Arguments = { [Tool in keyof typeof ARGUMENTS]: z.infer<(typeof ARGUMENTS)[Tool]> };

const gap = z.object({
  id: z.string(),
  file: z.string(),
  line: z.int(),
  function: z.string().optional(),
  message: z.string(),
  state: z.enum(['open', 'closed', 'applied', 'changed', 'dismissed', 'unmeasured']),
  why: z.string().optional(),
  hasProof: z.boolean(),
  opinion: z.string().optional().describe("A model's opinion, which is no measurement"),
  diff: z.string().optional().describe('One fault that the tests miss'),
  otherFaults: z
    .array(z.object({ line: z.int(), diff: z.string() }))
    .optional()
    .describe('The rest. A gap is closed when all are caught.'),
  nearestTest: z.object({ id: z.string(), source: z.string().optional().describe('Given once on a page') }).optional(),
  testFile: z.string().optional().describe('Where its test belongs'),
  proof: z.string().optional().describe('What apply would add'),
});
export type ShownGap = z.infer<typeof gap>;

export const RESULT = z.object({
  summary: z.string(),
  gaps: z.array(gap),
  code: z
    .array(z.object({ file: z.string(), line: z.int(), source: z.string() }))
    .optional()
    .describe('The functions that hold these gaps'),
  testFiles: z
    .array(z.object({ file: z.string(), source: z.string() }))
    .optional()
    .describe('Their imports, helpers and set-up, without the tests'),
  total: z.int().describe('How many gaps the list would hold in all'),
  cursor: z.string().optional().describe('Give it to the tool "gaps" for more'),
  status: z.enum(['certified', 'needs-review', 'inconclusive']).optional(),
  killRate: z.number().nullable().optional(),
  partial: z.boolean().optional().describe('The audit ran out of time, and is not signed. Its gaps can be worked on.'),
  closed: z.boolean().optional().describe('Whether every gap is closed, and nothing that was caught is now missed'),
  problems: z.array(z.string()).optional(),
  written: z.array(z.string()).optional(),
  next: z.string().describe('What to do now'),
});
export type Reply = z.infer<typeof RESULT>;

export type Page = Pick<Reply, 'gaps' | 'code' | 'testFiles' | 'total' | 'cursor'>;
