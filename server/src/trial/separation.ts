/**
 * Tries many mutants against a whole group in few runs. Two that are on together can mask each other: one skips clearing a cache,
 * and the other skips filling it. So each must pass, for every other, in some run where that other did not act.
 * That takes about twice the logarithm of their count. How a run is made is the caller's business, so all of this is pure.
 */
import { compareScores, halves, without } from '../support/collections.ts';

/** With fewer members than this, a run for each is as quick. */
const FEWEST = 4;
const MOST_TIMES_HIDDEN = 2;

export type JointResult<Member> =
  | { kind: 'passed'; acted: Member[] }
  /** `failsWith` runs only the test that failed, which is far cheaper. There is none where no one test did. */
  | { kind: 'failed'; failsWith?: ((some: Member[]) => Promise<boolean>) | undefined };

export interface Separating<Member> {
  run: (members: Member[]) => Promise<JointResult<Member>>;
  /** Whether two members can never act in one run, as when they replace the same code. */
  overlap: (a: Member, b: Member) => boolean;
  /** Whether the first member could keep a run from reaching the second. */
  mayHide: (hider: Member, hidden: Member) => boolean;
  /** The runs to make first. Those that settled the members before an edit will most likely pass again. */
  plan?: Member[][];
}

type Fails<Member> = (some: Member[]) => Promise<boolean>;

/** The member at which the failure begins, as they are added in order. All of them together are known to fail. */
async function firstToFail<Member>(members: Member[], fails: Fails<Member>): Promise<Member[]> {
  let passing = 0;
  let failing = members.length;
  while (failing - passing > 1) {
    const middle = Math.floor((passing + failing) / 2);
    if (await fails(members.slice(0, middle))) failing = middle;
    else passing = middle;
  }
  return members.slice(passing, failing);
}

class Separation<Member> {
  private readonly timesHidden = new Map<Member, number>();
  readonly alone: Member[] = [];
  /** Who acted in each run that passed. */
  readonly passed: Member[][] = [];
  /** For each member that is not yet settled: the others that have acted in every run that it passed. */
  private readonly maskers: Map<Member, Set<Member>>;
  /** For each member: the others that it is no longer put in a run with. */
  private readonly keptApart: Map<Member, Set<Member>>;

  constructor(
    members: Member[],
    private readonly separating: Separating<Member>,
  ) {
    this.maskers = new Map(members.map((member) => [member, new Set(without(members, [member]))]));
    this.keptApart = new Map(members.map((member) => [member, new Set()]));
  }

  async settle(): Promise<void> {
    const { plan = [] } = this.separating;
    await Promise.all(plan.filter(({ length }) => length > 1).map((members) => this.attempt(members)));
    while (this.maskers.size > 0) {
      const shared = this.nextRuns().filter((run) => this.isWorthMaking(run));
      if (shared.length === 0) return this.leaveAlone([...this.maskers.keys()]);
      await Promise.all(shared.map((members) => this.attempt(members)));
    }
  }

  /** A run of two, or of the last few members, saves nothing unless it settles them. */
  private isWorthMaking(run: Member[]): boolean {
    const settled = run.filter((member) => this.maskersIn(run, member) === 0);
    return settled.length > 1 || (run.length > 2 && this.maskers.size >= FEWEST);
  }

  /** As few runs as can hold the open members. */
  private nextRuns(): Member[][] {
    for (let count = 1; ; count++) {
      const runs = this.dealInto(count);
      if (runs) return runs;
    }
  }

  /** Each open member goes where it meets the fewest of its maskers, since even runs part the most pairs. Undefined if one fits none. */
  private dealInto(count: number): Member[][] | undefined {
    const runs = Array.from({ length: count }, (): Member[] => []);
    for (const member of this.maskers.keys()) {
      const [best] = runs
        .filter((run) => run.length === 0 || this.fits(run, member))
        .map((run) => ({ run, score: [this.maskersIn(run, member), run.length] }))
        .sort((a, b) => compareScores(a.score, b.score));
      if (!best) return undefined;
      best.run.push(member);
    }
    return runs;
  }

  /** Whether the member can act in the run, and parts more pairs there than it joins. */
  private fits(run: Member[], member: Member): boolean {
    if (run.some((other) => this.separating.overlap(member, other) || this.keptApart.get(member)?.has(other))) return false;
    const parted = (this.maskers.get(member)?.size ?? 0) - this.maskersIn(run, member);
    return parted > run.filter((other) => this.maskers.get(other)?.has(member)).length;
  }

  private maskersIn(run: Member[], member: Member): number {
    const maskers = this.maskers.get(member);
    return run.filter((other) => maskers?.has(other)).length;
  }

  private async attempt(members: Member[]): Promise<void> {
    const result = await this.separating.run(members);
    if (result.kind === 'passed') return this.notePass(members, result.acted);
    if (!result.failsWith) {
      const [first = [], second = []] = halves(members);
      return this.keepApart(first, second);
    }
    const others = await this.withoutCulprits(members, result.failsWith);
    if (others.length > 2) await this.attempt(others);
  }

  /** Takes out members until the test passes. One that fails it by itself is left alone, and one that needs a partner is kept from that. */
  private async withoutCulprits(members: Member[], fails: Fails<Member>): Promise<Member[]> {
    let left = members;
    do {
      const culprit = await firstToFail(left, fails);
      const before = left.slice(
        0,
        left.findIndex((member) => culprit.includes(member)),
      );
      if (before.length === 0 || (await fails(culprit))) this.leaveAlone(culprit);
      else this.keepApart(culprit, await firstToFail(before, (some) => fails([...some, ...culprit])));
      left = without(left, culprit);
    } while (left.length > 1 && (await fails(left)));
    return left;
  }

  private notePass(members: Member[], acted: Member[]): void {
    this.passed.push(acted);
    const didAct = new Set(acted);
    for (const member of acted) {
      const left = [...(this.maskers.get(member) ?? [])].filter((other) => didAct.has(other));
      if (left.length > 0) this.maskers.set(member, new Set(left));
      else this.maskers.delete(member);
    }
    for (const hidden of without(members, acted)) {
      const times = (this.timesHidden.get(hidden) ?? 0) + 1;
      this.timesHidden.set(hidden, times);
      if (acted.length === 0 || times > MOST_TIMES_HIDDEN) this.leaveAlone([hidden]);
      else
        this.keepApart(
          [hidden],
          acted.filter((other) => this.separating.mayHide(other, hidden)),
        );
    }
  }

  private keepApart(some: Member[], others: Member[]): void {
    for (const member of some)
      for (const other of others) {
        this.keptApart.get(member)?.add(other);
        this.keptApart.get(other)?.add(member);
      }
  }

  private leaveAlone(members: Member[]): void {
    this.alone.push(...without(members, this.alone));
    for (const member of members) this.maskers.delete(member);
  }
}

/** Drops each run that adds nothing: the remaining runs already keep its members apart from the same others. */
function withoutSpareRuns<Member>(runs: Member[][]): Member[][] {
  const maskersOf = (member: Member, some: Set<Member>[]): number => {
    const [first, ...rest] = some.filter((run) => run.has(member));
    return first ? [...first].filter((other) => rest.every((run) => run.has(other))).length : Infinity;
  };
  let kept = runs.map((run) => new Set(run));
  for (const run of [...kept]) {
    const others = without(kept, [run]);
    if ([...run].every((member) => maskersOf(member, others) === maskersOf(member, kept))) kept = others;
  }
  return kept.map((run) => [...run]);
}

/** The members that are `alone` need a run of their own, and all the others have passed. `plan` is for the next time. */
export async function separate<Member>(
  members: Member[],
  separating: Separating<Member>,
): Promise<{ alone: Member[]; plan: Member[][] }> {
  if (members.length < FEWEST) return { alone: members, plan: [] };
  const separation = new Separation(members, separating);
  await separation.settle();
  const { alone, passed } = separation;
  return { alone, plan: withoutSpareRuns(passed.map((run) => without(run, alone))) };
}
