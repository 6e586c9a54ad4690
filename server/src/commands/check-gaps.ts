/** Says which of a verdict's gaps the tests have closed since. */
import type { Emit } from '../audit/events.ts';
import { fromDisk } from '../project/files.ts';
import { ELIDED, REDACTED } from '../record/redaction.ts';
import { gapsIn, type ShownGap } from '../report/gaps.ts';
import { UsageError } from '../verdict/refusal.ts';
import type { Gap, Reason, Verdict } from '../verdict/verdict.ts';
import { check, type CheckRequest } from './check.ts';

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
}

function chosen(verdict: Verdict, ids: string[]): ShownGap[] {
  const all = gapsIn(verdict);
  const unknown = ids.find((id) => !all.some((gap) => gap.id === id));
  if (unknown !== undefined)
    throw new UsageError(`The last audit has no gap ${unknown}. See its ids with: corral show --verbose`);
  return all.filter(({ id }) => ids.length === 0 || ids.includes(id));
}

/** With no id, all of them. With no command, the one that the audit was given. */
export async function checkGaps(
  verdict: Verdict,
  ids: string[],
  request: Omit<CheckRequest, 'mutants' | 'files'>,
  emit: Emit,
): Promise<CheckedGaps> {
  const [gaps, { files, run }] = [chosen(verdict, ids), verdict];
  const given = request.command === undefined ? run.given : undefined;
  if (given && [REDACTED, ELIDED].some((mark) => given.command.includes(mark)))
    throw new UsageError(
      "A secret or a path was left out of the last audit's test command. Give it again: corral check -- COMMAND",
    );
  const { results, refusals } = await check(
    { ...request, ...given, files, mutants: gaps.flatMap(({ members }) => members) },
    emit,
  );
  const changed = files.filter(({ path, sha256 }) => fromDisk(request.root)(path)?.sha256 !== sha256).map(({ path }) => path);
  const checked = gaps.map(({ id, file, location, message, mutants }): CheckedGap => {
    const outcomes = mutants.map((each) => results.get(each)?.outcome);
    const open = mutants.filter((_, index) => outcomes[index] !== 'killed');
    const isUntried = outcomes.includes(undefined) || outcomes.includes('unmeasured');
    const state =
      open.length === 0
        ? 'closed'
        : !isUntried
          ? 'open'
          : changed.includes(file) && refusals.length === 0
            ? 'changed'
            : 'unmeasured';
    return {
      id,
      file,
      location,
      message,
      state,
      open,
      killedBy: [...new Set(mutants.flatMap((each) => results.get(each)?.killedBy ?? []))],
    };
  });
  return { closed: checked.every(({ state }) => state === 'closed'), gaps: checked, changed, refusals };
}
