/** What a project's tests could read, boiled down so that any change to it shows. */
import { createHash } from 'node:crypto';
import { type Dirent, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Toolchain } from '../jail/toolchain.ts';
import { digestOf } from '../support/hash.ts';
import { giveWay, mapInTurns } from '../support/turns.ts';
import { contentsOf } from './contents.ts';
import { INSTALLED } from './files.ts';
import type { Project } from './project.ts';
import { userFolders } from './user.ts';

/** A tool's own cache changes nothing that its source does not. */
const UNREAD = /^(\.git|\.cache|\.vite|\.vite-temp|__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|\.DS_Store)$/;
/** Installing or removing a package changes a folder no deeper than this in a toolchain. */
const TOOLCHAIN_DEPTH = 2;
const STAMPS_IN_A_ROW = 200;
const OWN_OUTPUT = /^$|^\{\s*"(schemaVersion": 1,\s*"status|payloadType": ?"application\/vnd\.in-toto)/;

function stampOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isSymbolicLink() ? readlinkSync(path) : `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !UNREAD.test(name));
  } catch {
    return [];
  }
}

/** Every file under a path by its size and times, but for those that `skips` takes over. */
async function stampOfTree(top: string, skips: (path: string) => boolean = () => false): Promise<string> {
  const hash = createHash('sha256');
  async function visit(folder: string): Promise<void> {
    for (const [index, entry] of entriesOf(folder).entries()) {
      const path = `${folder}/${entry.name}`;
      if (index % STAMPS_IN_A_ROW === 0) await giveWay();
      if (skips(path)) continue;
      if (entry.isDirectory()) await visit(path);
      else hash.update(`${path} ${stampOf(path)}\n`);
    }
  }
  await visit(top);
  return hash.digest('hex');
}

function stampOfFolders(path: string, depth: number): string[] {
  const inner = depth > 0 ? entriesOf(path).filter((entry) => entry.isDirectory()) : [];
  return [stampOf(path), ...inner.flatMap(({ name }) => stampOfFolders(join(path, name), depth - 1))];
}

export async function stampOfToolchain({ readOnly, throwAway, path, env }: Toolchain, root: string): Promise<string> {
  const outside = [...new Set([...readOnly, ...throwAway])].filter((each) => !each.startsWith(`${root}/`));
  const stamps = await mapInTurns<string, unknown>(outside, (each) =>
    INSTALLED.has(basename(each)) ? stampOfTree(each) : stampOfFolders(each, TOOLCHAIN_DEPTH),
  );
  return digestOf(outside, stamps, path, env);
}

export interface Fingerprint {
  /** The project's own files by their content, by path. */
  files: Map<string, string>;
  /** All else: installed dependencies, hidden and ignored files, and what the user has mounted. */
  rest: string;
}

export async function fingerprintOf(project: Project, mounts: string[]): Promise<Fingerprint> {
  const audited = project.subjects.map(({ source }) => [source.path, source.bytes] as const);
  const files = new Map<string, string>();
  for (const [path, content] of new Map([...contentsOf(project), ...audited])) {
    await giveWay();
    // A verdict that is being saved beside the code is no input to the next one.
    const isOwnOutput = /^[^/]*\.json$/.test(path) && OWN_OUTPUT.test(content.toString('latin1', 0, 80));
    if (!isOwnOutput) files.set(path, digestOf(content));
  }
  return { files, rest: await stampOfRest(project, mounts) };
}

/** Of all that the project's snapshot does not hold, and that can therefore change under an audit. */
export async function stampOfRest({ root, snapshot }: Project, mounts: string[]): Promise<string> {
  const hidden = [...snapshot().contents.keys(), ...snapshot().added()].map((path) => join(root, path));
  const skipped = new Set([...hidden, ...Object.values(userFolders())]);
  const mounted = await mapInTurns(mounts, async (path) => [path, stampOf(path), await stampOfTree(path)]);
  return digestOf(await stampOfTree(root, (path) => skipped.has(path)), mounted);
}
