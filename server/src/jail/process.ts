/** One child process and all its descendants: bounded output, a deadline, and a kill that takes the whole group. */
import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import type { Scratch } from './scratch.ts';

const KEPT_OUTPUT = 256 * 1024;
export const MAX_OUTPUT = 64 * 2 ** 20;
/** How long to wait for the last output where an escaped descendant holds the pipes open. */
const DRAIN_MS = 200;

export interface Invocation {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Exit {
  /** Null where a signal ended it. */
  code: number | null;
  /** Set where Corral ended it. */
  stopped?: 'deadline' | 'flood' | 'asked';
  /** Both streams; of long output, the beginning and the end. */
  output: string;
  ms: number;
}

export class RunningProcess {
  readonly exited: Promise<Exit>;
  /** Its id, and that of its process group. */
  readonly group: number | undefined;
  private alive = true;
  private stopped: Exit['stopped'];
  private head = '';
  private tail = '';
  private written = 0;

  constructor({ argv: [program = '', ...args], cwd, env }: Invocation, scratch: Scratch) {
    const began = performance.now();
    // Its own process group: bubblewrap's --die-with-parent misses a kill in the first milliseconds.
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    this.group = child.pid;
    const unwatch = child.pid === undefined ? undefined : scratch.watchGroup(child.pid);
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text: string) => this.take(text));
    child.on('error', (error) => this.take(error.message));
    child.on('exit', () => {
      this.killGroup();
      this.alive = false;
      unwatch?.();
      setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), DRAIN_MS).unref();
    });
    this.exited = new Promise((resolve) => {
      child.on('close', (code) => resolve({ code, stopped: this.stopped, output: this.output, ms: performance.now() - began }));
    });
  }

  get isAlive(): boolean {
    return this.alive;
  }

  get output(): string {
    return stripVTControlCharacters(this.head + this.tail);
  }

  /** Starts the output and its limit afresh, for a process that serves many trials. */
  clearOutput(): void {
    [this.head, this.tail, this.written] = ['', '', 0];
  }

  stop(why: NonNullable<Exit['stopped']> = 'asked'): void {
    if (!this.alive) return;
    this.stopped ??= why;
    this.killGroup();
  }

  private take(text: string): void {
    this.written += text.length;
    if (this.head.length < KEPT_OUTPUT) this.head += text;
    else this.tail = (this.tail + text).slice(-KEPT_OUTPUT);
    if (this.written > MAX_OUTPUT) this.stop('flood');
  }

  private killGroup(): void {
    try {
      if (this.group !== undefined) process.kill(-this.group, 'SIGKILL');
    } catch {
      // The group has no member left.
    }
  }
}
