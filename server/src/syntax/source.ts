/** A source file as text, with what it takes to write it back in its own form. */
import { sha256Hex } from '../support/hash.ts';
import type { Location, Position } from '../verdict/verdict.ts';
import { decode, type Decoded } from './encoding.ts';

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
  private readonly decoded: Decoded;
  private readonly lineStarts = [0];

  constructor(path: string, bytes: Buffer) {
    this.path = path;
    this.bytes = bytes;
    this.decoded = decode(bytes);
    this.text = withoutMark(this.decoded.text);
    for (const match of this.text.matchAll(/\n/g)) this.lineStarts.push(match.index + 1);
  }

  get sha256(): string {
    return sha256Hex(this.bytes);
  }

  encode(text: string): Buffer {
    return this.decoded.encode(this.decoded.text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK + text : text);
  }

  /** False if the file is not UTF-8, and how it would write some character of the text is not known. */
  canEncode(text: string): boolean {
    return this.decoded.canEncode(text);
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

  spanOf({ start, end }: Location): Span {
    return { start: this.offsetAt(start), end: this.offsetAt(end) };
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

/** Makes a quick search for the items that lie inside a span. */
export function finderOf<Item>(items: readonly Item[], spanOf: (item: Item) => Span): (outer: Span) => Item[] {
  const sorted = items.toSorted((a, b) => spanOf(a).start - spanOf(b).start);
  const countBefore = (offset: number): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (spanOf(sorted[middle] as Item).start < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return (outer) =>
    sorted.slice(countBefore(outer.start), countBefore(outer.end)).filter((item) => contains(outer, spanOf(item)));
}
