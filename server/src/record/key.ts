/** The user's Ed25519 key: from `CORRAL_SIGNING_KEY`, or a file that is made on first use. */
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readBounded } from '../project/bounded.ts';
import { userFolders } from '../project/user.ts';
import { sha256 } from '../support/hash.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import { createExclusively } from './files.ts';

export const KEY_VARIABLE = 'CORRAL_SIGNING_KEY';
const MAX_PEM_BYTES = 2 ** 20;
/** What precedes the 32 bytes of an Ed25519 key in OpenSSH's wire form. */
const OPENSSH_HEAD = Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20');
const FIELD_PRIME = 2n ** 255n - 19n;

export interface PublicKey {
  object: KeyObject;
  /** Anything verifies under a point of small order, and OpenSSL accepts one as a key. */
  hasSmallOrder: boolean;
  /** The OpenSSH fingerprint, which cosign accepts as a `keyid`. */
  id: string;
}

export interface SigningKey {
  publicKey: PublicKey;
  sign(message: Uint8Array): Buffer;
}

/** A key may have been through Windows, or through a CI form that turns its line breaks into spaces or `\n`. */
export function pemBlocks(text: string, label: string): Buffer[] {
  const blocks = text.replaceAll('\0', '').matchAll(new RegExp(`-----BEGIN ${label}-----([^-]*)-----END`, 'g'));
  return [...blocks].map(([, body = '']) => Buffer.from(body.replace(/\\[nr]|\s/g, ''), 'base64'));
}

export function readPem(path: string): string {
  try {
    return readBounded(path, MAX_PEM_BYTES).toString('latin1');
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

function parsed(create: () => KeyObject, complaint: string): KeyObject {
  try {
    const key = create();
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // OpenSSL's own account of a bad key helps nobody.
  }
  throw new UsageError(complaint);
}

/** A key is its point's y, and a sign bit. The factors are zero at the points of order 4, of order 1 or 2, and of order 8. */
function hasSmallOrder(bytes: Buffer): boolean {
  const y = BigInt.asUintN(255, BigInt(`0x${Buffer.from(bytes).reverse().toString('hex')}`));
  return (y * (y ** 2n - 1n) * (121665n * y ** 4n - 121666n * (2n * y ** 2n - 1n))) % FIELD_PRIME === 0n;
}

export function hasSigned(key: PublicKey, message: Buffer, signature: Buffer): boolean {
  return !key.hasSmallOrder && verify(null, message, key.object, signature);
}

function publicKeyOf(object: KeyObject): PublicKey {
  const bytes = Buffer.from(object.export({ format: 'jwk' }).x ?? '', 'base64url');
  const fingerprint = sha256([OPENSSH_HEAD, bytes]).toString('base64');
  return { object, hasSmallOrder: hasSmallOrder(bytes), id: `SHA256:${fingerprint.replace(/=+$/, '')}` };
}

function signingKeyFrom(pem: string, origin: string): SigningKey {
  const object = parsed(
    () => createPrivateKey({ key: pemBlocks(pem, 'PRIVATE KEY')[0] ?? '', format: 'der', type: 'pkcs8' }),
    `${origin} is not an Ed25519 key in PKCS#8 PEM. Make one with: openssl genpkey -algorithm ed25519`,
  );
  return { publicKey: publicKeyOf(createPublicKey(object)), sign: (message) => sign(null, message, object) };
}

/** `given` is a path, or the PEM text itself. */
export function readPublicKey(given: string): PublicKey {
  const isText = given.includes('-----BEGIN');
  const [key = ''] = pemBlocks(isText ? given : readPem(given), 'PUBLIC KEY');
  const complaint = `${isText ? 'That key' : given} is not an Ed25519 public key in SPKI PEM. The signer prints it with: corral key`;
  return publicKeyOf(parsed(() => createPublicKey({ key, format: 'der', type: 'spki' }), complaint));
}

export function pemOf({ object }: PublicKey): string {
  return String(object.export({ format: 'pem', type: 'spki' }));
}

const keyFile = (): string => join(userFolders().state, 'signing-key.pem');

function givenKey(): SigningKey | undefined {
  const pem = process.env[KEY_VARIABLE];
  return pem ? signingKeyFrom(pem, KEY_VARIABLE) : undefined;
}

function storedKey(): SigningKey {
  if (statSync(keyFile()).mode & 0o077) chmodSync(keyFile(), 0o600);
  return signingKeyFrom(readFileSync(keyFile(), 'latin1'), keyFile());
}

/** Throws a `UsageError` for a key that is wrong, and the file system's own error where none can be stored. */
export function signingKey(): SigningKey {
  const given = givenKey();
  if (given) return given;
  if (!existsSync(keyFile())) {
    const { privateKey } = generateKeyPairSync('ed25519');
    // Of several first audits at once, one makes the key and the others take it.
    createExclusively(keyFile(), String(privateKey.export({ format: 'pem', type: 'pkcs8' })));
  }
  return storedKey();
}

/** The keys that the user already has. It makes none. */
export function ownKeys(): PublicKey[] {
  return [givenKey(), existsSync(keyFile()) ? storedKey() : undefined].flatMap((key) => key?.publicKey ?? []);
}
