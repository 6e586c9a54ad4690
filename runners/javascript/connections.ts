/** Notices refused connections. Many clients retry in silence, so their test fails with nothing but a timeout. */
import { subscribe } from 'node:diagnostics_channel';
import { errorMonitor } from 'node:events';
import type { Socket } from 'node:net';

type Failure = Error & { code?: string; errors?: Error[] };

export interface Connections {
  /** The words of the latest refusal. */
  refused?: string | undefined;
}

const KEY = Symbol.for('corral.connections');
const holder = globalThis as { [KEY]?: Connections };

export function watchConnections(): Connections {
  if (holder[KEY]) return holder[KEY];
  const connections: Connections = {};
  Object.defineProperty(holder, KEY, { value: connections });
  const note = (error: Failure): void => {
    if (error.code === 'ECONNREFUSED') connections.refused = (error.errors?.at(-1) ?? error).message;
  };
  subscribe('net.client.socket', (message) => (message as { socket: Socket }).socket.once(errorMonitor as never, note));
  return connections;
}
