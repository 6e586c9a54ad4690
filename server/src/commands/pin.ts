/** Writes a project's pins into its `corral.json`, keeping the rest of that file as it is. */
import { realpathSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { isInside, realPathOf, staysInside } from '../jail/paths.ts';
import { CONFIG_FILE, readConfig } from '../project/config.ts';
import { fromDisk } from '../project/files.ts';
import { currentPins, type PinChange, pinChanges } from '../project/pins.ts';
import { findRoot } from '../project/root.ts';
import { writeEdits } from '../project/writing.ts';
import { unique } from '../support/collections.ts';
import { withSetting } from '../support/json-edit.ts';
import { Source } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';

export interface Pinning {
  /** The `corral.json`, from the project's root. */
  file: string;
  pins: Record<string, string>;
  /** Against the earlier pins. */
  changes: PinChange[];
}

/** `more` names files or folders to pin from now on, beyond those that look like tests. */
export function pin(cwd: string, more: string[]): Pinning {
  const here = realpathSync(cwd);
  const root = findRoot(here);
  const config = readConfig(root, here);
  const [file, folder] = [posix.join(config.folder, CONFIG_FILE), join(root, config.folder)];
  if (!staysInside(file, root)) throw new UsageError(`${file} is a link that leaves the project.`);
  const named = more.map((given) => {
    const path = realPathOf(resolve(here, given));
    if (!path || !isInside(path, folder)) throw new UsageError(`${given} is not a file or folder under ${folder}.`);
    return relative(folder, path).replace(/[*?[\]{}()!]/g, '\\$&') || '**';
  });
  const alsoPin = unique([...(config.alsoPin ?? []), ...named]);
  const pins = currentPins(root, { ...config, alsoPin });
  if (Object.keys(pins).length === 0) throw new UsageError('No test file was found here. Name them: corral pin PATH…');

  const before = fromDisk(root)(file);
  const text = withSetting(named.length > 0 ? withSetting(before?.text, ['alsoPin'], alsoPin) : before?.text, ['pins'], pins);
  writeEdits(root, [{ before, after: new Source(file, before?.encode(text) ?? Buffer.from(text)) }]);
  return { file, pins, changes: pinChanges(config.pins ?? {}, pins) };
}
