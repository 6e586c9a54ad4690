/** RFC 3161: has an outside authority stamp a signature, and checks such a stamp offline. Import it only when needed: it is slow to load. */
import { randomBytes, X509Certificate } from 'node:crypto';
import { Integer, OctetString } from 'asn1js';
import {
  AlgorithmIdentifier,
  Certificate,
  ContentInfo,
  id_eContentType_TSTInfo,
  id_sha256,
  MessageImprint,
  SignedData,
  TimeStampReq,
  TimeStampResp,
  TSTInfo,
} from 'pkijs';
import { sha256 } from '../support/hash.ts';

const DEADLINE_MS = 10_000;
const MAX_TOKEN_BYTES = 2 ** 18;
const TIME_STAMPING = '1.3.6.1.5.5.7.3.8';

const ownBuffer = (bytes: Uint8Array): ArrayBuffer => new Uint8Array(bytes).buffer;

function partsOf(token: Uint8Array): { signed: SignedData; info: TSTInfo } {
  const signed = new SignedData({ schema: ContentInfo.fromBER(ownBuffer(token)).content });
  const { eContent, eContentType } = signed.encapContentInfo;
  if (!eContent || eContentType !== id_eContentType_TSTInfo) throw new Error('it holds no timestamp');
  return { signed, info: TSTInfo.fromBER(eContent.getValue()) };
}

async function bodyOf(response: Response): Promise<Buffer> {
  let body = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) {
    body = Buffer.concat([body, chunk as Uint8Array]);
    if (body.length > MAX_TOKEN_BYTES) throw new Error('its answer is too long');
  }
  return body;
}

/** The authority sees only a hash of the signature. */
export async function requestToken(authority: string, signature: Buffer, signal: AbortSignal | undefined): Promise<Buffer> {
  const nonce = new Integer({ valueHex: Buffer.concat([Buffer.of(1), randomBytes(8)]) });
  const messageImprint = new MessageImprint({
    hashAlgorithm: new AlgorithmIdentifier({ algorithmId: id_sha256 }),
    hashedMessage: new OctetString({ valueHex: sha256([signature]) }),
  });
  const response = await fetch(authority, {
    method: 'POST',
    headers: { 'content-type': 'application/timestamp-query' },
    body: new TimeStampReq({ version: 1, messageImprint, nonce, certReq: true }).toSchema().toBER(),
    signal: AbortSignal.any([AbortSignal.timeout(DEADLINE_MS), ...(signal ? [signal] : [])]),
  });
  if (!response.ok) throw new Error(`it answered with status ${response.status}`);
  const { timeStampToken } = TimeStampResp.fromBER(ownBuffer(await bodyOf(response)));
  if (!timeStampToken) throw new Error('it declined');
  const token = Buffer.from(timeStampToken.toSchema().toBER());
  const { signed, info } = partsOf(token);
  if (!info.nonce?.isEqual(nonce) || !(await signed.verify({ signer: 0, data: ownBuffer(signature) })))
    throw new Error('its token is not for this record');
  return token;
}

/** Throws unless the token is over this signature, and by an authority that one of the certificates is or vouches for. */
export async function checkToken(
  token: Buffer,
  signature: Buffer,
  certificates: Buffer[],
): Promise<{ time: string; authority: string }> {
  if (token.length > MAX_TOKEN_BYTES) throw new Error('it is too long');
  const { signed, info } = partsOf(token);
  const data = ownBuffer(signature);
  const { signatureVerified, signerCertificate } = await signed.verify({ signer: 0, data, extendedMode: true });
  if (!signatureVerified || !signerCertificate) throw new Error("the authority's signature does not hold");
  const signer = new X509Certificate(Buffer.from(signerCertificate.toSchema().toBER()));
  if (!(signer.keyUsage as string[] | undefined)?.includes(TIME_STAMPING)) throw new Error('its signer may not issue timestamps');
  if (info.genTime < signerCertificate.notBefore.value || info.genTime > signerCertificate.notAfter.value)
    throw new Error("its signer's certificate was not valid at the time");
  if (!certificates.some((each) => each.equals(signer.raw))) {
    const trustedCerts = certificates.map((each) => Certificate.fromBER(ownBuffer(each)));
    const chainsToTrusted = await signed.verify({ signer: 0, data, trustedCerts, checkChain: true }).catch(() => false);
    if (!chainsToTrusted) throw new Error('the given certificate does not vouch for its signer');
  }
  return { time: info.genTime.toISOString(), authority: signer.subject.replaceAll('\n', ', ') };
}
