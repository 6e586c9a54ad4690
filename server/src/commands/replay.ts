/** Runs a verified record's own mutants and proofs again, with no model, and compares the outcomes. */
import { join } from 'node:path';
import type { Emit } from '../audit/events.ts';
import { fileSetsWithMutants } from '../audit/file-sets.ts';
import { wayOutOf, withJail } from '../audit/jail.ts';
import type { Execution } from '../audit/request.ts';
import { tryAll } from '../audit/try.ts';
import { staysInside } from '../jail/paths.ts';
import { widensAccess } from '../languages/access.ts';
import { languageOf } from '../languages/registry.ts';
import { plantAgain, type PlantedFile } from '../mutation/plant.ts';
import { readConfig } from '../project/config.ts';
import { snapshotOnDemand } from '../project/contents.ts';
import { codeFiles, fromDisk } from '../project/files.ts';
import type { Project } from '../project/project.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { type Proofs, recheck, joinProofs } from '../proof/proofs.ts';
import type { VerifiedRecord } from '../record/record.ts';
import { ELIDED, REDACTED } from '../record/redaction.ts';
import { withEachLineEnd } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { isMissed } from '../verdict/grading.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { JudgedMutant, Outcome, Reason, Verdict } from '../verdict/verdict.ts';

export interface ReplayRequest extends Pick<Execution, 'command' | 'signal'> {
  root: string;
  /** Where the user is, from the root: a command of their own runs there. */
  folder: string;
  /** The user's own grants. Those in the record are never applied. */
  settings: UserSettings;
}

export interface Difference {
  mutant: string;
  file: string;
  line: number;
  recorded: Outcome | 'proven';
  replayed: Outcome | 'unproven';
  reason?: string | undefined;
}

export interface Replay {
  /** How many mutants were tried again, and how many proofs. */
  mutants: number;
  proofs: number;
  differences: Difference[];
  /** Why some or all of it could not be run. */
  refusals: Reason[];
}

export async function replay({ verdict }: VerifiedRecord, request: ReplayRequest, emit: Emit): Promise<Replay> {
  const { root, signal } = request;
  const given = request.command === undefined ? verdict.run.given : { command: request.command, folder: request.folder };
  if (given && [REDACTED, ELIDED].some((mark) => given.command.includes(mark)))
    throw new UsageError(
      "A secret or a path was left out of the record's test command. Give it again: corral verify RECORD --replay -- COMMAND",
    );
  const stray = [given?.folder ?? '.', ...verdict.proofs.map(({ file }) => file)].find((path) => !staysInside(path, root));
  if (stray) throw new UsageError(`${stray} is reached through a link that leaves the project.`);

  const refusals: Reason[] = [];
  const settings = userSettings(request.settings);
  const measured = verdict.mutants.filter(({ outcome }) => outcome !== 'ignored' && outcome !== 'unmeasured');
  const harmless = measured.filter((mutant) => !widensAccess(mutant) || !wayOutOf(settings));
  if (harmless.length < measured.length)
    refusals.push({
      code: 'needs-jail',
      message: 'Faults in SQL and authorization run only in a closed jail, so those were not replayed.',
    });
  const recorded = harmless.filter(({ origin }) => origin !== 'model' || settings.jail !== 'none');
  if (recorded.length < harmless.length)
    refusals.push({ code: 'needs-jail', message: "A model's faults run only in the jail, so those were not replayed." });
  const files = await replant(root, verdict, recorded, refusals);
  emit({ type: 'planted', root, files });
  const config = { ...readConfig(root, join(root, given?.folder ?? '.')), testCommand: undefined };
  const project: Project = {
    root,
    folder: given?.folder ?? '.',
    start: config.folder,
    config,
    files: codeFiles(root),
    subjects: files,
    skipped: [],
    unsaved: new Map(),
    snapshot: snapshotOnDemand(root),
  };
  const execution = { settings, signal, command: given?.command, cold: verdict.run.suites.every(({ path }) => path === 'cold') };
  const sets = fileSetsWithMutants(project, files, execution);
  const { results, proven } = await withJail(project, sets, execution, async (jail) => {
    const options = { execution, measuresTests: false, dismisses: false, isGraded: true };
    const { trials, refusals: refused } = await tryAll(jail, project, sets, options, emit);
    refusals.push(...refused);
    emit({ type: 'phase', text: 'Checking the proving tests' });
    const parts: Proofs[] = [];
    for (const trial of trials) parts.push(await recheck(trial, verdict.proofs));
    return { results: new Map(trials.flatMap(({ tally }) => [...tally.results])), proven: joinProofs(...parts) };
  });

  const tried = new Map(
    files.flatMap(({ mutants }) => mutants.filter((each) => results.has(each)).map((each) => [each.id, each])),
  );
  const differences = recorded.flatMap(({ id, file, location, origin, outcome, proof }): Difference[] => {
    const mutant = tried.get(id);
    const result = mutant && results.get(mutant);
    if (!mutant || !result) return [];
    const place = { mutant: id, file, line: location.start.line };
    // A fault with no switch has no probe of its own to tell `uncovered` from `survived`.
    const isSame = result.outcome === outcome || (origin === 'model' && isMissed(result) && isMissed({ outcome }));
    if (!isSame) return [{ ...place, recorded: outcome, replayed: result.outcome, reason: result.reason }];
    const again = proven.results.get(mutant);
    const isLost = proof !== undefined && isMissed(result) && again?.proof === undefined;
    return isLost ? [{ ...place, recorded: 'proven', replayed: 'unproven', reason: again?.unproven }] : [];
  });
  return { mutants: tried.size, proofs: proven.proofs.length, differences, refusals };
}

/** A mutant is a splice into one exact text, so a file that has changed cannot be replayed. */
async function replant(root: string, { files }: Verdict, recorded: JudgedMutant[], refusals: Reason[]): Promise<PlantedFile[]> {
  const planted: PlantedFile[] = [];
  for (const { path, sha256 } of files) {
    const [found, language] = [staysInside(path, root) ? fromDisk(root)(path) : undefined, languageOf(path)];
    const forms = found ? [found, ...withEachLineEnd(found.bytes).map((bytes) => new Source(path, bytes))] : [];
    const source = forms.find((each) => each.sha256 === sha256);
    const own = recorded.filter(({ file }) => file === path);
    if (source && language) planted.push(await plantAgain({ source, language }, own));
    else
      refusals.push({
        code: 'source-changed',
        message: `${path} is not the file that was audited, so its mutants were not replayed.`,
      });
  }
  return planted;
}
