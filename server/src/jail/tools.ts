/** The programs that a jailed command would find by name. */
import { readdirSync, statSync } from 'node:fs';
import { delimiter } from 'node:path';
import { attempt } from '../support/attempt.ts';
import { compareText, unique } from '../support/collections.ts';
import { systemMounts } from './mounts.ts';
import { isInside, realPathOf } from './paths.ts';
import type { Toolchain } from './toolchain.ts';

/**
 * Each folder that provides a program, with when it last changed and the names that it wins. The order and the spelling
 * of the `PATH` show only where they change a winner. `shown` is what the jail shows besides the toolchain, or all.
 */
export function resolvedTools(toolchain: Toolchain, shown: string[] | 'all', path = process.env.PATH ?? ''): unknown[] {
  const visible = [...systemMounts().map(({ target }) => target), ...toolchain.readOnly, ...toolchain.throwAway];
  const isVisible = (folder: string): boolean => shown === 'all' || [...visible, ...shown].some((each) => isInside(folder, each));
  const searched = [...toolchain.path, ...path.split(delimiter), '/usr/bin', '/bin'].filter(
    (folder) => folder && isVisible(folder),
  );
  const taken = new Set<string>();
  return unique(searched.flatMap((folder) => realPathOf(folder) ?? []))
    .map((folder) => {
      const names = (attempt(() => readdirSync(folder)) ?? []).filter((name) => taken.size < taken.add(name).size);
      return { folder, names, changed: statSync(folder).mtimeMs };
    })
    .filter(({ names }) => names.length > 0)
    .sort((a, b) => compareText(a.folder, b.folder));
}
