/** Words each gap as what its missing test must do. */
import { unique } from '../support/collections.ts';
import { shortId } from '../support/hash.ts';
import { type Group, groupIntoGaps } from '../verdict/gaps.ts';
import { asSoFar, isMissed } from '../verdict/grading.ts';
import { isCalledHarmless, kindOf, type Miss } from '../verdict/miss.ts';
import { nameIn } from '../verdict/test-id.ts';
import type { Opinion, Gap, JudgedFunction, JudgedMutant, Location, Verdict } from '../verdict/verdict.ts';
import { PROVISIONAL, describeChange, describeWitness, quoted } from './wording.ts';

const MOST_TESTS = 3;
const LONGEST_CODE = 72;
/** Not a chain, whose first call is seldom the one that matters. */
const CALL = /^(?![^]*\)\s*[?&]?\.)(?:await |defer |void )?([\w$@#.?:&>-]+)\([^]*\);?$/;

const code = (text: string): string => quoted(text, LONGEST_CODE);
const testsOf = ({ context, coveredBy = [] }: Miss): string[] => context?.tests ?? coveredBy;

/** By its own title, without those of its groups. The gap lists its whole id. */
function named(test: string): string {
  const name = nameIn(test).replace(/^.* > (?=.{12})|^[A-Z][^#]*#(?=\w)|^(\w+::)+/, '');
  return name.includes('`') ? quoted(name, Infinity) : `"${name.replace(/\s*\n\s*/g, ' ')}"`;
}

/** Such as "`>=` becomes `>` in `total >= 5000`". */
function changeInPlace(miss: Miss): string {
  const { origin, operator, original, replacement, context } = miss;
  const [, callee] = operator === 'delete-statement' ? (CALL.exec(original) ?? []) : [];
  if (callee) return `${code(callee)} is never called`;
  if (operator === 'sql-condition') return `${code(original)} holds for every row`;
  if (operator === 'drop-authorization') return `${code(original.replace(/,\s*$/, ''))} is removed`;
  if (operator === 'delete-guard') return `the guard ${code(original)} is deleted`;
  if (/^condition-/.test(operator)) return `${code(original)} is always ${replacement.trim().split(' ')[0]?.replace('(', '')}`;
  const around = origin === 'fake' || operator.startsWith('delete-') ? '' : (context?.text ?? '');
  const isOnlyAPiece = around.length > original.length + 1 && around.slice(0, LONGEST_CODE).includes(original);
  return describeChange(miss) + (isOnlyAPiece ? ` in ${code(around)}` : '');
}

function unreached({ context, file, function: name, original, origin, location }: Miss): string {
  if (context?.part === 'file') return `No test loads ${file}`;
  if (context?.guard) return `No test makes ${code(context.guard.text)} ${context.guard.holds}`;
  if (context?.part === 'function') return `No test calls ${quoted(context.text)}`;
  if (origin === 'fake' && name !== null) return `No test calls ${quoted(name)}`;
  return context ? `No test gets to ${code(context.text)}` : `No test runs line ${location.start.line}, at ${code(original)}`;
}

function nearestTestOf(miss: Miss): string {
  const [test] = testsOf(miss);
  return test === undefined ? '' : ` The nearest test is ${named(test)}.`;
}

function neededInput(miss: Miss): string {
  const { operator, original, context } = miss;
  const [test] = testsOf(miss);
  const nearestTest = nearestTestOf(miss);
  const [left, right] = context?.nearest ?? [];
  if (left && right && test !== undefined && left.value !== right.value) {
    const isFixed = ({ text }: typeof left): boolean => /^-?[\d.]|(^|\.)[A-Z][A-Z\d_]*$/.test(text);
    const [moving, fixed] = isFixed(left) ? [right, left] : [left, right];
    return isFixed(fixed)
      ? `No test has ${code(moving.text)} at exactly ${fixed.value}. The nearest is ${moving.value}, in ${named(test)}.`
      : `No test has ${code(left.text)} equal to ${code(right.text)}. The nearest has ${left.value} and ${right.value}, in ${named(test)}.`;
  }
  if (operator === 'boundary' && context?.part === 'clause')
    return `No test checks ${code(context.text)} where its two sides are equal.${nearestTest}`;
  if (/^condition-/.test(operator))
    return `No test depends on ${code(original)} being ${operator === 'condition-false'}.${nearestTest}`;
  return `No test has an input for which it matters if ${changeInPlace(miss)}.${nearestTest}`;
}

function messageOf(lead: Miss): string {
  const [test] = testsOf(lead);
  if (lead.reason) return `No test notices if ${changeInPlace(lead)}: ${lead.reason}.`;
  switch (kindOf(lead)) {
    case 'unreached':
      return `${unreached(lead)}.${nearestTestOf(lead)}`;
    case 'needs-input':
      return neededInput(lead);
    case 'needs-assertion':
      return test === undefined
        ? `No test notices if ${changeInPlace(lead)}.`
        : `${named(test)} still passes if ${changeInPlace(lead)}.`;
  }
}

function gapOf(group: Group): Gap {
  const [lead] = group;
  const { id, file, context, location } = lead;
  return {
    id: shortId('gap', id),
    file,
    function: context?.part === 'file' ? null : context?.part === 'function' ? context.text : lead.function,
    location: context?.location ?? location,
    kind: kindOf(lead),
    message: messageOf(lead),
    mutants: group.map((each) => each.id),
    tests: unique(group.flatMap(testsOf)).slice(0, MOST_TESTS),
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
