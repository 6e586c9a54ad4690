/** The user's Ed25519 key: from `CORRAL_SIGNING_KEY`, or a file that is made on first use. */
import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as ed25519 from '@noble/ed25519';
import { sha512 } from '@noble/hashes/sha2.js';
import { readBounded } from '../project/bounded.ts';
import { userFolders } from '../project/user.ts';
import { sha256 } from '../support/hash.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import { createExclusively } from './files.ts';

ed25519.hashes.sha512 = sha512;

export const KEY_VARIABLE = 'CORRAL_SIGNING_KEY';
const MAX_PEM_BYTES = 2 ** 20;
/** What precedes the 32 bytes of an Ed25519 key in PKCS#8, and in OpenSSH's wire form. */
const PKCS8_HEAD = Buffer.from('302e020100300506032b657004220420', 'hex');
const OPENSSH_HEAD = Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20');

export interface PublicKey {
  bytes: Uint8Array;
  object: KeyObject;
  /** The OpenSSH fingerprint, which cosign accepts as a `keyid`. */
  id: string;
}

export interface SigningKey {
  publicKey: PublicKey;
  sign(message: Uint8Array): Uint8Array;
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

function publicKeyOf(object: KeyObject): PublicKey {
  const bytes = Buffer.from(object.export({ format: 'jwk' }).x ?? '', 'base64url');
  const fingerprint = sha256([OPENSSH_HEAD, bytes]).toString('base64');
  return { bytes, object, id: `SHA256:${fingerprint.replace(/=+$/, '')}` };
}

function signingKeyFrom(pem: string, origin: string): SigningKey {
  const object = parsed(
    () => createPrivateKey({ key: pemBlocks(pem, 'PRIVATE KEY')[0] ?? '', format: 'der', type: 'pkcs8' }),
    `${origin} is not an Ed25519 key in PKCS#8 PEM. Make one with: openssl genpkey -algorithm ed25519`,
  );
  const secret = Buffer.from(object.export({ format: 'jwk' }).d ?? '', 'base64url');
  return { publicKey: publicKeyOf(createPublicKey(object)), sign: (message) => ed25519.sign(message, secret) };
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
    const key = createPrivateKey({
      key: Buffer.concat([PKCS8_HEAD, ed25519.utils.randomSecretKey()]),
      format: 'der',
      type: 'pkcs8',
    });
    // Of several first audits at once, one makes the key and the others take it.
    createExclusively(keyFile(), String(key.export({ format: 'pem', type: 'pkcs8' })));
  }
  return storedKey();
}

/** The keys that the user already has. It makes none. */
export function ownKeys(): PublicKey[] {
  return [givenKey(), existsSync(keyFile()) ? storedKey() : undefined].flatMap((key) => key?.publicKey ?? []);
}
