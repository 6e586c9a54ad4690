/** Corral's end of the line to the supervisor of one launch's services. */
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Cell } from '../jail/cell.ts';
import type { ServiceReply, ServiceRequest } from '../jail/service-plan.ts';
import { afterRunning } from '../support/deadline.ts';

const DEADLINE_MS = 120_000;

export class ServiceLine {
  /** As the supervisor sees it. */
  readonly address: string;
  private readonly server: Server;
  private readonly line: Promise<{ socket: Socket; lines: AsyncIterator<string, undefined> }>;

  constructor({ exchange, inside }: Cell) {
    this.address = join(inside.exchange, 'services');
    rmSync(join(exchange, 'services'), { force: true, recursive: true });
    this.server = createServer().listen(join(exchange, 'services')).unref();
    this.line = once(this.server, 'connection').then(([connection]) => {
      const socket = (connection as Socket).on('error', () => undefined);
      const reader = createInterface({ input: socket });
      socket.on('close', () => reader.close());
      return { socket, lines: reader[Symbol.asyncIterator]() };
    });
  }

  async ask(request: ServiceRequest): Promise<ServiceReply> {
    const { socket, lines } = await this.line;
    const cancel = afterRunning(DEADLINE_MS, () => socket.destroy());
    socket.write(`${JSON.stringify(request)}\n`);
    const { value } = await lines.next().catch(() => ({ value: undefined }));
    cancel();
    return value === 'same' || value === 'done' ? value : 'failed';
  }

  close(): void {
    this.server.close();
  }
}
