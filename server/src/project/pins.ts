/** Pins: the hashes of a project's tests, their helpers and their configuration, kept in `corral.json`. */
import { readFileSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { isFile, staysInside } from '../jail/paths.ts';
import { bytesWithLineEnds } from '../syntax/line-ends.ts';
import { compareText, unique } from '../support/collections.ts';
import { sha256Hex } from '../support/hash.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import { type Config, CONFIG_FILE, matcherOf } from './config.ts';
import { filesIn } from './files.ts';
import { isTestConfiguration, isTestMatter } from './test-files.ts';

const MOST_NAMED = 50;

/** A change of line ends alone, as git makes on Windows, is no change. */
function pinOf(file: string): string {
  try {
    const bytes = readFileSync(file);
    return sha256Hex(bytes.includes(0) ? bytes : bytesWithLineEnds(bytes, '\n'));
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`);
  }
}

/** What is to be pinned as the project stands, by path from the configuration's folder. */
export function currentPins(root: string, { folder, alsoPin = [] }: Config): Record<string, string> {
  const isNamed = matcherOf(alsoPin);
  const paths = filesIn(root, () => true, true)
    .map((path) => posix.relative(folder, path))
    .filter((path) => !path.startsWith('../') && posix.basename(path) !== CONFIG_FILE)
    .filter((path) => isNamed(path) || isTestMatter(path) || isTestConfiguration(path));
  return Object.fromEntries(paths.map((path) => [path, pinOf(join(root, folder, path))]));
}

export interface PinChange {
  path: string;
  change: 'changed' | 'removed' | 'added';
}

export function pinChanges(pinned: Record<string, string>, current: Record<string, string>): PinChange[] {
  const [before, after] = [new Map(Object.entries(pinned)), new Map(Object.entries(current))];
  return unique([...before.keys(), ...after.keys()])
    .sort(compareText)
    .filter((path) => before.get(path) !== after.get(path))
    .map((path) => ({ path, change: !before.has(path) ? 'added' : after.has(path) ? 'changed' : 'removed' }));
}

/** The reason that a verdict needs review, if the project has pins and its tests no longer match them. */
export function pinReasons(root: string, config: Config): Reason[] {
  if (!config.pins) return [];
  // A pinned file that would not be chosen today is still held to its pin.
  const kept = Object.keys(config.pins)
    .map((path) => [path, join(root, config.folder, path)] as const)
    .filter(([, file]) => isFile(file) && staysInside(relative(root, file), root))
    .map(([path, file]) => [path, pinOf(file)] as const);
  const changes = pinChanges(config.pins, { ...Object.fromEntries(kept), ...currentPins(root, config) });
  if (changes.length === 0) return [];
  const named = changes.slice(0, MOST_NAMED).map(({ path, change }) => `${posix.join(config.folder, path)} was ${change}`);
  const more = changes.length > named.length ? `, and ${changes.length - named.length} more` : '';
  return [
    {
      code: 'pins-changed',
      message: `Since the tests were pinned, ${named.join(', ')}${more}. Review that, then run: corral pin`,
    },
  ];
}
