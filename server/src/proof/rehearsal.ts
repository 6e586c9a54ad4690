/**
 * The checks that workers make: a draft's test passes several times, and fails on each mutant that it claims, in newly loaded
 * code and not by a timeout. A grown draft is tried as a copy of its own, so that no other proof's assertion can speak for it.
 */
import { changesWrites, type Mutant } from '../mutation/plant.ts';
import { deadlineFor, stepLimitFor } from '../runner/limits.ts';
import { groupHolding } from '../runner/open-pool.ts';
import type { Pool } from '../runner/pool.ts';
import { failuresIn, type TestResult } from '../runner/protocol.ts';
import { type Order, type Report, unhurried } from '../runner/worker.ts';
import { groupBy, unique, without } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import { showTest, type TestId } from '../verdict/test-id.ts';
import { type Claim, claimsThatHold } from './claims.ts';
import { deadlineWith, type ProofContext } from './context.ts';
import { checkLoaded, copyNumberIn, copyOf, type Dropped, withCopies } from './copies.ts';
import { BY_SEARCH, type Draft } from './drafts.ts';
import { canGrow, hostFrom } from './growth/host.ts';
import { besideHost, editsAlone, hostOf, withTests } from './placing.ts';

const MORE_PASSES = 3;
/** Some frameworks start a process for each run. */
const START_MS = 30_000;

/** Told why drafts, or one claim of a draft, did not hold, and which drafts pass on the unchanged code. */
export interface Judge {
  reject(drafts: Draft[], why: string, output?: string): Draft[];
  rejectClaim(mutant: Mutant): void;
  notePassed(draft: Draft): void;
}

export class Rehearsal {
  constructor(
    private readonly context: ProofContext,
    private readonly drafts: Draft[],
    private readonly judge: Judge,
  ) {}

  /** The test files with each new test, and a copy for each grown draft, numbered by its place in the list. */
  async files(dropped: Dropped = new Map()): Promise<Source[]> {
    const {
      tests,
      trial: { language },
    } = this.context;
    const kept = [...this.drafts.entries()].filter(([number]) => !dropped.has(number));
    return Promise.all(
      [...groupBy(kept, ([, { file }]) => file)].map(async ([path, own]) => {
        const file = tests.find(({ source }) => source.path === path);
        const copies = own.map(async ([number, { test }]) => {
          if (!test.host || !file || !canGrow(language)) return [];
          const host = await hostOf(test, file, language);
          const [copied, splices] = test.edit
            ? [host, host && editsAlone(host, test)]
            : [await hostFrom(test.source, path, language), []];
          return host && copied && splices
            ? besideHost(host, copyOf(copied, number, file, language, splices), true, language)
            : [];
        });
        const added = own.map(([, { test }]) => test);
        return withTests(
          language,
          path,
          file?.source,
          added.filter(({ host }) => !host),
          { splices: (await Promise.all(copies)).flat(), imports: added.flatMap(({ imports }) => imports) },
        );
      }),
    );
  }

  /** The drafts that hold, each with only the claims that held. */
  run(): Promise<Draft[]> {
    const {
      proving,
      trial: { language },
    } = this.context;
    const names = this.drafts.map(({ test }) => test.name);
    const runnable = (file: Source): Buffer =>
      file.encode(language.cold.unchecked(proving.selectable?.(file, names) ?? file.text, file.path));
    const filesWithout = async (dropped: Dropped): Promise<Map<string, Buffer>> =>
      new Map((await this.files(dropped)).map((file) => [file.path, runnable(file)]));
    return withCopies(this.context, filesWithout, async (pool) => {
      const byFile = [...groupBy(this.drafts, ({ file }) => this.context.runsAs(file))].map(async ([file, own]) => {
        const group = groupHolding(pool, file);
        return group
          ? this.runFile(pool, group.name, file, own)
          : this.judge.reject(own, `the test command does not collect ${file}`);
      });
      return (await Promise.all(byFile)).flat();
    });
  }

  private async runFile(pool: Pool, group: string, file: string, drafts: Draft[]): Promise<Draft[]> {
    const { trial, known, ran } = this.context;
    const isNew = (id: TestId): boolean => !known.has(showTest(id));
    const hasCopies = drafts.some(({ test }) => test.host);
    // Where runs share state, a host may count on what the earlier tests of its file leave, and so may its copy.
    const company =
      hasCopies && pool.ready.abilities.state === 'shared' ? ran.map(({ id }) => id).filter((id) => id.file === file) : [];
    const whole = unhurried(group, { rung: 'reload', files: [file] });
    whole.deadlineMs = { ...whole.deadlineMs, tests: deadlineWith(drafts, this.context, START_MS) };
    const { passes, order } = await pool.run(group, 'first', async (worker) => {
      const first = await worker.run(whole);
      if (hasCopies) checkLoaded(first);
      const deadlineMs = { load: deadlineFor(first.ms.load), tests: deadlineFor(first.ms.tests) };
      const order: Order = { ...whole, trace: false, deadlineMs, stepLimit: stepLimitFor(first.steps, trial.language, false) };
      const [passes, tests] = [
        [first],
        first.tests.filter(({ id, status }) => isNew(id) && (status === 'passed' || !hasCopies)).map(({ id }) => id),
      ];
      const isAgain = (): boolean => passes.length === 1 || company.length > 0;
      while (!first.died && passes.length <= MORE_PASSES && tests.length > 0)
        passes.push(await worker.run({ ...order, tests: [...tests, ...company], rung: isAgain() ? 'reload' : 'warm' }));
      return { passes, order };
    });
    const complaint = passes.flatMap(failuresIn)[0]?.message;
    // A copy does not stand where its proof will, so only the project's own command can say what that upsets.
    if (!hasCopies && passes.some((report) => report.stray !== undefined || failuresIn(report).some(({ id }) => !isNew(id))))
      return this.judge.reject(drafts, 'the test written for it upsets the other tests of its file', complaint);

    const results = this.steadyResults(drafts, passes, (id) => isNew(id) && id.file === file);
    this.judge.reject(without(drafts, results.keys()), 'the test written for it does not pass on the unchanged code', complaint);
    for (const draft of results.keys()) this.judge.notePassed(draft);
    return this.tryClaims(pool, order, results, new Set(passes[0]?.atLoad), company);
  }

  private async tryClaims(
    pool: Pool,
    order: Order,
    results: Map<Draft, TestResult[]>,
    atLoad: Set<number>,
    company: TestId[],
  ): Promise<Draft[]> {
    const { board } = this.context.trial;
    const files = new Map(board.files.map((file) => [file.source.path, file]));
    const claimOf = (mutant: Mutant, tests: TestId[], reached: number[], isGrown: boolean): Claim | undefined => {
      const [number, file] = [board.numberOf(mutant), files.get(mutant.file)];
      if (number === undefined || !file) return undefined;
      return {
        tests,
        company: isGrown ? company : [],
        mutant: number,
        reached,
        actsAtLoad: atLoad.has(number),
        writes: changesWrites(file, mutant),
      };
    };
    const asked = [...results].map(([draft, own]) => {
      const [tests, reached] = [own.map(({ id }) => id), unique(own.flatMap((each) => each.reached ?? []))];
      return {
        draft,
        claims: new Map(
          [...draft.claims.keys()].map((mutant) => [mutant, claimOf(mutant, tests, reached, draft.test.host !== undefined)]),
        ),
      };
    });
    const switched = asked.flatMap(({ claims }) => [...claims.values()].filter((claim) => claim !== undefined));
    const holding = await claimsThatHold(pool, order, switched);
    return asked.flatMap(({ draft, claims }) => {
      const held = new Map(draft.claims);
      for (const [mutant, claim] of claims) {
        // One with no switch is judged on the spliced file alone.
        if (claim ? holding.has(claim) : draft.author !== BY_SEARCH) continue;
        held.delete(mutant);
        if (claim) this.judge.rejectClaim(mutant);
      }
      return held.size > 0 ? [{ ...draft, claims: held }] : [];
    });
  }

  /** The first results of each draft's test, if it passed every time. A copy has one for each row of its table. */
  private steadyResults(drafts: Draft[], passes: Report[], isAdded: (id: TestId) => boolean): Map<Draft, TestResult[]> {
    const passing = passes.map(({ tests }) => new Set(tests.flatMap(({ id, status }) => (status === 'passed' ? id.name : []))));
    const added = (passes[0]?.tests ?? [])
      .filter(({ id }) => isAdded(id))
      .map((result) => ({ result, title: result.id.name.replace(/ \(\d+\)$/, '') }));
    const resultsOf = (draft: Draft): TestResult[] => {
      if (draft.test.host)
        return added.filter(({ title }) => copyNumberIn(title) === this.drafts.indexOf(draft)).map(({ result }) => result);
      const namesakes = added.filter(({ title }) => title.endsWith(draft.test.name));
      const { result } = namesakes.find(({ title }) => title.includes(draft.test.subject)) ?? namesakes[0] ?? {};
      return result ? [result] : [];
    };
    const all = drafts.map((draft): [Draft, TestResult[]] => [draft, resultsOf(draft)]);
    return new Map(
      all.filter(([, own]) => own.length > 0 && passing.every((names) => own.every(({ id }) => names.has(id.name)))),
    );
  }
}
