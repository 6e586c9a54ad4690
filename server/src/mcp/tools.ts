/** The four tools, over one project's workspace. Workers wait between calls. */
import { relative, resolve } from 'node:path';
import { audit } from '../audit/audit.ts';
import type { Emit } from '../audit/events.ts';
import type { Execution } from '../audit/request.ts';
import { isInside, staysInside } from '../jail/paths.ts';
import { haveTestsChanged } from '../project/changed-tests.ts';
import { savedContentsOf } from '../project/contents.ts';
import { fromDisk } from '../project/files.ts';
import { findLastAudit } from '../project/last-audit.ts';
import { findRoot } from '../project/root.ts';
import { userSettings } from '../project/user.ts';
import { writeEdits } from '../project/writing.ts';
import { editsFor } from '../proof/apply.ts';
import { describePartialAudit, count, describeCatch, listOf, STATUS_WORDS } from '../report/wording.ts';
import { WorkerCache } from '../runner/worker-cache.ts';
import { groupBy, unique } from '../support/collections.ts';
import { hasNoChange, isMissed } from '../verdict/grading.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { Verdict, Proof } from '../verdict/verdict.ts';
import { changedTestFiles, testFilesFor } from '../workspace/changed-tests.ts';
import { holdingFor, checkMarks, proofsOf, type Running } from '../workspace/checking.ts';
import { isMiss } from '../workspace/marks.ts';
import { type SignedGap, signedGaps } from '../workspace/signed-gaps.ts';
import type { Standing } from '../workspace/standing.ts';
import { Workspace } from '../workspace/workspace.ts';
import { replyToCheck, restsOnChangedTest } from './checked.ts';
import { fullPageOf } from './full-page.ts';
import { type Arguments, DEFAULT_BUDGET_SECONDS, type Reply } from './shapes.ts';
import { briefly, describeProblem, listOfGaps, stateOf } from './showing.ts';

const MOST_PROBLEMS = 3;
const WORK_ON_GAPS = 'Call apply for the gaps that have a proof. For the rest, call gaps, write a test, and call check.';

function headlineOf(verdict: Verdict): string {
  const { status, killRate, mutants, partial } = verdict;
  if (hasNoChange(verdict)) return 'No source has changed.';
  if (partial) return describePartialAudit(verdict);
  return `${STATUS_WORDS[status]}${killRate === null ? '' : `: ${describeCatch(mutants)}`}.`;
}

function nextAfterAudit(hasGaps: boolean, isPartial: boolean, hasProblems: boolean): string {
  if (isPartial) return `${hasGaps ? `${WORK_ON_GAPS} ` : ''}Call audit again to go on from here.`;
  if (hasGaps) return WORK_ON_GAPS;
  return hasProblems ? 'Mend that, and call audit again. If it is intended, tell the user.' : 'No gap is open.';
}

/** What the user gave to `corral mcp`. */
export type Setup = Pick<Execution, 'settings' | 'command'>;

export interface Call {
  signal: AbortSignal;
  emit: Emit;
}

export class Tools {
  private readonly root: string;
  private readonly workspace = new Workspace();
  private readonly workers = new WorkerCache();

  constructor(
    private readonly cwd: string,
    private readonly setup: Setup,
  ) {
    this.root = findRoot(cwd);
  }

  async audit({ paths = [], since, budgetSeconds }: Arguments['audit'], { signal, emit }: Call): Promise<Reply> {
    for (const path of paths) this.pathFrom(path);
    const budget = budgetSeconds ?? DEFAULT_BUDGET_SECONDS;
    const result = await audit({ ...this.setup, cwd: this.cwd, paths, since, budget, signal, workers: this.workers }, emit);
    signal.throwIfAborted();
    const { verdict, warnings } = result;
    const { status, killRate, reasons, mutants, partial } = verdict;
    if (status !== 'inconclusive' || partial || mutants.some(isMissed)) this.workspace.keep(result);
    // The summary gives the rate already.
    const objections = reasons.filter(({ code }) => code !== 'under-the-bar' && !hasNoChange(verdict));
    const problems = [...objections.map(describeProblem), ...warnings].slice(0, MOST_PROBLEMS);
    const own = signedGaps(await this.standings()).filter(({ layer }) => layer.verdict === verdict);
    return {
      summary: headlineOf(verdict),
      status,
      killRate,
      ...(partial && { partial }),
      problems,
      ...listOfGaps(own.map(briefly)),
      next: nextAfterAudit(own.length > 0, partial === true, problems.length > 0),
    };
  }

  async gaps({ path, cursor }: Arguments['gaps']): Promise<Reply> {
    const all =
      path === undefined
        ? await this.chosen(undefined)
        : signedGaps(await this.audited()).filter(({ gap }) => isInside(gap.file, this.pathFrom(path)));
    const from = cursor === undefined ? 0 : all.findIndex(({ gap }) => gap.id === cursor);
    if (from === -1) throw new UsageError('That cursor is not from the last audit of this path. Call gaps without it.');
    const isLeft = (signed: SignedGap): boolean => ['open', 'changed'].includes(stateOf(signed).state);
    const page = await fullPageOf(all.slice(from).filter(isLeft));
    const more = page.cursor ? ` For more, call gaps with the cursor "${page.cursor}".` : '';
    const now = savedContentsOf(this.root);
    const mayBeClosed = unique(all.map(({ layer }) => layer.verdict?.run.code)).some((code) => haveTestsChanged(now, code));
    const caveat = mayBeClosed ? ' Tests have changed since the audit, and only check shows which gaps they close.' : '';
    return {
      summary: `${count(all.filter(isLeft).length, 'gap')} open, worst first.${caveat}`,
      ...page,
      next:
        page.total > 0
          ? `Write a test that fails with the diff applied, or call apply where there is a proof. Then call check.${more}`
          : 'Call check to be sure of those that were closed, or audit other files.',
    };
  }

  async check({ gaps: ids }: Arguments['check'], { signal, emit }: Call): Promise<Reply> {
    const { root, workspace } = this;
    const audited = await this.audited();
    const chosen = await this.chosen(ids, audited);
    const change = this.lastChange();
    const standings = ids?.length
      ? unique(chosen.map(({ standing }) => standing))
      : audited.filter(({ path }) => change?.files.some((file) => file.path === path) ?? true);
    const stale = standings.flatMap(({ placed }) => placed.marks).filter(restsOnChangedTest);
    const marks = [...chosen.flatMap((each) => each.marks), ...stale];
    const layers = unique(marks.map(({ layer }) => layer));
    const testFiles = stale.length > 0 ? testFilesFor(root, layers) : await changedTestFiles(root, layers);
    const found = await checkMarks(workspace, root, marks, testFiles, this.running(signal), emit);
    return replyToCheck(chosen, stale, standings, found);
  }

  async apply({ gaps: ids }: Arguments['apply'], { signal }: Call): Promise<Reply> {
    const chosen = await this.chosen(ids);
    for (const signed of chosen) {
      const { id, message } = signed.gap;
      if (stateOf(signed).state === 'changed') throw new UsageError(`The code of gap ${id} has changed. Call audit again.`);
      if (proofsOf(signed.marks).length === 0) throw new UsageError(`Gap ${id} has no proof, so nothing was written. ${message}`);
    }
    const proofs: Proof[] = [];
    for (const own of groupBy(chosen, (each) => each.standing).values()) {
      const marks = own.flatMap((each) => each.marks).filter(isMiss);
      const holding = await holdingFor(this.root, marks, () => this.running(signal));
      if (holding.refusals.length > 0) throw new UsageError(`${holding.refusals.join(' ')} Call audit again.`);
      proofs.push(...holding.proofs);
    }
    const edits = await editsFor(this.root, unique(proofs), fromDisk(this.root));
    writeEdits(this.root, edits);
    const written = edits.map(({ after }) => after.path);
    const { gaps, total } = listOfGaps((await this.chosen(ids)).map(briefly));
    return {
      summary: written.length > 0 ? `Wrote to ${listOf(written)}.` : 'Those proofs are already in place.',
      written,
      gaps,
      total,
      next: 'A proof pins what the code does today. Read each, to see that this is intended, and then call check.',
    };
  }

  close(): Promise<void> {
    return this.workers.release();
  }

  /** Nothing watches the files, so each call reads them anew. */
  private standings(): Promise<Standing[]> {
    this.workspace.forget();
    return this.workspace.auditedIn(this.root);
  }

  private async audited(): Promise<Standing[]> {
    const standings = await this.standings();
    if (standings.length === 0) throw new UsageError('Nothing in this project has been audited yet. Call audit.');
    return standings;
  }

  /** The project's last audit, if that was of a change. */
  private lastChange(): Verdict | undefined {
    const last = findLastAudit(this.root);
    return last?.since === undefined ? undefined : last;
  }

  /** With no ids: the gaps of the change that was just audited, or else all. */
  private async chosen(ids: string[] | undefined, given?: Standing[]): Promise<SignedGap[]> {
    const all = signedGaps(given ?? (await this.audited()));
    const change = ids?.length ? undefined : this.lastChange();
    if (change)
      return all.filter(
        ({ gap, layer }) => layer.verdict?.since === change.since && change.gaps?.some(({ id }) => id === gap.id),
      );
    const unknown = ids?.find((id) => !all.some(({ gap }) => gap.id === id));
    if (unknown !== undefined) throw new UsageError(`There is no gap ${JSON.stringify(unknown)}. Call gaps for the ids.`);
    return all.filter(({ gap }) => !ids?.length || ids.includes(gap.id));
  }

  private pathFrom(given: string): string {
    const path = relative(this.root, resolve(this.cwd, given)) || '.';
    if (!staysInside(path, this.root)) throw new UsageError(`${given} is outside the project, which is ${this.root}.`);
    return path;
  }

  private running(signal: AbortSignal): Running {
    const { settings, command } = this.setup;
    return { settings: userSettings(settings), command, signal, workers: this.workers };
  }
}
