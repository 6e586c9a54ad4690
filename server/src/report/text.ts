/** The verdict as text, for a terminal: the grade, the worst gaps, what else there is to know, and the one next step. */
import picocolors from 'picocolors';
import { compareText, groupBy } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import { hasNoChange, isSuspect } from '../verdict/grading.ts';
import type { JudgedTest, Verdict } from '../verdict/verdict.ts';
import { describeFinding, seatRows } from './advice.ts';
import { describeTest, evidenceRows, lineRanges } from './evidence.ts';
import { gapsIn, isHarmless } from './gaps.ts';
import { type Colours, renderHeadline, renderReason, renderRows } from './parts.ts';
import { remarkOn, type Tone } from './summary.ts';
import { renderGaps } from './text-gaps.ts';
import { describeScope, count, describeSkips, printable } from './wording.ts';

const MOST_LINES_NAMED = 40;
const MOST_TESTS_NAMED = 3;
const MOST_SKIPS_NAMED = 3;

export interface TextOptions {
  colour: boolean;
  tone?: Tone | undefined;
  /** The audited sources, where they are at hand, to show whole lines. */
  sources: Map<string, Source>;
  /** Without it, the verdict on one file keeps to one screen. */
  verbose?: boolean | undefined;
  /** The last lines, in place of the usual next step. */
  nextStep?: string[] | undefined;
}

export function renderText(verdict: Verdict, { colour, tone, sources, verbose = false, nextStep }: TextOptions): string {
  if (hasNoChange(verdict))
    return `${printable([verdict.reasons[0]?.message, ...verdict.notes.map(({ message }) => `Note: ${message}`), ...describeSkips(verdict)].join('\n'))}\n`;
  const c = picocolors.createColors(colour);
  const sections = [
    opening(verdict, tone, c),
    renderGaps(gapsIn(verdict), { sources, verbose }, c),
    suspectTests(verdict, verbose, c),
    advice(verdict, c),
    verbose ? fileTable(verdict, c) : [],
    notes(verdict, verbose, c),
    renderRows(facts(verdict, verbose)),
    (nextStep ?? nextStepAfter(verdict)).map(printable),
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function opening(verdict: Verdict, tone: Tone | undefined, c: Colours): string[] {
  // The grade says that already.
  const reasons = verdict.reasons.filter(({ code }) => code !== 'under-the-bar');
  const remark = verdict.killRate === null ? [] : [printable(remarkOn(verdict, tone))];
  return [renderHeadline(verdict, c), ...reasons.flatMap((reason) => renderReason(reason, c)), ...remark];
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
function suspectTests({ tests }: Verdict, verbose: boolean, c: Colours): string[] {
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
    const lines = places
      .slice(0, verbose ? Infinity : Math.ceil(MOST_TESTS_NAMED / findings.size))
      .map(([place, [test = first, ...others]]) => {
        const cases = others.length > 0 ? c.dim(` (and ${count(others.length, 'more case')})`) : '';
        return `  ${c.cyan(printable(test.location ? place : test.file))} ${printable(test.name)}${cases}`;
      });
    const more =
      places.length > lines.length ? [c.dim(`  and ${places.length - lines.length} more; --verbose lists them all`)] : [];
    const finding = describeTest({ ...first, reached: undefined });
    const heading = own.length === 1 ? '1 test needs a look.' : `${own.length} tests need a look, each for the same reason.`;
    return [`${c.bold(heading)} ${finding}.`, ...lines, ...more];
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

function notes(verdict: Verdict, verbose: boolean, c: Colours): string[] {
  const skips = describeSkips(verdict);
  const named = verbose ? skips : skips.slice(0, MOST_SKIPS_NAMED);
  return [
    ...named,
    ...(skips.length > named.length
      ? [`And ${count(skips.length - named.length, 'more skip')}. See them with: corral list`]
      : []),
    ...(verdict.since ? [`Note: Only the lines that changed since ${verdict.since.slice(0, 12)} are graded.`] : []),
    ...(!verdict.since && verdict.files.some(({ partial }) => partial)
      ? [`Note: The audit took only ${describeScope(verdict)}.`]
      : []),
    ...verdict.notes.map(({ message }) => `Note: ${message}`),
    ...(verdict.run.jail === 'none' ? ['Note: The tests ran unjailed, in a copy of the project.'] : []),
  ].map((line) => c.dim(printable(line)));
}

function facts(verdict: Verdict, verbose: boolean): [string, string][] {
  const { proofs, provenMissed, provenance, killRate } = verdict;
  const rows = killRate === null ? [] : [...(verbose ? evidenceRows(verdict) : []), ...seatRows(verdict)];
  if (proofs.length > 0)
    rows.push(['Proven', `${count(proofs.length, 'new test catches', 'new tests catch')} ${provenMissed} of the missed faults`]);
  const reused = verdict.mutants.filter(({ cached }) => cached).length;
  if (reused > 0 && killRate !== null)
    rows.push([
      'Reused',
      `${reused} of ${count(verdict.mutants.length, 'outcome')}, from an earlier audit. The tests still pass.`,
    ]);
  if (provenance)
    rows.push(['Signed', provenance.time + (provenance.sequence === null ? '' : `, as record ${provenance.sequence}`)]);
  return rows;
}

/** A refusal has its fix in its reason, and a verdict with no gap needs none. */
function nextStepAfter(verdict: Verdict): string[] {
  const gaps = gapsIn(verdict);
  if (verdict.partial)
    return [
      'Next: audit again to go on from here. Meanwhile `corral show`, `check`, `prove` and `apply` work on what was found.',
    ];
  if (gaps.length === 0 && verdict.reasons.some(({ code }) => code === 'rules-loosened'))
    return ['Next: take that out of the change, or have a reviewer approve it and merge despite this verdict.'];
  if (verdict.killRate === null || gaps.length === 0) return [];
  if (verdict.proofs.length > 0)
    return ['Next: read the new tests with `corral apply --dry-run`. Without the flag, it adds them.'];
  if (gaps.every(isHarmless)) return ['Next: if you agree that these gaps are harmless, run `corral dismiss --harmless`.'];
  return ['Next: write a test for the first gap, and run `corral check` to see whether it closes it.'];
}
