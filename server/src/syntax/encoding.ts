/**
 * Turns a file's bytes into text and back, losing nothing and guessing nothing. A file is UTF-8. If it cannot be, it is in the
 * encoding that it declares, as Python and Ruby require. Failing that, each byte that is not UTF-8 is kept as an escape.
 */
import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

export interface Decoded {
  text: string;
  encode(text: string): Buffer;
  /** Whether it is known how this file writes each character of a text. */
  canEncode(text: string): boolean;
}

const DECLARATION = /^(?:.*\r?\n)??[ \t]*#.*?coding[:=][ \t]*([\w.-]+)/;
const SEQUENCE_OR_BYTE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
const BEYOND_ASCII = /[^\0-\x7f]/gu;
const FIRST_PRIVATE_USE = 0xe000;

export function decode(bytes: Buffer): Decoded {
  if (isUtf8(bytes)) return { text: bytes.toString(), encode: (text) => Buffer.from(text), canEncode: () => true };
  return asDeclared(bytes) ?? withEscapes(bytes);
}

function asDeclared(bytes: Buffer): Decoded | undefined {
  const [, encoding] = DECLARATION.exec(bytes.toString('latin1')) ?? [];
  if (!encoding || !iconv.encodingExists(encoding)) return undefined;
  const text = iconv.decode(bytes, encoding);
  const encode = (each: string): Buffer => iconv.encode(each, encoding);
  // U+FFFD is what is left of a character that was read wrongly.
  const canEncode = (each: string): boolean => !each.includes('\uFFFD') && iconv.decode(encode(each), encoding) === each;
  return encode(text).equals(bytes) ? { text, encode, canEncode } : undefined;
}

/** A byte's escape is the character of the same number, or one for private use if the file also holds that character. */
function withEscapes(bytes: Buffer): Decoded {
  const held = new Set(bytes.toString());
  const escapes = new Map<number, string>();
  let spare = FIRST_PRIVATE_USE;
  const escapeFor = (byte: number): string => {
    let escape = escapes.get(byte) ?? String.fromCharCode(byte);
    while (held.has(escape)) escape = String.fromCodePoint(spare++);
    escapes.set(byte, escape);
    return escape;
  };
  const text = bytes.toString('latin1').replace(SEQUENCE_OR_BYTE, (match) => {
    const sequence = Buffer.from(match, 'latin1');
    return isUtf8(sequence) ? sequence.toString() : Array.from(sequence, escapeFor).join('');
  });
  const escaped = new Map([...escapes].map(([byte, escape]) => [escape, String.fromCharCode(byte)]));
  const bytesFor = (character: string): string => escaped.get(character) ?? Buffer.from(character).toString('latin1');
  const known = new Set(text);
  return {
    text,
    encode: (each) => Buffer.from(each.replace(BEYOND_ASCII, bytesFor), 'latin1'),
    canEncode: (each) => (each.match(BEYOND_ASCII) ?? []).every((character) => known.has(character)),
  };
}
