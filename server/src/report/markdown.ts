/** The verdict as Markdown, for a pull request or a job summary: the grade and the worst gaps, with all else folded away. */
import { extname } from 'node:path';
import picocolors from 'picocolors';
import { sum, without } from '../support/collections.ts';
import { fenceFor } from '../syntax/fence.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { Proof, Verdict } from '../verdict/verdict.ts';
import { seatRows } from './advice.ts';
import { plainDiff } from './diff.ts';
import { code, prose, plain } from './escaping.ts';
import { evidenceRows, describeTest } from './evidence.ts';
import { type ShownGap, describeGap, describePartProof, gapsIn, isHarmless } from './gaps.ts';
import { renderHeadline } from './parts.ts';
import { addedBy, describeProof, withItsImports } from './proofs.ts';
import type { TextOptions } from './text.ts';
import { printable, describeScope, describeSkips, count } from './wording.ts';

const MOST_IN_FULL = 5;
/** GitHub takes 65,536 characters in a comment. These are for the tests that are shown, and for each folded list. */
const ROOM = { tests: 24_000, list: 9000 };

type Sources = TextOptions['sources'];

function fenced(kind: string, text: string): string {
  const shown = printable(text);
  const fence = fenceFor(shown);
  return `${fence}${kind}\n${shown}\n${fence}`;
}

function folded(summary: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`<details><summary>${summary}</summary>`, ...blocks, '</details>'] : [];
}

function list(items: string[]): string[] {
  let room = ROOM.list;
  const shown = items.filter((item) => (room -= item.length) >= 0);
  const more = items.length > shown.length ? [`and ${items.length - shown.length} more`] : [];
  return items.length > 0 ? [[...shown, ...more].map((item) => `- ${item}`).join('\n')] : [];
}

function lineOf(gap: ShownGap): string {
  const before = gap.lead.outsideChange ? ' The tests caught this before the change.' : '';
  return `${code(`${gap.file}:${gap.spot.start.line}`)} ${prose(describeGap(gap, gap.lead))}${before}`;
}

function inFull(gap: ShownGap, proofs: Proof[], sources: Sources): string[] {
  const tests = proofs.filter(({ id }) => gap.proofs.includes(id));
  const fitting = sum(tests.map((proof) => addedBy(proof).length)) <= ROOM.tests / MOST_IN_FULL;
  const claim = describePartProof(gap.members) ?? 'is proven to catch it';
  const toCopy = (proof: Proof): string[] => [
    `${plain(describeProof(proof))}, in ${code(proof.file)}, ${claim}:`,
    fenced(extname(proof.file).replace(/\W/g, ''), withItsImports(proof)),
  ];
  return [
    `**${lineOf(gap).replace('</code>', '</code>**')}`,
    ...(gap.kind === 'unreached' ? [] : [fenced('diff', plainDiff(gap.lead, sources.get(gap.file)))]),
    ...(fitting ? tests.flatMap(toCopy) : ['Its test is too long to show here. Write it with <code>corral apply</code>.']),
  ];
}

function evidence(verdict: Verdict): string[] {
  const { tests, notes, provenance, killRate } = verdict;
  const rows = killRate === null ? [] : [...evidenceRows(verdict), ...seatRows(verdict)];
  if (verdict.files.length > 0) rows.push(['Scope', describeScope(verdict)]);
  if (provenance)
    rows.push(['Signed', `${provenance.time}${provenance.commit ? `, at commit ${provenance.commit.slice(0, 12)}` : ''}`]);
  return [
    ['| Evidence | Measured |', '|---|---|', ...rows.map(([label, text]) => `| ${label} | ${plain(text)} |`)].join('\n'),
    ...list([...describeSkips(verdict), ...notes.map(({ message }) => message)].map(prose)),
    ...list(tests.filter(isSuspect).map((test) => `${code(test.name)} in ${plain(test.file)}: ${describeTest(test)}.`)),
  ];
}

export function renderMarkdown(verdict: Verdict, { sources }: Pick<TextOptions, 'sources'>): string {
  const all = gapsIn(verdict);
  const harmless = all.filter(isHarmless);
  // The author's own lines come first.
  const gaps = without(all, harmless).sort(
    (a, b) => Number(a.lead.outsideChange ?? false) - Number(b.lead.outsideChange ?? false),
  );
  const rest = gaps.slice(MOST_IN_FULL);
  // The headline has said so.
  const reasons = verdict.reasons.filter((reason) => reason.code !== 'under-the-bar');
  const guards = verdict.notes.filter((note) => note.code === 'guard-removed');
  const blocks = [
    `## Corral: ${renderHeadline(verdict, picocolors.createColors(false))}`,
    ...list([...reasons, ...guards].map(({ message }) => prose(message))),
    ...(gaps.length > 0
      ? [`### ${rest.length > 0 ? `The worst ${MOST_IN_FULL} of ` : ''}${count(gaps.length, 'gap')} in the tests`]
      : []),
    ...gaps.slice(0, MOST_IN_FULL).flatMap((gap) => inFull(gap, verdict.proofs, sources)),
    ...folded(count(rest.length, 'more gap'), list(rest.map(lineOf))),
    ...folded(
      `${count(harmless.length, 'gap')} that a model thinks harmless. They still count in the grade.`,
      list(harmless.map(lineOf)),
    ),
    ...folded('What was measured', evidence(verdict)),
  ];
  return `${blocks.join('\n\n')}\n`;
}
