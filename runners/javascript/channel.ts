/** A runner's end of the protocol: JSON lines over a socket in the exchange folder. */
import { rmSync, writeSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import { inspect } from 'node:util';
import type { EndRequest, Request, SentReady, SentReply } from '../../server/src/runner/protocol.ts';
import { dropGarbage } from './heap.ts';

export const exchange = process.env.CORRAL_EXCHANGE ?? '';
export const root = process.env.CORRAL_ROOT ?? '';
const { parse, stringify } = JSON;

export type GroupRequest = Extract<Request, { group: string }>;

export function fromRoot(file: string): string {
  return relative(root, file);
}

export function inRoot(path: string): string {
  return join(root, path);
}

/** Ends a runner that has failed in itself, whatever error handlers the framework has installed. */
export function abort(error: unknown): void {
  writeSync(2, `${typeof error === 'string' ? `Error: ${error}` : inspect(error)}\n`);
  process.kill(process.pid, 'SIGKILL');
}

export class Channel<Incoming> {
  private readonly socket: Socket;
  private readonly lines: AsyncIterator<string, undefined>;

  constructor(socket: Socket) {
    this.socket = socket.on('error', () => socket.destroy());
    const reader = createInterface({ input: socket });
    socket.on('close', () => reader.close());
    this.lines = reader[Symbol.asyncIterator]() as AsyncIterator<string, undefined>;
  }

  static to<Incoming>(name: string): Channel<Incoming> {
    return new Channel(connect(join(exchange, name)));
  }

  send(message: unknown): void {
    this.socket.write(`${stringify(message)}\n`);
  }

  /** Undefined once the other end has gone. */
  async receive(): Promise<Incoming | undefined> {
    const { value } = await this.lines.next().catch(() => ({ value: undefined }));
    return value === undefined ? undefined : (parse(value) as Incoming);
  }

  close(): void {
    this.socket.end();
  }
}

/** Answers Corral until it asks for the end. If it goes away instead, so does this process. */
export async function serve(ready: SentReady, answer: (request: GroupRequest) => Promise<SentReply>): Promise<EndRequest> {
  const corral = Channel.to<Request>('socket');
  corral.send(ready);
  for (;;) {
    const request = (await corral.receive()) ?? process.exit(0);
    if (request.kind === 'end') {
      corral.close();
      return request;
    }
    if (request.kind === 'sweep') for (const path of request.paths) rmSync(path, { recursive: true, force: true });
    corral.send(request.kind === 'sweep' ? {} : await answer(request));
    dropGarbage();
  }
}
