/** What the tools take and give. No argument names a command, a grant or a seat. */
import * as z from 'zod';

const ids = z.array(z.string()).describe('Ids of gaps');

export const ARGUMENTS = {
  audit: z.strictObject({
    paths: z
      .array(z.string())
      .optional()
      .describe('Source files, folders, or lines as FILE:10-40. Default: the whole project, which can be slow.'),
    since: z.string().min(1).optional().describe('Only what changed since the merge base with this git ref'),
    budgetSeconds: z.number().positive().optional().describe('Stop after this long. The next audit goes on from there.'),
  }),
  gaps: z.strictObject({
    path: z.string().optional().describe('Only the gaps of this file or folder'),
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
  message: z.string(),
  state: z.enum(['open', 'closed', 'applied', 'changed', 'dismissed', 'unmeasured']),
  why: z.string().optional(),
  hasProof: z.boolean(),
  opinion: z.string().optional().describe("A model's opinion, which is no measurement"),
  diff: z.string().optional().describe('One fault that the tests miss'),
  nearestTest: z.object({ id: z.string(), source: z.string() }).optional(),
  proof: z.string().optional().describe('What apply would add'),
});
export type ShownGap = z.infer<typeof gap>;

export const RESULT = z.object({
  gaps: z.array(gap),
  total: z.int().describe('How many gaps the list would hold in all'),
  cursor: z.string().optional().describe('Give it to the tool "gaps" for more'),
  status: z.enum(['certified', 'needs-review', 'inconclusive']).optional(),
  killRate: z.number().nullable().optional(),
  partial: z.boolean().optional().describe('The audit ran out of time, and is not signed. Its gaps can be worked on.'),
  closed: z.boolean().optional().describe('Whether every gap is closed, and nothing that was caught is now missed'),
  problems: z.array(z.string()).optional(),
  written: z.array(z.string()).optional(),
});

export interface Reply {
  result: z.infer<typeof RESULT>;
  /** What happened, and what to do next. The gaps are listed between the two. */
  headline: string;
  next: string;
}
