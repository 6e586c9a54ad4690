/** What of the host a jail must show for a toolchain to work, and how to find it from a program's name. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import { isInside, realPathOf } from './paths.ts';

export interface Toolchain {
  readOnly: string[];
  /** Folders that a tool must write to, such as caches. Each gets a layer that is thrown away. */
  throwAway: string[];
  /** Throw-away folders that a tool can do without, by the variable that names them. With no overlay they start empty. */
  caches?: Record<string, string>;
  /** Texts that stand in for files of installed libraries, by absolute path. */
  standIns?: Map<string, string>;
  /** Its processes reserve more memory than the jail's cap allows, and limit what they use by themselves. */
  uncapped?: boolean;
  /** Programs that exist only in the jail, first on `PATH`: the line of shell that each runs, by its name. */
  programs?: Record<string, string>;
  /** Folders to put first on `PATH`. */
  path: string[];
  env: Record<string, string>;
}

export const NO_TOOLCHAIN: Toolchain = { readOnly: [], throwAway: [], path: [], env: {} };

export function joinToolchains(...parts: Partial<Toolchain>[]): Toolchain {
  return {
    readOnly: parts.flatMap((part) => part.readOnly ?? []),
    throwAway: parts.flatMap((part) => part.throwAway ?? []),
    caches: Object.fromEntries(parts.flatMap((part) => Object.entries(part.caches ?? {}))),
    standIns: new Map(parts.flatMap((part) => [...(part.standIns ?? [])])),
    programs: Object.fromEntries(parts.flatMap((part) => Object.entries(part.programs ?? {}))),
    path: parts.flatMap((part) => part.path ?? []),
    env: Object.fromEntries(parts.flatMap((part) => Object.entries(part.env ?? {}))),
  };
}

/** Stand-ins for those of the files that exist, and that the edit changes. */
export function editedCopies(paths: string[], edit: (text: string) => string): Map<string, string> {
  const copies = new Map<string, string>();
  for (const path of paths.filter((each) => realPathOf(each) && statSync(each).isFile())) {
    const text = readFileSync(path, 'utf8');
    // The jail may show a linked folder at both of its paths.
    if (edit(text) !== text) copies.set(path, edit(text)).set(realPathOf(path) ?? path, edit(text));
  }
  return copies;
}

export function findProgram(name: string): string | undefined {
  return which.sync(name, { nothrow: true }) ?? undefined;
}

/**
 * The parts of an installation prefix that programs run from. Never the prefix itself: it may be
 * `~/.local` or `~/.cargo`, which also hold data and credentials.
 */
export function partsOfPrefix(prefix: string): string[] {
  const personal = isInside(homedir(), prefix) || basename(prefix) === '.local';
  const parts = ['bin', 'lib', 'lib64', 'libexec', ...(personal ? [] : ['include', 'share', 'ssl'])];
  return parts.map((part) => join(prefix, part)).filter((part) => existsSync(part));
}

/** What to mount so that the program at this path starts: its own folder, and the installation it links into. */
export function installationOf(program: string): string[] {
  const real = realPathOf(program);
  if (!real) return [];
  const packaged = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  if (packaged) return [dirname(program), packaged];
  return [program, real].flatMap((path) => (basename(dirname(path)) === 'bin' ? partsOfPrefix(dirname(dirname(path))) : [path]));
}

/** What to mount for the programs, among these names, that the user's `PATH` holds. */
export function installationsOf(names: string[]): string[] {
  return names
    .filter((name) => /^[\w.+-]+$/.test(name))
    .flatMap((name) => {
      const program = findProgram(name);
      return program ? installationOf(program) : [];
    });
}
