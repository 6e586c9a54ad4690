/** Shows gaps to an agent briefly, in a list that keeps a reply under about 2,000 tokens. */
import { describeOpinion, messageOfGap } from '../report/gaps.ts';
import { clipped } from '../support/words.ts';
import type { Reason } from '../verdict/verdict.ts';
import { proofsOf } from '../workspace/checking.ts';
import { isKill, isMiss } from '../workspace/marks.ts';
import type { SignedGap } from '../workspace/signed-gaps.ts';
import type { Page, ShownGap } from './shapes.ts';

/** In characters. */
const ROOM = { list: 4600, problem: 700 };

export const describeProblem = ({ message, output = '' }: Pick<Reason, 'message' | 'output'>): string =>
  clipped(`${message}\n${output}`.trim(), ROOM.problem);

/** As far as it is known without running anything. */
export function stateOf({ gap, marks }: SignedGap): Pick<ShownGap, 'state' | 'why'> {
  const dismissed = marks.find(({ since }) => since === 'dismissal');
  if (marks.length < gap.mutants.length) return { state: 'changed', why: 'Its code has changed since the audit.' };
  if (marks.some(isMiss)) return { state: 'open' };
  if (dismissed) return { state: 'dismissed', why: `It was dismissed, not caught: ${dismissed.mutant.reason}` };
  return { state: marks.every((mark) => isKill(mark) && mark.since === 'check') ? 'closed' : 'applied' };
}

export function briefly(signed: SignedGap): ShownGap {
  const { id, file, spot, opinion } = signed.gap;
  const message = messageOfGap(signed.gap);
  const shift = signed.marks.map(({ range, mutant }) => range.start.line + 1 - mutant.location.start.line)[0] ?? 0;
  const hasProof = proofsOf(signed.marks.filter(isMiss)).length > 0;
  return {
    id,
    file,
    line: spot.start.line + shift,
    ...(signed.gap.function && { function: signed.gap.function }),
    message,
    ...stateOf(signed),
    hasProof,
    ...(opinion && { opinion: describeOpinion(opinion) }),
  };
}

/** As many as fit, and at least one. */
export function listOfGaps(all: ShownGap[]): Page {
  let size = 0;
  for (const [index, gap] of all.entries()) {
    size += JSON.stringify(gap).length;
    if (size > ROOM.list && index > 0) return { gaps: all.slice(0, index), total: all.length, cursor: gap.id };
  }
  return { gaps: all, total: all.length };
}
