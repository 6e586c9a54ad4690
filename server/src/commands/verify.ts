/** Finds the record that a user means, and says all that can be said of it offline. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isFolder } from '../jail/paths.ts';
import { findLastAudit, historyOf } from '../project/last-audit.ts';
import { type Anchor, anchorOf } from '../record/anchor.ts';
import { ownKeys, type PublicKey, readPublicKey } from '../record/key.ts';
import { Ledger } from '../record/ledger.ts';
import type { VerifiedRecord } from '../record/record.ts';
import { compareSubjects, type SubjectState } from '../record/subjects.ts';
import { UsageError } from '../verdict/refusal.ts';

export interface Verification {
  record: VerifiedRecord;
  isOwnKey: boolean;
  anchor: Anchor;
  files: SubjectState[];
}

/** The given keys if there are any, and otherwise the user's own. */
export function trustedKeys(given: string[] = []): PublicKey[] {
  return given.length > 0 ? given.map(readPublicKey) : ownKeys();
}

/** `given` is a file or a number in the ledger. With neither, it is this project's last record. */
export function locateRecord(given: string | undefined, cwd: string, root: string): string {
  const ledger = new Ledger();
  if (given === undefined) {
    const sequence = findLastAudit(root)?.provenance?.sequence ?? historyOf(root).at(-1);
    if (sequence === undefined) throw new UsageError('This project has no record yet. Run: corral audit');
    return ledger.pathOf(sequence);
  }
  if (existsSync(resolve(cwd, given)) && !isFolder(resolve(cwd, given))) return given;
  if (/^\d+$/.test(given) && existsSync(ledger.pathOf(Number(given)))) return ledger.pathOf(Number(given));
  throw new UsageError(
    `${given} ${isFolder(resolve(cwd, given)) ? 'is a folder' : 'does not exist'}. Name a record's file, or its number in: corral log`,
  );
}

export async function verify(record: VerifiedRecord, root: string, certificateFile: string | undefined): Promise<Verification> {
  return {
    record,
    isOwnKey: ownKeys().some(({ id }) => id === record.signer.id),
    anchor: await anchorOf(record, certificateFile),
    files: compareSubjects(root, record.subjects),
  };
}
