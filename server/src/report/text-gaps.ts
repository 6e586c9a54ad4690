/** The gaps of a text verdict: the worst in full, the next in a line each, and with `--verbose` every fault of all. */
import { without } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import type { JudgedMutant } from '../verdict/verdict.ts';
import { diffOf } from './diff.ts';
import { describeFakes } from './evidence.ts';
import { messageOfGap, describePartProof, describeOpinion, isHarmless, placeOf, type ShownGap } from './gaps.ts';
import type { Colours } from './parts.ts';
import { count, describeWitness, printable } from './wording.ts';

const [MOST_IN_FULL, MOST_LISTED] = [4, 8];

function diff(mutant: JudgedMutant, source: Source | undefined, most: number, c: Colours): string[] {
  const { before, after } = diffOf(mutant, source);
  const cut = (lines: string[]): string[] =>
    lines.slice(0, most).map((line, at) => printable(line) + (at === most - 1 && lines.length > most ? ' …' : ''));
  return [...cut(before).map((line) => c.red(`    - ${line}`)), ...cut(after).map((line) => c.green(`    + ${line}`))];
}

function fault(mutant: JudgedMutant, source: Source | undefined, c: Colours): string[] {
  const { file, location, outcome, operator, id, witness, unproven, breaks } = mutant;
  return [
    `  ${c.cyan(`${printable(file)}:${location.start.line}:${location.start.column}`)} ${c.yellow(mutant.provisional ? `${mutant.provisional} so far` : outcome)} ${c.dim(printable(`${operator} ${id}`))}`,
    ...diff(mutant, source, Infinity, c),
    ...(breaks ? [c.dim(`    The model says: ${printable(breaks.replace(/\s+/g, ' '))}`)] : []),
    ...(witness
      ? [`    ${printable(describeWitness(witness))}`]
      : unproven
        ? [c.dim(`    No proof: ${printable(unproven)}.`)]
        : []),
  ];
}

function heading(gap: ShownGap, c: Colours): string[] {
  const fakes = gap.faked && describeFakes(gap.faked);
  const part = describePartProof(gap.members);
  const proven = part ? `a proof ${part}` : 'proven';
  const facts = [
    count(gap.members.length, 'fault'),
    ...(gap.proofs.length > 0 ? [proven] : []),
    ...(gap.lead.outsideChange ? ['caught before this change'] : []),
    `gap ${gap.id}`,
  ];
  return [
    `${c.cyan(printable(placeOf(gap)))} ${c.yellow(gap.kind)} ${c.dim(printable(facts.join(', ')))}`,
    `  ${printable(messageOfGap(gap))}${fakes ? ` ${fakes}.` : ''}`,
    ...(gap.opinion ? [c.dim(`  ${printable(describeOpinion(gap.opinion))}`)] : []),
  ];
}

/** The diff of a fault in code that never runs says nothing that its sentence does not. */
function inBrief(gap: ShownGap, source: Source | undefined, c: Colours): string[] {
  const { lead, kind } = gap;
  if (lead.witness)
    return [
      ...heading(gap, c),
      `  With ${kind === 'unreached' ? 'one' : 'that'} fault, ${printable(describeWitness(lead.witness))}.`,
    ];
  return [...heading(gap, c), ...(kind === 'unreached' ? [] : diff(lead, source, 1, c))];
}

export function renderGaps(
  gaps: ShownGap[],
  { sources, verbose }: { sources: Map<string, Source>; verbose: boolean },
  c: Colours,
): string[] {
  if (gaps.length === 0) return [];
  const title = c.bold(gaps.length === 1 ? '1 gap' : `${count(gaps.length, 'gap')}, worst first`);
  if (verbose)
    return [
      title,
      ...gaps.flatMap((gap) => ['', ...heading(gap, c), ...gap.members.flatMap((each) => fault(each, sources.get(gap.file), c))]),
    ];
  const harmless = gaps.filter(isHarmless);
  const others = without(gaps, harmless);
  const left = others.length - MOST_LISTED;
  const folded = `${count(harmless.length, 'gap is', 'gaps are')} harmless in the opinion of ${harmless[0]?.opinion?.by}, and still counted. Read why with: corral show --verbose. If you agree: corral dismiss --harmless`;
  return [
    title,
    ...others.slice(0, MOST_IN_FULL).flatMap((gap) => inBrief(gap, sources.get(gap.file), c)),
    ...others
      .slice(MOST_IN_FULL, MOST_LISTED)
      .map(
        (gap) =>
          `${c.cyan(printable(placeOf(gap)))} ${printable([messageOfGap(gap), gap.opinion && describeOpinion(gap.opinion)].filter(Boolean).join(' '))} ${c.dim(`(gap ${gap.id})`)}`,
      ),
    ...(left > 0 ? [c.dim(`And ${count(left, 'more gap')}. See all with: corral show --verbose`)] : []),
    ...(harmless.length > 0 ? [c.dim(printable(folded))] : []),
  ];
}
