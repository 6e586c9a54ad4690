/** The test files that jest has open. Building a sandbox costs as much as a hundred trials, so quiet ones are kept. */
import type { SentReply } from '../../server/src/runner/protocol.ts';
import type { GroupRequest } from './channel.ts';
import type { Line } from './group.ts';

const MOST_OPEN = 9;
const ERROR_EVENTS = ['uncaughtException', 'unhandledRejection', 'rejectionHandled'];

type Listener = (...args: unknown[]) => void;
const emitter: NodeJS.EventEmitter = process;

class Sandbox implements Line {
  /** Circus's own error handlers, which must be the process's while this file runs. */
  listeners: Listener[][] = [];
  private waiting: Promise<GroupRequest | undefined>;
  private deliver: (request: GroupRequest | undefined) => void = () => undefined;
  private answer: (reply: SentReply | undefined) => void = () => undefined;

  constructor(start: (line: Line) => Promise<unknown>) {
    this.waiting = new Promise((resolve) => (this.deliver = resolve));
    void start(this).finally(() => this.answer(undefined));
  }

  receive(): Promise<GroupRequest | undefined> {
    return this.waiting;
  }

  send(reply: SentReply): void {
    this.waiting = new Promise((resolve) => (this.deliver = resolve));
    this.answer(reply);
  }

  /** Undefined closes the file. The answer is undefined if jest is done with it. */
  ask(request: GroupRequest | undefined): Promise<SentReply | undefined> {
    this.deliver(request);
    return new Promise((resolve) => (this.answer = resolve));
  }
}

export class Sandboxes {
  private readonly open = new Map<string, Sandbox>();
  private current: string | undefined;
  private readonly idleResources = process.getActiveResourcesInfo().length;

  async ask(request: GroupRequest, start: (line: Line) => Promise<unknown>): Promise<SentReply | undefined> {
    if (request.group !== this.current) {
      await this.leave();
      this.enter(request.group);
    }
    if (request.kind !== 'load' && !this.open.has(request.group)) return { unloaded: true };
    const sandbox = this.open.get(request.group) ?? new Sandbox(start);
    this.open.set(request.group, sandbox);
    const reply = await sandbox.ask(request);
    if (!reply) this.open.delete(request.group);
    return reply;
  }

  /** Has jest tear each one down. */
  async close(): Promise<void> {
    for (const [group, sandbox] of this.open) {
      this.enter(group);
      await sandbox.ask(undefined);
    }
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

  private enter(group: string): void {
    this.current = group;
    this.open.get(group)?.listeners.forEach((listeners, index) => {
      const event = ERROR_EVENTS[index] ?? '';
      emitter.removeAllListeners(event);
      for (const listener of listeners) emitter.on(event, listener);
    });
  }
}
