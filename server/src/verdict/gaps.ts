/** Groups missed mutants into gaps, each of which one new test or assertion would close, and ranks those by what is at stake. */
import { compareScores, compareText, groupBy, joinOverlapping } from '../support/collections.ts';
import { setsInFile } from './kinship.ts';
import { isCalledHarmless, comparePositions, erasedBy, isUnreached, kindOf, type Miss, skippedBy } from './miss.ts';
import type { Location, MutantContext } from './verdict.ts';

/** The first speaks for the rest. */
export type Group = [Miss, ...Miss[]];

const STAKES: MutantContext['stake'][] = ['other', 'result', 'write', 'refusal'];

const linesIn = (location: Location | undefined): number => (location ? location.end.line - location.start.line + 1 : 0);

/** The one that takes most away says most. After that, logic comes before text, and the narrowest is the clearest. */
function scoreAsLead(miss: Miss, isPseudoTested: boolean): number[] {
  const { origin, operator, outcome, original, location, witness, context } = miss;
  const erased = origin === 'fake' && isPseudoTested ? location : erasedBy(miss);
  return [
    Number(!isCalledHarmless(miss)),
    linesIn(erased ?? skippedBy(miss)),
    Number(skippedBy(miss) !== undefined),
    erased ? original.length : 0,
    Number(origin !== 'fake' || outcome === 'uncovered'),
    Number(isUnreached(miss)),
    Number(kindOf(miss) === 'needs-assertion'),
    Number(operator === 'boundary'),
    Number(witness !== undefined),
    Number(context?.part !== 'condition'),
    Number(operator !== 'string'),
    -original.length,
  ];
}

function scoreAsGap(members: Miss[]): number[] {
  const stake = STAKES.findLastIndex((each) => members.some(({ context }) => (context?.stake ?? 'other') === each));
  return [Number(!members.every(isCalledHarmless)), stake, Number(members.some(({ proof }) => proof)), members.length];
}

/** Worst first. `isPseudoTested` says whether the tests pass under every fake of a miss's function. */
export function groupIntoGaps(misses: Miss[], isPseudoTested: (miss: Miss) => boolean): Group[] {
  const sets = [...groupBy(misses, ({ file }) => file).values()].flatMap((own) => setsInFile(own, isPseudoTested));
  const asLead = (miss: Miss): number[] => scoreAsLead(miss, isPseudoTested(miss));
  return joinOverlapping(misses, sets)
    .map((members) => {
      const lead = members.reduce((best, each) => (compareScores(asLead(each), asLead(best)) > 0 ? each : best));
      return { score: scoreAsGap(members), lead, others: members.filter((each) => each !== lead) };
    })
    .sort(
      (a, b) =>
        compareScores(b.score, a.score) ||
        compareText(a.lead.file, b.lead.file) ||
        comparePositions(a.lead.location.start, b.lead.location.start),
    )
    .map(({ lead, others }) => [lead, ...others]);
}
