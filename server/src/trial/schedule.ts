/** Takes every mutant up the ladder before every group that reaches it. It chooses when and where, and decides nothing. */
import type { Mutant } from '../mutation/plant.ts';
import type { Pool } from '../runner/pool.ts';
import type { Group } from '../runner/protocol.ts';
import type { Worker } from '../runner/worker.ts';
import { groupBy, spreadOver } from '../support/collections.ts';
import { spendOn } from '../support/costs.ts';
import { mapInTurns } from '../support/turns.ts';
import { showTest } from '../verdict/test-id.ts';
import { climb, type Case, type Ranked } from './climb.ts';
import { Confirmation } from './confirmation.ts';
import type { TrialContext } from './context.ts';
import { carryOver } from './first-look.ts';
import { cheapestWholeRun } from './ladder.ts';
import { STAGES, type Stage, type Standing } from './moves.ts';
import type { StepMemory } from './outcome-cache.ts';
import { hasPassedAll, firstKill, isMoot, outcomeOf } from './outcome.ts';
import type { GroupProfile, TestProfile } from './profile.ts';
import { tryTogether } from './together.ts';
import { vouchFor } from './vouching.ts';

/** So many of the mutants that act at load go alone first. If one dies, all go alone: finding each in a run with many on takes several loads. */
const LOAD_SAMPLE = 4;

export class Schedule {
  private readonly ranks = new Map<string, number>();
  private readonly groups: Ranked[] = [];
  /** By rank: the search that is under way, and the handing over from a first look. */
  private readonly searches: Promise<unknown>[] = [];
  private readonly entries: Promise<unknown>[] = [];
  private readonly all: Map<Mutant, Case>;
  /** Those of the waves that have begun. */
  private readonly cases: Case[] = [];
  private hasAllGroups = false;
  private onAdvance: ((each: Case) => void) | undefined;

  constructor(
    private readonly context: TrialContext,
    private readonly pool: Pool,
    cases: Case[],
    private readonly memory: StepMemory | undefined,
  ) {
    this.all = new Map(cases.map((each) => [each.mutant, each]));
    for (const each of cases) each.likelyKiller = each.mutant.earlierKiller ?? memory?.lastKillerOf(each.mutant);
  }

  /** Only the mutants that have been admitted are tried. */
  admit(wave: Mutant[]): void {
    const known = new Set(this.cases);
    for (const each of wave.flatMap((mutant) => this.all.get(mutant) ?? [])) if (!known.has(each)) this.cases.push(each);
  }

  holds(mutant: Mutant): boolean {
    return this.all.has(mutant);
  }

  /** Groups rank in the order in which they are first named. */
  rankOf({ name }: Group): number {
    const rank = this.ranks.get(name) ?? this.ranks.size;
    this.ranks.set(name, rank);
    return rank;
  }

  /** The groups whose search has begun. */
  async ranked(): Promise<Ranked[]> {
    await Promise.all(this.entries);
    return this.groups.flat();
  }

  /** Makes the search in a group as soon as it has its profile, while it is still loaded. */
  async search(group: GroupProfile, rank: number): Promise<void> {
    const entry = this.enter(group, rank, this.searches[rank]);
    this.entries[rank] = entry;
    await (this.searches[rank] = entry.then((ranked) => this.searchIn(ranked)));
  }

  /** Whether the groups so far kill every mutant. It says no as soon as one is seen to be missed. */
  async killsAll(searches: Promise<void>[]): Promise<boolean> {
    await this.ranked();
    const mayDie = ({ standings }: Case): boolean => standings.some((each) => each && (each.at === 'killed' || isStage(each.at)));
    if (this.cases.length === 0 || this.cases.length < this.all.size || !this.cases.every(mayDie)) return false;
    const miss = new Promise<void>((resolve) => (this.onAdvance = (each) => mayDie(each) || resolve()));
    await Promise.race([miss, Promise.all(searches)]);
    if (!this.cases.every(mayDie)) return false;
    await this.meetWholeGroups();
    return !this.voidFlakyKills() && this.cases.every(({ standings }) => firstKill(standings));
  }

  /** Decides those that have been admitted, once every group has its profile. `beside` is other work that may find a test to be flaky. */
  async finish(beside: Promise<void>): Promise<void> {
    this.hasAllGroups = true;
    for (const each of this.cases) this.announce(each);
    // A test that proves flaky loses its kills, and those mutants start again.
    do await Promise.all([this.settle(), beside]);
    while (this.voidFlakyKills());
  }

  /** Returns whether any kill was taken back. */
  voidFlakyKills(): boolean {
    let isAnyVoid = false;
    for (const { group, rank, memory, firstLook } of this.groups.flat()) {
      // A later audit might not see the test flake.
      if ([...group.tests.values()].some(({ flaky }) => flaky !== undefined))
        for (const each of [memory, firstLook?.memory]) each?.discard();
      for (const { standings } of this.cases) {
        const standing = standings[rank];
        if (standing?.at !== 'killed' || group.tests.get(showTest(standing.test))?.flaky === undefined) continue;
        standings[rank] = { at: 'search' };
        isAnyVoid = true;
      }
    }
    return isAnyVoid;
  }

  /** Gives each mutant its first standing with the group: from a first look at some of its files, from the cache, or none. */
  private async enter(group: GroupProfile, rank: number, firstLookSearch: Promise<unknown> | undefined): Promise<Ranked> {
    await firstLookSearch;
    const cases = [...this.all.values()];
    const firstLook = this.groups[rank];
    if (firstLook) carryOver(firstLook, group, cases);
    const memory = group.reach.size > 0 ? this.memory?.ofGroup(group) : undefined;
    for (const each of cases.filter(({ number, standings }) => group.reach.has(number) && !standings[rank])) {
      const known = memory?.recall(each);
      if (known) this.context.outcomes?.noteSource(each.mutant.id, 'cache');
      else each.passedTests[rank] ??= memory?.passedTestsOf(each);
      each.standings[rank] = known ?? { at: 'search' };
    }
    return (this.groups[rank] = { group, rank, memory, firstLook, killers: new Set() });
  }

  private async searchIn(ranked: Ranked): Promise<void> {
    const { group, killers } = ranked;
    await this.climbAll(ranked, 'search');
    // After a first look, one worker takes the baseline of the whole suite and the others are free to follow loops.
    if (group.files && this.context.jobs > 1) await this.climbAll(ranked, 'stopped');
    const toVouchFor: TestProfile[] = [...killers];
    killers.clear();
    const vouch = (worker: Worker): Promise<void> =>
      vouchFor(toVouchFor, worker, group, this.context.language, this.pool.ready.groups.length);
    if (toVouchFor.length > 0) await spendOn('vouching', () => this.pool.run(group.name, 'first', vouch));
  }

  private async settle(): Promise<void> {
    const groups = this.groups.flat();
    await Promise.all(groups.map((each) => this.searchIn(each)));
    // Under a budget there is no time to spend on mutants that a later stage may well kill.
    const isMissed = ({ standings }: Case): boolean =>
      this.context.budget.isLimited ? hasPassedAll(standings) : standings.some(Boolean) && !firstKill(standings);
    const missed = this.cases.filter(isMissed);
    this.context.beforeConfirming?.(missed.map(({ mutant }) => mutant));
    const cohorts = this.pool.ready.abilities.restarts ? [groups] : groups.map((each) => [each]);
    const confirmAll = (): Promise<unknown> => Promise.all(cohorts.map((cohort) => this.confirm(cohort)));
    // A pass on the clean rung needs no batch, so where all whole runs take that rung the batches have no one to wait for.
    const areBatchesFull = groups.every(({ group }) => cheapestWholeRun(group, false).rung === 'clean');
    await Promise.all([this.meetWholeGroups(), areBatchesFull && confirmAll()]);
    await confirmAll();
  }

  private async meetWholeGroups(): Promise<void> {
    const groups = this.groups.flat();
    // Following a loop to the limit is slow, so the groups take turns at each mutant.
    const stopped = this.cases.filter(({ standings }) => standings.some((each) => each?.at === 'stopped'));
    await Promise.all(stopped.map((each) => mapInTurns(groups, (ranked) => this.climbFrom('stopped', each, ranked))));
    await Promise.all(groups.map((ranked) => this.meetWholeGroup(ranked)));
  }

  /** The shared runs come in rounds, and the mutants that go alone fill the gaps between those. */
  private async meetWholeGroup(ranked: Ranked): Promise<void> {
    const { group } = ranked;
    const waiting = this.cases.filter((each) => this.isDue('together', each, ranked));
    // A fork needs no new load unless one of its mutants acts at load, so those keep to themselves.
    const kinds = groupBy(waiting, (each) => group.state === 'forked' && actsAtLoad(each, group));
    await Promise.all([this.climbAll(ranked, 'alone'), ...[...kinds.values()].map((own) => this.shareRuns(own, ranked))]);
  }

  private async shareRuns(waiting: Case[], ranked: Ranked): Promise<void> {
    const { group, rank } = ranked;
    const climbAlone = (some: Case[]): Promise<unknown> => Promise.all(some.map((each) => this.climbFrom('alone', each, ranked)));
    const goAlone = (some: Case[]): Promise<unknown> => {
      for (const each of some) this.advance(each, ranked, { at: 'alone' });
      return climbAlone(some);
    };
    const stillWaiting = (some: Case[]): Case[] => some.filter((each) => this.isDue('together', each, ranked));

    const atLoad = waiting.filter((each) => actsAtLoad(each, group));
    const sample = spreadOver(atLoad, LOAD_SAMPLE);
    await goAlone(sample);
    const hasKill = sample.some(({ standings }) => standings[rank]?.at === 'killed');
    const rest = goAlone(hasKill ? stillWaiting(atLoad) : []);

    const meetTogether = async (members: Case[]): Promise<void> => {
      for (const { mutant } of members) this.context.outcomes?.noteSource(mutant.id, 'run');
      for (const [each, standing] of await spendOn('together', () => tryTogether(members, ranked, this.pool, this.context))) {
        this.advance(each, ranked, standing);
        this.announce(each);
      }
      await climbAlone(members);
    };
    await Promise.all([rest, meetTogether(stillWaiting(waiting))]);
  }

  private async confirm(cohort: Ranked[]): Promise<void> {
    const waitsIn = (each: Case): Ranked[] => cohort.filter(({ rank }) => each.standings[rank]?.at === 'batch');
    const members = this.cases
      .filter((each) => !firstKill(each.standings) && !each.needsCold && waitsIn(each).length > 0)
      .map((each) => ({ ...each, waitsIn: waitsIn(each).map(({ group }) => group) }));
    const moveOn = (member: (typeof members)[number], at: 'survived' | 'suspect'): void => {
      this.context.outcomes?.noteSource(member.mutant.id, 'run');
      for (const ranked of cohort) if (member.waitsIn.includes(ranked.group)) this.advance(member, ranked, { at });
      this.announce(member);
    };
    if (this.context.passedOver) return members.forEach((member) => moveOn(member, 'survived'));
    const groups = cohort.map(({ group }) => group);
    const confirmation = new Confirmation<(typeof members)[number]>(this.pool, this.context, groups, (member) =>
      moveOn(member, 'survived'),
    );
    for (const member of await spendOn('confirmation', () => confirmation.confirm(members))) moveOn(member, 'suspect');
    await Promise.all(cohort.map((each) => this.climbAll(each, 'suspect')));
  }

  private async climbAll(ranked: Ranked, stage: Stage): Promise<void> {
    // A mutant that affects few tests is quick to try and likely to be missed, so gaps show sooner. A budget has an order of its own.
    const testsOf = ({ number }: Case): number => ranked.group.reach.get(number)?.tests.length ?? 0;
    const due = this.cases.filter((each) => this.isDue(stage, each, ranked));
    if (!this.context.budget.isLimited) due.sort((a, b) => testsOf(a) - testsOf(b));
    await Promise.all(due.map((each) => this.climbFrom(stage, each, ranked)));
  }

  private isDue(stage: Stage, { standings, needsCold }: Case, { rank }: Ranked): boolean {
    if (standings[rank]?.at !== stage || this.context.budget.isSpent || isMoot(standings, rank, stage)) return false;
    return stage === 'search' || stage === 'stopped' || !needsCold;
  }

  private async climbFrom(stage: Stage, each: Case, ranked: Ranked): Promise<void> {
    if (!this.isDue(stage, each, ranked)) return;
    const task = async (worker: Worker): Promise<void> => {
      if (!this.isDue(stage, each, ranked)) return;
      const { standing, reached } = await climb(worker, each, ranked, this.context);
      this.advance(each, ranked, standing, reached);
      // What the nearest group misses is worth showing before the others have had their turn.
      if (stage !== 'search' || ranked.rank === 0 || firstKill(each.standings)) this.announce(each);
    };
    const isWarm = stage === 'search' || stage === 'stopped';
    await spendOn(stage, () => this.pool.run(ranked.group.name, isWarm ? 'first' : 'later', task));
  }

  /** `reached` is what ran for a kill. */
  private advance(each: Case, { rank, memory }: Ranked, to: Standing, reached?: number[]): void {
    each.standings[rank] = to;
    memory?.remember(each, to, reached);
    this.onAdvance?.(each);
  }

  private announce({ mutant, standings, needsCold }: Case): void {
    if (firstKill(standings)?.quit) return;
    const result = outcomeOf(standings);
    if (result === 'open' && hasPassedAll(standings)) this.context.announce(mutant, { outcome: 'survived' }, true);
    else if (typeof result === 'object' && result.outcome !== 'uncovered')
      this.context.announce(mutant, result, (needsCold === true || !this.hasAllGroups) && result.outcome !== 'killed');
  }
}

function actsAtLoad({ number }: Case, { reach }: GroupProfile): boolean {
  return reach.get(number)?.scope === 'load';
}

function isStage(at: Standing['at']): boolean {
  return STAGES.some((stage) => stage === at);
}
