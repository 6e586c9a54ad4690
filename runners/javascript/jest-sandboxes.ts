/** The test files that jest has open. Building a sandbox costs as much as a hundred trials, so quiet ones are kept. */
import type { Reply, Request } from '../../server/src/trial/protocol.ts';
import type { Line } from './recorder.ts';

const MOST_OPEN = 9;
const ERROR_EVENTS = ['uncaughtException', 'unhandledRejection', 'rejectionHandled'];

type Listener = (...args: unknown[]) => void;
const emitter: NodeJS.EventEmitter = process;

class Sandbox implements Line {
  /** Circus's own error handlers, which must be the process's while this file runs. */
  listeners: Listener[][] = [];
  private waiting: Promise<Request | undefined>;
  private deliver: (request: Request | undefined) => void = () => undefined;
  private answer: (reply: Reply | undefined) => void = () => undefined;

  constructor(start: (line: Line) => Promise<unknown>) {
    this.waiting = new Promise((resolve) => (this.deliver = resolve));
    void start(this).finally(() => this.answer(undefined));
  }

  receive(): Promise<Request | undefined> {
    return this.waiting;
  }

  send(reply: Reply): void {
    this.waiting = new Promise((resolve) => (this.deliver = resolve));
    this.answer(reply);
  }

  /** Undefined closes the file. The answer is undefined if jest is done with it. */
  ask(request: Request | undefined): Promise<Reply | undefined> {
    this.deliver(request);
    return new Promise((resolve) => (this.answer = resolve));
  }
}

export class Sandboxes {
  private readonly open = new Map<string, Sandbox>();
  private current: string | undefined;
  private readonly idleResources = process.getActiveResourcesInfo().length;

  async ask(request: Request, start: (line: Line) => Promise<unknown>): Promise<Reply | undefined> {
    if (request.unit !== this.current) {
      await this.leave();
      this.enter(request.unit);
    }
    const sandbox = this.open.get(request.unit) ?? new Sandbox(start);
    this.open.set(request.unit, sandbox);
    const reply = await sandbox.ask(request);
    if (!reply) this.open.delete(request.unit);
    return reply;
  }

  /** A file that holds a port or a timer would disturb the next one, so it is closed. */
  private async leave(): Promise<void> {
    const sandbox = this.open.get(this.current ?? '');
    if (!sandbox) return;
    sandbox.listeners = ERROR_EVENTS.map((event) => emitter.listeners(event) as Listener[]);
    if (this.open.size < MOST_OPEN && process.getActiveResourcesInfo().length <= this.idleResources) return;
    this.open.delete(this.current ?? '');
    await sandbox.ask(undefined);
  }

  private enter(unit: string): void {
    this.current = unit;
    this.open.get(unit)?.listeners.forEach((listeners, index) => {
      const event = ERROR_EVENTS[index] ?? '';
      emitter.removeAllListeners(event);
      for (const listener of listeners) emitter.on(event, listener);
    });
  }
}
