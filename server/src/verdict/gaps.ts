/** Groups missed mutants into gaps, each of which one new test or assertion would close, and ranks those by what is at stake. */
import { compareScores, compareText, groupBy, joinOverlapping, unique } from '../support/collections.ts';
import { setsInFile } from './kinship.ts';
import {
  isCalledHarmless,
  comparePositions,
  erasedBy,
  isMinor,
  isUnreached,
  kindOf,
  type Miss,
  passesErrorOn,
  skippedBy,
} from './miss.ts';
import type { Location, MutantContext } from './verdict.ts';

/** The first speaks for the rest. */
export type Group = [Miss, ...Miss[]];

/** How much a bug there would cost. */
const STAKES: Record<MutantContext['stake'], number> = {
  security: 4,
  refusal: 3,
  write: 2,
  result: 2,
  other: 1,
  slight: -4,
  wording: -8,
};
/** What the fault was seen to do, on the same scale. */
const EFFECTS = {
  /** Code never ran, or can be taken away: there is surely something to test. */
  losesWork: 2,
  changesValue: 1,
  unknown: 0,
  /** A check that is not missed has often been made before, or is made again. */
  loosensCheck: -1,
  /** A literal that nothing minds is often a label, or a starting value that is overwritten. */
  changesLiteral: -1,
};

/** Where faults of this many kinds are missed, the code is untested. A lone fault more often changes nothing. */
const MANY_KINDS = 3;

const LITERAL = /^(string|number|boolean)$/;

const linesIn = (location: Location | undefined): number => (location ? location.end.line - location.start.line + 1 : 0);

/** Such as `end := 0`, or an import that depends on a setting. What comes of it shows only where it is used. */
function setsStartingValue({ operator, function: name, context }: Miss): boolean {
  return name === null ? operator.startsWith('condition-') : operator === 'number' && context?.value?.kind === 'variable';
}

/** The one that takes most away says most. After that, logic comes before text, and the narrowest is the clearest. */
function scoreAsLead(miss: Miss, isPseudoTested: boolean): number[] {
  const { origin, operator, outcome, original, location, witness, context } = miss;
  const erased = origin === 'fake' && isPseudoTested ? location : erasedBy(miss);
  return [
    Number(!isCalledHarmless(miss)),
    Number(STAKES[context?.stake ?? 'other'] > 0),
    Number(!setsStartingValue(miss)),
    linesIn(erased ?? skippedBy(miss)),
    Number(skippedBy(miss) !== undefined),
    erased ? original.length : 0,
    Number(origin !== 'fake' || outcome === 'uncovered'),
    Number(isUnreached(miss)),
    Number(context?.stake === 'security'),
    Number(operator !== 'string'),
    Number(kindOf(miss) === 'needs-assertion'),
    Number(operator === 'boundary'),
    Number(witness !== undefined),
    Number(context?.part !== 'condition'),
    -original.length,
  ];
}

function effectOf(miss: Miss): keyof typeof EFFECTS {
  const { operator, origin, context, witness } = miss;
  if (witness || isUnreached(miss)) return 'losesWork';
  const isNeverMet = context?.infects === false;
  if (operator === 'delete-guard') return isNeverMet ? 'losesWork' : 'loosensCheck';
  if (operator === 'condition-true') return isNeverMet ? 'unknown' : 'loosensCheck';
  if (erasedBy(miss) ?? skippedBy(miss) ?? origin === 'fake') return 'losesWork';
  if (LITERAL.test(operator) && context?.stake !== 'security') return 'changesLiteral';
  return context?.infects && context.part !== 'clause' ? 'changesValue' : 'unknown';
}

function scoreAsGap(members: Miss[]): number[] {
  const weight = Math.max(...members.map((miss) => STAKES[miss.context?.stake ?? 'other'] + EFFECTS[effectOf(miss)]));
  const isBroad = unique(members.map(({ operator }) => operator)).length >= MANY_KINDS;
  return [
    Number(!members.every(isCalledHarmless)),
    weight,
    Number(isBroad),
    Number(members.some(({ proof }) => proof)),
    members.length,
  ];
}

/** Whether to test a file's messages is one decision, so they are one gap. So are its small faults, and the errors that it only passes on. */
function withMinorJoined(groups: Miss[][]): Miss[][] {
  const kindOfMinor = (members: Miss[]): string | undefined => {
    const [first] = members;
    if (!first || members.some(({ proof }) => proof)) return undefined;
    if (members.every(passesErrorOn)) return `errors ${first.file}`;
    return members.every(isMinor) ? `${first.context?.stake} ${first.file}` : undefined;
  };
  const minor = groupBy(groups.filter(kindOfMinor), kindOfMinor);
  return [...groups.filter((members) => !kindOfMinor(members)), ...[...minor.values()].map((alike) => alike.flat())];
}

/** Worst first. `isPseudoTested` says whether the tests pass under every fake of a miss's function. */
export function groupIntoGaps(misses: Miss[], isPseudoTested: (miss: Miss) => boolean): Group[] {
  const sets = [...groupBy(misses, ({ file }) => file).values()].flatMap((own) => setsInFile(own, isPseudoTested));
  const asLead = (miss: Miss): number[] => scoreAsLead(miss, isPseudoTested(miss));
  return withMinorJoined(joinOverlapping(misses, sets))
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
