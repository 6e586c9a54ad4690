/**
 * Watches the tests' connections. It notices one that a database refuses: many clients retry in silence, so their test fails with
 * nothing but a timeout. It also notes whether each has had an answer to the last thing that it sent.
 */
import { subscribe } from 'node:diagnostics_channel';
import { errorMonitor } from 'node:events';
import { Socket } from 'node:net';
import { USUAL_PORTS } from '../../server/src/jail/service-plan.ts';

type Failure = Error & { code?: string; port?: number; errors?: Failure[] };

export interface Connections {
  /** The words of the latest refusal. */
  refused?: string | undefined;
  /** How many bytes each socket had sent when it last received any. */
  sentWhenAnswered: WeakMap<object, number>;
}

const KEY = Symbol.for('corral.connections');
const holder = globalThis as { [KEY]?: Connections };

export function watchConnections(): Connections {
  if (holder[KEY]) return holder[KEY];
  const connections: Connections = { sentWhenAnswered: new WeakMap() };
  Object.defineProperty(holder, KEY, { value: connections });
  const note = (error: Failure): void => {
    const { code, port = 0, message } = error.errors?.find((each) => each.code === 'ECONNREFUSED') ?? error;
    if (code === 'ECONNREFUSED' && Object.values(USUAL_PORTS).includes(port)) connections.refused = message;
  };
  subscribe('net.client.socket', (message) => (message as { socket: Socket }).socket.once(errorMonitor as never, note));
  // Node 20 does not announce every socket, and a listener for data would start its flow.
  const { push } = Socket.prototype;
  Socket.prototype.push = function (this: Socket, ...chunk): boolean {
    connections.sentWhenAnswered.set(this, this.bytesWritten);
    return push.apply(this, chunk);
  };
  return connections;
}
