/** Says which of a verdict's gaps the tests have closed since. */
import type { Emit } from '../audit/events.ts';
import { onlyChangedTests, recallTestFile } from '../project/changed-tests.ts';
import { savedContentsOf } from '../project/contents.ts';
import { fromDisk } from '../project/files.ts';
import { ELIDED, REDACTED } from '../record/redaction.ts';
import { gapsIn, type ShownGap } from '../report/gaps.ts';
import { count } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import { isMissed } from '../verdict/grading.ts';
import { UsageError } from '../verdict/refusal.ts';
import { nameIn } from '../verdict/test-id.ts';
import type { ListedMutant, Gap, Reason, Verdict } from '../verdict/verdict.ts';
import { checkChangedFirst, unchangedTests } from './changed-first.ts';
import type { Check, CheckRequest } from './check.ts';

export interface CheckedGap extends Pick<Gap, 'id' | 'file' | 'location' | 'message'> {
  /** `changed` if its code is no longer as it was audited, and `unmeasured` if its mutants could not be tried. */
  state: 'closed' | 'open' | 'changed' | 'unmeasured';
  /** The mutants that are not caught, and the tests that catch the rest. */
  open: string[];
  killedBy: string[];
}

export interface CheckedGaps {
  closed: boolean;
  gaps: CheckedGap[];
  /** The audited files that have changed since. */
  changed: string[];
  refusals: Reason[];
  notes: Reason[];
}

export function chosenGaps(verdict: Verdict, ids: string[]): ShownGap[] {
  const all = gapsIn(verdict);
  const unknown = ids.find((id) => !all.some((gap) => gap.id === id));
  if (unknown !== undefined)
    throw new UsageError(`The last audit has no gap ${unknown}. See its ids with: corral show --verbose`);
  return all.filter(({ id }) => ids.length === 0 || ids.includes(id));
}

export type GapRequest = Omit<CheckRequest, 'mutants' | 'files' | 'notes'>;

/** `audits` gives each with the ids of its gaps that are wanted. With no id, it is all of them. */
export async function checkGaps(audits: Map<Verdict, string[]>, request: GapRequest, emit: Emit): Promise<CheckedGaps> {
  const all: CheckedGaps[] = [];
  for (const [verdict, ids] of audits) all.push(await checkAudit(verdict, ids, request, emit));
  return {
    closed: all.every(({ closed }) => closed),
    gaps: all.flatMap(({ gaps }) => gaps),
    changed: unique(all.flatMap(({ changed }) => changed)),
    refusals: all.flatMap(({ refusals }) => refusals),
    notes: all.flatMap(({ notes }) => notes),
  };
}

/** A request to try some of a verdict's mutants. With no command of its own, it has the one that the audit was given. */
export function requestAbout(verdict: Verdict, mutants: ListedMutant[], request: GapRequest): CheckRequest {
  const given = request.command === undefined ? verdict.run.given : undefined;
  if (given && [REDACTED, ELIDED].some((mark) => given.command.includes(mark)))
    throw new UsageError("A secret or a path was left out of the last audit's test command. Give it again, after `--`.");
  return { ...request, ...given, files: verdict.files, notes: verdict.notes, mutants };
}

async function checkAudit(verdict: Verdict, ids: string[], request: GapRequest, emit: Emit): Promise<CheckedGaps> {
  const { files } = verdict;
  const gaps = chosenGaps(verdict, ids);
  const mutants = gaps.flatMap(({ members }) => members);
  // The other tests have missed these mutants already, unless the command is now another.
  const now = savedContentsOf(request.root);
  const testFiles = request.command === undefined && !request.buffers ? onlyChangedTests(now, verdict.run.code) : undefined;
  const sources = (testFiles ?? []).flatMap((path) => fromDisk(request.root)(path) ?? []);
  const unchanged = await Promise.all(
    sources.map((each) => unchangedTests(verdict, recallTestFile(verdict.run.code, each), each)),
  );
  const missed = new Map(verdict.mutants.filter(isMissed).map(({ id, outcome }) => [id, outcome]));
  const about = { testFiles, ...requestAbout(verdict, mutants, request) };
  const { results, refusals, notes } = await checkChangedFirst(about, unchanged.flat(), missed, emit);
  const changed = files.filter(({ path, sha256 }) => fromDisk(request.root)(path)?.sha256 !== sha256).map(({ path }) => path);
  const checked = gaps.map((gap) => judgeGap(gap, results, changed.includes(gap.file) && refusals.length === 0));
  return { closed: checked.every(({ state }) => state === 'closed'), gaps: checked, changed, refusals, notes };
}

export function judgeGap(
  { id, file, location, message, mutants }: Gap,
  results: Check['results'],
  isEdited: boolean,
): CheckedGap {
  const outcomes = mutants.map((each) => results.get(each)?.outcome);
  const open = mutants.filter((_, index) => outcomes[index] !== 'killed');
  const isUntried = outcomes.includes(undefined) || outcomes.includes('unmeasured');
  const state = open.length === 0 ? 'closed' : !isUntried ? 'open' : isEdited ? 'changed' : 'unmeasured';
  return {
    id,
    file,
    location,
    message,
    state,
    open,
    killedBy: unique(mutants.flatMap((each) => results.get(each)?.killedBy ?? [])),
  };
}

/** Undefined unless it is open, and a test catches some of its faults. */
export function describePartial({ state, open, killedBy: [killer] }: CheckedGap): string | undefined {
  const left = count(open.length, 'fault is', 'faults are');
  return state === 'open' && killer ? `"${nameIn(killer)}" catches some of it, and ${left} left.` : undefined;
}
