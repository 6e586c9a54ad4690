/** Follows the children, threads and UDP sockets that have been told not to keep the process alive. Node leaves those out of its lists. */
import { ChildProcess } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import type { EventEmitter } from 'node:events';
import { Worker } from 'node:worker_threads';

type Helper = EventEmitter & { unref(): unknown };

/** These compile the tests, and then idle for as long as the process lives. */
const COMPILERS = /node_modules\/esbuild\/|node:internal\/modules\/esm\/hooks/;
const KEY = Symbol.for('corral.unreferenced');
const holder = globalThis as { [KEY]?: Set<Helper> };

function follow(prototype: Helper, lastEvent: string, alive: Set<Helper>): void {
  const { unref } = prototype;
  prototype.unref = function (this: Helper): unknown {
    if (!alive.has(this) && !COMPILERS.test(String(new Error().stack))) alive.add(this.once(lastEvent, () => alive.delete(this)));
    return unref.call(this);
  };
}

/** Those that are still alive. The first call starts following them, whichever bundle makes it. */
export function unreferencedHelpers(): Set<Helper> {
  if (holder[KEY]) return holder[KEY];
  const alive = new Set<Helper>();
  Object.defineProperty(holder, KEY, { value: alive });
  follow(ChildProcess.prototype, 'exit', alive);
  follow(Worker.prototype, 'exit', alive);
  follow(UdpSocket.prototype, 'close', alive);
  return alive;
}
