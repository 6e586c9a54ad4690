/** The verdict as Markdown, for a pull request or a job summary. */
import picocolors from 'picocolors';
import { fenceFor, splitAtCode } from '../syntax/fence.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { JudgedMutant, Verdict } from '../verdict/verdict.ts';
import { seatRows } from './advice.ts';
import { diffOf } from './diff.ts';
import { describeTest, evidenceRows } from './evidence.ts';
import { describeOpinion, describePartProof, isHarmless, gapsIn, placeOf, type ShownGap } from './gaps.ts';
import { renderHeadline } from './parts.ts';
import { addedBy, describeProof } from './proofs.ts';
import { summarise } from './summary.ts';
import type { TextOptions } from './text.ts';
import { count, describeSkips, describeWitness, printable } from './wording.ts';

/** GitHub takes 65,536 characters in a comment. */
const ROOM_FOR_GAPS = 45_000;
const MOST_FAULTS = 3;
const MOST_LISTED = 20;

/** Entities keep markup, links and mentions from forming, in Markdown and in HTML alike. */
function plain(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>&|~#!$]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replace(/@|:(?=\/\/)|(?<=www)\./g, '$&&#8203;');
}

/** A sentence whose code stands in backticks. */
function prose(text: string): string {
  return splitAtCode(text)
    .map((part, index) => (index % 2 === 1 ? `<code>${plain(part)}</code>` : plain(part)))
    .join('');
}

function fenced(kind: string, lines: string[]): string {
  const text = printable(lines.join('\n'));
  const fence = fenceFor(text);
  return `${fence}${kind}\n${text}\n${fence}`;
}

function miss(mutant: JudgedMutant, sources: TextOptions['sources']): string[] {
  const { before, after } = diffOf(mutant, sources.get(mutant.file));
  return [
    `Line ${mutant.location.start.line}, ${mutant.outcome}${mutant.witness ? `: ${prose(describeWitness(mutant.witness))}` : ''}`,
    fenced('diff', [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)]),
  ];
}

function sectionOf(gap: ShownGap, { proofs }: Verdict, sources: TextOptions['sources']): string {
  const { members, message } = gap;
  const tests = proofs.filter(({ id }) => gap.proofs.includes(id));
  return [
    `<details><summary><code>${plain(placeOf(gap))}</code> ${prose(message)}</summary>`,
    ...(gap.opinion ? [prose(describeOpinion(gap.opinion))] : []),
    ...members.slice(0, MOST_FAULTS).flatMap((mutant) => miss(mutant, sources)),
    ...(members.length > MOST_FAULTS ? [`And ${count(members.length - MOST_FAULTS, 'more fault')}.`] : []),
    ...tests
      .slice(0, MOST_FAULTS)
      .flatMap((proof) => [
        `${plain(describeProof(proof))}, in <code>${plain(proof.file)}</code>, ${describePartProof(members) ?? 'is proven to catch it'}:`,
        fenced('', [addedBy(proof)]),
      ]),
    '</details>',
  ].join('\n\n');
}

function gapSections(verdict: Verdict, sources: TextOptions['sources']): string[] {
  const [gaps, sections] = [gapsIn(verdict), [] as string[]];
  let room = ROOM_FOR_GAPS;
  const firstHarmless = gaps.findIndex(isHarmless);
  for (const gap of gaps) {
    const section = sectionOf(gap, verdict, sources);
    if ((room -= section.length) < 0) break;
    sections.push(section);
  }
  const left = gaps.length - sections.length;
  if (firstHarmless !== -1 && firstHarmless < sections.length) {
    const folded = sections.splice(firstHarmless);
    const summary = `${count(folded.length, 'gap')} that a model thinks harmless. They still count in the grade.`;
    sections.push([`<details><summary>${summary}</summary>`, ...folded, '</details>'].join('\n\n'));
  }
  return gaps.length > 0
    ? ['### Gaps, worst first', ...sections, ...(left > 0 ? [`The HTML report has ${count(left, 'more gap')}.`] : [])]
    : [];
}

function list(title: string, items: string[]): string[] {
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return items.length > 0
    ? [`### ${title}`, [...items.slice(0, MOST_LISTED), ...more].map((item) => `- ${item}`).join('\n')]
    : [];
}

export function renderMarkdown(verdict: Verdict, { tone, sources }: Omit<TextOptions, 'colour'>): string {
  const { reasons, notes, tests, provenance, since, killRate } = verdict;
  const rows = killRate === null ? [] : [...evidenceRows(verdict), ...seatRows(verdict)];
  if (since) rows.push(['Scope', `what changed since ${since.slice(0, 12)}`]);
  if (provenance)
    rows.push(['Signed', `${provenance.time}${provenance.commit ? `, at commit ${provenance.commit.slice(0, 12)}` : ''}`]);
  const blocks = [
    `## Corral: ${renderHeadline(verdict, picocolors.createColors(false))}`,
    prose(summarise(verdict, tone)),
    ...gapSections(verdict, sources),
    ...list(
      'Why it is not certified',
      reasons.map(({ message }) => prose(message)),
    ),
    ['| Evidence | Measured |', '|---|---|', ...rows.map(([label, text]) => `| ${label} | ${plain(text)} |`)].join('\n'),
    ...list(
      'Tests to look at',
      tests.filter(isSuspect).map((test) => `<code>${plain(test.name)}</code> in ${plain(test.file)}: ${describeTest(test)}.`),
    ),
    ...list('Notes', [...describeSkips(verdict), ...notes.map(({ message }) => message)].map(prose)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
