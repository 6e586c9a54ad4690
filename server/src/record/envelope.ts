/** The DSSE envelope. Its payload leaves this file only once a trusted key is known to have signed it. */
import * as z from 'zod';
import { sha256Hex } from '../support/hash.ts';
import { BadRecord } from '../verdict/refusal.ts';
import { hasSigned, type PublicKey, type SigningKey } from './key.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const SIGNATURE_BYTES = 64;
const MOST_SIGNATURES = 8;

export const envelopeSchema = z.object({
  payloadType: z.string(),
  payload: z.string().describe('The in-toto statement, in base64.'),
  signatures: z
    .array(
      z.object({
        keyid: z.string().optional().describe('A hint, which nothing trusts.'),
        sig: z.string(),
        timestamp: z.string().optional().describe("An RFC 3161 token over the signature's bytes, in base64."),
      }),
    )
    .min(1)
    .max(MOST_SIGNATURES),
});
export type Envelope = z.infer<typeof envelopeSchema>;

export interface Opened {
  payload: Buffer;
  /** The SHA-256 of the payload, by which the next record names this one. */
  hash: string;
  signer: PublicKey;
  signature: Buffer;
  timestamp: Buffer | undefined;
}

function signedBytes(type: string, payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}

/** Either alphabet, but nothing else: Node by itself would skip stray characters and spare bits. */
function decoded(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  const padded = bytes.toString('base64');
  const standard = /[-_]/.test(text) ? text.replaceAll('-', '+').replaceAll('_', '/') : text;
  return standard === padded || standard === padded.slice(0, Math.ceil((bytes.length * 4) / 3)) ? bytes : undefined;
}

export function seal(payload: Buffer, key: SigningKey): Envelope {
  const sig = key.sign(signedBytes(PAYLOAD_TYPE, payload)).toString('base64');
  return { payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures: [{ keyid: key.publicKey.id, sig }] };
}

export function textOf(envelope: Envelope): string {
  return `${JSON.stringify(envelope)}\n`;
}

export function parseEnvelope(bytes: Buffer): Envelope {
  let value: unknown;
  try {
    // Windows PowerShell saves a redirected file as UTF-16.
    value = JSON.parse(new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes));
  } catch {
    throw new BadRecord('malformed', 'it is not JSON, or it is cut short');
  }
  const envelope = envelopeSchema.safeParse(value).data;
  if (!envelope)
    throw new BadRecord('malformed', 'it is not a DSSE envelope. A record is written by: corral audit --record FILE');
  return envelope;
}

export function open({ payloadType, payload: text, signatures }: Envelope, keys: PublicKey[]): Opened {
  const payload = decoded(text);
  const message = payload && signedBytes(payloadType, payload);
  for (const { sig, timestamp } of signatures) {
    const signature = decoded(sig);
    const signer = message && signature?.length === SIGNATURE_BYTES && keys.find((key) => hasSigned(key, message, signature));
    if (!signer) continue;
    if (payloadType !== PAYLOAD_TYPE) throw new BadRecord('malformed', 'it holds no in-toto statement');
    return {
      payload,
      hash: sha256Hex(payload),
      signer,
      signature,
      timestamp: timestamp === undefined ? undefined : Buffer.from(timestamp, 'base64'),
    };
  }
  // The hint only chooses the words: either way the record is refused.
  if (signatures.some(({ keyid }) => keys.some(({ id }) => id === keyid)))
    throw new BadRecord('tampered', 'its signature does not hold, so it was changed after it was signed');
  throw new BadRecord('unknown-key', "no trusted key signed it. Give the signer's public key with --key");
}
