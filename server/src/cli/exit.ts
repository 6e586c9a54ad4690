/** Exit codes, as scripts rely on them. */
import { hasNoChange, INTERRUPTED } from '../verdict/grading.ts';
import type { Verdict } from '../verdict/verdict.ts';

export const EXIT = { done: 0, needsReview: 1, usage: 2, inconclusive: 3, bug: 70, interrupted: 130 } as const;

export function exitCodeOf({
  status,
  reasons = [],
  shard,
}: Pick<Verdict, 'status'> & Partial<Pick<Verdict, 'reasons' | 'shard'>>): number {
  if (reasons[0]?.code === INTERRUPTED) return EXIT.interrupted;
  if (hasNoChange({ reasons }) || (shard && status !== 'inconclusive')) return EXIT.done;
  return { certified: EXIT.done, 'needs-review': EXIT.needsReview, inconclusive: EXIT.inconclusive }[status];
}
