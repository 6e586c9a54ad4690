/** Runs a whole group with many mutants on at once, as `separation.ts` plans. */
import type { Mutant } from '../mutation/plant.ts';
import type { Pool } from '../runner/pool.ts';
import { failuresIn } from '../runner/protocol.ts';
import type { Report } from '../runner/worker.ts';
import { type TestId, showTest } from '../verdict/test-id.ts';
import type { Ranked } from './climb.ts';
import type { TrialContext } from './context.ts';
import { cheapestWholeRun } from './ladder.ts';
import type { Standing } from './moves.ts';
import { carryOut, isSpotless, type Wish } from './orders.ts';
import { separate, type JointResult } from './separation.ts';

interface Member {
  mutant: Mutant;
  number: number;
  writes: boolean;
  likelyKiller?: TestId | undefined;
}

function overlap({ mutant: a }: Member, { mutant: b }: Member): boolean {
  return a.file === b.file && a.fault.start < b.fault.end && b.fault.start < a.fault.end;
}

function mayHide({ mutant: hider }: Member, { mutant: hidden }: Member): boolean {
  return hider.file === hidden.file && hider.function === hidden.function && hider.fault.start < hidden.fault.end;
}

/** Gives each member's next standing. One that fails a test gets that as its `likelyKiller`. */
export async function tryTogether<Own extends Member>(
  members: Own[],
  { group, memory }: Pick<Ranked, 'group' | 'memory'>,
  pool: Pool,
  { language, budget }: Pick<TrialContext, 'language' | 'budget'>,
): Promise<Map<Own, Standing>> {
  const whole = cheapestWholeRun(
    group,
    members.some(({ writes }) => writes),
  );
  const runWith = (wish: Wish): Promise<Report> =>
    pool.run(group.name, 'first', (worker) => carryOut(worker, group, language, wish));
  const wishFor = (some: Own[]): Wish => ({ ...whole, patient: false, mutants: some.map(({ number }) => number) });

  const run = async (some: Own[]): Promise<JointResult<Own>> => {
    if (budget.isSpent) return { kind: 'passed', acted: [] };
    const report = await runWith(wishFor(some));
    if (isSpotless(group, wishFor(some), report))
      return { kind: 'passed', acted: some.filter(({ number }) => report.acted.includes(number)) };
    const [failure] = failuresIn(report);
    if (!failure) return { kind: 'failed' };
    const test = group.tests.get(showTest(failure.id));
    const failsByItself = async (fewer: Own[]): Promise<boolean> => {
      const staysWarm = test?.rerunnable && fewer.every(({ number }) => group.reach.get(number)?.scope !== 'load');
      const again = await runWith({ ...wishFor(fewer), rung: staysWarm ? 'warm' : whole.rung, tests: test ? [test] : [] });
      return failuresIn(again).length > 0;
    };
    // A test that fails only after others have run says nothing by itself, and halving with it would blame the wrong member.
    if (!(await failsByItself(some)))
      return { kind: 'failed', failsWith: async (fewer) => failuresIn(await runWith(wishFor(fewer))).length > 0 };
    const failsWith = async (fewer: Own[]): Promise<boolean> => {
      const fails = await failsByItself(fewer);
      for (const member of fails ? fewer : []) member.likelyKiller = test?.id;
      return fails;
    };
    return { kind: 'failed', failsWith };
  };

  const byId = new Map(members.map((member) => [member.mutant.id, member]));
  const earlier = (memory?.recallPlan() ?? []).map((ids) => ids.flatMap((id) => byId.get(id) ?? []));
  const { alone, plan } = await separate(members, { run, overlap, mayHide, plan: earlier });
  memory?.rememberPlan(
    plan.map((some) => some.map(({ mutant }) => mutant.id)),
    [...byId.keys()],
  );
  const passed: Standing = { at: whole.rung === 'clean' ? 'survived' : 'batch' };
  return new Map(members.map((member) => [member, alone.includes(member) ? { at: 'alone' } : passed]));
}
