/** SHA-256 in lower-case hex, for ids and file contents. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

export function sha256Hex(data: string | Uint8Array): string {
  return bytesToHex(sha256(typeof data === 'string' ? utf8ToBytes(data) : data));
}

export function shortId(...parts: (string | number | null)[]): string {
  return sha256Hex(JSON.stringify(parts)).slice(0, 12);
}
