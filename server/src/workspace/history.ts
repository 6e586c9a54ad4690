/** Finds the audit that an id is from, so that a later one, from an editor or an agent, does not displace it. */
import { historyOf, loadLastAudit } from '../project/last-audit.ts';
import { gapsIn } from '../report/gaps.ts';
import { groupBy, onceFor } from '../support/collections.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { MOST_RECORDS, recordAt } from './memory.ts';

const idsIn = onceFor((verdict: Verdict) => new Set([...gapsIn(verdict), ...verdict.mutants].map(({ id }) => id)));

/** These ids of gaps or mutants, by the newest audit that has each. With none, and for one that none has, that is the last. */
export function auditsOf(root: string, ids: string[]): Map<Verdict, string[]> {
  const last = loadLastAudit(root);
  if (ids.every((id) => idsIn(last).has(id))) return new Map([[last, ids]]);
  const earlier = historyOf(root)
    .slice(-MOST_RECORDS)
    .reverse()
    .flatMap((sequence) => recordAt(sequence)?.verdict ?? []);
  return groupBy(ids, (id) => [last, ...earlier].find((verdict) => idsIn(verdict).has(id)) ?? last);
}
