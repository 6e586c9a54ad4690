/** An audit, from top to bottom: survey, seat the models, plant, examine, grade, sign. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../jail/paths.ts';
import { plant, type PlantedFile, within } from '../mutation/plant.ts';
import { saveLastAudit } from '../project/last-audit.ts';
import { isTestFile, pinObjections } from '../project/pins.ts';
import { openProject, type Project } from '../project/project.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { fromDisk, type ReadFile } from '../proof/apply.ts';
import { Redactor } from '../record/redaction.ts';
import { subjectsOf } from '../record/subjects.ts';
import { Source } from '../syntax/source.ts';
import { DEFAULT_MIN_KILL_RATE } from '../verdict/grading.ts';
import { messageOf } from '../verdict/refusal.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { assemble } from './assemble.ts';
import type { Emit } from './events.ts';
import { examine } from './examine.ts';
import { Findings } from './findings.ts';
import type { Session } from './groups.ts';
import { Panel, type PanelRequest } from './panel.ts';
import { findKey, sign, type Signing } from './signing.ts';

const MOST_STARTS = 3;

export interface AuditRequest extends PanelRequest, Pick<Session, 'command' | 'cold' | 'hints' | 'gentle' | 'paddock'> {
  cwd: string;
  paths: string[];
  /** Only these functions, by the path of their file from the root. */
  functions?: Map<string, string[]>;
  /** The text of each file that is open in an editor, by its real path. */
  buffers?: Map<string, string>;
  minKillRate?: number;
  /** Default: true. */
  prove?: boolean | undefined;
  /** From flags or the editor; they go on top of the user's `config.json`. */
  settings: UserSettings;
  /** The project is about to be thrown away, so its verdict is neither signed nor kept. */
  isDemo?: boolean;
}

export interface Audit extends Signing {
  root: string;
  files: PlantedFile[];
  settings: UserSettings;
  /** Reads a file as the audit met it. */
  read: ReadFile;
}

/** Throws a `UsageError` for a wrong request, and the signal's reason when cancelled. A refusal is an inconclusive verdict. */
export async function audit(request: AuditRequest, emit: Emit): Promise<Audit> {
  const settings = userSettings(request.settings);
  const key = request.isDemo ? undefined : findKey();
  const { project, files, verdict } = await measure(request, settings, emit);
  const { root, unsaved } = project;
  const read: ReadFile = (path) => (unsaved.has(path) ? new Source(path, unsaved.get(path) as Buffer) : fromDisk(root)(path));
  if (key === undefined || verdict.status === 'inconclusive') return { root, files, settings, read, verdict, warnings: [] };

  const signer = { root, key, authority: settings.timestampAuthority, signal: request.signal };
  const signing = await sign(verdict, subjectsOf(project, verdict, judgesOf(verdict, project)), signer);
  try {
    saveLastAudit(root, signing.verdict);
  } catch (error) {
    signing.warnings.push(`This audit could not be saved, so \`corral apply\` cannot use it: ${messageOf(error)}`);
  }
  return { root, files, settings, read, ...signing };
}

/** Starts again if a file changes meanwhile, so that the verdict is for one consistent content. */
async function measure(
  request: AuditRequest,
  settings: UserSettings,
  emit: Emit,
): Promise<{ project: Project; files: PlantedFile[]; verdict: Verdict }> {
  for (let starts = 1; ; starts++) {
    const project = openProject(request.cwd, request.paths, request.buffers);
    const { root, config } = project;
    const changedFile = watchOtherFiles(project);
    const objections = pinObjections(root, config);
    const panel = await Panel.open(request, settings, project);
    const { files: whole, skipped } = await plant(project.subjects);
    const files = whole.map((file) => (request.functions ? within(file, request.functions.get(file.source.path) ?? []) : file));
    emit({ type: 'planted', root, files });

    const findings = new Findings();
    const redactor = new Redactor(
      root,
      settings.passEnv ?? [],
      files.map(({ source }) => source.text),
      request.keys,
    );
    const examination = { ...request, project, settings, findings, emit, panel, redactor };
    const { jail, critique } = await examine(examination, files).finally(() => panel.close());
    const { producedBy, notes } = await panel.account();
    findings.notes.push(...notes);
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
      objections,
      critique,
      producedBy,
      minKillRate: request.minKillRate ?? config.minKillRate ?? DEFAULT_MIN_KILL_RATE,
      run: { jail, grants: { passEnv, mounts, network }, given: givenCommand(request, project) },
    });
    return { project, files, verdict: verdict.status === 'inconclusive' ? verdict : redactor.verdict(verdict) };
  }
}

function givenCommand({ command }: AuditRequest, { folder, config }: Project): Verdict['run']['given'] {
  if (command !== undefined) return { command, folder };
  return config.testCommand === undefined ? undefined : { command: config.testCommand, folder: config.folder };
}

/** The test files that judged the mutants. A plain command does not say which those are, so then it is all in its folder. */
function judgesOf({ tests, run }: Verdict, { files }: Project): string[] {
  const plain = run.suites.filter(({ path }) => path === 'cold');
  return [
    ...tests.map(({ file }) => file),
    ...files.filter((path) => isTestFile(path) && plain.some(({ folder }) => isInside(path, folder))),
  ];
}

/** The audited files are pinned in the jail, but an edit to any other shows through. Returns a way to ask for one that changed. */
function watchOtherFiles({ root, files, subjects }: Project): () => string | undefined {
  const pinned = new Set(subjects.map(({ source }) => source.path));
  const stampOf = (path: string): number | undefined => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const stamps = files.filter((path) => !pinned.has(path)).map((path) => [path, stampOf(path)] as const);
  return () => stamps.find(([path, stamp]) => stampOf(path) !== stamp)?.[0];
}
