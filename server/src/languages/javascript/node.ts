/** Finds the Node that the user's shell would run, and the dependencies that a folder can see. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { askHost } from '../../jail/host.ts';
import { foldersUpFrom, isInside, realPathOf } from '../../jail/paths.ts';
import { findProgram, installationOf, type Toolchain } from '../../jail/toolchain.ts';
import { Refusal } from '../../verdict/refusal.ts';
import { steadyProperties } from './properties.ts';

export interface Node {
  executable: string;
  version: string;
}

export async function findNode(folder: string): Promise<Node> {
  const found = findProgram('node');
  if (!found)
    throw new Refusal('no-toolchain', 'There is no `node` on the PATH. Install Node, or start Corral from a shell that has it.');
  if (realPathOf(found) === process.execPath) return { executable: process.execPath, version: process.versions.node };
  // A version manager's shim picks the real program by folder.
  const answer = await askHost(found, ['-p', 'process.versions.node + " " + process.execPath'], folder, { NODE_OPTIONS: '' });
  const [, version, executable] = /^(\S+) (.+)$/m.exec(answer.stdout) ?? [];
  if (!answer.ok || !version || !executable)
    throw new Refusal('no-toolchain', `${found} does not start. Mend that Node installation.`, answer.complaint);
  return { executable, version };
}

export function nodeToolchain({ executable }: Node, folder: string, root: string): Toolchain {
  const modules = foldersUpFrom(folder)
    .map((each) => join(each, 'node_modules'))
    .filter((each) => existsSync(each));
  // A project may link its dependencies elsewhere, but must not be able to have any other folder shown by a link.
  const outside = modules.flatMap((each) => {
    const real = realPathOf(each) ?? each;
    if (isInside(real, root) || basename(real) !== 'node_modules') return [];
    return isInside(each, root) ? [real] : [real, each];
  });
  return {
    readOnly: installationOf(executable),
    throwAway: outside,
    standIns: steadyProperties(modules),
    path: [...modules.map((each) => join(each, '.bin')), dirname(executable)],
    env: { npm_config_update_notifier: 'false', npm_config_offline: 'true' },
  };
}
