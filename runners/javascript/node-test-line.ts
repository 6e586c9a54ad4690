/**
 * The line between node:test's supervisor and a test file's process. That end blocks, so it needs no handle: the process
 * ends when it would by itself, and nothing that a run left can stir between two requests.
 */
import fs from 'node:fs';
import type { SentReply } from '../../server/src/runner/protocol.ts';
import type { GroupRequest } from './channel.ts';

/** The descriptor of the line in the file's process. */
export const LINE = 3;
const NEW_LINE = 10;
const [{ readSync, writeSync }, { parse, stringify }] = [fs, JSON];

export interface Answer {
  reply: SentReply;
  /** The process ends after this. */
  isLast: boolean;
}

export function send(answer: Answer): void {
  const bytes = Buffer.from(`${stringify(answer)}\n`);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(LINE, bytes, sent);
}

export function receive(): GroupRequest {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== NEW_LINE) {
    const chunk = Buffer.allocUnsafe(2 ** 16);
    const size = readSync(LINE, chunk);
    if (size === 0) process.kill(process.pid, 'SIGKILL');
    chunks.push(chunk.subarray(0, size));
  }
  return parse(Buffer.concat(chunks).toString()) as GroupRequest;
}
