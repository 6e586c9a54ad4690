/** Opens the jail for an audit or another command, and says how many workers it can hold. */
import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Jail } from '../jail/jail.ts';
import { usesSandbox } from '../jail/methods.ts';
import type { Provisions } from '../jail/services.ts';
import type { Config } from '../project/config.ts';
import { snapshotOnDemand, contentsOf } from '../project/contents.ts';
import { filesIn } from '../project/files.ts';
import type { Project, Subject } from '../project/project.ts';
import { userFolders, type UserSettings } from '../project/user.ts';
import { variablesNamedBy } from '../project/variables.ts';
import { KEY_VARIABLE } from '../record/key.ts';
import { workersInMemory } from '../runner/limits.ts';
import { unique } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { Refusal, refusalIn, UsageError } from '../verdict/refusal.ts';
import type { Grants } from '../verdict/verdict.ts';
import type { FileSet } from './file-sets.ts';
import type { Execution } from './request.ts';

const MOST_DEFAULT_WORKERS = 16;

export function grantsIn({
  passEnv = [],
  mounts = [],
  allowNetwork: network = false,
  allowPorts: ports = [],
}: UserSettings): Grants {
  return { passEnv, mounts, network, ...(ports.length > 0 && { ports }) };
}

/** What would let the tests reach a server outside the jail. A mount may hold a socket. */
export function wayOutOf({ jail, allowNetwork, allowPorts = [], mounts = [] }: UserSettings): string | undefined {
  if (allowPorts.length > 0) return 'a port granted';
  if (jail === 'none') return 'no jail';
  if (allowNetwork) return 'the network granted';
  if (mounts.length > 0) return 'a path granted';
  return usesSandbox(jail ?? 'auto') ? "a jail that shares this machine's loopback" : undefined;
}

export function provisionsOf({ services = [], setup, env, folder }: Config, settings: UserSettings): Provisions {
  const more = unique(settings.services ?? []).filter((name) => !services.some((each) => 'use' in each && each.use === name));
  return { services: [...services, ...more.map((use) => ({ use }))], setup, env, folder };
}

export async function openJail(
  {
    root,
    unsaved = new Map(),
    snapshot = snapshotOnDemand(root),
    config = { folder: '.' },
  }: Pick<Project, 'root'> & Partial<Project>,
  settings: UserSettings,
  signal: AbortSignal | undefined,
  { gentle = false, compiled }: Pick<Execution, 'gentle' | 'compiled'> = {},
): Promise<Jail> {
  const { jail: choice = 'auto', passEnv = [], mounts = [] } = settings;
  const missing = mounts.find((path) => !existsSync(path));
  if (missing) throw new UsageError(`${missing} cannot be mounted: it does not exist.`);
  const own = passEnv.find((name) => name === KEY_VARIABLE);
  if (own) throw new UsageError(`${own} is never passed to tests.`);
  return Jail.open({
    root,
    choice,
    grants: grantsIn(settings),
    provisions: provisionsOf(config, settings),
    hidden: Object.values(userFolders()),
    signal,
    unsaved,
    snapshot: snapshot(),
    variables: variablesNamedBy({ snapshot, unsaved }).passed,
    gentle,
    compiled,
  });
}

export function jobsFor(jail: Jail, { jobs }: UserSettings): number {
  if (jail.meetsServer) return 1;
  if (jobs !== undefined) return jobs;
  // Workers that share the host's network would fight over a test's fixed port or its database.
  if (!jail.hasNamespaces || jail.grants.network) return 1;
  return Math.max(1, Math.min(availableParallelism(), workersInMemory(), MOST_DEFAULT_WORKERS));
}

/** The work is given the refusal where no jail can be built, and nothing where there is no file to run it for. */
export async function withJail<Value>(
  project: Project,
  sets: FileSet<Subject>[],
  execution: Execution,
  work: (jail: Jail | Refusal | undefined) => Promise<Value>,
): Promise<Value> {
  const { settings, signal, workers } = execution;
  if (sets.length === 0) return work(undefined);
  const open = (): Promise<Jail> => openJail(project, settings, signal, execution);
  const jail = await (workers?.jail(surroundingsOf(project, sets, execution), open) ?? open()).catch(refusalIn);
  if (jail instanceof Refusal) return work(jail);
  jail.serve(signal, { unsaved: project.unsaved, snapshot: project.snapshot() });
  try {
    const value = await work(jail);
    if (workers) workers.rest();
    else await jail.close();
    return value;
  } catch (error) {
    await (workers?.release() ?? jail.close());
    throw error;
  }
}

/** All that a kept worker depends on, apart from the text of the audited files. */
function surroundingsOf(project: Project, sets: FileSet<Subject>[], { settings, hints, gentle, pinned = [] }: Execution): string {
  const { root } = project;
  const audited = new Set([...pinned, ...sets.flatMap(({ files }) => files.map(({ source }) => source.path))]);
  const contents = contentsOf(project);
  const stampOf = (path: string): unknown => {
    const content = contents.get(path);
    return content ? digestOf(content) : statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  };
  const others = filesIn(root, (path) => !audited.has(path), true).map((path) => [path, stampOf(path)]);
  return digestOf(root, settings, hints, gentle, others, variablesNamedBy(project).passed);
}
