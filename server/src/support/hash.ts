/** SHA-256, for ids, file contents and signatures. */
import { createHash } from 'node:crypto';

/** Of the pieces joined, which are never all held at once. */
export function sha256(pieces: Iterable<string | Uint8Array>): Buffer {
  const hash = createHash('sha256');
  for (const piece of pieces) hash.update(piece);
  return hash.digest();
}

export function sha256Hex(data: string | Uint8Array): string {
  return sha256([data]).toString('hex');
}

/** Of a buffer's bytes, or else of any values that JSON can hold. */
export function digestOf(...parts: unknown[]): string {
  const [first] = parts;
  return sha256Hex(first instanceof Buffer ? first : JSON.stringify(parts));
}

export function shortId(...parts: (string | number | null)[]): string {
  return digestOf(...parts).slice(0, 12);
}
