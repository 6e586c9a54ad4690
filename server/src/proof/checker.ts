/**
 * The one judge of a proving test, whoever wrote it. The project's own command must collect and pass it, it must
 * pass several more times, and it must fail on each mutant that it claims, in newly loaded code and not by a timeout.
 * A model's test must also fail on the spliced file: reading the source tells it nothing under switches, and reading
 * the switches tells it nothing there.
 */
import { join } from 'node:path';
import type { Exit } from '../jail/process.ts';
import type { WrittenTest } from '../languages/proving.ts';
import { changesWrites, type Mutant } from '../mutation/plant.ts';
import { Source, splice } from '../syntax/source.ts';
import { BASELINE_DEADLINE_MS, deadlineFor, stepLimitFor } from '../runner/limits.ts';
import { groupHolding, withPool } from '../runner/open-pool.ts';
import type { Pool } from '../runner/pool.ts';
import { failuresIn, type TestResult } from '../runner/protocol.ts';
import { type Order, type Report, unhurried } from '../runner/worker.ts';
import { showTest, type TestId } from '../verdict/test-id.ts';
import { groupBy, without } from '../support/collections.ts';
import { Refusal } from '../verdict/refusal.ts';
import { type Claim, claimsThatHold } from './claims.ts';
import { BY_SEARCH, type Draft } from './drafts.ts';
import type { ProofContext } from './context.ts';
import { withTests } from './placing.ts';

const MORE_PASSES = 3;

export class Checker {
  /** Why each mutant that was claimed has no proof after all. */
  readonly rejections = new Map<Mutant, string>();
  /** The tests that pass on the unchanged code, and what the runner said of those that do not. */
  readonly passed = new Set<WrittenTest>();
  readonly outputs = new Map<WrittenTest, string>();
  private readonly context: ProofContext;

  constructor(context: ProofContext) {
    this.context = context;
  }

  /** The drafts that hold, each with only the claims that held. */
  async check(drafts: Draft[]): Promise<Draft[]> {
    if (drafts.length === 0) return [];
    const checkingWarm = this.checkWarm(drafts).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return this.reject(drafts, 'the test written for it could not be run', error.reason.output);
    });
    // A model's test usually fails, and then the slow checks are not needed.
    if (drafts.some(({ author }) => author !== BY_SEARCH) && (await checkingWarm).length === 0) return [];
    // Nearly always every draft passes, so the slow checks need not wait to be told which.
    const [warm, typed, cold] = await Promise.all([
      checkingWarm,
      this.checkTypes(drafts),
      this.run(this.context.step.command, drafts),
    ]);
    const held = warm.filter(({ test }) => typed.some((draft) => draft.test === test));
    const passing = cold.code === 0 ? held : await this.checkCold(held);
    const confirmed: Draft[] = [];
    for (const draft of passing)
      confirmed.push(...(draft.author === BY_SEARCH ? [draft] : await this.checkSpliced(draft, cold.ms)));
    return confirmed;
  }

  /** Those of the drafts with which the project's own command still passes, once the others are in place too. */
  async checkTogether(drafts: Draft[], others: Draft[]): Promise<Draft[]> {
    const passesWith = async (some: Draft[]): Promise<boolean> =>
      (await this.run(this.context.step.command, [...others, ...some])).code === 0;
    if (drafts.length + others.length < 2 || drafts.length === 0 || (await passesWith(drafts))) return drafts;
    const held: Draft[] = [];
    for (const draft of drafts)
      held.push(
        ...((await passesWith([...held, draft]))
          ? [draft]
          : this.reject([draft], 'the test written for it clashes with another new test')),
      );
    return held;
  }

  private async checkSpliced(draft: Draft, plainMs: number): Promise<Draft[]> {
    const { trial, step } = this.context;
    const claims: Draft['claims'] = new Map();
    for (const [mutant, witness] of draft.claims) {
      const { code, stopped, output } = await this.run(step.command, [draft], mutant, deadlineFor(plainMs));
      if (code !== 0 && !stopped && !trial.language.cold.signs.invalid?.test(output)) claims.set(mutant, witness);
      else this.rejections.set(mutant, 'the test written for it does not fail on it');
    }
    return claims.size > 0 ? [{ ...draft, claims }] : [];
  }

  private reject(drafts: Draft[], why: string, output?: string): Draft[] {
    for (const { test } of drafts) if (output) this.outputs.set(test, output);
    for (const { claims } of drafts) for (const mutant of claims.keys()) this.rejections.set(mutant, why);
    return [];
  }

  private async filesWith(drafts: Draft[]): Promise<Source[]> {
    const { proving, tests } = this.context;
    return Promise.all(
      [...groupBy(drafts, ({ file }) => file)].map(([path, own]) =>
        withTests(
          proving,
          path,
          tests.find(({ source }) => source.path === path)?.source,
          own.map(({ test }) => test),
        ),
      ),
    );
  }

  private async checkWarm(drafts: Draft[]): Promise<Draft[]> {
    const { trial, step, proving } = this.context;
    const names = drafts.map(({ test }) => test.name);
    const files = await this.filesWith(drafts);
    const extraFiles = new Map(files.map((file) => [file.path, file.encode(proving.selectable?.(file, names) ?? file.text)]));
    return withPool({ ...trial, extraFiles }, step, trial.jobs, async (pool) => {
      const byFile = [...groupBy(drafts, ({ file }) => file)].map(async ([file, own]) => {
        const group = groupHolding(pool, file);
        return group
          ? this.checkFile(pool, group.name, file, own)
          : this.reject(own, `the test command does not collect ${file}`);
      });
      return (await Promise.all(byFile)).flat();
    });
  }

  private async checkFile(pool: Pool, group: string, file: string, drafts: Draft[]): Promise<Draft[]> {
    const { trial, known } = this.context;
    const isNew = (id: TestId): boolean => !known.has(showTest(id));
    const whole = unhurried(group, { rung: 'reload', files: [file] });
    const { passes, order } = await pool.run(group, 'first', async (worker) => {
      const first = await worker.run(whole);
      const deadlineMs = { load: deadlineFor(first.ms.load), tests: deadlineFor(first.ms.tests) };
      const order: Order = { ...whole, trace: false, deadlineMs, stepLimit: stepLimitFor(first.steps, trial.language, false) };
      const [passes, tests] = [[first], first.tests.map(({ id }) => id).filter(isNew)];
      while (passes.length <= MORE_PASSES)
        passes.push(await worker.run({ ...order, tests, rung: passes.length === 1 ? 'reload' : 'warm' }));
      return { passes, order };
    });
    const spoilsOthers = passes.some((report) => report.stray !== undefined || failuresIn(report).some(({ id }) => !isNew(id)));
    const complaint = passes.flatMap(failuresIn)[0]?.message;
    if (spoilsOthers) return this.reject(drafts, 'the test written for it upsets the other tests of its file', complaint);

    const results = steadyResults(drafts, passes, (id) => isNew(id) && id.file === file);
    this.reject(without(drafts, results.keys()), 'the test written for it does not pass on the unchanged code', complaint);
    for (const { test } of results.keys()) this.passed.add(test);
    const held = await this.checkClaims(pool, order, results, new Set(passes[0]?.atLoad));
    // Were the worker to fail whatever it was given, every claim would have held.
    const control = await pool.run(group, 'later', (worker) => worker.run(order));
    const isSound = failuresIn(control).length <= failuresIn(passes[0] ?? control).length;
    return isSound ? held : this.reject(held, 'the test written for it passes only some of the time');
  }

  private async checkClaims(pool: Pool, order: Order, results: Map<Draft, TestResult>, atLoad: Set<number>): Promise<Draft[]> {
    const { board } = this.context.trial;
    const files = new Map(board.files.map((file) => [file.source.path, file]));
    const claimOf = (mutant: Mutant, { id, reached = [] }: TestResult): Claim | undefined => {
      const [number, file] = [board.numberOf(mutant), files.get(mutant.file)];
      if (number === undefined || !file) return undefined;
      return { test: id, mutant: number, reached, actsAtLoad: atLoad.has(number), writes: changesWrites(file, mutant) };
    };
    const asked = [...results].map(([draft, result]) => ({
      draft,
      claims: new Map([...draft.claims.keys()].map((mutant) => [mutant, claimOf(mutant, result)])),
    }));
    const switched = asked.flatMap(({ claims }) => [...claims.values()].filter((claim) => claim !== undefined));
    const holding = await claimsThatHold(pool, order, switched);
    return asked.flatMap(({ draft, claims }) => {
      const held = new Map(draft.claims);
      for (const [mutant, claim] of claims) {
        // One with no switch is judged on the spliced file alone.
        if (claim ? holding.has(claim) : draft.author !== BY_SEARCH) continue;
        held.delete(mutant);
        if (claim) this.rejections.set(mutant, 'the test written for it does not fail on it');
      }
      return held.size > 0 ? [{ ...draft, claims: held }] : [];
    });
  }

  private async run(
    command: string,
    drafts: Draft[],
    mutant?: Mutant,
    deadlineMs = BASELINE_DEADLINE_MS,
  ): Promise<Exit & { files: Source[] }> {
    const { trial, step } = this.context;
    const files = await this.filesWith(drafts);
    const mutated = ({ path, text }: Source, { fault }: Mutant): string =>
      trial.language.cold.unchecked(splice(text, fault), path);
    const sources = trial.board.files.map(({ source }) =>
      mutant?.file === source.path ? new Source(source.path, source.encode(mutated(source, mutant))) : source,
    );
    const all = [...sources, ...files];
    const launch = {
      command,
      folder: step.folder,
      env: step.env ?? {},
      toolchain: trial.toolchain,
      files: new Map(all.map(({ path, bytes }) => [path, bytes])),
    };
    return { ...(await trial.jail.run(launch, deadlineMs)), files };
  }

  /** One run of the project's own command for all the files; if that fails, one for each. */
  private async checkCold(drafts: Draft[]): Promise<Draft[]> {
    const { command } = this.context.step;
    if (drafts.length === 0 || (await this.run(command, drafts)).code === 0) return drafts;
    const byFile = [...groupBy(drafts, ({ file }) => file).values()];
    const isHopeless = byFile.length === 1 || (await this.run(command, [])).code !== 0;
    const held: Draft[] = [];
    for (const own of byFile) {
      const passes = !isHopeless && (await this.run(command, own)).code === 0;
      held.push(...(passes ? own : this.reject(own, "the project's own command does not pass with the test written for it")));
    }
    return held;
  }

  private async checkTypes(drafts: Draft[]): Promise<Draft[]> {
    const { plan, step } = this.context;
    if (!plan.typeCheck || drafts.length === 0) return drafts;
    const { output, files } = await this.run(plan.typeCheck.command, drafts);
    const faulty = [...output.matchAll(plan.typeCheck.errors)].map(([, path = '', line]) => {
      const file = files.find((each) => each.path === join(step.folder, path));
      return { path: file?.path, line: file?.text.split('\n')[Number(line) - 1]?.trim() ?? '' };
    });
    const isFaulty = ({ file, test }: Draft): boolean =>
      faulty.some(
        ({ path, line }) =>
          path === file && line.length > 4 && [test.source, ...test.imports].some((text) => text.includes(line)),
      );
    this.reject(drafts.filter(isFaulty), "the test written for it does not pass the project's type check", output);
    return drafts.filter((draft) => !isFaulty(draft));
  }
}

/** The first result of each draft's test, if it passed every time. */
function steadyResults(drafts: Draft[], passes: Report[], isAdded: (id: TestId) => boolean): Map<Draft, TestResult> {
  const passing = passes.map(({ tests }) => new Set(tests.flatMap(({ id, status }) => (status === 'passed' ? id.name : []))));
  const added = (passes[0]?.tests ?? [])
    .filter(({ id }) => isAdded(id))
    .map((result) => ({ result, title: result.id.name.replace(/ \(\d+\)$/, '') }));
  return new Map(
    drafts.flatMap((draft): [Draft, TestResult][] => {
      const namesakes = added.filter(({ title }) => title.endsWith(draft.test.name));
      const { result } = namesakes.find(({ title }) => title.includes(draft.test.subject)) ?? namesakes[0] ?? {};
      return result && passing.every((names) => names.has(result.id.name)) ? [[draft, result]] : [];
    }),
  );
}
