/** An audit, from top to bottom: survey and plant, seat the models, examine, grade, sign. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../jail/paths.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import type { Shard } from '../mutation/shards.ts';
import { filesIn, fromDisk, type ReadFile } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { isTestConfiguration, isTestFile, isTestMatter } from '../project/test-files.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { Redactor } from '../record/redaction.ts';
import { subjectsOf } from '../record/subjects.ts';
import { unique } from '../support/collections.ts';
import { DEFAULT_MIN_KILL_RATE, grade } from '../verdict/grading.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { assemble } from './assemble.ts';
import { Cache } from './cache.ts';
import type { Emit } from './events.ts';
import { examine } from './examine.ts';
import { Findings } from './findings.ts';
import { groupsWithMutants, type Session } from './groups.ts';
import { Panel, type PanelRequest } from './seats.ts';
import { findKey, sign, type Signing } from './signing.ts';
import { type Survey, survey } from './survey.ts';

const MOST_STARTS = 3;

export interface AuditRequest extends PanelRequest, Pick<Session, 'command' | 'cold' | 'hints' | 'gentle' | 'paddock'> {
  cwd: string;
  paths: string[];
  /** Only these functions, by the path of their file from the root. */
  functions?: Map<string, string[]>;
  /** Only what changed since the merge base with this ref. */
  since?: string | undefined;
  shard?: Shard | undefined;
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
  const read = fromDisk(root, unsaved);
  if (key === undefined) return { root, files, settings, read, verdict, warnings: [] };
  const signer = { root, key, authority: settings.timestampAuthority, signal: request.signal };
  return {
    root,
    files,
    settings,
    read,
    ...(await sign(verdict, subjectsOf(project, verdict, judgesOf(verdict, project)), signer)),
  };
}

/** Starts again if a file changes meanwhile, so that the verdict is for one consistent content. */
async function measure(request: AuditRequest, settings: UserSettings, emit: Emit): Promise<Survey & { verdict: Verdict }> {
  for (let starts = 1; ; starts++) {
    const surveyed = await survey(request);
    const changedFile = watchOtherFiles(surveyed);
    const verdict = await judge(surveyed, request, settings, emit);
    const changed = changedFile();
    if (!changed) return { ...surveyed, verdict };
    const message = `${changed} kept changing during the audit. Try again when it is at rest.`;
    if (starts === MOST_STARTS)
      return { ...surveyed, verdict: { ...verdict, ...grade([], 0, [{ code: 'files-changed', message }]) } };
  }
}

async function judge(surveyed: Survey, request: AuditRequest, settings: UserSettings, emit: Emit): Promise<Verdict> {
  const { project, files, shard, ...scope } = surveyed;
  const { passEnv = [], mounts = [], allowNetwork: network = false } = settings;
  const minKillRate = request.minKillRate ?? project.config.minKillRate ?? DEFAULT_MIN_KILL_RATE;
  const how = { grants: { passEnv, mounts, network }, given: givenCommand(request, project) };
  const groups = groupsWithMutants(project, files, request);
  // One shard's advice is enough.
  const panel = await Panel.open(request, shard && shard.index > 1 ? { ...settings, criticModel: 'off' } : settings, project);
  // What the network answers cannot be fingerprinted. An editor's audit of a few functions is quicker than the fingerprint.
  const mayReuse = request.cache !== false && !network && !request.functions && !request.isDemo && groups.length > 0;
  const cache = mayReuse ? new Cache(project, settings) : undefined;
  emit({ type: 'planted', root: project.root, files });

  const planted = files.map(({ source, mutants, isPartial }) => [source.path, isPartial, mutants.map(({ id }) => id)]);
  const asked = [planted, scope, shard, project.config, minKillRate, how, request.prove !== false, request.cold ?? false];
  const known = panel.isIdle ? await cache?.verdictFor(groups, asked) : undefined;
  if (known) return known;

  const findings = new Findings();
  const redactor = new Redactor(
    project.root,
    passEnv,
    files.map(({ source }) => source.text),
    request.keys,
  );
  let verdict: Verdict | undefined;
  try {
    const examination = { ...request, project, settings, findings, emit, panel, redactor, cache };
    const { jail, critique } = await examine(examination, groups).finally(() => panel.close());
    const { producedBy, notes } = await panel.account();
    findings.notes.push(...notes);
    const isReused = (id: string): boolean => cache?.isReused(id) ?? false;
    verdict = assemble(surveyed, { findings, critique, producedBy, minKillRate, run: { jail, ...how }, isReused });
    return (verdict = verdict.status === 'inconclusive' ? verdict : redactor.verdict(verdict));
  } finally {
    cache?.close(verdict);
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
function watchOtherFiles({ project: { root, files }, files: planted }: Survey): () => string | undefined {
  const pinned = new Set(planted.map(({ source }) => source.path));
  const stampOf = (path: string): number | undefined => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs;
  const matter = filesIn(root, (path) => isTestMatter(path) || isTestConfiguration(path), false);
  const stamps = unique([...files, ...matter])
    .filter((path) => !pinned.has(path))
    .map((path) => [path, stampOf(path)] as const);
  return () => stamps.find(([path, stamp]) => stampOf(path) !== stamp)?.[0];
}
