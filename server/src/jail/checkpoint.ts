/** The files that a running process can change, as they stand at one moment, and the way back to that moment. */
import {
  closeSync,
  constants,
  fchmodSync,
  futimesSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { attempt } from '../support/attempt.ts';
import { Scanner } from './scanner.ts';

const LARGEST_KEPT = 32 * 2 ** 20;
/** Looking at more of Corral's own files than this before each run would make an audit's time grow with their square. */
const MOST_PLACED_GLANCED_AT = 20;

/** A writable folder, as the host and as the process see it. */
export interface Area {
  path: string;
  inside: string;
  /** The folder that it is a layer over, or a copy of. */
  original?: string;
  /** For a copy: whether a file still has the original's content. */
  isAsCopied?: ((path: string, stats: Stats) => boolean) | undefined;
}

interface Entry {
  stats: Stats;
  inside: string;
  original: string | undefined;
  isOriginal: boolean;
}

interface Kept {
  /** When it last changed, as far as is known. */
  changedAt: number;
  stats: Stats;
  content(): Buffer | undefined;
}

/** Overwrites a file in place. It keeps its inode, so an overlay and any open handle show the change. */
export function overwrite(path: string, content: Buffer, seconds: number, mode?: number): void {
  const handle = openSync(path, constants.O_WRONLY | constants.O_TRUNC | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    writeFileSync(handle, content);
    if (mode !== undefined) fchmodSync(handle, mode);
    futimesSync(handle, seconds, seconds);
  } finally {
    closeSync(handle);
  }
}

export class Checkpoint {
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly areas: Area[],
    private readonly isIgnored: (inside: string) => boolean,
    /** The files that Corral put there. */
    private readonly placed: ReadonlySet<string>,
    private readonly scanner: Scanner,
  ) {
    for (const [path, { stats, original, isOriginal }] of this.scan()) {
      if (isOriginal && original) this.keepAsOriginal(path, stats, original, stats.ctimeMs);
      else {
        const content = stats.isFile() && stats.size <= LARGEST_KEPT ? scanner.contentOf(path, stats) : undefined;
        this.kept.set(path, { changedAt: stats.ctimeMs, stats, content: () => content });
      }
    }
  }

  differsFrom(other: Checkpoint): boolean {
    const holdsAll = (a: Checkpoint, b: Checkpoint): boolean =>
      [...a.kept].every(([path, { stats }]) => stats.isDirectory() || b.kept.get(path)?.stats.size === stats.size);
    const newFolders = [...this.kept].filter(([path, { stats }]) => stats.isDirectory() && !other.kept.has(path));
    return !holdsAll(this, other) || !holdsAll(other, this) || newFolders.length > 0;
  }

  countChanges(): number {
    const { added, changed, gone } = this.compare();
    return added.length + changed.length + gone;
  }

  /**
   * Puts changed contents back, and returns the new paths, as the process sees them. Undefined if there is no way back.
   * A `glance` is for a run on code that is loaded already, and may pass over that code's files.
   */
  restore(glance = false): string[] | undefined {
    const { added, changed, gone } = this.compare(glance && this.placed.size > MOST_PLACED_GLANCED_AT ? this.placed : undefined);
    const isRestored = (path: string): boolean => {
      const kept = this.kept.get(path);
      const content = kept?.stats.isFile() && lstatSync(path).isFile() ? kept.content() : undefined;
      if (!kept || !content) return false;
      overwrite(path, content, kept.stats.mtimeMs / 1000, kept.stats.mode);
      kept.changedAt = lstatSync(path).ctimeMs;
      return true;
    };
    return gone === 0 && changed.every((path) => attempt(() => isRestored(path))) ? added : undefined;
  }

  private keepAsOriginal(path: string, stats: Stats, original: string, changedAt: number): void {
    this.kept.set(path, { changedAt, stats, content: () => attempt(() => readFileSync(original)) });
  }

  private compare(passedOver?: ReadonlySet<string>): { added: string[]; changed: string[]; gone: number } {
    const now = this.scan(passedOver);
    const [added, changed] = [[] as string[], [] as string[]];
    for (const [path, { stats, inside, original }] of now) {
      // A layer gets its own copy of a file when that is first written to.
      const below = this.kept.has(path) || !original ? undefined : attempt(() => lstatSync(original, { throwIfNoEntry: false }));
      if (below && original) this.keepAsOriginal(path, below, original, 0);
      const kept = this.kept.get(path);
      if (!kept) added.push(inside);
      else if (stats.isDirectory() ? !kept.stats.isDirectory() : stats.ctimeMs !== kept.changedAt) changed.push(path);
    }
    return { added, changed, gone: [...this.kept.keys()].filter((path) => !now.has(path) && !passedOver?.has(path)).length };
  }

  private scan(passedOver?: ReadonlySet<string>): Map<string, Entry> {
    const found = new Map<string, Entry>();
    const visit = (area: Area, folder: string, names: string[]): void => {
      for (const name of names) {
        const tail = `${folder}/${name}`;
        const [path, inside] = [area.path + tail, area.inside + tail];
        const stats = passedOver?.has(path) || this.isIgnored(inside) ? undefined : lstatSync(path, { throwIfNoEntry: false });
        if (!stats) continue;
        const original = area.original && area.original + tail;
        const isOverOriginal = stats.isDirectory() && !area.isAsCopied && original && this.scanner.isOriginalFolder(original);
        // In a layer, a folder of the project appears as soon as anything in it is written.
        if (!isOverOriginal) found.set(path, { stats, inside, original, isOriginal: area.isAsCopied?.(path, stats) ?? false });
        if (stats.isDirectory()) visit(area, tail, this.scanner.namesIn(path, stats));
      }
    };
    for (const area of this.areas) visit(area, '', attempt(() => readdirSync(area.path)) ?? []);
    return found;
  }
}
