/** One worker's private view of the project. Each process started in it meets the project as the user has it. */
import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  futimesSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { ProjectCopy } from './copy.ts';
import { type Confinement, invocationOf, type Launch, makeLayer } from './launch.ts';
import { isInside, realPathOf } from './paths.ts';
import { RunningProcess } from './process.ts';

export class Cell {
  /** A folder shared with the process, as the host sees it. It lasts across launches. */
  readonly exchange: string;
  /** The same folder, and the project's root, as the process sees them. */
  readonly inside: { exchange: string; root: string };
  private readonly confinement: Confinement;
  private readonly base: string;
  private readonly copy: ProjectCopy | undefined;
  private readonly placed = new Map<string, number>();
  private whenReady: Map<string, number> | undefined;
  private launches = 0;

  constructor(confinement: Confinement) {
    const { root, method, scratch, hidden } = confinement;
    this.confinement = confinement;
    this.base = scratch.newFolder();
    this.exchange = join(this.base, 'io');
    mkdirSync(this.exchange);
    if (method.layer === 'copy') {
      const options = { moved: !method.tools, leaveOut: [...hidden, scratch.path] };
      this.copy = new ProjectCopy(root, join(this.base, 'copy', basename(root)), options);
    }
    this.inside = method.tools ? { exchange: '/corral', root } : { exchange: this.exchange, root: this.copy?.path ?? root };
  }

  /** The process started before this one must have ended. */
  start(launch: Launch): RunningProcess {
    this.discardLastLaunch();
    this.launches++;
    this.placed.clear();
    this.whenReady = undefined;
    for (const name of ['tmp', 'home', 'staging']) mkdirSync(join(this.current, name), { recursive: true });
    if (this.copy) this.copy.restore();
    else makeLayer(join(this.current, 'project'), this.confinement.root);
    for (const [path, content] of new Map([...this.confinement.unsaved, ...(launch.files ?? [])])) this.place(path, content);
    const { root, scratch } = this.confinement;
    for (const [path, text] of launch.toolchain.standIns ?? [])
      if (isInside(path, root) && realPathOf(path) === path) this.place(relative(root, path), Buffer.from(text));
    const { base, current, exchange, inside, copy } = this;
    return new RunningProcess(
      invocationOf(launch, this.confinement, { base, current, exchange, inside, copy: copy?.path }),
      scratch,
    );
  }

  /** Changes files that were placed for the running process. Each keeps its inode, so that an overlay shows the change. */
  rewrite(files: ReadonlyMap<string, Buffer>): void {
    for (const [path, content] of files) {
      const target = join(this.writableProject, path);
      const before = lstatSync(target).mtimeMs;
      const handle = openSync(target, constants.O_WRONLY | constants.O_TRUNC | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      try {
        const time = Math.max(Date.now(), before + 1000) / 1000;
        writeFileSync(handle, content);
        futimesSync(handle, time, time);
      } finally {
        closeSync(handle);
      }
      this.placed.set(target, lstatSync(target).ctimeMs);
      this.whenReady?.set(target, lstatSync(target).ctimeMs);
    }
  }

  /** Whether these files are still as they were placed, so that no test has swapped one for a link. */
  holds(paths: Iterable<string>): boolean {
    return [...paths].every((path) => {
      const target = join(this.writableProject, path);
      return realPathOf(target) === target && lstatSync(target).ctimeMs === this.placed.get(target);
    });
  }

  /** What the running process has created or changed and left in place, with the time of each change. */
  leftovers(ignored: RegExp | undefined): Map<string, number> {
    const found = new Map<string, number>();
    const scan = (folder: string, original?: string): void => {
      for (const name of existsSync(folder) ? readdirSync(folder) : []) {
        const path = join(folder, name);
        const stats = lstatSync(path, { throwIfNoEntry: false });
        if (!stats || ignored?.test(path.slice(this.base.length)) || this.copy?.isAsCopied(path, stats)) continue;
        const counterpart = original && join(original, name);
        if (!(stats.isDirectory() && counterpart && existsSync(counterpart))) found.set(path, stats.ctimeMs);
        if (stats.isDirectory() && stats.mode & 0o400) scan(path, counterpart);
      }
    };
    scan(this.writableProject, this.confinement.root);
    // A folder that the host has too is only a mount point.
    scan(join(this.current, 'tmp'), '/tmp');
    scan(join(this.current, 'home'), homedir());
    return found;
  }

  /** Called once the running process has set itself up, as by unpacking a build, and before any test. */
  noteReady(): void {
    this.whenReady = this.copy ? undefined : this.leftovers(undefined);
  }

  /** Whether the project is known to be as it was then. A copy cannot tell cheaply, so it never says so. */
  isUntouched(ignored: RegExp | undefined): boolean {
    if (!this.whenReady) return false;
    const before = [...this.whenReady].filter(([path]) => !ignored?.test(path.slice(this.base.length)));
    const now = this.leftovers(ignored);
    return now.size === before.length && before.every(([path, time]) => now.get(path) === time);
  }

  private get current(): string {
    // Without a jail the temporary folder's path shows, so it keeps one name.
    return join(this.base, this.confinement.method.tools ? `run${this.launches}` : 'run');
  }

  private get writableProject(): string {
    return this.copy?.path ?? join(this.current, 'project', 'upper');
  }

  private discardLastLaunch(): void {
    try {
      // The kernel leaves an overlay's work folder closed to its owner.
      for (const name of readdirSync(this.current)) {
        const work = join(this.current, name, 'work', 'work');
        if (lstatSync(work, { throwIfNoEntry: false })?.isDirectory()) chmodSync(work, 0o700);
      }
      rmSync(this.current, { recursive: true, force: true });
    } catch {
      // There was none, or a test locked something in it. It goes with the scratch folder.
    }
  }

  private place(path: string, content: Buffer): void {
    const target = join(this.writableProject, path);
    const original = statSync(join(this.confinement.root, path), { throwIfNoEntry: false });
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { force: true });
    writeFileSync(target, content, { mode: (original?.mode ?? 0o644) | 0o600 });
    // A build or a cache that compares whole seconds must still see the file as new.
    const time = Math.max(Date.now() / 1000, (original?.mtimeMs ?? 0) / 1000 + 1);
    utimesSync(target, time, time);
    this.placed.set(target, lstatSync(target).ctimeMs);
  }
}
