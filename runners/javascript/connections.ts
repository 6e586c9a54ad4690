/** Notices refused connections to a database. Many clients retry in silence, so their test fails with nothing but a timeout. */
import { subscribe } from 'node:diagnostics_channel';
import { errorMonitor } from 'node:events';
import type { Socket } from 'node:net';
import { USUAL_PORTS } from '../../server/src/jail/service-plan.ts';

type Failure = Error & { code?: string; port?: number; errors?: Failure[] };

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
    const { code, port = 0, message } = error.errors?.find((each) => each.code === 'ECONNREFUSED') ?? error;
    if (code === 'ECONNREFUSED' && Object.values(USUAL_PORTS).includes(port)) connections.refused = message;
  };
  subscribe('net.client.socket', (message) => (message as { socket: Socket }).socket.once(errorMonitor as never, note));
  return connections;
}
