/** The command line that puts a program in namespaces, for each set of tools that can do it. */
import { join } from 'node:path';
import { runnersFolder } from '../installation.ts';
import type { Mount } from './mounts.ts';

export type Tools =
  /** Without `unshare`, bubblewrap mounts the overlays itself, which takes version 0.11. */
  { name: 'bubblewrap'; bwrap: string; unshare?: string } | { name: 'util-linux'; unshare: string };

export interface Enclosure {
  mounts: Mount[];
  cwd: string;
  network: boolean;
  /** An empty folder on the host that the tools may mount over. */
  staging: string;
}

const script = (name: string): string[] => ['/bin/sh', join(runnersFolder, 'jail', name)];
const ids = (): [string, string] => [String(process.getuid?.() ?? 0), String(process.getgid?.() ?? 0)];

export function enclose(tools: Tools, enclosure: Enclosure, argv: string[]): string[] {
  return tools.name === 'bubblewrap'
    ? [...mountOverlays(tools.unshare, enclosure.mounts), ...bubblewrap(tools.bwrap, !tools.unshare, enclosure), '--', ...argv]
    : [...utilLinux(tools.unshare, enclosure), '--', ...argv];
}

function mountOverlays(unshare: string | undefined, mounts: Mount[]): string[] {
  if (!unshare) return [];
  const layers = mounts.flatMap((mount) => (mount.kind === 'overlay' ? [mount.layer] : []));
  return [unshare, '--user', '--map-root-user', '--mount', ...script('overlay.sh'), ...layers, '--'];
}

function bubblewrap(bwrap: string, mountsOverlays: boolean, { mounts, cwd, network }: Enclosure): string[] {
  const [uid, gid] = ids();
  const argumentsOf = (mount: Mount): string[] => {
    switch (mount.kind) {
      case 'read-only':
        return ['--ro-bind', mount.source, mount.target];
      case 'writable':
        return ['--bind', mount.source, mount.target];
      case 'link':
        return ['--symlink', mount.source, mount.target];
      case 'empty':
        return ['--tmpfs', mount.target];
      case 'overlay': {
        if (!mountsOverlays) return ['--bind', join(mount.layer, 'merged'), mount.target];
        const sources = [mount.source, mount.snapshot].flatMap((folder) => (folder ? ['--overlay-src', folder] : []));
        return [...sources, '--overlay', join(mount.layer, 'upper'), join(mount.layer, 'work'), mount.target];
      }
    }
  };
  return [
    [bwrap, '--unshare-all', '--unshare-user', '--uid', uid, '--gid', gid, '--cap-drop', 'ALL', '--die-with-parent'],
    network ? ['--share-net'] : [],
    ['--dev', '/dev', '--proc', '/proc', ...mounts.flatMap(argumentsOf), '--chdir', cwd],
  ].flat();
}

function utilLinux(unshare: string, { mounts, cwd, network, staging }: Enclosure): string[] {
  const triples = mounts.flatMap((mount) => {
    if (mount.kind === 'overlay') return ['writable', join(mount.layer, 'merged'), mount.target];
    return [mount.kind, mount.kind === 'empty' ? '-' : mount.source, mount.target];
  });
  return [
    mountOverlays(unshare, mounts),
    [unshare, '--mount', '--pid', '--ipc', '--uts', '--fork', '--kill-child', ...(network ? [] : ['--net'])],
    [...script('enter.sh'), staging, cwd, network ? 'shared' : 'private', ...ids(), ...triples],
  ].flat();
}
