/** Makes the moves that the ladder chooses for one mutant before one group, until it has a new standing. */
import type { Mutant } from '../mutation/plant.ts';
import type { Worker } from '../runner/worker.ts';
import { spendOn } from '../support/costs.ts';
import { type TestId, showTest } from '../verdict/test-id.ts';
import type { TrialContext } from './context.ts';
import { GroupMemory } from './group-memory.ts';
import { nextMove } from './ladder.ts';
import type { Attempt, Pairing, Standing } from './moves.ts';
import type { GroupProfile, TestProfile } from './profile.ts';
import { GroupRuns } from './runs.ts';

/** One mutant's way through a step. */
export interface Case {
  mutant: Mutant;
  number: number;
  loadProbe: number;
  writes: boolean;
  /** By the rank of each group. Undefined where the group does not reach it. */
  standings: (Standing | undefined)[];
  likelyKiller?: TestId | undefined;
  /** By rank: the tests that its search need not try again. */
  passedTests: (ReadonlySet<TestProfile> | undefined)[];
  /** No fast rung can say that it survives, so none tries to. */
  needsCold?: true;
}

export interface Ranked {
  group: GroupProfile;
  rank: number;
  memory: GroupMemory | undefined;
  firstLook: Ranked | undefined;
  /** The tests that have killed since they were last vouched for. */
  killers: Set<TestProfile>;
}

/** A run of several tests in which one failed that has since proved flaky shows nothing. */
function isVoid({ run, result }: Attempt): boolean {
  return result.kind === 'failed' && result.test?.flaky !== undefined && (run.tests?.length !== 1 || run.rung === 'warm');
}

/** All on one worker, so that a control meets the state that the failure did. `reached` is what ran for a kill, if that was traced. */
export async function climb(
  worker: Worker,
  { mutant, number, writes, standings, likelyKiller, passedTests }: Case,
  { group, rank, killers }: Ranked,
  { language, budget, outcomes }: TrialContext,
): Promise<{ standing: Standing; reached?: number[] | undefined }> {
  const from = standings[rank] ?? { at: 'search' };
  const pairing: Pairing = {
    group,
    writes,
    passedTests: passedTests[rank],
    reach: group.reach.get(number) ?? { covering: [], tests: [], scope: 'test' },
    likelyKiller: likelyKiller && group.tests.get(showTest(likelyKiller)),
  };
  const runs = new GroupRuns(worker, group, language);
  let attempts: Attempt[] = [];
  for (;;) {
    if (attempts.some(isVoid)) attempts = [];
    const move = nextMove(pairing, from, attempts);
    if (move.kind === 'advance') {
      const last = attempts.at(-1)?.result;
      const killer = move.to.at === 'killed' ? group.tests.get(showTest(move.to.test)) : undefined;
      if (killer) killers.add(killer);
      const isTraced = killer && last?.kind === 'failed' && attempts.at(-1)?.run.rung === 'warm';
      return { standing: move.to, reached: isTraced ? last.reached : undefined };
    }
    if (budget.isSpent) return { standing: from };
    outcomes?.noteSource(mutant.id, 'run');
    if (move.kind === 'investigate') await spendOn('flakiness', () => runs.investigate(move.test, move.isAlone));
    else attempts.push({ run: move.run, result: await runs.make(move.run, number) });
  }
}
