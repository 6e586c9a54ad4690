/** The verdict as text, for a terminal. */
import picocolors from 'picocolors';
import type { Source } from '../syntax/source.ts';
import { groupBy } from '../verdict/collections.ts';
import { countCauses, countOutcomes, isMissed, percent } from '../verdict/grading.ts';
import type { JudgedMutant, Reason, Verdict } from '../verdict/verdict.ts';
import { diffOf } from './diff.ts';
import { count, describeFunction, describeWitness, printable } from './wording.ts';

type Colours = ReturnType<typeof picocolors.createColors>;

const MOST_OUTPUT_LINES = 40;
const STATUS = {
  certified: ['Certified', 'green'],
  'needs-review': ['Needs review', 'yellow'],
  inconclusive: ['Inconclusive', 'red'],
} as const;

export interface TextOptions {
  colour: boolean;
  /** The audited sources, where they are at hand, to show whole lines. */
  sources: Map<string, Source>;
}

export function renderText(verdict: Verdict, { colour, sources }: TextOptions): string {
  const c = picocolors.createColors(colour);
  const sections = [
    ...[...groupBy(verdict.mutants, ({ file }) => file)].flatMap(([file, mutants]) =>
      missesIn(file, mutants, sources.get(file), c),
    ),
    notes(verdict, c),
    conclusion(verdict, c),
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function missesIn(file: string, mutants: JudgedMutant[], source: Source | undefined, c: Colours): string[][] {
  if (mutants.every(({ outcome }) => outcome === 'uncovered'))
    return [[c.bold(`${printable(file)}: no test reaches any of its ${count(mutants.length, 'planted fault')}`)]];
  return [...groupBy(mutants, (mutant) => mutant.function)].map(([name, own]) => {
    const missed = own.filter(isMissed);
    if (missed.length === 0) return [];
    const measured = missed.length + countOutcomes(own).killed;
    const head = describeFunction(name ?? file, missed.length, measured);
    return [c.bold(printable(head)), ...missed.flatMap((mutant) => miss(mutant, source, c))];
  });
}

function miss(mutant: JudgedMutant, source: Source | undefined, c: Colours): string[] {
  const { file, location, outcome, operator, id, witness, unproven } = mutant;
  const { before, after } = diffOf(mutant, source);
  return [
    `  ${c.cyan(`${printable(file)}:${location.start.line}:${location.start.column}`)} ${c.yellow(outcome)} ${c.dim(`${operator} ${id}`)}`,
    ...before.map((line) => c.red(`    - ${printable(line)}`)),
    ...after.map((line) => c.green(`    + ${printable(line)}`)),
    ...(witness
      ? [`    ${printable(describeWitness(witness))}`]
      : unproven
        ? [c.dim(`    No proof: ${printable(unproven)}.`)]
        : []),
  ];
}

function notes(verdict: Verdict, c: Colours): string[] {
  const partly = verdict.skipped.filter(
    ({ path }) => verdict.files.length === 0 || verdict.files.some((file) => file.path === path),
  );
  return [
    ...partly.slice(0, 20).map(({ path, reason }) => `Skipped in ${path}: ${reason}.`),
    ...verdict.notes.map(({ message }) => `Note: ${message}`),
    ...(verdict.run.jail === 'none' ? ['Note: The tests ran unjailed, in a copy of the project.'] : []),
  ].map((line) => c.dim(printable(line)));
}

function conclusion(verdict: Verdict, c: Colours): string[] {
  const [word, tint] = STATUS[verdict.status];
  const head = c.bold(c[tint](word));
  const reasons = verdict.reasons.flatMap((reason) => renderReason(reason, c));
  if (verdict.killRate === null) return [`${head}: nothing was graded.`, ...reasons];
  const { killed, survived, uncovered, ...others } = countOutcomes(verdict.mutants);
  const listOf = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .filter(([, number]) => number > 0)
      .map(([name, number]) => `${number} ${name}`)
      .join(', ') || 'none';
  const uncounted = listOf(others);
  return [
    `${head}: the tests caught ${killed} of ${count(killed + survived + uncovered, 'planted fault')} (${percent(verdict.killRate)}; the bar is ${percent(verdict.minKillRate)}).`,
    `  Kills by cause  ${listOf(countCauses(verdict.mutants))}`,
    `  Missed          ${listOf({ survived, uncovered })}`,
    ...(uncounted === 'none' ? [] : [`  Not counted     ${uncounted}`]),
    ...(verdict.proofs.length > 0
      ? [
          `  Proven          ${verdict.provenMissed} missed, by ${count(verdict.proofs.length, 'new test')}. Read them with: corral apply --dry-run`,
        ]
      : []),
    `  Protection      ${verdict.protection}`,
    ...reasons,
  ];
}

export function renderReason({ message, output }: Pick<Reason, 'message' | 'output'>, c: Colours): string[] {
  const lines = printable(output ?? '')
    .split('\n')
    .filter((line) => line.trim() !== '');
  const half = MOST_OUTPUT_LINES / 2;
  const shown = lines.length > MOST_OUTPUT_LINES ? [...lines.slice(0, half), '…', ...lines.slice(-half)] : lines;
  const [cause = '', ...fix] = printable(message).split('\n');
  return [cause, ...shown.map((line) => c.dim(`  | ${line}`)), ...fix];
}
