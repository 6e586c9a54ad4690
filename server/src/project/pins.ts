/** Pins: the hashes of a project's tests, their helpers and their configuration, kept in `corral.json`. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { languages } from '../languages/registry.ts';
import { compareText, unique } from '../verdict/collections.ts';
import { sha256Hex } from '../verdict/hash.ts';
import { messageOf, UsageError } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import { type Config, CONFIG_FILE, matcherOf } from './config.ts';
import { filesIn } from './files.ts';

const MOST_NAMED = 50;
/** Tests, helpers and test data in any language, by the name of a folder or of the file. */
const TEST_MATTER = [
  /(^|\/)(__)?(tests?|specs?|testdata|testing|fixtures|mocks|snapshots|test[-_]?(utils?|helpers?|support|lib))(__)?\//i,
  /(^|[/._-])(tests?|specs?)([._-][^/]*)?\.(?!(md|rst|ya?ml|html|log|xml)$)\w+$|\.(bats|snap)$/,
  /(^|\/)(test|spec)[-_]?(utils?|helpers?|support|setup)\.\w+$/i,
];

export function isTestFile(path: string): boolean {
  return languages.some(({ notSubjects }) => notSubjects.some(([pattern, why]) => why === 'a test' && pattern.test(path)));
}

export function isTestMatter(path: string): boolean {
  return isTestFile(path) || TEST_MATTER.some((pattern) => pattern.test(path));
}

export function isTestConfiguration(path: string): boolean {
  return languages.some(({ testConfiguration }) => testConfiguration.test(path));
}

/** A change of line ends alone, as git makes on Windows, is no change. */
function pinOf(file: string): string {
  try {
    const bytes = readFileSync(file);
    return sha256Hex(bytes.includes(0) ? bytes : Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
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
export function pinObjections(root: string, config: Config): Reason[] {
  const changes = config.pins ? pinChanges(config.pins, currentPins(root, config)) : [];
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
