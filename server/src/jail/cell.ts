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
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir, hostname } from 'node:os';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import { runnersFolder } from '../installation.ts';
import { shortId } from '../verdict/hash.ts';
import type { Grants } from '../verdict/verdict.ts';
import { ProjectCopy } from './copy.ts';
import { enclose, type Tools } from './enclosure.ts';
import { inMountOrder, type Mount, outermost, sparesHome, systemMounts } from './mounts.ts';
import { foldersUpFrom, isInside, realPathOf } from './paths.ts';
import { type Invocation, RunningProcess } from './process.ts';
import { quote } from './quote.ts';
import { profileFor, type Sandbox } from './sandbox.ts';
import type { Scratch } from './scratch.ts';
import type { Toolchain } from './toolchain.ts';

const MAX_MEMORY_KIB = 4 * 2 ** 20;
const MAX_FILE_BLOCKS = 2 ** 21;
const limitsFor = ({ uncapped }: Toolchain): string =>
  `ulimit -c 0; ulimit -f ${MAX_FILE_BLOCKS} 2>/dev/null${uncapped ? '' : `; ulimit -d ${MAX_MEMORY_KIB} 2>/dev/null`}`;
/** Not lower, or a busy machine could starve the tests past their deadline. */
const GENTLY = ['nice', '-n', '5'];
export const INHERITED_VARIABLES = /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME)$/;

/** How this machine isolates a project. Without tools there is only a copy at another path, which a sandbox may confine. */
export interface Method {
  tools: Tools | undefined;
  sandbox?: Sandbox;
  layer: 'overlay' | 'copy';
}

export interface Confinement {
  root: string;
  method: Method;
  grants: Grants;
  /** Corral's own folders, which stay out of sight even if they lie inside something that is shown. */
  hidden: string[];
  scratch: Scratch;
  /** Contents that stand in for the project's files in every launch. */
  unsaved: ReadonlyMap<string, Buffer>;
  /** Whether processes run at low priority. */
  gentle: boolean;
}

export interface Launch {
  /** A shell command line. */
  command: string;
  /** Relative to the root. */
  folder: string;
  toolchain: Toolchain;
  /** Contents that stand in for the project's files, or are added to them, by path from the root. */
  files?: ReadonlyMap<string, Buffer>;
  env?: Record<string, string>;
}

export class Cell {
  /** A folder shared with the process, as the host sees it. It lasts across launches. */
  readonly exchange: string;
  /** The same folder, and the project's root, as the process sees them. */
  readonly inside: { exchange: string; root: string };
  private readonly confinement: Confinement;
  private readonly base: string;
  private readonly copy: ProjectCopy | undefined;
  private readonly placed = new Map<string, number>();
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
    for (const name of ['tmp', 'home', 'staging']) mkdirSync(join(this.current, name), { recursive: true });
    if (this.copy) this.copy.restore();
    else makeLayer(join(this.current, 'project'), this.confinement.root);
    for (const [path, content] of new Map([...this.confinement.unsaved, ...(launch.files ?? [])])) this.place(path, content);
    const { root, method } = this.confinement;
    const { tools } = method;
    for (const [path, text] of launch.toolchain.standIns ?? [])
      if (isInside(path, root) && realPathOf(path) === path) this.place(relative(root, path), Buffer.from(text));
    const { argv, ...rest } = tools ? this.jailed(tools, launch) : this.inCopy(launch);
    return new RunningProcess({ ...rest, argv: this.confinement.gentle ? [...GENTLY, ...argv] : argv }, this.confinement.scratch);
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

  /** Whether the project is known to be as it was launched. A copy cannot tell cheaply, so it never says so. */
  isUntouched(ignored: RegExp | undefined): boolean {
    return !this.copy && [...this.leftovers(ignored)].every(([path, time]) => this.placed.get(path) === time);
  }

  private canOverlay(path: string): boolean {
    return !this.copy && existsSync(path);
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

  private environment({ toolchain, env }: Launch, home: string, temporary: string): Record<string, string> {
    const { passEnv } = this.confinement.grants;
    const inherited = Object.entries(process.env).filter(
      (entry): entry is [string, string] =>
        entry[1] !== undefined && (INHERITED_VARIABLES.test(entry[0]) || passEnv.includes(entry[0])),
    );
    const caches = Object.entries(toolchain.caches ?? {}).map(
      ([name, path]) => [name, this.canOverlay(path) ? path : join(this.inside.exchange, name)] as const,
    );
    const path = [...toolchain.path, process.env.PATH ?? '', '/usr/bin:/bin'].join(delimiter);
    return {
      HOME: home,
      TMPDIR: temporary,
      PATH: path,
      ...Object.fromEntries(inherited),
      ...Object.fromEntries(caches),
      ...toolchain.env,
      ...env,
    };
  }

  private jailed(tools: Tools, launch: Launch): Invocation {
    const { root, grants } = this.confinement;
    const enclosure = {
      mounts: this.mounts(launch.toolchain),
      cwd: join(root, launch.folder),
      network: grants.network,
      staging: join(this.current, 'staging'),
    };
    // The environment is set inside, so that nothing in it can steer the tools that build the jail.
    const variables = Object.entries(this.environment(launch, homedir(), '/tmp')).map(([name, value]) => `${name}=${value}`);
    writeFileSync(join(this.exchange, 'environment'), variables.map((text) => `export ${quote(text)}\n`).join(''));
    const argv = enclose(tools, enclosure, [
      '/bin/sh',
      '-c',
      `${limitsFor(launch.toolchain)}; . /corral/environment; ${launch.command}`,
    ]);
    return { argv, cwd: '/', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } };
  }

  private inCopy(launch: Launch): Invocation {
    const { root } = this.confinement;
    const repoint = (text: string): string =>
      text
        .split(delimiter)
        .map((path) => (path.startsWith('/') && isInside(path, root) ? join(this.inside.root, relative(root, path)) : path))
        .join(delimiter);
    const env = this.environment(launch, join(this.current, 'home'), join(this.current, 'tmp'));
    // Dependencies that are installed above the project are found above its copy too.
    const above = foldersUpFrom(dirname(root));
    for (const folder of launch.toolchain.throwAway.filter((path) => above.includes(dirname(path)))) {
      const link = join(dirname(this.inside.root), basename(folder));
      if (!existsSync(link)) symlinkSync(folder, link);
    }
    return {
      argv: [...this.sandboxing(launch.toolchain), '/bin/sh', '-c', `${limitsFor(launch.toolchain)}; ${launch.command}`],
      cwd: join(this.inside.root, launch.folder),
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, repoint(value)])),
    };
  }

  private sandboxing({ readOnly, throwAway }: Toolchain): string[] {
    const { root, grants, hidden, method } = this.confinement;
    if (!method.sandbox) return [];
    const readable = [root, runnersFolder, ...[...readOnly, ...throwAway].filter(sparesHome), ...grants.mounts];
    return [
      method.sandbox.program,
      '-p',
      profileFor(method.sandbox, { own: this.base, readable, hidden, network: grants.network }),
    ];
  }

  private mounts(toolchain: Toolchain): Mount[] {
    const { root, grants, hidden, method } = this.confinement;
    const system = systemMounts();
    const caches = Object.values(toolchain.caches ?? {}).filter((path) => this.canOverlay(path));
    const throwAway = outermost([...toolchain.throwAway, ...caches].filter(sparesHome), [root]);
    // What a cache learns is kept for the cell's later launches.
    const layerFor = (path: string): string => join(caches.includes(path) ? this.base : this.current, `layer-${shortId(path)}`);
    const shown = [root, ...throwAway, ...system.map((mount) => mount.target)];
    const readOnly = outermost([runnersFolder, ...toolchain.readOnly.filter(sparesHome), ...grants.mounts], shown);
    const visible = [...shown, ...readOnly];
    const showsThrough = (path: string): boolean =>
      visible.some((folder) => isInside(path, folder)) && !(this.copy && isInside(path, root));
    const overlay = (source: string, layer: string): Mount => ({ kind: 'overlay', source, target: source, layer });
    const readOnlyMount = (source: string): Mount => ({ kind: 'read-only', source, target: source });
    return inMountOrder([
      { kind: 'writable', source: join(this.current, 'tmp'), target: '/tmp' },
      { kind: 'empty', target: '/var/tmp' },
      ...(homedir() === '/' ? [] : [{ kind: 'writable', source: join(this.current, 'home'), target: homedir() } as const]),
      { kind: 'writable', source: this.exchange, target: this.inside.exchange },
      ...system,
      ...this.identityFiles(),
      ...readOnly.map(readOnlyMount),
      ...throwAway.map((path) =>
        method.layer === 'overlay' ? overlay(path, makeLayer(layerFor(path), path)) : readOnlyMount(path),
      ),
      this.copy ? { kind: 'writable', source: this.copy.path, target: root } : overlay(root, join(this.current, 'project')),
      ...[...(toolchain.standIns ?? [])]
        .filter(([path]) => !isInside(path, root) && visible.some((folder) => isInside(path, folder)))
        .map(([target, text]) => this.fileAt(target, text)),
      ...outermost(hidden.filter(showsThrough), []).map((target): Mount => ({ kind: 'empty', target })),
    ]);
  }

  /** Just enough of `/etc` for `localhost` and the current user to have names. */
  private identityFiles(): Mount[] {
    const [uid, gid, user] = [process.getuid?.(), process.getgid?.(), process.env.USER ?? 'user'];
    const own: Record<string, string> = {
      passwd: `${user}:x:${uid}:${gid}::${homedir()}:/bin/sh\n`,
      group: `${user}:x:${gid}:\n`,
      'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
      hosts: `127.0.0.1 localhost ${hostname()}\n::1 ip6-localhost\n`,
    };
    const shared = this.confinement.grants.network ? ['hosts', 'resolv.conf'].filter((name) => existsSync(`/etc/${name}`)) : [];
    return [...new Set([...Object.keys(own), ...shared])].map((name) =>
      shared.includes(name)
        ? { kind: 'read-only', source: `/etc/${name}`, target: `/etc/${name}` }
        : this.fileAt(`/etc/${name}`, own[name] ?? ''),
    );
  }

  private fileAt(target: string, text: string): Mount {
    const source = join(this.base, `file-${shortId(target)}`);
    if (!existsSync(source)) writeFileSync(source, text);
    return { kind: 'read-only', source, target };
  }
}

function makeLayer(layer: string, source: string): string {
  if (existsSync(layer)) return layer;
  for (const part of ['upper', 'work', 'merged']) mkdirSync(join(layer, part), { recursive: true });
  // Mount options cannot hold every character of a path, so they name this link.
  symlinkSync(source, join(layer, 'lower'));
  return layer;
}
