/** Leads from Unix sockets, which a jail can be shown, to the ports of this machine that the user has granted. */
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { attempt } from '../support/attempt.ts';
import type { Grants } from '../verdict/verdict.ts';
import type { ServicePlan } from './service-plan.ts';

export async function openBridges(
  ports: number[],
  folder: string,
): Promise<{ bridges: ServicePlan['bridges']; close: () => void }> {
  const bridges = ports.map((port) => ({ port, socket: join(folder, String(port)) }));
  const servers = bridges.map(({ port, socket }) => {
    const lead = (near: Socket): unknown =>
      pipeline(near, connect({ port, host: 'localhost', autoSelectFamily: true }), near, () => undefined);
    return createServer(lead).listen(socket).unref();
  });
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return { bridges, close: () => servers.forEach((server) => server.close()) };
}

/** Whether a granted path is a server's socket, or its folder. */
function leadsToServer(path: string): boolean {
  return (
    attempt(() => statSync(path).isSocket()) === true ||
    (attempt(() => readdirSync(path, { withFileTypes: true })) ?? []).some((entry) => entry.isSocket())
  );
}

export function grantsServer({ ports = [], mounts }: Grants): boolean {
  return ports.length > 0 || mounts.some(leadsToServer);
}
