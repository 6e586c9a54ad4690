/** Where each mutant stood with one group of tests in earlier audits, for as long as the functions that ran for it are unchanged. */
import * as z from 'zod';
import type { Mutant } from '../mutation/plant.ts';
import type { Notebook } from '../project/store.ts';
import { onceFor } from '../support/collections.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Functions } from './basis.ts';
import { actsBeyondItsTests, isJudged, mayShareRuns } from './ladder.ts';
import { standingSchema, type Standing } from './moves.ts';
import type { Reach, TestProfile, GroupProfile } from './profile.ts';

const entrySchema = z.object({
  standing: standingSchema,
  /** The digest of every function that the group loads. */
  code: z.string(),
  /** The functions that are known to have run for it, and their digest. With none, it rests on all. */
  basis: z.object({ functions: z.array(z.string()), digest: z.string() }).optional(),
});

/** By the shown id of each test, its `digestOfTest`. */
const testDigestsSchema = z.array(z.tuple([z.string(), z.string()]));

interface Subject {
  mutant: Mutant;
  number: number;
  writes: boolean;
}

export interface Notebooks {
  /** It is named by the top levels of the files that the group loads, its tests, and all that Corral cannot see into. */
  standings: Notebook;
  /** For answers that rest on every function too. */
  others: Notebook;
  profile: Notebook;
  killers: Notebook;
}

export class GroupMemory {
  /** What runs outside the tests, as the code loads or in a shared fixture, runs for every mutant. */
  private readonly shared: string[];
  private readonly untouched = new Map<string, ReadonlySet<TestProfile>>();

  /** `code` is the digest of every function that the group loads. */
  constructor(
    private readonly group: GroupProfile,
    private readonly functions: Functions,
    private readonly code: string,
    readonly notebooks: Notebooks,
  ) {
    const isShared = ([number, { scope, covering }]: [number, Reach]): boolean =>
      scope !== 'test' || covering.length === 0 || group.atLoad.includes(number);
    this.shared = functions.holding([...group.reach].filter(isShared).map(([number]) => number));
    const testDigests = [...group.tests].map(([key, test]) => [key, this.digestOfTest(test)]);
    notebooks.standings.set(`tests ${code}`, testDigests);
  }

  recall(subject: Subject): Standing | undefined {
    const { standing, code, basis } = this.notebooks.standings.get(subject.mutant.id, entrySchema) ?? {};
    if (!standing || code === this.code) return standing;
    if (this.skipsSearch(subject, standing)) return { at: 'together' };
    if (!basis || this.digestFor(subject, standing, basis.functions) !== basis.digest) return undefined;
    // Under the mutant a test may run a function that it otherwise does not. No trace has shown that, so a survivor is confirmed again.
    const recalled: Standing = standing.at === 'killed' ? standing : { at: 'batch' };
    this.notebooks.standings.set(subject.mutant.id, { standing: recalled, code: this.code, basis });
    return recalled;
  }

  /** For a survivor that an edit has sent back to its search: the tests that run just the code in which they missed it. */
  passedTestsOf({ mutant, number, writes }: Subject): ReadonlySet<TestProfile> | undefined {
    const { standing, code, basis } = this.notebooks.standings.get(mutant.id, entrySchema) ?? {};
    const reach = this.group.reach.get(number);
    if (!code || !basis || standing?.at === 'killed' || !reach || actsBeyondItsTests({ reach, writes })) return undefined;
    const tests = this.untouched.get(code) ?? this.testsUntouchedSince(code);
    this.untouched.set(code, tests);
    return tests;
  }

  private testsUntouchedSince(code: string): Set<TestProfile> {
    const before = new Map(this.notebooks.standings.get(`tests ${code}`, testDigestsSchema));
    const isUntouched = (test: TestProfile): boolean => before.get(showTest(test.id)) === this.digestOfTest(test);
    return new Set([...this.group.tests.values()].filter(isUntouched));
  }

  /** `reached` is what ran for a kill, with the mutant on. */
  remember(subject: Subject, standing: Standing, reached: number[] | undefined): void {
    const { mutant, number, writes } = subject;
    const reach = this.group.reach.get(number);
    const isNarrow = reach !== undefined && isJudged({ reach }) && !actsBeyondItsTests({ reach, writes });
    const hasPassed = isNarrow && (standing.at === 'batch' || standing.at === 'survived');
    const functions = reached ? this.functions.holding(reached) : hasPassed ? [] : undefined;
    const basis = functions && { functions, digest: this.digestFor(subject, standing, functions) };
    this.notebooks.standings.set(mutant.id, { standing, code: this.code, basis });
    if (standing.at === 'killed') this.notebooks.killers.set(mutant.id, standing.test);
  }

  /** Changes when a function that the test runs does, or when it comes to run another. */
  readonly digestOfTest = onceFor((test: TestProfile) => this.functions.digestOf([...this.functionsOf(test), ...this.shared]));

  /** The sets of mutants, by id, that last passed in shared runs. It only chooses what to try first, so it outlasts any edit. */
  recallPlan(): string[][] {
    return this.notebooks.killers.get(`plan ${this.group.name}`, z.array(z.array(z.string()))) ?? [];
  }

  /** `plan` takes the place of what was known of these `members`. */
  rememberPlan(plan: string[][], members: string[]): void {
    const others = this.recallPlan().filter((run) => !run.some((id) => members.includes(id)));
    if (plan.length > 0) this.notebooks.killers.set(`plan ${this.group.name}`, [...others, ...plan]);
  }

  discard(): void {
    this.notebooks.standings.discard();
    this.notebooks.others.discard();
    this.notebooks.profile.discard();
  }

  /** A survivor that writes must meet the whole group again after any edit. A search first would most likely run its tests twice. */
  private skipsSearch({ number, writes }: Subject, { at }: Standing): boolean {
    const reach = this.group.reach.get(number);
    const isPlain = reach?.scope === 'test' && isJudged({ reach }) && mayShareRuns({ group: this.group, reach });
    return writes && isPlain && (at === 'batch' || at === 'survived');
  }

  /** With what its tests reach in this audit's baseline, so that the digest also changes when they come to run another function. */
  private digestFor({ mutant, number }: Subject, standing: Standing, ran: string[]): string {
    const { group, functions } = this;
    const tests =
      standing.at === 'killed' ? [group.tests.get(showTest(standing.test))] : (group.reach.get(number)?.covering ?? []);
    const reached = tests.flatMap((test) => (test ? this.functionsOf(test) : []));
    return functions.digestOf([...ran, ...reached, ...this.shared, ...functions.around(mutant)]);
  }

  private readonly functionsOf = onceFor(({ reached }: TestProfile) => this.functions.holding(reached));
}
