/** Reads the files and folders of one cell for its checkpoints. With a thousand switched files, reading them all anew would take longer than a run. */
import { readdirSync, readFileSync, lstatSync, type Stats } from 'node:fs';
import { attempt } from '../support/attempt.ts';

/** A file system's clock is coarse, so what changed just now could change again with no new time to show for it. */
const SETTLED_MS = 100;

export class Scanner {
  private readonly listings = new Map<string, { stats: Stats; value: string[] }>();
  private readonly contents = new Map<string, { stats: Stats; value: Buffer | undefined }>();
  private readonly originalFolders = new Set<string>();

  namesIn(folder: string, stats: Stats): string[] {
    return unlessChanged(this.listings, folder, stats, () => attempt(() => readdirSync(folder)) ?? []);
  }

  contentOf(file: string, stats: Stats): Buffer | undefined {
    return unlessChanged(this.contents, file, stats, () => attempt(() => readFileSync(file)));
  }

  /** Whether the project itself has this folder. */
  isOriginalFolder(path: string): boolean {
    if (!this.originalFolders.has(path) && lstatSync(path, { throwIfNoEntry: false })?.isDirectory())
      this.originalFolders.add(path);
    return this.originalFolders.has(path);
  }
}

function unlessChanged<Value>(
  known: Map<string, { stats: Stats; value: Value }>,
  path: string,
  stats: Stats,
  read: () => Value,
): Value {
  const earlier = known.get(path);
  if (earlier?.stats.ctimeMs === stats.ctimeMs && earlier.stats.ino === stats.ino) return earlier.value;
  const value = read();
  if (Date.now() - stats.ctimeMs > SETTLED_MS) known.set(path, { stats, value });
  else known.delete(path);
  return value;
}
