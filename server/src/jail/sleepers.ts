/** Tells which trees of processes only wait. It reads Linux's /proc, and elsewhere finds none. */
import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../support/attempt.ts';

/** By the id of each process, that of its parent. */
export type Parents = Map<string, string | undefined>;

function idsIn(folder: string): string[] {
  return attempt(() => readdirSync(folder))?.filter((name) => /^\d+$/.test(name)) ?? [];
}

/** Undefined once it has ended. */
function statusOf(folder: string): { state: string; parent: string } | undefined {
  // The name before these fields may hold anything.
  const fields = attempt(() => readFileSync(`${folder}/stat`, 'latin1'))?.replace(/^.*\) /s, '');
  const [state, parent] = fields?.split(' ', 2) ?? [];
  return state && parent ? { state, parent } : undefined;
}

/** A desktop runs hundreds of processes, so whoever looks often passes the last answer, and only the new ones are read. */
export function parentsNow(known?: Parents): Parents {
  return new Map(idsIn('/proc').map((pid) => [pid, known?.get(pid) ?? statusOf(`/proc/${pid}`)?.parent]));
}

/** Whether every thread of a process and of its descendants sleeps. The thread `except` is not asked. */
export function sleeps(root: number, parents: Parents, except?: number): boolean {
  const isAsleep = (thread: string): boolean =>
    Number(thread) === except || 'SZ'.includes(statusOf(`/proc/${root}/task/${thread}`)?.state ?? 'Z');
  const children = [...parents].flatMap(([pid, parent]) => (parent === String(root) ? Number(pid) : []));
  return (
    parents.has(String(root)) &&
    idsIn(`/proc/${root}/task`).every(isAsleep) &&
    children.every((child) => sleeps(child, parents, except))
  );
}
