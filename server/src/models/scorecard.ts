/** How each model has done in each seat and language, from the records in the ledger whose signatures hold. */
import * as z from 'zod';
import { payloadsIn } from '../record/chain.ts';
import { ownKeys } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import { compareText } from '../support/collections.ts';
import { addWork, noWork, producedBySchema, type SeatName, SEATS, type Work } from '../verdict/seats.ts';

/** Old records say little about today's models, and reading them all would delay each audit. */
const MOST_RECORDS = 1000;
const seated = z.object({ predicate: z.object({ producedBy: producedBySchema }) });

export interface Score extends Work {
  seat: SeatName;
  provider: string;
  model: string;
  /** The model's identity, which outlasts its name. */
  id: string;
  language: string;
  audits: number;
  score: number;
}

/** From 0 to 1. A request that failed counts against the model, as a useless reply does. */
export function scoreOf(seat: SeatName, { requests, failures, proposed, valid, proven, contradicted }: Work): number {
  if (seat === 'mutant-generator') return (valid + 2 * proven) / (3 * Math.max(proposed + failures, requests));
  if (seat === 'test-writer') return (valid + 3 * proven) / (4 * Math.max(proposed + failures, requests));
  // Silence earns half: it may be right.
  return (proven + 0.5) / (proven + contradicted + proposed - valid + failures + 1);
}

export function readScorecard(): Score[] {
  const rows = new Map<string, Score>();
  for (const payload of payloadsIn(new Ledger(), ownKeys(), MOST_RECORDS)) {
    if (!payload.includes('"work":')) continue;
    const producedBy = seated.safeParse(JSON.parse(payload.toString())).data?.predicate.producedBy;
    for (const seat of SEATS) {
      const { provider = '', model = '', id = model, work = {} } = producedBy?.[seat] ?? {};
      for (const [language, done] of Object.entries(work).filter(([, { requests }]) => requests > 0)) {
        const key = JSON.stringify([seat, id, language]);
        const total = addWork(rows.get(key) ?? noWork(), done);
        rows.set(key, {
          seat,
          provider,
          model,
          id,
          language,
          audits: (rows.get(key)?.audits ?? 0) + 1,
          ...total,
          score: scoreOf(seat, total),
        });
      }
    }
  }
  return [...rows.values()].sort(
    (a, b) => SEATS.indexOf(a.seat) - SEATS.indexOf(b.seat) || compareText(a.language, b.language) || b.score - a.score,
  );
}
