/** What is said about the models: who sat where, and what the critic advised. */
import { SEATS } from '../verdict/seats.ts';
import type { Finding, Verdict } from '../verdict/verdict.ts';
import { count, quoted } from './wording.ts';

const AGREEMENT: Record<Finding['standing'], string> = {
  corroborated: 'the measurements agree',
  contradicted: 'the measurements disagree: it does catch faults',
  unchecked: 'not checked by measurement',
};

export function describeFinding({ reason, quote, standing }: Finding): string {
  return `${reason.replace(/\.$/, '')} (${quoted(quote, 80)}; ${AGREEMENT[standing]})`;
}

export function describeCritique({ critique, producedBy, files }: Verdict): string {
  const { state, findings, read = 0, unread = 0, discarded = 0 } = critique;
  const why = files.some(({ partial }) => partial) ? 'only some functions were audited' : 'there was no test for it to read';
  if (state === 'not-run') return producedBy['test-critic'] ? `not run: ${why}` : 'not run';
  if (read === 0) return 'failed: no test was read';
  const found = `${count(findings.length, 'finding')} in ${count(read, 'test')}`;
  const gaps = [
    ...(unread > 0 ? [`${count(unread, 'test')} not read`] : []),
    ...(discarded > 0 ? [`${discarded} more dropped for quoting no test`] : []),
  ];
  return `${state === 'failed' ? 'failed in part: ' : ''}${[found, ...gaps].join('; ')}`;
}

/** None where no model took part. */
export function seatRows(verdict: Verdict): [string, string][] {
  const rows = SEATS.flatMap((name): [string, string][] => {
    const seat = verdict.producedBy[name];
    const label = { 'mutant-generator': 'Generator', 'test-writer': 'Writer', 'test-critic': 'Critic' }[name];
    return seat
      ? [[label, `${seat.provider}:${seat.model}${seat.local ? '' : ' (cloud)'}${seat.why ? `, since ${seat.why}` : ''}`]]
      : [];
  });
  return rows.length > 0 ? [...rows, ['Critique', describeCritique(verdict)]] : [];
}
