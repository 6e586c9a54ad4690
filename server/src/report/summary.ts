/** The two or three sentences at the head of a verdict. They are built from its measurements alone. */
import { groupBy, unique } from '../support/collections.ts';
import { countOutcomes, isAccident, isMissed, isUnexercisedProperty, OBJECTIONS_TO_A_CHANGE } from '../verdict/grading.ts';
import { CANNOT_AUDIT, type JudgedMutant, type Verdict } from '../verdict/verdict.ts';
import { gapsIn, placeOf, type ShownGap } from './gaps.ts';
import { count, describeCatch, listOf, quoted } from './wording.ts';

export type Tone = 'courteous' | 'plain';

const MOST_GUARDED_NAMED = 2;

/** A function, or the part of a file that is outside any. */
export interface FunctionTally {
  file: string;
  name: string | null;
  killed: number;
  missed: JudgedMutant[];
  pseudoTested: boolean;
  isGuarded: boolean;
}

/** Worst first. */
export function functionTalliesOf({ mutants, functions }: Verdict): FunctionTally[] {
  const judged = new Map(functions.map((each) => [`${each.file}\n${each.name}`, each]));
  return [...groupBy(mutants, (mutant) => `${mutant.file}\n${mutant.function}`)]
    .map(([key, own]): FunctionTally => {
      const { pseudoTested = false, protection } = judged.get(key) ?? {};
      const kills = own.filter(({ outcome }) => outcome === 'killed');
      return {
        file: own[0]?.file ?? '',
        name: own[0]?.function ?? null,
        killed: kills.length,
        missed: own.filter(isMissed),
        pseudoTested,
        isGuarded: protection === 'protective-within-measured-scope' && !kills.every(isAccident),
      };
    })
    .sort((a, b) => Number(b.pseudoTested) - Number(a.pseudoTested) || b.missed.length - a.missed.length || b.killed - a.killed);
}

export function summarise(verdict: Verdict, tone: Tone = 'courteous'): string {
  if (verdict.killRate === null) return '';
  const gaps = gapsIn(verdict);
  const gap = gaps[0] ? worstGap(gaps[0], gaps.length, verdict) : lesserGap(verdict);
  return inTone([describeStrengths(verdict), ...gap, ...unaudited(verdict)], gap.length > 0, tone);
}

/** For a report whose next lines give the grade and the gaps themselves. */
export function remarkOn(verdict: Verdict, tone: Tone = 'courteous'): string {
  const [worst, ...others] = gapsIn(verdict);
  if (!worst) return summarise(verdict, tone);
  const guarded = describeGuarded(verdict);
  const gap = `${others.length > 0 ? 'the worst' : 'the one'} gap is in ${subjectOf(worst)}.`;
  return inTone([guarded ? `${guarded}, but ${gap}` : gap, ...unaudited(verdict)], true, tone);
}

function inTone([opening = '', ...rest]: string[], isWanting: boolean, tone: Tone): string {
  if (tone === 'plain') return [opening.replace(/^[a-z]/, (letter) => letter.toUpperCase()), ...rest].join(' ');
  if (isWanting) return [`Sorry to be a bother: ${opening}`, ...rest].join(' ');
  return [`A pleasure to report: ${opening}`, ...rest, 'No gap was found.'].join(' ');
}

function subjectOf({ function: name, file }: ShownGap): string {
  return name === null ? file : quoted(name);
}

/** Such as "`parse` and `format` are well guarded". */
function describeGuarded(verdict: Verdict): string | undefined {
  const guarded = functionTalliesOf(verdict)
    .filter(({ isGuarded }) => isGuarded)
    .map(({ name }) => quoted(name ?? ''));
  const rest = guarded.length > MOST_GUARDED_NAMED ? [count(guarded.length - MOST_GUARDED_NAMED, 'more function')] : [];
  const names = listOf([...guarded.slice(0, MOST_GUARDED_NAMED), ...rest]);
  return guarded.length > 0 ? `${names} ${guarded.length === 1 ? 'is' : 'are'} well guarded` : undefined;
}

function describeStrengths(verdict: Verdict): string {
  const { mutants, reasons, notes } = verdict;
  const { killed } = countOutcomes(mutants);
  const accidents = mutants.filter(isAccident).length;
  const caught = describeCatch(mutants);
  if (killed > 0 && accidents === killed) return `${caught}, but only by crashing or hanging: no assertion objected.`;
  if ([...reasons, ...notes].some(({ code }) => code === 'guard-removed')) return `${caught}, but this change removes a guard.`;
  const guarded = describeGuarded(verdict);
  return guarded ? `${caught}, and ${guarded}.` : `${caught}.`;
}

function worstGap(gap: ShownGap, total: number, { proofs }: Verdict): string[] {
  const proof = proofs.find(({ id }) => id === gap.proofs[0]);
  return [
    `${total === 1 ? 'The one gap' : `The worst of ${count(total, 'gap')}`} is in ${subjectOf(gap)}, at ${placeOf(gap).replace(/:\d+$/, '')}.`,
    proof ? `The missing test is written and proven, ready for ${proof.file}.` : 'Its test is still to be written.',
  ];
}

function unaudited({ skipped }: Verdict): string[] {
  const names = skipped
    .filter(({ reason }) => reason.startsWith(CANNOT_AUDIT))
    .map(({ reason }) => reason.slice(CANNOT_AUDIT.length));
  const was = names.length === 1 ? 'was' : 'were';
  return names.length > 0 ? [`${count(names.length, 'source file')} in ${listOf(unique(names))} ${was} not audited.`] : [];
}

/** With no missed mutant, what else keeps the code from being fully guarded. */
function lesserGap({ tests, files, mutants, protection, reasons, notes }: Verdict): string[] {
  if ([...reasons, ...notes].some(({ code }) => code === 'guard-removed')) return ['Check that this is intended.'];
  if (reasons.some(({ code }) => OBJECTIONS_TO_A_CHANGE.includes(code))) return ['The change itself still needs a review.'];
  const [idle, unrun] = [tests.find(isUnexercisedProperty), files.find(({ uncoveredLines }) => uncoveredLines.length > 0)];
  if (idle) return [`The property ${quoted(idle.name)} in ${idle.file} was never exercised.`];
  if (unrun) return [`No test runs ${unrun.path}:${unrun.uncoveredLines[0]}.`];
  if (!mutants.some(({ cause }) => cause === 'assertion' || cause === 'unknown')) return ['Add assertions on the results.'];
  return protection === 'inconclusive' ? ['Some of the evidence could not be measured.'] : [];
}
