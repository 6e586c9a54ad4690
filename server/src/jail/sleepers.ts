/** Tells which trees of processes only wait. It reads Linux's /proc, and elsewhere finds none. */
import { readdirSync, readFileSync } from 'node:fs';

interface Status {
  pid: string;
  state: string;
  parent: string;
}

function statusesIn(folder: string): Status[] {
  try {
    return readdirSync(folder).flatMap((pid) => (/^\d+$/.test(pid) ? statusOf(folder, pid) : []));
  } catch {
    return [];
  }
}

function statusOf(folder: string, pid: string): Status | [] {
  try {
    // The name before these fields may hold anything.
    const [state = '', parent = ''] = readFileSync(`${folder}/${pid}/stat`, 'latin1')
      .replace(/^.*\) /s, '')
      .split(' ', 2);
    return { pid, state, parent };
  } catch {
    return [];
  }
}

/** A test of whether every thread of a process and of its descendants sleeps. The thread `except` is not asked. */
export function sleepers(except?: number): (root: number) => boolean {
  const all = statusesIn('/proc');
  const sleeps = (pid: string): boolean =>
    statusesIn(`/proc/${pid}/task`).every((thread) => Number(thread.pid) === except || 'SZ'.includes(thread.state)) &&
    all.every((other) => other.parent !== pid || sleeps(other.pid));
  return (root) => all.some(({ pid }) => Number(pid) === root) && sleeps(String(root));
}
