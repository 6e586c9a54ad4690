/** Turns what an experiment showed under a mutant into the assertions that would tell the two apart. */
import type { Fact, Style, WrittenCheck } from '../../languages/growing.ts';
import type { Proving } from '../../languages/proving.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { type Surroundings, topicOf } from '../../trial/surroundings.ts';
import { childrenOf, type Value } from '../../verdict/values.ts';
import type { ShownWitness } from '../../verdict/verdict.ts';
import type { ProofContext } from '../context.ts';
import { type Experiment, subjectsAt } from './experiment.ts';
import { checksOnError, costOfFact, factsTelling, holds, valueAt } from './facts.ts';
import type { GrowingLanguage } from './host.ts';
import type { Run, Traced } from './lab.ts';
import { RESULT, type Sightings, valueIn } from './sightings.ts';

/** Steps that follow the first one to differ seldom show it better. */
const MOST_STEPS = 3;
/** A handler's result is what it writes to its response, which has one of these names. */
const RESPONSE = /^(w|rec|rr|res|resp|recorder)$|response$/;

export interface Finding {
  step: number;
  fact: Fact;
  /** Its subject is what the step's own call gives. */
  isResult: boolean;
  written: WrittenCheck;
  witness: ShownWitness;
  cost: number;
}

export interface Judging {
  language: GrowingLanguage;
  styleOf: (experiment: Experiment) => Style;
  /** Tells the fields that only the types keep private. */
  isHidden: (field: string) => boolean;
  /** The words that a test of a mutant would have in its name. */
  topicOf: (mutant: Mutant) => string;
  /** For a mutant in code that no test gets into, the condition that keeps them out. */
  guardOf: (mutant: Mutant) => string | undefined;
}

export function judgingIn(
  { sources, step, trial }: ProofContext,
  language: GrowingLanguage,
  surroundings: Map<Mutant, Surroundings>,
): Judging {
  const declared = sources.flatMap(({ source }) => [...source.text.matchAll(/\b(?:private|protected) +(?:readonly +)?(\w+)/g)]);
  const hidden = new Set(declared.map(([, name]) => name));
  const [{ framework }, { root }] = [step.runner, trial.jail];
  return {
    language,
    styleOf: ({ origin, test }) => ({ file: origin.file, host: test.whole.text, framework, sources, root }),
    isHidden: (field) => hidden.has(field),
    topicOf: (mutant) => {
      const { part, file } = surroundings.get(mutant) ?? {};
      return part && file ? topicOf(mutant, part, file) : '';
    },
    guardOf: (mutant) => {
      const { part, file } = surroundings.get(mutant) ?? {};
      return part?.guard && file?.source.slice(part.guard);
    },
  };
}

/** The step in which something was thrown. */
function throwingStep({ experiment }: Traced, { thrown }: Sightings): number {
  return thrown ? experiment.test.steps.findIndex(({ acts }, index) => acts && index > thrown.after) : -1;
}

function witnessOf(
  { path, check }: Fact,
  { actual }: WrittenCheck,
  mutated: Value | undefined,
  thrown: Value | undefined,
  { show }: Proving,
): ShownWitness {
  const theirs = valueAt(mutated, path);
  const otherwise = thrown
    ? `throw ${show(thrown)}`
    : check.kind === 'throws'
      ? 'return'
      : theirs
        ? `be ${show(theirs)}`
        : 'be missing';
  const part = 'key' in check ? JSON.stringify(check.key) : 'value' in check ? show(check.value) : '';
  const [today, mutatedText]: [string, string] =
    'error' in check
      ? [`${check.kind === 'throws' ? 'throw' : 'be'} ${show(check.error)}`, otherwise]
      : check.kind === 'length'
        ? [`hold ${check.count}`, `hold ${theirs ? childrenOf(theirs).length : 0} items`]
        : check.kind === 'equals'
          ? [`be ${part}`, otherwise]
          : check.kind === 'has'
            ? ['hold it', `lack ${part}`]
            : ['lack it', `hold ${part}`];
  return { call: actual, today, mutated: mutatedText };
}

/** Cheapest first. None if the mutant only crashes: that says nothing of behaviour. */
export function findingsIn(
  traced: Traced,
  mutated: Run,
  { language, styleOf, isHidden }: Judging,
  unchanged?: Traced,
): Finding[] {
  const { experiment, sightings: today, again } = traced;
  if (!again) return [];
  const [failsAt, theyFailAt] = [throwingStep(traced, today), throwingStep(traced, mutated.sightings)];
  const theirError =
    mutated.sightings.crashed || mutated.sightings.thrown?.error.t !== 'error' ? undefined : mutated.sightings.thrown.error;
  const [findings, style] = [new Array<Finding>(), styleOf(experiment)];
  const consider = (step: number, fact: Fact, isResult: boolean, theirs: Value | undefined, extra: number): void => {
    const written = language.growing.write(fact, style);
    if (!written || written.text.includes(style.root) || heldBefore(fact)) return;
    const witness = witnessOf(fact, written, theirs, step === theyFailAt ? theirError : undefined, language.proving);
    findings.push({
      step,
      fact,
      isResult,
      written,
      witness,
      cost: costOfFact(fact, written.text.replace(fact.subject, '')) + extra + 0.02 * step,
    });
  };

  // A changed test should show what the change does.
  const heldBefore = (fact: Fact): boolean =>
    experiment.change !== undefined &&
    unchanged !== undefined &&
    unchanged.experiment.test.steps.some((step, index) =>
      unchanged.sightings
        .at(index, subjectsAt(unchanged.experiment, step, language).indexOf(fact.subject))
        .some((text) => holds(fact, valueIn(text))),
    );

  for (const [index, step] of experiment.test.steps.entries()) {
    const isCutShort = index === theyFailAt;
    if (new Set(findings.map((each) => each.step)).size === MOST_STEPS || (isCutShort && !theirError)) break;
    if (index === failsAt) {
      const [error, subject] = [today.thrown?.error, step.action?.text];
      if (error?.t !== 'error' || subject === undefined || experiment.kind === 'host') break;
      const theirs = isCutShort ? theirError : undefined;
      for (const check of checksOnError('throws', error, theirs))
        if (holds({ path: [], check }, again.sightings.thrown?.error) && !holds({ path: [], check }, theirs))
          consider(index, { subject, path: [], found: error, check }, true, undefined, 0);
      break;
    }
    const subjects = [...subjectsAt(experiment, step, language).entries(), [RESULT, step.action?.text ?? ''] as const];
    for (const [at, subject] of step.acts ? subjects : []) {
      const [ours, theirs] = [today.at(index, at), mutated.sightings.at(index, at)];
      const isOwn = at === RESULT || step.bound.some(({ text }) => subject.startsWith(text));
      // Reading a large object is slow, and of one that is not the step's own only the mocks are of use.
      if (!isOwn && !RESPONSE.test(subject) && !ours.some((text) => text.includes('"mock"'))) continue;
      const visit = ours.findIndex((text, each) => text !== theirs[each]);
      if (visit === -1 || (theirs[visit] === undefined && !(isCutShort && isOwn)) || again.sightings.at(index, at).length === 0)
        continue;
      const [value, other] = [ours, theirs]
        .map((texts) => texts[visit])
        .map((text) => (text === undefined ? undefined : valueIn(text)));
      const steady = [...new Set([...ours, ...again.sightings.at(index, at)])].map(valueIn);
      // A result with no name has to be given one, or its call made again.
      const awkwardness = at === RESULT && experiment.kind === 'host' ? 0.8 : isOwn ? 0 : 0.2;
      // What else a test could see, such as a fixture's state, is seldom what it is about.
      const isWorthChecking = (fact: Omit<Fact, 'subject'>): boolean =>
        isOwn || RESPONSE.test(subject) || fact.path.some(({ of }) => of.t === 'mock');
      for (const fact of value ? factsTelling(value, steady.at(-1), other, isHidden) : [])
        if (isWorthChecking(fact) && steady.every((each) => holds(fact, each)))
          consider(index, { ...fact, subject }, at === RESULT, other, awkwardness + Number(isCutShort));
    }
    if (isCutShort) break;
  }
  return findings.sort((a, b) => a.cost - b.cost);
}
