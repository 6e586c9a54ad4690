/** `--record FILE`. */
import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Signing } from '../audit/sign.ts';
import { textOf } from '../record/envelope.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';

export const RECORD_FLAG = ['--record <file>', 'also write the signed record to a file'] as const;

/** Before the audit, which may be long. */
export function checkWritable(file: string): void {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new UsageError(`The record cannot be written to ${file}: ${messageOf(error)}`);
  }
}

export function writeRecord(file: string, { envelope, verdict }: Signing): void {
  if (envelope) writeFileAtomic.sync(file, textOf(envelope));
  else if (verdict.status === 'inconclusive') console.error(`corral: Nothing was graded or signed, so ${file} was not written.`);
  else throw new UsageError(`${file} was not written, since the verdict is not signed.`);
}
