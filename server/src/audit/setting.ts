/** What `audit` and `doctor` both set up: the jail, the number of workers, and the files grouped by their tests. */
import { existsSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { Jail } from '../jail/jail.ts';
import type { Language, Plan, PlanRequest } from '../languages/language.ts';
import type { Project, Subject } from '../project/project.ts';
import { userFolders, type UserSettings } from '../project/user.ts';
import { KEY_VARIABLE } from '../record/key.ts';
import { groupBy } from '../support/collections.ts';
import { UsageError } from '../verdict/refusal.ts';

const MEMORY_PER_WORKER = 2 ** 30;
const MOST_DEFAULT_WORKERS = 16;

export async function openJail(
  { root, unsaved }: Pick<Project, 'root'> & Partial<Project>,
  settings: UserSettings,
  signal: AbortSignal | undefined,
  gentle = false,
): Promise<Jail> {
  const { jail: choice = 'auto', passEnv = [], mounts = [], allowNetwork: network = false } = settings;
  const missing = mounts.find((path) => !existsSync(path));
  if (missing) throw new UsageError(`${missing} cannot be mounted: it does not exist.`);
  const own = passEnv.find((name) => name === KEY_VARIABLE);
  if (own) throw new UsageError(`${own} is never passed to tests.`);
  return Jail.open({
    root,
    choice,
    grants: { passEnv, mounts, network },
    hidden: Object.values(userFolders()),
    signal,
    unsaved,
    gentle,
  });
}

export function jobsFor(jail: Jail, { jobs }: UserSettings): number {
  if (jobs !== undefined) return jobs;
  // Workers that share the host's network would fight over a test's fixed port or its database.
  if (!jail.hasNamespaces || jail.grants.network) return 1;
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(memory / MEMORY_PER_WORKER), MOST_DEFAULT_WORKERS));
}

/** Files of one language that the same tests judge. */
export interface Group<File extends Subject> {
  language: Language;
  folder: string;
  files: File[];
  plans(): Promise<Plan[]>;
}

export function groupFiles<File extends Subject>(
  project: Project,
  files: File[],
  { command: given, hints }: Pick<Partial<PlanRequest>, 'command' | 'hints'>,
): Group<File>[] {
  const { root, config } = project;
  const command = given ?? config.testCommand;
  const folderOf = ({ language, source }: File): string =>
    given !== undefined ? project.folder : command !== undefined ? config.folder : language.homeOf(source.path, root);
  return [...groupBy(files, (file) => file.language)].flatMap(([language, own]) =>
    [...groupBy(own, folderOf)].map(([folder, members]) => {
      const paths = members.map(({ source }) => source.path);
      let plans: Promise<Plan[]> | undefined;
      return {
        language,
        folder,
        files: members,
        plans: () => (plans ??= language.plans({ root, folder, command, hints, paths })),
      };
    }),
  );
}
