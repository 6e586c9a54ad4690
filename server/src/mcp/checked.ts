/** What an agent is told of a check. Only what this check saw closes a gap, and every way around writing a test is named. */
import { describePartial, judgeGap } from '../commands/check-gaps.ts';
import type { Check } from '../commands/check.ts';
import { count, listOf } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import type { Mark } from '../workspace/marks.ts';
import type { SignedGap } from '../workspace/signed-gaps.ts';
import type { Standing } from '../workspace/standing.ts';
import type { Reply, ShownGap } from './shapes.ts';
import { briefly, describeProblem, listOfGaps } from './showing.ts';

const MOST_REASONS = 2;

/** The audit saw it caught, by a test that has since been changed or removed. */
export function restsOnChangedTest({ mutant, layer, since }: Mark): boolean {
  return (since === 'stale' || since === 'check') && layer.mutants.get(mutant.id)?.outcome === 'killed';
}

function judged(signed: SignedGap, { results }: Check): ShownGap {
  const [known, checked] = [briefly(signed), judgeGap(signed.gap, results, false)];
  if (known.state === 'changed' || (known.state === 'dismissed' && checked.state !== 'closed')) return known;
  return { ...known, state: checked.state, why: describePartial(checked) };
}

export function replyToCheck(chosen: SignedGap[], stale: Mark[], standings: Standing[], found: Check): Reply {
  const { results, refusals, notes } = found;
  const left = chosen.map((signed) => judged(signed, found)).filter(({ state }) => state !== 'closed');
  const lost = refusals.length > 0 ? [] : stale.filter(({ mutant }) => results.get(mutant.id)?.outcome !== 'killed');
  const edited = standings.filter(({ text, layers: [layer] }) => layer?.source.text !== text).map(({ path }) => path);
  const weakened = {
    message: `A test was removed or weakened, and ${count(lost.length, 'fault')} that it caught would now be missed:`,
    output: unique(lost.flatMap(({ mutant, layer }) => layer.mutants.get(mutant.id)?.killedBy?.[0] ?? [])).join('\n'),
  };
  const problems = [
    ...[...refusals, ...notes].slice(0, MOST_REASONS),
    ...(lost.length > 0 ? [weakened] : []),
    ...(edited.length > 0 ? [{ message: `The source has changed since its audit: ${listOf(edited)}.` }] : []),
  ].map(describeProblem);
  const { gaps, total } = listOfGaps(left);
  const isSound = lost.length === 0 && refusals.length === 0;
  const needsTests = left.some(({ state }) => state !== 'changed');
  return {
    summary: `${chosen.length - left.length} of ${count(chosen.length, 'gap')} closed. Nothing was signed.`,
    closed: isSound && left.length === 0,
    problems,
    gaps,
    total,
    next: !isSound
      ? 'Mend that, and call check again.'
      : needsTests
        ? 'Call gaps for what each still needs.'
        : 'Call audit for a signed verdict.',
  };
}
