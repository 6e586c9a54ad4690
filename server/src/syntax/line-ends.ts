/** Line ends. A line ends in LF or CRLF, and a change from one to the other is no change to a file. */

export type LineEnd = '\n' | '\r\n';

const LINE_ENDS: LineEnd[] = ['\n', '\r\n'];
const LINE_END = /\r?\n/g;

/** Without their ends. */
export function linesOf(text: string): string[] {
  return text.split(LINE_END);
}

/** What a line that is added to this text should end in. */
export function lineEndIn(text: string): LineEnd {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function withLineEnds(text: string, end: LineEnd): string {
  return text.replace(LINE_END, end);
}

/** Every other byte is kept, whatever the encoding. */
export function bytesWithLineEnds(bytes: Buffer, end: LineEnd): Buffer {
  return Buffer.from(withLineEnds(bytes.toString('latin1'), end), 'latin1');
}

/** A file as git may have checked it out on each system. */
export function withEachLineEnd(bytes: Buffer): Buffer[] {
  return LINE_ENDS.map((end) => bytesWithLineEnds(bytes, end));
}

/** The offset at which the line that holds an offset stops, before its line end. */
export function endOfLineAt(text: string, offset: number): number {
  return offset + (/^[^\r\n]*/.exec(text.slice(offset))?.[0].length ?? 0);
}
