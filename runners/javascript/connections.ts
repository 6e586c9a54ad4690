/**
 * Watches the tests' connections. It notices one that a database refuses: many clients retry in silence, so their test fails with
 * nothing but a timeout. It also notes whether each has had an answer to the last thing that it sent, and whether bytes are under way.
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
  /** The sockets that have been told not to keep the process alive. Node leaves those out of its list. */
  unreferenced: Set<Socket>;
}

/** Node's own record of a connection. Under TLS it counts only the plain text, and its parent counts the handshake too. */
interface Wire {
  fd: number;
  bytesRead: number;
  bytesWritten: number;
  _parent?: Wire;
}

type OpenSocket = Partial<Socket> & { server?: object; _handle?: Wire };

/** Servers and other handles are among them, with no `remotePort`. */
export function openSockets(): OpenSocket[] {
  const listed = (process as unknown as { _getActiveHandles(): OpenSocket[] })._getActiveHandles();
  const unreferenced = [...watchConnections().unreferenced].filter(({ destroyed }) => !destroyed);
  return [...new Set([...listed, ...unreferenced])];
}

/** A text that changes whenever a byte moves or a connection comes or goes. Undefined while one socket here has yet to get what another has sent. */
export function trafficAtRest(): string | undefined {
  const ends = openSockets().flatMap(({ localPort, remotePort, _handle }) => {
    const wire = _handle?._parent ?? _handle;
    return wire && remotePort !== undefined ? { localPort, remotePort, read: wire.bytesRead, written: wire.bytesWritten } : [];
  });
  const isUnderWay = ends.some((from) =>
    ends.some((to) => to.localPort === from.remotePort && to.remotePort === from.localPort && to.read < from.written),
  );
  return isUnderWay ? undefined : JSON.stringify(ends);
}

const KEY = Symbol.for('corral.connections');
const holder = globalThis as { [KEY]?: Connections };

export function watchConnections(): Connections {
  if (holder[KEY]) return holder[KEY];
  const connections: Connections = { sentWhenAnswered: new WeakMap(), unreferenced: new Set() };
  Object.defineProperty(holder, KEY, { value: connections });
  const note = (error: Failure): void => {
    const { code, port = 0, message } = error.errors?.find((each) => each.code === 'ECONNREFUSED') ?? error;
    if (code === 'ECONNREFUSED' && Object.values(USUAL_PORTS).includes(port)) connections.refused = message;
  };
  subscribe('net.client.socket', (message) => (message as { socket: Socket }).socket.once(errorMonitor as never, note));
  // Node 20 does not announce every socket, and a listener for data would start its flow.
  const { push, unref } = Socket.prototype;
  Socket.prototype.push = function (this: Socket, ...chunk): boolean {
    connections.sentWhenAnswered.set(this, this.bytesWritten);
    return push.apply(this, chunk);
  };
  Socket.prototype.unref = function (this: Socket): Socket {
    const { unreferenced } = connections;
    for (const socket of unreferenced) if (socket.destroyed) unreferenced.delete(socket);
    unreferenced.add(this);
    return unref.call(this);
  };
  return connections;
}
