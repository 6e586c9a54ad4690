/** Makes a verdict's gaps from its missed mutants, and finds them again for a report. */
import { unique } from '../support/collections.ts';
import { shortId } from '../support/hash.ts';
import { type Group, groupIntoGaps } from '../verdict/gaps.ts';
import { asSoFar, isMissed } from '../verdict/grading.ts';
import { isCalledHarmless, kindOf, type Miss } from '../verdict/miss.ts';
import type { Opinion, Gap, JudgedFunction, JudgedMutant, Location, Verdict } from '../verdict/verdict.ts';
import { nearTestsOf, sentenceFor } from './sentences.ts';
import { PROVISIONAL, describeWitness } from './wording.ts';

const MOST_TESTS = 3;

function gapOf(group: Group): Gap {
  const [lead] = group;
  const { id, file, context, location } = lead;
  return {
    id: shortId('gap', id),
    file,
    function: context?.part === 'file' ? null : context?.part === 'function' ? context.text : lead.function,
    location: context?.location ?? location,
    kind: kindOf(lead),
    message: sentenceFor(group),
    mutants: group.map((each) => each.id),
    tests: unique(group.flatMap(nearTestsOf)).slice(0, MOST_TESTS),
    proofs: unique(group.flatMap(({ proof }) => proof ?? [])),
    ...(group.every(({ provisional }) => provisional) && { provisional: true }),
    opinion: opinionOn(group),
  };
}

function opinionOn(group: Group): Opinion | undefined {
  const opinions = group.flatMap(({ opinion }) => opinion ?? []);
  return group.every(isCalledHarmless) ? opinions[0] : opinions.find(({ harmless }) => !harmless);
}

export function isHarmless({ opinion }: Pick<Gap, 'opinion'>): boolean {
  return opinion?.harmless === true;
}

/** Such as "In the opinion of ollama:qwen3: The cookie could lose its Secure flag." */
export function describeOpinion({ by, harmless, text }: Opinion): string {
  return `${harmless ? 'Harmless, in' : 'In'} the opinion of ${by}: ${text}`;
}

/** Such as "catches 4 of its 6 faults". Undefined unless the gap is proven in part. */
export function describePartProof(members: Pick<Miss, 'proof'>[]): string | undefined {
  const caught = members.filter(({ proof }) => proof).length;
  return caught > 0 && caught < members.length ? `catches ${caught} of its ${members.length} faults` : undefined;
}

/** Worst first. */
export function gapsAmong(misses: Miss[], functions: Pick<JudgedFunction, 'file' | 'name' | 'pseudoTested'>[]): Gap[] {
  const faked = new Set(functions.filter(({ pseudoTested }) => pseudoTested).map(({ file, name }) => `${file}\n${name}`));
  return groupIntoGaps(misses, (miss) => faked.has(`${miss.file}\n${miss.function}`)).map(gapOf);
}

export function withGaps(verdict: Verdict): Verdict {
  const { mutants, ...rest } = verdict;
  return { ...rest, gaps: gapsAmong(mutants.map(asSoFar).filter(isMissed), verdict.functions), mutants };
}

export interface ShownGap extends Gap {
  lead: JudgedMutant;
  members: JudgedMutant[];
  /** Where to point: at code that never runs, or else at the fault, which may lie in a long statement. */
  spot: Location;
  /** Its function, where a fake of that speaks for it. */
  faked: JudgedFunction | undefined;
}

/** Those that were signed, or for an older record those that its mutants give. */
export function gapsIn(verdict: Verdict): ShownGap[] {
  const byId = new Map(verdict.mutants.map((mutant) => [mutant.id, mutant]));
  return (verdict.gaps ?? withGaps(verdict).gaps ?? []).flatMap((gap) => {
    const members = gap.mutants.flatMap((id) => byId.get(id) ?? []);
    const [lead] = members;
    const faked =
      lead?.origin === 'fake'
        ? verdict.functions.find(({ file, name }) => file === gap.file && name === gap.function)
        : undefined;
    return lead ? { ...gap, lead, members, faked, spot: gap.kind === 'unreached' ? gap.location : lead.location } : [];
  });
}

/** Its message, after the word that warns of a provisional one. */
export function messageOfGap({ message, provisional }: Pick<Gap, 'message' | 'provisional'>): string {
  return provisional ? PROVISIONAL + message : message;
}

/** Such as "src/cart.ts:6:3". */
export function placeOf({ file, spot: { start } }: ShownGap): string {
  return `${file}:${start.line}:${start.column}`;
}

/** Its message, the witness of its first fault and a model's opinion, where there are those. */
export function describeGap({ opinion, ...gap }: Gap, { witness }: Miss): string {
  const message = messageOfGap(gap);
  const more = [witness && `With one fault, ${describeWitness(witness)}.`, opinion && describeOpinion(opinion)];
  return [message, ...more].filter(Boolean).join(' ');
}
