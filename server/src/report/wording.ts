/** The sentences that the terminal and the editor share. */
import { codeSpan } from '../syntax/fence.ts';
import { graded, decidedIn, countOutcomes } from '../verdict/grading.ts';
import {
  CANNOT_AUDIT,
  type JudgedMutant,
  type ListedMutant,
  type Outcome,
  type ShownWitness,
  type Verdict,
} from '../verdict/verdict.ts';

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
  return codeSpan(shortened(code.replace(/\s*\n\s*/g, ' ').trim(), longest));
}

/** No longer than `longest`, with its ellipsis. */
export function shortened(line: string, longest: number): string {
  return line.length > longest ? `${line.slice(0, longest - 1).toWellFormed()}…` : line;
}

/** Such as "`>=` becomes `>`". */
export function describeChange({ origin, operator, function: name, original, replacement }: ListedMutant): string {
  if (origin === 'fake') return `the body of ${quoted(name ?? '')} becomes ${quoted(replacement)}`;
  if (/^;?$/.test(replacement) || operator.startsWith('delete-')) return `${quoted(original)} is deleted`;
  // Two long texts are shown from near where they part.
  const same = original.split('').findIndex((unit, at) => unit !== replacement[at]);
  const from = (text: string): string =>
    same > LONGEST_QUOTE / 2 ? `…${text.slice(same - LONGEST_QUOTE / 4).toWellFormed()}` : text;
  return `${quoted(from(original))} becomes ${quoted(from(replacement))}`;
}

export function describeMiss(mutant: ListedMutant, outcome: Outcome): string {
  return outcome === 'uncovered'
    ? `No test runs this, so none notices if ${describeChange(mutant)}`
    : `No test notices if ${describeChange(mutant)}`;
}

/** Such as "return 5". A value with a backtick is set as code, so that no reader takes that for the start of some. */
function withValueKept(result: string): string {
  return result.includes('`')
    ? result.replace(/^(\w+ )?([^]*)$/, (_, verb = '', value: string) => verb + codeSpan(value))
    : result;
}

export function describeWitness({ call, ...results }: ShownWitness): string {
  const [today, mutated] = [withValueKept(results.today), withValueKept(results.mutated)];
  const shared = /^(return|be) /.exec(today)?.[0];
  const otherwise = shared && mutated.startsWith(shared) ? today.slice(shared.length) : today.replace(/^\w+/, '$&ing');
  return `${quoted(call, LONGEST_CALL)} would ${mutated} instead of ${otherwise}`;
}

export function describeCatch(mutants: JudgedMutant[]): string {
  const { killed, survived, uncovered } = countOutcomes(graded(mutants));
  return `the tests caught ${killed} of ${count(killed + survived + uncovered, 'planted fault')}`;
}

/** Such as "Partial, and not signed: 120 of 278 faults are decided, and the tests caught 80 of those." */
export function describePartialAudit({ mutants }: Pick<Verdict, 'mutants'>): string {
  const decided = decidedIn(mutants);
  const caught = decided > 0 ? `, and the tests caught ${countOutcomes(mutants).killed} of those` : '';
  return `Partial, and not signed: ${decided} of ${count(mutants.length, 'fault')} are decided${caught}.`;
}

/** Such as "cart.ts, lines 10-40", "3 files" or "the change since 1a2b3c4". */
export function describeScope({
  files,
  functions,
  since,
  shard,
}: Pick<Verdict, 'since' | 'shard'> & {
  files: Pick<Verdict['files'][number], 'path' | 'partial' | 'lines'>[];
  functions: { name: string }[];
}): string {
  const paths = describeFiles(files.map(({ path }) => path));
  const ranges = files
    .flatMap(({ lines = [] }) => lines)
    .map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  const part = shard ? `, shard ${shard.index} of ${shard.count}` : '';
  if (since) return `the change since ${since.slice(0, 7)}${paths && `, in ${paths}`}${part}`;
  if (ranges.length > 0) return `${paths}, lines ${ranges.join(', ')}${part}`;
  if (files.some(({ partial }) => partial)) return `${describeFiles(functions.map(({ name }) => name))}, in ${paths}${part}`;
  return paths + part;
}

/** Such as "a.ts and 2 more". */
export function describeFiles([first = '', ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : first;
}

/** What a reader would take to have been audited, but was not. With nothing audited, every skip. */
export function describeSkips({ skipped, files, since }: Verdict): string[] {
  return skipped
    .filter(({ reason }) => OMISSION.test(reason) || reason.startsWith(CANNOT_AUDIT) || (files.length === 0 && !since))
    .map(({ path, reason }) => `Skipped in ${path}: ${reason}.`);
}

/** Text from a project or its tests must not be able to steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (character) => (character === '\r' ? '' : '\uFFFD'));
}
