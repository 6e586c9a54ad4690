/** What is said about a record: who signed it, what anchors it, and whether its files are still the same. */
import type { Anchor } from '../record/anchor.ts';
import type { SignedVerdict } from '../record/statement.ts';
import type { SubjectState } from '../record/subjects.ts';
import { unique } from '../support/collections.ts';
import { count } from './wording.ts';

const MOST_NAMED = 20;

export function describeAnchor(anchor: Anchor): string {
  switch (anchor.state) {
    case 'anchored':
      return `anchored by a third party: ${anchor.authority}, at ${anchor.time}`;
    case 'unchecked':
      return 'only chained locally, as far as is known: it has a timestamp, which --tsa-cert FILE would check';
    case 'invalid':
      return `not anchored: its timestamp does not hold (${anchor.problem})`;
    case 'local':
      return 'only chained locally: no third party vouches for its time';
  }
}

export function isCurrent({ state }: SubjectState): boolean {
  return state === 'unchanged' || state === 'line-ends-changed';
}

export function describeSubjects(files: SubjectState[]): string {
  const stale = files.filter((file) => !isCurrent(file));
  const converted = files.some(({ state }) => state === 'line-ends-changed') ? ', line ends aside' : '';
  if (stale.length === 0) return `all ${count(files.length, 'file')} here are still the ones audited${converted}`;
  if (files.every(({ state }) => state === 'missing')) return `none of its ${count(files.length, 'file')} is here`;
  const named = stale
    .slice(0, MOST_NAMED)
    .map(({ path, state }) => `${path} ${state === 'missing' ? 'is missing' : 'has changed'}`);
  return `stale: ${named.join(', ')}${stale.length > named.length ? `, and ${stale.length - named.length} more` : ''}`;
}

export function provenanceRows({ provenance, run, producedBy, files }: SignedVerdict): [string, string][] {
  const { time, corral, commit, sequence } = provenance;
  const seats = Object.entries(producedBy).flatMap(([name, seat]) => (seat ? `${name} ${seat.provider}:${seat.model}` : []));
  const { passEnv, mounts, network, ports = [] } = run.grants;
  const grants = [...passEnv, ...mounts, ...ports.map((port) => `port ${port}`), ...(network ? ['the network'] : [])];
  return [
    ['Signed at', `${time}, with Corral ${corral}${sequence === null ? ', outside any ledger' : `, as record ${sequence}`}`],
    ['Scope', `${files.some(({ partial }) => partial) ? 'only a part of ' : ''}${count(files.length, 'source file')}`],
    ['Commit', commit ?? 'none'],
    [
      'Command',
      unique(run.suites.map(({ command, toolchain }) => (toolchain ? `${command} (${toolchain})` : command))).join('; '),
    ],
    ['Jail', run.jail + (grants.length > 0 ? `, granted ${grants.join(', ')}` : '')],
    ['Models', seats.join(', ') || 'none'],
  ];
}
