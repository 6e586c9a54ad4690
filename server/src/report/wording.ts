/** The sentences that the terminal and the editor share. */
import { countOutcomes } from '../verdict/grading.ts';
import type { JudgedMutant, ListedMutant, Outcome, ShownWitness, Verdict } from '../verdict/verdict.ts';

const LONGEST_QUOTE = 48;
const LONGEST_CALL = 160;
/** The reasons for a skip that no rule intends. */
const OMISSION = /^(larger than|nested more|lines? \d|no .* tests were|not UTF-8|not a regular)/;

export const STATUS_WORDS: Record<Verdict['status'], string> = {
  certified: 'Certified',
  'needs-review': 'Needs review',
  inconclusive: 'Inconclusive',
};

/** Leads a miss that has yet to be confirmed, or to meet more tests. */
export const PROVISIONAL = 'Provisional: ';

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
}

/** Such as "a, b and c". */
export function listOf(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

/** Code on one line, in backticks. */
export function quoted(code: string, longest = LONGEST_QUOTE): string {
  const line = code.replace(/\s*\n\s*/g, ' ').trim();
  return `\`${line.length > longest ? `${line.slice(0, longest - 1).toWellFormed()}…` : line}\``;
}

/** Such as "`>=` becomes `>`". */
export function describeChange({ origin, function: name, original, replacement }: ListedMutant): string {
  if (origin === 'fake') return `the body of \`${name}\` becomes ${quoted(replacement)}`;
  return /^;?$/.test(replacement) ? `${quoted(original)} is deleted` : `${quoted(original)} becomes ${quoted(replacement)}`;
}

export function describeMiss(mutant: ListedMutant, outcome: Outcome): string {
  return outcome === 'uncovered'
    ? `No test runs this, so none notices if ${describeChange(mutant)}`
    : `No test notices if ${describeChange(mutant)}`;
}

export function describeWitness({ call, today, mutated }: ShownWitness): string {
  return `${quoted(call, LONGEST_CALL)} would ${mutated} instead of ${today.startsWith('return ') && mutated.startsWith('return ') ? today.slice('return '.length) : today.replace(/^\w+/, '$&ing')}`;
}

export function describeFunction(name: string, missed: number, measured: number): string {
  return `${missed} of ${count(measured, 'planted fault')} in \`${name}\` went unnoticed`;
}

export function describeCatch(mutants: JudgedMutant[]): string {
  const { killed, survived, uncovered } = countOutcomes(mutants);
  return `the tests caught ${killed} of ${count(killed + survived + uncovered, 'planted fault')}`;
}

/** Such as "a.ts and 2 more". */
export function describeFiles([first = '', ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : first;
}

/** What a reader would take to have been audited, but was not. With nothing audited, every skip. */
export function describeSkips({ skipped, files, since }: Verdict): string[] {
  return skipped
    .filter(({ reason }) => OMISSION.test(reason) || (files.length === 0 && !since))
    .map(({ path, reason }) => `Skipped in ${path}: ${reason}.`);
}

/** Text from a project or its tests must not be able to steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (character) => (character === '\r' ? '' : '\uFFFD'));
}
