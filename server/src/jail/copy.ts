/** A private copy of the project, for machines where an overlay cannot be mounted. It is repaired between uses. */
import { spawnSync } from 'node:child_process';
import {
  constants,
  copyFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isInside, realPathOf } from './paths.ts';

export interface CopyOptions {
  /** The copy is used at its own path, so links must be re-pointed. */
  moved: boolean;
  leaveOut: string[];
  /** Has `cp` clone folders. Node clones a file only on Linux, and elsewhere copies every byte. */
  clones: boolean;
}

export class ProjectCopy {
  readonly path: string;
  private readonly root: string;
  private readonly options: CopyOptions;
  /** When each file of the copy was made; a later change time means that a test touched it. */
  private readonly stamps = new Map<string, number>();

  constructor(root: string, path: string, options: CopyOptions) {
    this.root = root;
    this.path = path;
    this.options = options;
  }

  /** Makes the copy equal to the project, copying only what is missing or was changed. */
  restore(): void {
    this.sync(this.root, this.path);
  }

  isAsCopied(path: string, stats: Stats): boolean {
    return this.stamps.get(path) === stats.ctimeMs;
  }

  /** Whether a folder that is missing could be made in one go. */
  private clone(from: string, to: string): boolean {
    const { clones, leaveOut } = this.options;
    if (!clones || existsSync(to) || leaveOut.some((path) => isInside(path, from))) return false;
    mkdirSync(dirname(to), { recursive: true });
    return spawnSync('cp', ['-cRp', from, to], { stdio: 'ignore' }).status === 0;
  }

  private sync(from: string, to: string, isCloned = false): void {
    const present = lstatSync(to, { throwIfNoEntry: false });
    if (isCloned && present?.isFile()) this.stamps.set(to, present.ctimeMs);
    if (present && !present.isDirectory() && this.isAsCopied(to, present)) return;
    const original = lstatSync(from, { throwIfNoEntry: false });
    if (present && !(present.isDirectory() && original?.isDirectory())) rmSync(to, { recursive: true, force: true });
    if (!original) return;
    try {
      if (original.isDirectory()) this.syncFolder(from, to, original.mode, isCloned || this.clone(from, to));
      else if (original.isSymbolicLink()) symlinkSync(this.linkTarget(from), to);
      else if (original.isFile()) {
        copyFileSync(from, to, constants.COPYFILE_FICLONE);
        utimesSync(to, original.atime, original.mtime);
      } else return;
    } catch (error) {
      // What the user cannot read, their tests cannot read either.
      if ((error as NodeJS.ErrnoException).code === 'EACCES') return;
      throw error;
    }
    if (!original.isDirectory()) this.stamps.set(to, lstatSync(to).ctimeMs);
  }

  private syncFolder(from: string, to: string, mode: number, isCloned: boolean): void {
    mkdirSync(to, { recursive: true });
    chmodSync(to, mode | 0o700);
    for (const name of new Set([...readdirSync(from), ...readdirSync(to)])) {
      if (!this.options.leaveOut.includes(join(from, name))) this.sync(join(from, name), join(to, name), isCloned);
    }
  }

  private linkTarget(link: string): string {
    const written = readlinkSync(link);
    if (!this.options.moved) return written;
    const target = resolve(dirname(link), written);
    if (!isAbsolute(written) && isInside(target, this.root)) return written;
    const real = realPathOf(target) ?? target;
    return isInside(real, this.root) ? join(this.path, relative(this.root, real)) : target;
  }
}
