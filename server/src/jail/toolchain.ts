/** What of the host a jail must show for a toolchain to work, and how to find it from a program's name. */
import { existsSync } from 'node:fs';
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
  /** Folders to put first on `PATH`. */
  path: string[];
  env: Record<string, string>;
}

export const NO_TOOLCHAIN: Toolchain = { readOnly: [], throwAway: [], path: [], env: {} };

export function joinToolchains(...parts: Partial<Toolchain>[]): Toolchain {
  return {
    readOnly: parts.flatMap((part) => part.readOnly ?? []),
    throwAway: parts.flatMap((part) => part.throwAway ?? []),
    path: parts.flatMap((part) => part.path ?? []),
    env: Object.fromEntries(parts.flatMap((part) => Object.entries(part.env ?? {}))),
  };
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
