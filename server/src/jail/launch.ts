/** Turns a command into the invocation that runs it confined: its environment, its limits and all that it can see. */
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import { runnersFolder } from '../installation.ts';
import { shortId } from '../support/hash.ts';
import type { Confinement, Launch } from './confinement.ts';
import { enclose, type Tools } from './enclosure.ts';
import { inMountOrder, type Mount, outermost, sparesHome, systemMounts } from './mounts.ts';
import { foldersUpFrom, isInside } from './paths.ts';
import type { Invocation } from './process.ts';
import { quote } from './quote.ts';
import { profileFor } from './sandbox.ts';
import type { Toolchain } from './toolchain.ts';

const MAX_MEMORY_KIB = 4 * 2 ** 20;
const MAX_FILE_BLOCKS = 2 ** 21;
const limitsFor = ({ uncapped }: Toolchain): string =>
  `ulimit -c 0; ulimit -f ${MAX_FILE_BLOCKS} 2>/dev/null${uncapped ? '' : `; ulimit -d ${MAX_MEMORY_KIB} 2>/dev/null`}`;
/** Not lower, or a busy machine could starve the tests past their deadline. */
const GENTLY = ['nice', '-n', '5'];
/** They hold no secret, and code that reads them must take the branch that it takes in the user's shell. */
export const INHERITED_VARIABLES = /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|TERM|COLORTERM|NO_COLOR|FORCE_COLOR)$/;

/** A cell's folders: its own, that of this launch, the exchange, and the project's copy if it has one. */
export interface Folders {
  /** How many cells were made before it. */
  ordinal: number;
  base: string;
  current: string;
  exchange: string;
  inside: { exchange: string; root: string };
  copy: string | undefined;
}

type Place = Confinement & Folders;

export function invocationOf(launch: Launch, confinement: Confinement, folders: Folders): Invocation {
  const [place, { tools }] = [{ ...confinement, ...folders }, confinement.method];
  const { argv, ...rest } = tools ? jailed(place, tools, launch) : inCopy(place, launch);
  return { ...rest, argv: confinement.gentle ? [...GENTLY, ...argv] : argv };
}

function canOverlay({ copy }: Place, path: string): boolean {
  return !copy && existsSync(path);
}

/** Writes them anew for each launch, and gives their folder as the process sees it. */
function placePrograms({ exchange, inside }: Place, { programs = {} }: Toolchain): string[] {
  if (Object.keys(programs).length === 0) return [];
  const folder = join(exchange, 'programs');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [name, line] of Object.entries(programs)) writeFileSync(join(folder, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  return [join(inside.exchange, 'programs')];
}

function environment(place: Place, { toolchain, env }: Launch, home: string, temporary: string): Record<string, string> {
  const { passEnv } = place.grants;
  const inherited = Object.entries(process.env).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && (INHERITED_VARIABLES.test(entry[0]) || passEnv.includes(entry[0])),
  );
  const caches = Object.entries(toolchain.caches ?? {}).map(
    ([name, path]) => [name, canOverlay(place, path) ? path : join(place.inside.exchange, name)] as const,
  );
  const path = [...placePrograms(place, toolchain), ...toolchain.path, process.env.PATH ?? '', '/usr/bin:/bin'].join(delimiter);
  return {
    HOME: home,
    TMPDIR: temporary,
    PATH: path,
    ...place.variables,
    ...Object.fromEntries(inherited),
    ...Object.fromEntries(caches),
    ...toolchain.env,
    ...env,
  };
}

function jailed(place: Place, tools: Tools, launch: Launch): Invocation {
  const { root, grants } = place;
  const enclosure = {
    mounts: mounts(place, launch.toolchain),
    cwd: join(root, launch.folder),
    network: grants.network,
    staging: join(place.current, 'staging'),
  };
  // The environment is set inside, so that nothing in it can steer the tools that build the jail.
  const variables = Object.entries(environment(place, launch, homedir(), '/tmp')).map(([name, value]) => `${name}=${value}`);
  writeFileSync(join(place.exchange, 'environment'), variables.map((text) => `export ${quote(text)}\n`).join(''));
  // Every jail numbers its processes from one, and tools name a cache's temporary files after theirs. So some numbers are used up.
  const command = launch.sharesCache ? `${'(:); '.repeat(place.ordinal)}${launch.command}\nexit` : launch.command;
  const argv = enclose(tools, enclosure, ['/bin/sh', '-c', `${limitsFor(launch.toolchain)}; . /corral/environment; ${command}`]);
  return { argv, cwd: '/', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } };
}

function inCopy(place: Place, launch: Launch): Invocation {
  const { root } = place;
  const repoint = (text: string): string =>
    text
      .split(delimiter)
      .map((path) => (path.startsWith('/') && isInside(path, root) ? join(place.inside.root, relative(root, path)) : path))
      .join(delimiter);
  const temporary = join(place.current, 'tmp');
  const env = environment(place, launch, join(place.current, 'home'), temporary);
  if (place.method.sandbox) {
    // Apple's `cc`, `make` and `mktemp` do not heed TMPDIR.
    env.xcrun_db = join(temporary, 'xcrun_db');
    env.PATH = [join(runnersFolder, 'jail', 'macos'), env.PATH].join(delimiter);
  }
  // Dependencies that are installed above the project are found above its copy too.
  const above = foldersUpFrom(dirname(root));
  for (const folder of launch.toolchain.throwAway.filter((path) => above.includes(dirname(path)))) {
    const link = join(dirname(place.inside.root), basename(folder));
    if (!existsSync(link)) symlinkSync(folder, link);
  }
  return {
    argv: [...sandboxing(place, launch.toolchain), '/bin/sh', '-c', `${limitsFor(launch.toolchain)}; ${launch.command}`],
    cwd: join(place.inside.root, launch.folder),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, repoint(value)])),
  };
}

function sandboxing(place: Place, { readOnly, throwAway }: Toolchain): string[] {
  const { root, grants, hidden, method } = place;
  if (!method.sandbox) return [];
  const readable = [root, runnersFolder, ...[...readOnly, ...throwAway].filter(sparesHome)];
  return [
    method.sandbox.program,
    '-p',
    profileFor(method.sandbox, {
      own: place.base,
      granted: grants.mounts,
      readable,
      hidden,
      network: grants.network,
      ports: grants.ports,
    }),
  ];
}

function mounts(place: Place, toolchain: Toolchain): Mount[] {
  const { root, grants, hidden, method } = place;
  const system = systemMounts();
  const caches = Object.values(toolchain.caches ?? {}).filter((path) => canOverlay(place, path));
  const throwAway = outermost([...toolchain.throwAway, ...caches].filter(sparesHome), [root]);
  // What a cache learns is kept for the cell's later launches.
  const layerFor = (path: string): string => join(caches.includes(path) ? place.base : place.current, `layer-${shortId(path)}`);
  const shown = [root, ...throwAway, ...system.map((mount) => mount.target)];
  const readOnly = outermost([runnersFolder, ...toolchain.readOnly.filter(sparesHome), ...grants.mounts], shown);
  const visible = [...shown, ...readOnly];
  const showsThrough = (path: string): boolean =>
    visible.some((folder) => isInside(path, folder)) && !(place.copy && isInside(path, root));
  const overlay = (source: string, layer: string, snapshot?: string): Mount => ({
    kind: 'overlay',
    source,
    target: source,
    layer,
    snapshot,
  });
  const readOnlyMount = (source: string): Mount => ({ kind: 'read-only', source, target: source });
  return inMountOrder([
    { kind: 'writable', source: join(place.current, 'tmp'), target: '/tmp' },
    { kind: 'empty', target: '/var/tmp' },
    ...(homedir() === '/' ? [] : [{ kind: 'writable', source: join(place.current, 'home'), target: homedir() } as const]),
    { kind: 'writable', source: place.exchange, target: place.inside.exchange },
    { kind: 'writable', source: place.scratch.cache, target: join(place.inside.exchange, 'cache') },
    ...system,
    ...identityFiles(place),
    ...readOnly.map(readOnlyMount),
    ...throwAway.map((path) =>
      method.layer === 'overlay' ? overlay(path, makeLayer(layerFor(path), path)) : readOnlyMount(path),
    ),
    place.copy
      ? { kind: 'writable', source: place.copy, target: root }
      : overlay(root, join(place.current, 'project'), place.snapshotFolder),
    ...[...(toolchain.standIns ?? [])]
      .filter(([path]) => !isInside(path, root) && visible.some((folder) => isInside(path, folder)))
      .map(([target, text]) => fileAt(place, target, text)),
    ...outermost(hidden.filter(showsThrough), []).map((target): Mount => ({ kind: 'empty', target })),
  ]);
}

/** Just enough of `/etc` for `localhost` and the current user to have names. */
function identityFiles(place: Place): Mount[] {
  const [uid, gid, user] = [process.getuid?.(), process.getgid?.(), process.env.USER ?? 'user'];
  const own: Record<string, string> = {
    passwd: `${user}:x:${uid}:${gid}::${homedir()}:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n`,
    group: `${user}:x:${gid}:\n`,
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    hosts: `127.0.0.1 localhost ${hostname()}\n::1 ip6-localhost\n`,
  };
  const shared = place.grants.network ? ['hosts', 'resolv.conf'].filter((name) => existsSync(`/etc/${name}`)) : [];
  return [...new Set([...Object.keys(own), ...shared])].map((name) =>
    shared.includes(name)
      ? { kind: 'read-only', source: `/etc/${name}`, target: `/etc/${name}` }
      : fileAt(place, `/etc/${name}`, own[name] ?? ''),
  );
}

function fileAt(place: Place, target: string, text: string): Mount {
  const source = join(place.base, `file-${shortId(target)}`);
  if (!existsSync(source)) writeFileSync(source, text);
  return { kind: 'read-only', source, target };
}

export function makeLayer(layer: string, source: string, snapshot?: string): string {
  if (existsSync(layer)) return layer;
  for (const part of ['upper', 'work', 'merged']) mkdirSync(join(layer, part), { recursive: true });
  // Mount options cannot hold every character of a path, so they name this link.
  symlinkSync(source, join(layer, 'lower'));
  if (snapshot) symlinkSync(snapshot, join(layer, 'snapshot'));
  return layer;
}
