/** The verdict as text, for a terminal. */
import picocolors from 'picocolors';
import type { Source } from '../syntax/source.ts';
import { compareText, groupBy } from '../support/collections.ts';
import { countOutcomes, hasNoChange, isMissed, isSuspect } from '../verdict/grading.ts';
import type { JudgedMutant, JudgedTest, Verdict } from '../verdict/verdict.ts';
import { describeFinding, seatRows } from './advice.ts';
import { diffOf } from './diff.ts';
import { describeFakes, describeTest, evidenceRows, lineRanges } from './evidence.ts';
import { type Colours, renderHeadline, renderReason, renderRows } from './parts.ts';
import { summarise, type Tone } from './summary.ts';
import { count, describeFunction, describeSkips, describeWitness, printable } from './wording.ts';

const MOST_LINES_NAMED = 40;
const MOST_TESTS_NAMED = 20;
const MOST_SKIPS_NAMED = 20;

export interface TextOptions {
  colour: boolean;
  tone?: Tone | undefined;
  /** The audited sources, where they are at hand, to show whole lines. */
  sources: Map<string, Source>;
}

export function renderText(verdict: Verdict, { colour, tone, sources }: TextOptions): string {
  if (hasNoChange(verdict)) return `${printable([verdict.reasons[0]?.message, ...describeSkips(verdict)].join('\n'))}\n`;
  const c = picocolors.createColors(colour);
  const sections = [
    ...[...groupBy(verdict.mutants, ({ file }) => file)].flatMap(([file, mutants]) =>
      missesIn(file, mutants, verdict, sources.get(file), c),
    ),
    fileTable(verdict, c),
    suspectTests(verdict, c),
    advice(verdict, c),
    notes(verdict, c),
    verdict.killRate === null ? [] : [printable(summarise(verdict, tone))],
    conclusion(verdict, c),
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function missesIn(
  file: string,
  mutants: JudgedMutant[],
  { functions }: Verdict,
  source: Source | undefined,
  c: Colours,
): string[][] {
  if (mutants.every(({ outcome }) => outcome === 'uncovered'))
    return [[c.bold(`${printable(file)}: no test reaches any of its ${count(mutants.length, 'planted fault')}`)]];
  return [...groupBy(mutants, (mutant) => mutant.function)].map(([name, own]) => {
    const missed = own.filter(isMissed);
    if (missed.length === 0) return [];
    const measured = missed.length + countOutcomes(own).killed;
    const head = describeFunction(name ?? file, missed.length, measured);
    const judged = functions.find((each) => each.file === file && each.name === name);
    const fakes = judged && describeFakes(judged);
    return [c.bold(printable(head)), ...(fakes ? [`  ${fakes}.`] : []), ...missed.flatMap((mutant) => miss(mutant, source, c))];
  });
}

function miss(mutant: JudgedMutant, source: Source | undefined, c: Colours): string[] {
  const { file, location, outcome, operator, id, witness, unproven, breaks } = mutant;
  const { before, after } = diffOf(mutant, source);
  return [
    `  ${c.cyan(`${printable(file)}:${location.start.line}:${location.start.column}`)} ${c.yellow(outcome)} ${c.dim(printable(`${operator} ${id}`))}`,
    ...before.map((line) => c.red(`    - ${printable(line)}`)),
    ...after.map((line) => c.green(`    + ${printable(line)}`)),
    ...(breaks ? [c.dim(`    The model says: ${printable(breaks.replace(/\s+/g, ' '))}`)] : []),
    ...(witness
      ? [`    ${printable(describeWitness(witness))}`]
      : unproven
        ? [c.dim(`    No proof: ${printable(unproven)}.`)]
        : []),
  ];
}

function fileTable({ files, killRate }: Verdict, c: Colours): string[] {
  const judged = files.filter(({ executableLines }) => executableLines !== 0);
  if (killRate === null || (judged.length < 2 && !judged[0]?.uncoveredLines.length)) return [];
  const width = Math.max(...judged.map(({ path }) => path.length));
  const rows = judged.map(({ path, protection, uncoveredLines }) => {
    const more = uncoveredLines.length > MOST_LINES_NAMED ? ', …' : '';
    const unrun =
      uncoveredLines.length > 0 ? `; lines that never ran: ${lineRanges(uncoveredLines.slice(0, MOST_LINES_NAMED))}${more}` : '';
    return `  ${c.cyan(printable(path).padEnd(width))}  ${protection}${unrun}`;
  });
  return [c.bold('Protection of each file'), ...rows];
}

function byPlace(a: JudgedTest, b: JudgedTest): number {
  return compareText(a.file, b.file) || (a.location?.start.line ?? 0) - (b.location?.start.line ?? 0);
}

/** Tests with the same finding go under one heading. */
function suspectTests({ tests }: Verdict, c: Colours): string[] {
  const findings = groupBy(
    tests.filter(isSuspect).sort(byPlace),
    (test) => `${test.strength} ${test.why} ${test.passesWithFakes}`,
  );
  return [...findings.values()].flatMap((own) => {
    const [first] = own;
    if (!first) return [];
    const places = [
      ...groupBy(own, ({ id, file, location }) => (location ? `${file}:${location.start.line}:${location.start.column}` : id)),
    ];
    const lines = places.slice(0, MOST_TESTS_NAMED).map(([place, [test = first, ...others]]) => {
      const cases = others.length > 0 ? c.dim(` (and ${count(others.length, 'more case')})`) : '';
      return `  ${c.cyan(printable(test.location ? place : test.file))} ${printable(test.name)}${cases}`;
    });
    const more = places.length > lines.length ? [c.dim(`  and ${places.length - lines.length} more; --json lists them all`)] : [];
    const finding = describeTest({ ...first, reached: undefined }).replace(/^./, (letter) => letter.toLowerCase());
    return [c.bold(`${own.length === 1 ? 'For 1 test' : `For each of ${own.length} tests`}, ${finding}`), ...lines, ...more];
  });
}

function advice({ critique: { findings }, producedBy }: Verdict, c: Colours): string[] {
  const lines = findings.flatMap((finding) => {
    const { file, location, name } = finding;
    return [
      `  ${c.cyan(printable(`${file}:${location.start.line}:${location.start.column}`))} ${printable(name)}`,
      `    ${printable(describeFinding(finding))}`,
    ];
  });
  return lines.length > 0
    ? [c.bold(printable(`Advice from ${producedBy['test-critic']?.model}, which changes no grade`)), ...lines]
    : [];
}

function notes(verdict: Verdict, c: Colours): string[] {
  const skips = describeSkips(verdict);
  return [
    ...skips.slice(0, MOST_SKIPS_NAMED),
    ...(skips.length > MOST_SKIPS_NAMED ? [`And ${skips.length - MOST_SKIPS_NAMED} more skips. See them with: corral list`] : []),
    ...(verdict.since
      ? [`Note: Only what changed since ${verdict.since.slice(0, 12)}, or is reached by a changed test, was audited.`]
      : []),
    ...verdict.files
      .filter(({ partial }) => partial && !verdict.since)
      .map(
        ({ path }) =>
          `Note: Of ${path}, only these were audited: ${verdict.functions.flatMap(({ file, name }) => (file === path ? name : [])).join(', ')}.`,
      ),
    ...verdict.notes.map(({ message }) => `Note: ${message}`),
    ...(verdict.run.jail === 'none' ? ['Note: The tests ran unjailed, in a copy of the project.'] : []),
  ].map((line) => c.dim(printable(line)));
}

function conclusion(verdict: Verdict, c: Colours): string[] {
  const { proofs, provenMissed, provenance, killRate, reasons } = verdict;
  const rows = killRate === null ? [] : [...evidenceRows(verdict), ...seatRows(verdict)];
  if (proofs.length > 0)
    rows.push([
      'Proven',
      `${provenMissed} missed, by ${count(proofs.length, 'new test')}. Read them with: corral apply --dry-run`,
    ]);
  if (provenance)
    rows.push(['Signed', provenance.time + (provenance.sequence === null ? '' : `, as record ${provenance.sequence}`)]);
  return [renderHeadline(verdict, c), ...renderRows(rows), ...reasons.flatMap((reason) => renderReason(reason, c))];
}
