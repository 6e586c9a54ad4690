/** The gaps among a file's marks as they now stand, each with the place of its squiggle. */
import { gapsAmong } from '../report/gaps.ts';
import { groupBy, onceFor } from '../support/collections.ts';
import type { Gap } from '../verdict/verdict.ts';
import { type Range, rangeOf } from './drift.ts';
import { type Mark, type Placed, isMiss } from './marks.ts';
import type { Standing } from './standing.ts';

export interface GapMark {
  gap: Gap;
  /** The first speaks for the rest. */
  marks: [Mark, ...Mark[]];
  /** All of it, and the one line that is squiggled. */
  whole: Range;
  range: Range;
}

const gapsOf = onceFor((placed: Placed) =>
  // Each audit's places are those of the text that it met.
  [...groupBy(placed.marks.filter(isMiss), ({ layer }) => layer)].flatMap(([layer, marks]) => {
    const byId = new Map(marks.map((mark) => [mark.mutant.id, mark]));
    const judged = layer.functions.flatMap((each) => each.judged ?? []);
    return gapsAmong(
      marks.map(({ mutant }) => mutant),
      judged,
    ).map((gap) => ({ gap, marks: gap.mutants.flatMap((id) => byId.get(id) ?? []) as GapMark['marks'] }));
  }),
);

export function gapMarksOf({ placed, text }: Standing): GapMark[] {
  const lines = text.split('\n');
  return gapsOf(placed).map(({ gap, marks }) => {
    const [{ mutant, range: own }] = marks;
    const part = mutant.context?.part;
    const shifted = rangeOf(gap.location, own.start.line + 1 - mutant.location.start.line);
    const whole = part === 'file' ? rangeOf(gap.location) : (marks[0].drift.follow(gap.location) ?? shifted);
    const isOfFunction = part !== 'file' && (mutant.origin === 'fake' || part === 'function');
    const name = isOfFunction ? placed.functions.find((each) => each.name === gap.function)?.range : undefined;
    const { start, end } = name ?? (gap.kind === 'unreached' && part !== 'file' ? whole : part === 'clause' ? whole : own);
    const lineEnd = { line: start.line, character: lines[start.line]?.trimEnd().length ?? start.character };
    return { gap, marks, whole, range: { start, end: end.line === start.line ? end : lineEnd } };
  });
}
