/** The verdict as Markdown, for a pull request or a job summary. */
import picocolors from 'picocolors';
import { fenceFor } from '../syntax/fence.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { JudgedMutant, Verdict } from '../verdict/verdict.ts';
import { seatRows } from './advice.ts';
import { diffOf } from './diff.ts';
import { describeTest, evidenceRows } from './evidence.ts';
import { renderHeadline } from './parts.ts';
import { functionTalliesOf, summarise } from './summary.ts';
import type { TextOptions } from './text.ts';
import { count, describeFunction, describeSkips, describeWitness, printable } from './wording.ts';

/** GitHub takes 65,536 characters in a comment. */
const ROOM_FOR_MISSES = 45_000;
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
  return text
    .split(/`([^`]*)`/)
    .map((part, index) => (index % 2 === 1 ? `<code>${plain(part)}</code>` : plain(part)))
    .join('');
}

function fenced(kind: string, lines: string[]): string {
  const text = printable(lines.join('\n'));
  const fence = fenceFor(text);
  return `${fence}${kind}\n${text}\n${fence}`;
}

function miss(mutant: JudgedMutant, { proofs }: Verdict, sources: TextOptions['sources']): string[] {
  const { before, after } = diffOf(mutant, sources.get(mutant.file));
  const proof = proofs.find(({ id, kills }) => id === mutant.proof && kills[0] === mutant.id);
  return [
    `Line ${mutant.location.start.line}, ${mutant.outcome}${mutant.witness ? `: ${prose(describeWitness(mutant.witness))}` : ''}`,
    fenced('diff', [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)]),
    ...(proof ? [`This test, for <code>${plain(proof.file)}</code>, is proven to catch it:`, fenced('', [proof.source])] : []),
  ];
}

function misses(verdict: Verdict, sources: TextOptions['sources']): string[] {
  const tallies = functionTalliesOf(verdict).filter(({ missed }) => missed.length > 0);
  const sections: string[] = [];
  let room = ROOM_FOR_MISSES;
  for (const { file, name, missed, killed } of tallies) {
    const title = `${prose(describeFunction(name ?? 'the top level', missed.length, missed.length + killed))}, in ${plain(file)}`;
    const more = missed.length > MOST_LISTED ? [`And ${missed.length - MOST_LISTED} more.`] : [];
    const body = missed.slice(0, MOST_LISTED).flatMap((mutant) => miss(mutant, verdict, sources));
    const section = [`<details><summary>${title}</summary>`, ...body, ...more, '</details>'].join('\n\n');
    if ((room -= section.length) < 0) break;
    sections.push(section);
  }
  const left = tallies.length - sections.length;
  return left > 0 ? [...sections, `The HTML report has the misses of ${count(left, 'more function')}.`] : sections;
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
    ...list(
      'Why it is not certified',
      reasons.map(({ message }) => prose(message)),
    ),
    ['| Evidence | Measured |', '|---|---|', ...rows.map(([label, text]) => `| ${label} | ${plain(text)} |`)].join('\n'),
    ...misses(verdict, sources),
    ...list(
      'Tests to look at',
      tests.filter(isSuspect).map((test) => `<code>${plain(test.name)}</code> in ${plain(test.file)}: ${describeTest(test)}.`),
    ),
    ...list('Notes', [...describeSkips(verdict), ...notes.map(({ message }) => message)].map(prose)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
