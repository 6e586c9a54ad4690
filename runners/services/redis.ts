/** A private Redis. A snapshot is the file that it saves. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from '../../server/src/jail/service-plan.ts';
import { run, type Server, type Snapshot } from './server.ts';

export function redis({ port, programs }: Database, data: string): Server {
  const [server = '', file] = [programs['redis-server'], join(data, 'dump.rdb')];
  const snapshots = new Map<string, Snapshot>();

  async function ask(expected: RegExp, ...words: string[]): Promise<string> {
    const answer = await run([programs['redis-cli'] ?? '', '-p', String(port), ...words]);
    if (!expected.test(answer)) throw new Error(answer);
    return answer;
  }

  return {
    initialise: () => mkdir(data),
    async command() {
      const guardsDebugging = Number(/v=(\d+)/.exec(await run([server, '--version']))?.[1]) >= 7;
      // With a save point that never comes, it saves only as it ends.
      return [
        server,
        '--port',
        String(port),
        '--dir',
        data,
        '--save',
        '1000000',
        '1',
        ...(guardsDebugging ? ['--enable-debug-command', 'yes'] : []),
      ];
    },
    ping: () => ask(/^PONG/, 'PING'),
    furnish: () => Promise.resolve(),
    async snapshot() {
      const digest = await ask(/^\w{40}/, 'DEBUG', 'DIGEST');
      await ask(/^OK/, 'SAVE');
      const saved = await readFile(file);
      const snapshot = snapshots.get(digest) ?? {
        async restore() {
          await writeFile(file, saved);
          await ask(/^OK/, 'DEBUG', 'RELOAD', 'NOSAVE');
        },
      };
      snapshots.set(digest, snapshot);
      return snapshot;
    },
  };
}
