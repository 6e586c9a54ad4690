/** Takes every mutant up the ladder before every group that reaches it. It chooses when and where, and decides nothing. */
import type { Mutant } from '../mutation/plant.ts';
import type { Notebook } from '../project/store.ts';
import type { Pool } from '../runner/pool.ts';
import type { Worker } from '../runner/worker.ts';
import { showTest } from '../verdict/test-id.ts';
import { Confirmation } from './confirmation.ts';
import type { TrialContext } from './context.ts';
import { nextMove } from './ladder.ts';
import { type Attempt, type Pairing, type Stage, type Standing, standingSchema } from './moves.ts';
import { firstKill, isMoot, outcomeOf } from './outcome.ts';
import { type GroupProfile, waitsLong } from './profile.ts';
import { GroupRuns } from './runs.ts';

/** One mutant's way through a step. */
export interface Case {
  mutant: Mutant;
  number: number;
  loadProbe: number;
  writes: boolean;
  /** By the rank of each group. Undefined where the group does not reach it. */
  standings: (Standing | undefined)[];
  /** No fast rung can say that it survives, so none tries to. */
  needsCold?: true;
}

export interface Ranked {
  group: GroupProfile;
  rank: number;
  notebook: Notebook | undefined;
}

async function inTurn<Item>(items: Item[], task: (item: Item) => Promise<void>): Promise<void> {
  for (const item of items) await task(item);
}

export class Schedule {
  private readonly groups: Ranked[] = [];
  private readonly waves: Case[][];
  /** Those of the waves that have begun. */
  private cases: Case[];
  private hasAllGroups = false;

  constructor(
    private readonly context: TrialContext,
    private readonly pool: Pool,
    cases: Case[],
  ) {
    this.waves = context.budget.wavesOf(cases, ({ mutant }) => mutant);
    this.cases = this.waves[0] ?? [];
  }

  /** Makes the search in a group as soon as it has its profile, while it is still loaded. */
  async search(ranked: Ranked): Promise<void> {
    const { group, rank, notebook } = (this.groups[ranked.rank] = ranked);
    for (const { mutant, standings } of this.waves.flat().filter(({ number }) => group.reach.has(number))) {
      const known = notebook?.get(mutant.id, standingSchema);
      if (known) this.context.outcomes?.noteSource(mutant.id, 'cache');
      standings[rank] = known ?? { at: 'search' };
    }
    await this.climbAll(ranked, 'search');
  }

  /** Once every group has been searched. */
  async finish(): Promise<void> {
    this.hasAllGroups = true;
    for (const index of this.waves.keys()) {
      this.cases = this.waves.slice(0, index + 1).flat();
      await this.settle();
    }
  }

  /** A test that proves flaky loses its kills, and those mutants start again. */
  private async settle(): Promise<void> {
    const cohorts = this.pool.ready.abilities.restarts ? [this.groups] : this.groups.map((each) => [each]);
    for (const each of this.cases) this.announce(each);
    do {
      await Promise.all(this.groups.map((each) => this.climbAll(each, 'search')));
      // Following a loop to the limit is slow, so the groups take turns at each mutant.
      await Promise.all(this.cases.map((each) => inTurn(this.groups, (ranked) => this.climbFrom('stopped', each, ranked))));
      await Promise.all(cohorts.map((cohort) => this.confirm(cohort)));
    } while (this.voidFlakyKills());
  }

  private async confirm(cohort: Ranked[]): Promise<void> {
    const alone = Promise.all(cohort.map((each) => this.climbAll(each, 'alone')));
    // Where groups wait long, a mutant that runs alone takes a clean process, and so joins no batch.
    if (!cohort.every(({ group }) => waitsLong(group))) await alone;
    await Promise.all([alone, this.confirmBatches(cohort)]);
  }

  private async confirmBatches(cohort: Ranked[]): Promise<void> {
    const waiting = (each: Case, at: Standing['at']): Ranked[] => cohort.filter(({ rank }) => each.standings[rank]?.at === at);
    const members = this.cases
      .filter((each) => !firstKill(each.standings) && !each.needsCold && waiting(each, 'batch').length > 0)
      .map((each) => ({ ...each, waitsIn: waiting(each, 'batch').map(({ group }) => group) }));
    const moveOn = (member: Case, at: 'survived' | 'suspect'): void => {
      this.context.outcomes?.noteSource(member.mutant.id, 'run');
      for (const ranked of waiting(member, 'batch')) this.advance(member, ranked, { at });
      this.announce(member);
    };
    if (this.context.passedOver) return members.forEach((member) => moveOn(member, 'survived'));
    const groups = cohort.map(({ group }) => group);
    const confirmation = new Confirmation<(typeof members)[number]>(this.pool, this.context, groups, (member) =>
      moveOn(member, 'survived'),
    );
    for (const member of await confirmation.confirm(members)) moveOn(member, 'suspect');
    await Promise.all(cohort.map((each) => this.climbAll(each, 'suspect')));
  }

  private async climbAll(ranked: Ranked, stage: Stage): Promise<void> {
    await Promise.all(this.cases.map((each) => this.climbFrom(stage, each, ranked)));
  }

  private async climbFrom(stage: Stage, each: Case, ranked: Ranked): Promise<void> {
    const { standings } = each;
    const [from, isWarm] = [standings[ranked.rank], stage === 'search' || stage === 'stopped'];
    const isDue = (): boolean =>
      !this.context.budget.isSpent && !isMoot(standings, ranked.rank, stage) && (isWarm || !each.needsCold);
    if (from?.at !== stage || !isDue()) return;
    await this.pool.run(ranked.group.name, isWarm ? 'first' : 'later', async (worker) => {
      if (!isDue()) return;
      this.advance(each, ranked, await this.climb(worker, each, ranked.group, from));
      // What the nearest group misses is worth showing before the others have had their turn.
      if (stage !== 'search' || ranked.rank === 0 || firstKill(standings)) this.announce(each);
    });
  }

  /** All on one worker, so that a control meets the state that the failure did. */
  private async climb(worker: Worker, { mutant, number, writes }: Case, group: GroupProfile, from: Standing): Promise<Standing> {
    const pairing: Pairing = { group, writes, reach: group.reach.get(number) ?? { covering: [], tests: [], scope: 'test' } };
    const runs = new GroupRuns(worker, group, this.context.language);
    let attempts: Attempt[] = [];
    for (;;) {
      const isVoid = ({ run, result }: Attempt): boolean =>
        result.kind === 'failed' && result.test?.flaky !== undefined && run.tests?.length !== 1;
      if (attempts.some(isVoid)) attempts = [];
      const move = nextMove(pairing, from, attempts);
      const killer = move.kind === 'advance' && move.to.at === 'killed' ? group.tests.get(showTest(move.to.test)) : undefined;
      if (killer) killer.kills++;
      if (move.kind === 'advance') return move.to;
      if (this.context.budget.isSpent) return from;
      this.context.outcomes?.noteSource(mutant.id, 'run');
      if (move.kind === 'investigate') await runs.investigate(move.test);
      else attempts.push({ run: move.run, result: await runs.make(move.run, number) });
    }
  }

  private advance({ mutant, standings }: Case, { rank, notebook }: Ranked, to: Standing): void {
    standings[rank] = to;
    notebook?.set(mutant.id, to);
  }

  private announce({ mutant, standings, needsCold }: Case): void {
    if (firstKill(standings)?.quit) return;
    const result = outcomeOf(standings);
    const awaitsBatch = result === 'open' && standings.every((each) => !each || each.at === 'batch' || each.at === 'survived');
    if (awaitsBatch) this.context.announce(mutant, { outcome: 'survived' }, true);
    else if (typeof result === 'object' && result.outcome !== 'uncovered')
      this.context.announce(mutant, result, (needsCold === true || !this.hasAllGroups) && result.outcome !== 'killed');
  }

  voidFlakyKills(): boolean {
    let isAnyVoid = false;
    for (const { group, rank, notebook } of this.groups.flat()) {
      // A later audit might not see the test flake.
      if ([...group.tests.values()].some(({ flaky }) => flaky !== undefined)) notebook?.discard();
      for (const { standings } of this.cases) {
        const standing = standings[rank];
        if (standing?.at !== 'killed' || group.tests.get(showTest(standing.test))?.flaky === undefined) continue;
        standings[rank] = { at: 'search' };
        isAnyVoid = true;
      }
    }
    return isAnyVoid;
  }
}
