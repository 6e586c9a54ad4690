/** The project's own files as they were at one moment. A jail shows these, so the user can go on working during an audit. */
import { lstatSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { attempt } from '../support/attempt.ts';
import { unique } from '../support/collections.ts';
import { foldersUpFrom } from './paths.ts';

const LARGEST_FILE = 2 ** 20;

interface KeptFile {
  bytes: Buffer;
  stats: Stats;
}

interface KeptFolder {
  changedAt: number | undefined;
  names: Set<string>;
}

const statsOf = (path: string): Stats | undefined => attempt(() => lstatSync(path, { throwIfNoEntry: false }));
const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

export class Snapshot {
  private readonly files = new Map<string, KeptFile>();
  private readonly folders = new Map<string, KeptFolder>();

  /** The paths are from the root. Links, large files and files that cannot be read are left to the disk. */
  constructor(
    private readonly root: string,
    paths: string[],
  ) {
    for (const folder of unique(unique(paths.map((path) => posix.dirname(path))).flatMap((each) => foldersUpFrom(each)))) {
      const path = join(root, folder);
      this.folders.set(folder, { changedAt: statsOf(path)?.ctimeMs, names: new Set(namesIn(path)) });
    }
    for (const path of paths) {
      const stats = statsOf(join(root, path));
      if (!stats?.isFile() || stats.size > LARGEST_FILE) continue;
      const bytes = attempt(() => readFileSync(join(root, path)));
      if (bytes) this.files.set(path, { bytes, stats });
    }
  }

  get contents(): Map<string, Buffer> {
    return new Map([...this.files].map(([path, { bytes }]) => [path, bytes]));
  }

  read(path: string): Buffer | undefined {
    return this.files.get(path)?.bytes;
  }

  /** The files that have other content on disk now, or are gone, each with the content that it had. */
  changed(): Map<string, Buffer> {
    const changed = new Map<string, Buffer>();
    for (const [path, { bytes, stats }] of this.files) {
      const file = join(this.root, path);
      if (statsOf(file)?.ctimeMs === stats.ctimeMs) continue;
      if (!attempt(() => readFileSync(file).equals(bytes))) changed.set(path, bytes);
    }
    return changed;
  }

  /** The files and folders that have appeared beside the kept ones. */
  added(): string[] {
    return [...this.folders].flatMap(([folder, { changedAt, names }]) => {
      const path = join(this.root, folder);
      if (statsOf(path)?.ctimeMs === changedAt) return [];
      return namesIn(path).flatMap((name) => (names.has(name) ? [] : posix.join(folder, name)));
    });
  }

  /** Each file keeps its mode and its time, so that builds and caches take it for the original. */
  writeTo(folder: string): void {
    for (const each of this.folders.keys()) mkdirSync(join(folder, each), { recursive: true });
    for (const [path, { bytes, stats }] of this.files) {
      writeFileSync(join(folder, path), bytes, { mode: stats.mode });
      utimesSync(join(folder, path), stats.atimeMs / 1000, stats.mtimeMs / 1000);
    }
  }
}
