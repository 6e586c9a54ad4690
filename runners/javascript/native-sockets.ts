/** Finds connections that a native addon holds, such as libpq's. Node lists them nowhere, so this reads Linux's /proc. */
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { attempt } from '../../server/src/support/attempt.ts';
import { openSockets } from './connections.ts';

const DESCRIPTORS = '/proc/self/fd';

/** The kernel's name for what a descriptor holds, such as `socket:[4711]`. */
const nameOf = (descriptor: number | string | undefined): string =>
  attempt(() => readlinkSync(`${DESCRIPTORS}/${descriptor}`)) ?? '';

/** Every socket of this process, whoever opened it. */
export function socketsOfProcess(): string[] {
  return (attempt(() => readdirSync(DESCRIPTORS)) ?? []).map(nameOf).filter((name) => name.startsWith('socket:'));
}

/** `own` are the runner's sockets. Node may not list those of another thread either, so the rest count only once an addon is loaded. */
export function hasNativeSocket(own: string[]): boolean {
  const listed = openSockets().map(({ _handle }) => nameOf((_handle?._parent ?? _handle)?.fd));
  const hasUnlisted = socketsOfProcess().some((name) => !own.includes(name) && !listed.includes(name));
  return hasUnlisted && /\.node$/m.test(readFileSync('/proc/self/maps', 'latin1'));
}
