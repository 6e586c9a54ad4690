/** One worker's private view of the project. Each process started in it meets the project as the user has it. */
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { type Area, Checkpoint, overwrite } from './checkpoint.ts';
import type { Confinement, Launch } from './confinement.ts';
import { ProjectCopy } from './copy.ts';
import { invocationOf, makeLayer } from './launch.ts';
import { isInside, realPathOf } from './paths.ts';
import { RunningProcess } from './process.ts';
import { quote } from './quote.ts';
import { Scanner } from './scanner.ts';

/** A layer shows what has changed, but a copy must be searched for it before each run. */
const TOO_LARGE_TO_WATCH = /\/(node_modules|site-packages|\.git)$/;

export class Cell {
  private readonly scanner = new Scanner();
  /** A folder shared with the process, as the host sees it. It lasts across launches, and all cells share its `cache`. */
  readonly exchange: string;
  /** The same folder, and the project's root, as the process sees them. */
  readonly inside: { exchange: string; root: string };
  private readonly confinement: Confinement;
  private readonly ordinal: number;
  private readonly base: string;
  private readonly copy: ProjectCopy | undefined;
  private readonly placed = new Map<string, number>();
  private launches = 0;

  constructor(confinement: Confinement, ordinal: number) {
    const { root, method, scratch, hidden } = confinement;
    this.confinement = confinement;
    this.ordinal = ordinal;
    this.base = scratch.newFolder();
    this.exchange = join(this.base, 'io');
    mkdirSync(join(this.exchange, 'cache'), { recursive: true });
    if (method.layer === 'copy') {
      const options = { moved: !method.tools, leaveOut: [...hidden, scratch.path], clones: process.platform === 'darwin' };
      this.copy = new ProjectCopy(root, join(this.base, 'copy', basename(root)), options);
    }
    this.inside = method.tools ? { exchange: '/corral', root } : { exchange: this.exchange, root: this.copy?.path ?? root };
  }

  /** The process started before this one must have ended. */
  start(launch: Launch): RunningProcess {
    this.discardLastLaunch();
    this.launches++;
    this.placed.clear();
    for (const name of ['tmp', 'home', 'staging']) mkdirSync(join(this.current, name), { recursive: true });
    const { root, scratch, snapshot, snapshotFolder, unsaved } = this.confinement;
    if (this.copy) this.copy.restore();
    else makeLayer(join(this.current, 'project'), root, snapshotFolder);
    // A copy is made from the disk, so what the user has changed there is put back.
    const putBack = (this.copy && snapshot?.changed()) ?? [];
    for (const [path, content] of new Map([...putBack, ...unsaved, ...(launch.files ?? [])]))
      this.place(path, content, launch.writtenAt);
    for (const [path, text] of launch.toolchain.standIns ?? [])
      if (isInside(path, root) && realPathOf(path) === path) this.place(relative(root, path), Buffer.from(text));
    const { ordinal, base, current, exchange, inside, copy } = this;
    return new RunningProcess(
      invocationOf(this.withoutAddedFiles(launch), this.confinement, {
        ordinal,
        base,
        current,
        exchange,
        inside,
        copy: copy?.path,
      }),
      scratch,
    );
  }

  /** Changes files that were placed for the running process. */
  rewrite(files: ReadonlyMap<string, Buffer>): void {
    for (const [path, content] of files) {
      const target = this.targetOf(path);
      overwrite(target, content, Math.max(Date.now(), lstatSync(target).mtimeMs + 1000) / 1000);
      this.placed.set(target, lstatSync(target).ctimeMs);
    }
  }

  /** Whether these files are still as they were placed, so that no test has swapped one for a link. */
  holds(paths: Iterable<string>): boolean {
    return [...paths].every((path) => {
      const target = this.targetOf(path);
      return realPathOf(target) === target && lstatSync(target).ctimeMs === this.placed.get(target);
    });
  }

  /** The project, the temporary folder and the home folder as they now stand, less the paths that match `ignored`. */
  checkpoint(ignored: RegExp | undefined): Checkpoint {
    const { copy, inside, confinement } = this;
    const own = (name: string, mounted: string): Area => {
      const path = join(this.current, name);
      return { path, inside: confinement.method.tools ? mounted : path };
    };
    const isAsCopied = copy?.isAsCopied.bind(copy);
    return new Checkpoint(
      [
        { path: this.writableProject, inside: inside.root, original: confinement.root, isAsCopied },
        own('tmp', '/tmp'),
        own('home', homedir()),
      ],
      (path) => ignored?.test(path) === true || (copy !== undefined && TOO_LARGE_TO_WATCH.test(path)),
      new Set(this.placed.keys()),
      this.scanner,
    );
  }

  /** Whether the last process changed a file of the project, other than those that match `ignored`. */
  wroteToProject(ignored: RegExp): boolean {
    return readdirSync(this.writableProject, { recursive: true, withFileTypes: true }).some((entry) => {
      const path = join(entry.parentPath, entry.name);
      const isOwn = entry.isDirectory() || this.placed.has(path) || ignored.test(path.slice(this.writableProject.length));
      return !isOwn && !this.copy?.isAsCopied(path, lstatSync(path));
    });
  }

  private get current(): string {
    // Without a jail the temporary folder's path shows, so it keeps one name.
    return join(this.base, this.confinement.method.tools ? `run${this.launches}` : 'run');
  }

  private get writableProject(): string {
    return this.copy?.path ?? join(this.current, 'project', 'upper');
  }

  /** Where a file is placed. A link within the project stays a link, and the file that it names gets the content. */
  private targetOf(path: string): string {
    const { root } = this.confinement;
    const real = realPathOf(join(root, path));
    return join(this.writableProject, real && isInside(real, root) ? relative(root, real) : path);
  }

  /** Files that the user has made since the snapshot are removed from this view. In an overlay only the process itself can do that. */
  private withoutAddedFiles(launch: Launch): Launch {
    const { snapshot, scratch } = this.confinement;
    const isWanted = (path: string): boolean =>
      isInside(scratch.path, join(this.confinement.root, path)) ||
      [...this.placed.keys()].some((each) => isInside(each, join(this.writableProject, path)));
    const added = (snapshot?.added() ?? []).filter((path) => !isWanted(path)).map((path) => join(this.inside.root, path));
    return added.length === 0 ? launch : { ...launch, command: `rm -rf ${quote(...added)}; ${launch.command}` };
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

  private place(path: string, content: Buffer, writtenAt = Date.now()): void {
    const target = this.targetOf(path);
    const original = statSync(join(this.confinement.root, path), { throwIfNoEntry: false });
    mkdirSync(dirname(target), { recursive: true });
    rmSync(target, { force: true });
    writeFileSync(target, content, { mode: (original?.mode ?? 0o644) | 0o600 });
    // A build or a cache that compares whole seconds must still see the file as new.
    const time = Math.max(writtenAt / 1000, (original?.mtimeMs ?? 0) / 1000 + 1);
    utimesSync(target, time, time);
    this.placed.set(target, lstatSync(target).ctimeMs);
  }
}
