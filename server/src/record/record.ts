/** Opens a record: the one way from its bytes to a verdict that may be shown. */
import { readBounded } from '../project/bounded.ts';
import { BadRecord, messageOf } from '../verdict/refusal.ts';
import { type Envelope, open, type Opened, parseEnvelope } from './envelope.ts';
import type { PublicKey } from './key.ts';
import { parseStatement, type SignedVerdict, type Subject } from './statement.ts';

const MAX_RECORD_BYTES = 128 * 2 ** 20;

export interface VerifiedRecord extends Opened {
  envelope: Envelope;
  subjects: Subject[];
  verdict: SignedVerdict;
}

export function readEnvelope(path: string): Envelope {
  let bytes: Buffer;
  try {
    bytes = readBounded(path, MAX_RECORD_BYTES);
  } catch (error) {
    throw new BadRecord('malformed', messageOf(error));
  }
  return parseEnvelope(bytes);
}

export function verified(envelope: Envelope, keys: PublicKey[]): VerifiedRecord {
  const opened = open(envelope, keys);
  const { subject, predicate } = parseStatement(opened.payload);
  return { ...opened, envelope, subjects: subject, verdict: predicate };
}

/** A `BadRecord` from here names the file. */
export function openRecord(path: string, keys: PublicKey[]): VerifiedRecord {
  try {
    return verified(readEnvelope(path), keys);
  } catch (error) {
    throw error instanceof BadRecord ? new BadRecord(error.code, `${path} is not verified: ${error.message}.`) : error;
  }
}
