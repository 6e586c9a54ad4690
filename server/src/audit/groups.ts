/** Opens the jail, and takes each group of files through its trial. A group that cannot be run does not stop the others. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import type { Hints } from '../languages/editor-hints.ts';
import type { Plan } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { filesIn } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import type { UserSettings } from '../project/user.ts';
import type { Paddock } from '../trial/paddock.ts';
import { closeTrial, runTrial, type Trial } from '../trial/trial.ts';
import { sha256Hex } from '../support/hash.ts';
import { Refusal } from '../verdict/refusal.ts';
import { advise } from './advice.ts';
import type { Cache } from './cache.ts';
import type { Emit } from './events.ts';
import type { Findings } from './findings.ts';
import { type Group, groupFiles, jobsFor, openJail } from './setting.ts';

export interface Session {
  project: Project;
  settings: UserSettings;
  /** A shell command line that runs the tests, in place of the detected one. */
  command?: string | undefined;
  cold?: boolean | undefined;
  hints?: Hints | undefined;
  signal?: AbortSignal | undefined;
  /** Run the tests at low priority. */
  gentle?: boolean | undefined;
  paddock?: Paddock | undefined;
  cache?: Cache | undefined;
  findings: Findings;
  emit: Emit;
  dismissed(file: PlantedFile): Map<Mutant, string>;
  /** What to do with a trial while its workers are still warm, and once they have gone. */
  whileWarm?(trial: Trial): Promise<void>;
  afterwards(trial: Trial): Promise<void>;
}

export function groupsWithMutants(
  project: Project,
  files: PlantedFile[],
  request: Pick<Session, 'command' | 'hints'>,
): Group<PlantedFile>[] {
  return groupFiles(project, files, request).filter((group) => group.files.some(({ mutants }) => mutants.length > 0));
}

/** Returns the kind of jail that was used. */
export async function tryGroups(session: Session, groups: Group<PlantedFile>[]): Promise<string> {
  const { settings, project, findings, signal, paddock, gentle } = session;
  if (groups.length === 0) return 'unused';
  let jail: Jail;
  try {
    const open = (): Promise<Jail> => openJail(project, settings, signal, gentle);
    jail = paddock ? await paddock.jail(surroundingsOf(session, groups), open) : await open();
    jail.serve(signal, project.unsaved);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    findings.refusals.push(error.reason);
    return 'unused';
  }
  let isSound = false;
  try {
    for (const group of groups) await tryGroup(session, jail, group);
    isSound = findings.refusals.length === 0;
    return jail.kind;
  } finally {
    if (paddock && isSound) paddock.rest();
    else await (paddock?.release() ?? jail.close());
  }
}

/** All that a warm worker depends on, apart from the text of the audited files. */
function surroundingsOf({ project: { root, unsaved }, settings, hints, gentle }: Session, groups: Group<PlantedFile>[]): string {
  const audited = new Set(groups.flatMap(({ files }) => files.map(({ source }) => source.path)));
  const stampOf = (path: string): unknown =>
    unsaved.get(path)?.toString() ?? statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const others = filesIn(root, (path) => !audited.has(path), true).map((path) => [path, stampOf(path)]);
  return sha256Hex(JSON.stringify([root, settings, hints, gentle, others]));
}

async function tryGroup(session: Session, jail: Jail, group: Group<PlantedFile>): Promise<void> {
  const { settings, findings, emit } = session;
  let plans: Plan[] = [];
  try {
    emit({ type: 'phase', text: 'Running the tests' });
    plans = await group.plans();
    const trial = await runTrial({
      jail,
      jobs: jobsFor(jail, settings),
      language: group.language,
      files: group.files,
      plans,
      dismissed: new Map(group.files.flatMap((file) => [...session.dismissed(file)])),
      say: (text) => emit({ type: 'phase', text }),
      paddock: session.paddock,
      recall: session.cache?.recallFor(plans),
      coldOnly: session.cold ?? false,
      announce: (mutant, result) => emit({ type: 'outcome', mutant, result }),
    });
    try {
      await session.whileWarm?.(trial);
      findings.add(trial);
    } finally {
      await closeTrial(trial);
    }
    await session.afterwards(trial);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const reason = advise(error, jail, plans[0]);
    findings.refusals.push(
      group.folder === session.project.folder ? reason : { ...reason, message: `In ${group.folder}: ${reason.message}` },
    );
  }
}
