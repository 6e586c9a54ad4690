/** Reads the ledger through: each record's signature, and each link between them. */
import * as z from 'zod';
import { BadRecord } from '../verdict/refusal.ts';
import { provenanceSchema, verdictSchema } from '../verdict/verdict.ts';
import { open } from './envelope.ts';
import type { PublicKey } from './key.ts';
import type { Ledger } from './ledger.ts';
import { readEnvelope } from './record.ts';

/** The little of a statement that a listing needs, which is far quicker to check than the whole. */
const outline = z.object({
  predicate: verdictSchema.pick({ status: true, killRate: true, since: true, shard: true }).extend({
    provenance: provenanceSchema,
    files: z.array(verdictSchema.shape.files.element.pick({ path: true, partial: true, lines: true })),
    functions: z.array(z.object({ name: z.string() })),
  }),
});

export type RecordScope = Pick<z.infer<typeof outline>['predicate'], 'files' | 'functions' | 'since' | 'shard'>;

export interface Entry {
  scope: RecordScope;
  sequence: number;
  /** The record's file. */
  path: string;
  hash: string;
  previous: string | null;
  time: string;
  status: string;
  killRate: number | null;
  commit: string | null;
  files: string[];
  signer: string;
  hasTimestamp: boolean;
}

export interface Problem {
  sequence: number;
  problem: string;
}

export function entryAt(ledger: Ledger, sequence: number, keys: PublicKey[]): Entry | Problem {
  const path = ledger.pathOf(sequence);
  try {
    const { payload, hash, signer, timestamp } = open(readEnvelope(path), keys);
    const { status, killRate, provenance, ...scope } = outline.parse(JSON.parse(payload.toString())).predicate;
    const { previous, time, commit } = provenance;
    if (provenance.sequence !== sequence)
      return { sequence, problem: `it is out of order: it was signed as record ${provenance.sequence}` };
    const paths = scope.files.map((file) => file.path);
    return {
      scope,
      sequence,
      path,
      hash,
      previous,
      time,
      status,
      killRate,
      commit,
      files: paths,
      signer: signer.id,
      hasTimestamp: !!timestamp,
    };
  } catch (error) {
    if (error instanceof BadRecord) return { sequence, problem: error.message };
    if (error instanceof z.ZodError || error instanceof SyntaxError) return { sequence, problem: 'it holds no Corral verdict' };
    throw error;
  }
}

/** The payloads of the newest records, oldest first, less those whose signatures do not hold. */
export function* payloadsIn(ledger: Ledger, keys: PublicKey[], most: number): Generator<Buffer> {
  const seen = new Set<string>();
  for (const sequence of ledger.sequences().slice(-most)) {
    try {
      const { payload, hash } = open(readEnvelope(ledger.pathOf(sequence)), keys);
      if (seen.size < seen.add(hash).size) yield payload;
    } catch (error) {
      if (!(error instanceof BadRecord)) throw error;
    }
  }
}

export function isProblem(entry: Entry | Problem): entry is Problem {
  return 'problem' in entry;
}

export function checkChain(ledger: Ledger, keys: PublicKey[]): { entries: (Entry | Problem)[]; problems: Problem[] } {
  // The head is read first, so that an audit which ends meanwhile is not taken for a removal.
  const early = ledger.head();
  const entries = ledger.sequences().map((sequence) => entryAt(ledger, sequence, keys));
  const head = early ?? ledger.head();
  const problems: Problem[] = [];
  const noteGap = (from: number, to: number): void => {
    if (from <= to)
      problems.push({ sequence: from, problem: `it was removed${to > from ? `, with all up to record ${to}` : ''}` });
  };

  let last: { sequence: number; hash?: string | null } = { sequence: 0, hash: null };
  for (const entry of entries) {
    const { sequence } = entry;
    noteGap(last.sequence + 1, sequence - 1);
    if (isProblem(entry)) problems.push(entry);
    else if (last.sequence === sequence - 1 && last.hash !== undefined && entry.previous !== last.hash)
      problems.push({ sequence, problem: 'it does not follow from the record before it, so one of the two was replaced' });
    else if (head?.sequence === sequence && head.hash !== entry.hash) problems.push({ sequence, problem: 'it was replaced' });
    last = entry;
  }
  if (head) noteGap(last.sequence + 1, head.sequence);
  else if (entries.length > 0)
    problems.push({
      sequence: last.sequence,
      problem: "the ledger's head.json is missing or damaged, so later records may have been removed",
    });
  return { entries, problems };
}
