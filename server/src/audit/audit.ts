/** An audit, from top to bottom: survey, plant, try, measure the tests, prove, grade. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import type { Hints } from '../languages/editor-hints.ts';
import type { Plan } from '../languages/language.ts';
import { dismissalsIn } from '../mutation/dismissals.ts';
import { plant, type PlantedFile } from '../mutation/plant.ts';
import { saveLastAudit } from '../project/last-audit.ts';
import { openProject, type Project } from '../project/project.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { prove } from '../proof/prove.ts';
import { closeTrial, runTrial } from '../trial/trial.ts';
import { DEFAULT_MIN_KILL_RATE } from '../verdict/grading.ts';
import { messageOf, Refusal } from '../verdict/refusal.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { advise } from './advice.ts';
import { assemble } from './assemble.ts';
import type { Emit } from './events.ts';
import { Findings } from './findings.ts';
import { type Group, groupFiles, jobsFor, openJail } from './setting.ts';
import { judgeTests } from './tests.ts';

const MOST_STARTS = 3;

export interface AuditRequest {
  cwd: string;
  paths: string[];
  /** A shell command line that runs the tests, in place of the detected one. */
  command?: string;
  minKillRate?: number;
  cold?: boolean;
  /** Default: true. */
  prove?: boolean;
  /** From flags or the editor; they go on top of the user's `config.json`. */
  settings: UserSettings;
  /** The project is about to be thrown away, so its verdict is not kept. */
  isDemo?: boolean;
  hints?: Hints | undefined;
  signal?: AbortSignal;
}

export interface Audit {
  root: string;
  files: PlantedFile[];
  verdict: Verdict;
  settings: UserSettings;
}

/** Throws a `UsageError` for a wrong request, and the signal's reason when cancelled. A refusal is an inconclusive verdict. */
export async function audit(request: AuditRequest, emit: Emit): Promise<Audit> {
  const settings = userSettings(request.settings);
  for (let starts = 1; ; starts++) {
    const project = openProject(request.cwd, request.paths);
    const changedFile = watchOtherFiles(project);
    const { files, skipped } = await plant(project.subjects);
    emit({ type: 'planted', root: project.root, files });

    const findings = new Findings();
    const jail = await tryAll({ request, settings, project, findings, emit }, files);
    const changed = changedFile();
    if (changed && starts < MOST_STARTS) continue;
    if (changed)
      findings.refusals.push({
        code: 'files-changed',
        message: `${changed} kept changing during the audit. Try again when it is at rest.`,
      });

    const { passEnv = [], mounts = [], allowNetwork: network = false } = settings;
    const verdict = assemble({
      files,
      skipped: [...project.skipped, ...skipped],
      findings,
      minKillRate: request.minKillRate ?? project.config.minKillRate ?? DEFAULT_MIN_KILL_RATE,
      run: { jail, grants: { passEnv, mounts, network } },
    });
    if (!request.isDemo) keep(project.root, verdict);
    return { root: project.root, files, verdict, settings };
  }
}

/** A state folder that cannot be written costs `corral apply`, not the verdict. */
function keep(root: string, verdict: Verdict): void {
  try {
    if (verdict.status !== 'inconclusive') saveLastAudit(root, verdict);
  } catch (error) {
    verdict.notes.push({
      code: 'not-saved',
      message: `This audit could not be saved, so \`corral apply\` cannot use it: ${messageOf(error)}`,
    });
  }
}

interface Context {
  request: AuditRequest;
  settings: UserSettings;
  project: Project;
  findings: Findings;
  emit: Emit;
}

/** Returns the kind of jail that was used. */
async function tryAll(context: Context, files: PlantedFile[]): Promise<string> {
  const { request, settings, project, findings } = context;
  const groups = groupFiles(project, files, request).filter((group) => group.files.some(({ mutants }) => mutants.length > 0));
  if (groups.length === 0) return 'unused';
  let jail: Jail;
  try {
    jail = await openJail(project.root, settings, request.signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    findings.refusals.push(error.reason);
    return 'unused';
  }
  try {
    for (const group of groups) await tryGroup(context, jail, group);
    return jail.kind;
  } finally {
    await jail.close();
  }
}

/** A group that cannot be run does not stop the others. */
async function tryGroup(
  { request, settings, project, findings, emit }: Context,
  jail: Jail,
  group: Group<PlantedFile>,
): Promise<void> {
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
      dismissed: new Map(group.files.flatMap((file) => [...dismissalsIn(file, project.config)])),
      say: (text) => emit({ type: 'phase', text }),
      coldOnly: request.cold ?? false,
      announce: (mutant, result) => emit({ type: 'outcome', mutant, result }),
    });
    try {
      emit({ type: 'phase', text: 'Measuring each test' });
      findings.addTests(await judgeTests(trial));
      findings.add(trial);
    } finally {
      await closeTrial(trial);
    }
    if (request.prove === false) return;
    emit({ type: 'phase', text: 'Looking for proving tests' });
    findings.addProofs(await prove(trial));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    findings.refusals.push(advise(error, jail, plans[0]));
  }
}

/** The audited files are pinned in the jail, but an edit to any other shows through. Returns a way to ask for one that changed. */
function watchOtherFiles({ root, files, subjects }: Project): () => string | undefined {
  const pinned = new Set(subjects.map(({ source }) => source.path));
  const stampOf = (path: string): number | undefined => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const stamps = files.filter((path) => !pinned.has(path)).map((path) => [path, stampOf(path)] as const);
  return () => stamps.find(([path, stamp]) => stampOf(path) !== stamp)?.[0];
}
