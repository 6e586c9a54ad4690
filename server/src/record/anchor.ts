/** Whether anyone but its signer vouches for when a record was made. */
import { messageOf, UsageError } from '../verdict/refusal.ts';
import type { Envelope, Opened } from './envelope.ts';
import { pemBlocks, readPem } from './key.ts';

export type Anchor =
  | { state: 'anchored'; time: string; authority: string }
  /** `unchecked` has a token, but no certificate was given to check it against. */
  | { state: 'local' | 'unchecked' }
  | { state: 'invalid'; problem: string };

export async function withTimestamp(envelope: Envelope, authority: string, signal: AbortSignal | undefined): Promise<Envelope> {
  const { requestToken } = await import('./timestamp.ts');
  const signatures = envelope.signatures.map(async (each) => {
    const token = await requestToken(authority, Buffer.from(each.sig, 'base64'), signal);
    return { ...each, timestamp: token.toString('base64') };
  });
  return { ...envelope, signatures: await Promise.all(signatures) };
}

export async function anchorOf({ timestamp, signature }: Opened, certificateFile: string | undefined): Promise<Anchor> {
  const certificates = certificateFile === undefined ? undefined : pemBlocks(readPem(certificateFile), 'CERTIFICATE');
  if (certificates?.length === 0) throw new UsageError(`${certificateFile} holds no certificate in PEM.`);
  if (!timestamp) return { state: 'local' };
  if (!certificates) return { state: 'unchecked' };
  const { checkToken } = await import('./timestamp.ts');
  try {
    return { state: 'anchored', ...(await checkToken(timestamp, signature, certificates)) };
  } catch (error) {
    return { state: 'invalid', problem: messageOf(error) };
  }
}
