/** A source file as text, with what it takes to write it back in its own form. */
import { isUtf8 } from 'node:buffer';
import { sha256Hex } from '../support/hash.ts';
import type { Location, Position } from '../verdict/verdict.ts';

const BYTE_ORDER_MARK = '\uFEFF';

/** Offsets into a source's text, in UTF-16 units; the end is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface Splice extends Span {
  replacement: string;
}

export class Source {
  /** Relative to the project's root, with `/`. */
  readonly path: string;
  /** Without the byte-order mark. */
  readonly text: string;
  readonly bytes: Buffer;
  private readonly encoding: 'utf8' | 'latin1';
  private readonly mark: string;
  private readonly lineStarts = [0];

  constructor(path: string, bytes: Buffer) {
    this.path = path;
    this.bytes = bytes;
    // Latin-1 maps every byte to itself, so a file in any legacy encoding is written back unharmed.
    this.encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
    const decoded = bytes.toString(this.encoding);
    this.mark = decoded.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    this.text = decoded.slice(this.mark.length);
    for (const match of this.text.matchAll(/\n/g)) this.lineStarts.push(match.index + 1);
  }

  get isUtf8(): boolean {
    return this.encoding === 'utf8';
  }

  get sha256(): string {
    return sha256Hex(this.bytes);
  }

  encode(text: string): Buffer {
    return Buffer.from(this.mark + text, this.encoding);
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  positionAt(offset: number): Position {
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.lineStarts[low] ?? 0) + 1 };
  }

  offsetAt({ line, column }: Position): number {
    return (this.lineStarts[line - 1] ?? this.text.length) + column - 1;
  }

  locate({ start, end }: Span): Location {
    return { start: this.positionAt(start), end: this.positionAt(end) };
  }
}

export function withoutMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

export function splice(text: string, { start, end, replacement }: Splice): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
