/**
 * The one judge of a proving test, whoever wrote it. The project's own command must collect and pass it, it must
 * pass several more times, and it must fail on each mutant that it claims, on the reload path and not by a timeout.
 * A model's test must also fail on the spliced file: reading the source tells it nothing under switches, and reading
 * the switches tells it nothing there.
 */
import { join } from 'node:path';
import type { Exit } from '../jail/process.ts';
import type { WrittenTest } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import { Source, splice } from '../syntax/source.ts';
import { fileOfTest, type Reply } from '../trial/protocol.ts';
import { BASELINE_DEADLINE_MS, deadlineFor, failuresIn, Unit } from '../trial/unit.ts';
import { WarmPath } from '../trial/warm-path.ts';
import { groupBy } from '../support/collections.ts';
import { Refusal } from '../verdict/refusal.ts';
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
    const { bench, step } = this.context;
    const claims: Draft['claims'] = new Map();
    for (const [mutant, witness] of draft.claims) {
      const { code, stopped, output } = await this.run(step.command, [draft], mutant, deadlineFor(plainMs));
      if (code !== 0 && !stopped && !bench.language.cold.signs.invalid?.test(output)) claims.set(mutant, witness);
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
    const { bench, step, proving } = this.context;
    const names = drafts.map(({ test }) => test.name);
    const files = await this.filesWith(drafts);
    const extraFiles = new Map(files.map((file) => [file.path, file.encode(proving.selectable?.(file, names) ?? file.text)]));
    const warm = new WarmPath({ ...bench, extraFiles }, step, step.runner);
    try {
      const units = (await warm.start()).flat();
      const byFile = [...groupBy(drafts, ({ file }) => file)].map(([file, own]) => {
        const unit = unitHolding(units, file);
        return unit
          ? this.checkFile(warm, unit, file, own)
          : Promise.resolve(this.reject(own, `the test command does not collect ${file}`));
      });
      return (await Promise.all(byFile)).flat();
    } finally {
      await warm.pool.close();
    }
  }

  private async checkFile({ pool }: WarmPath, { name, runner }: Unit, file: string, drafts: Draft[]): Promise<Draft[]> {
    const { bench, known } = this.context;
    const unit = new Unit(name, runner);
    const passes = await pool.run(name, 'first', async (worker) => {
      const replies: Reply[] = [];
      const began = performance.now();
      replies.push(await unit.run(worker, { fresh: true, bail: false, files: [file], trace: true }));
      unit.firstPass = { ms: performance.now() - began, steps: replies[0]?.steps ?? 0 };
      const tests = replies[0]?.tests.map(({ id }) => id).filter((id) => !known.has(id));
      while (replies.length <= MORE_PASSES)
        replies.push(await unit.run(worker, { fresh: replies.length === 1, bail: false, tests }));
      return replies;
    });
    const spoilsOthers = passes.some((reply) => reply.stray !== undefined || failuresIn(reply).some(({ id }) => known.has(id)));
    const complaint = passes.flatMap(failuresIn)[0]?.message;
    if (spoilsOthers) return this.reject(drafts, 'the test written for it upsets the other tests of its file', complaint);

    const added = passes[0]?.tests.map(({ id }) => id).filter((id) => !known.has(id) && fileOfTest(id) === file) ?? [];
    const checked = drafts.map(async (draft): Promise<Draft[]> => {
      const ids = added.filter((each) => each.replace(/ \(\d+\)$/, '').endsWith(draft.test.name));
      const id = ids.find((each) => each.includes(draft.test.subject) && ids.length > 1) ?? ids[0];
      const isSteady = passes.every(({ tests }) => tests.some((test) => test.id === id && test.status === 'passed'));
      if (id === undefined || !isSteady)
        return this.reject([draft], 'the test written for it does not pass on the unchanged code', complaint);
      this.passed.add(draft.test);
      const held = await Promise.all(
        [...draft.claims].map(async (claim) => {
          const mutant = bench.board.numberOf(claim[0]);
          // One with no switch is judged on the spliced file alone.
          if (mutant === undefined) return draft.author === BY_SEARCH ? [] : [claim];
          const reply = await pool.run(name, 'later', (worker) => unit.run(worker, { mutant, fresh: true, tests: [id] }));
          const [failure] = failuresIn(reply);
          if (reply.hit && failure?.id === id && failure.cause !== 'timeout') return [claim];
          this.rejections.set(claim[0], 'the test written for it does not fail on it');
          return [];
        }),
      );
      return held.flat().length > 0 ? [{ ...draft, claims: new Map(held.flat()) }] : [];
    });
    const held = (await Promise.all(checked)).flat();
    // Were the worker to fail whatever it was given, every claim would have held.
    const control = await pool.run(name, 'later', (worker) => unit.run(worker, { fresh: true, bail: false, files: [file] }));
    const isSound = failuresIn(control).length <= failuresIn(passes[0] ?? control).length;
    return isSound ? held : this.reject(held, 'the test written for it passes only some of the time');
  }

  private async run(
    command: string,
    drafts: Draft[],
    mutant?: Mutant,
    deadlineMs = BASELINE_DEADLINE_MS,
  ): Promise<Exit & { files: Source[] }> {
    const { bench, step } = this.context;
    const files = await this.filesWith(drafts);
    const mutated = ({ path, text }: Source, { fault }: Mutant): string =>
      bench.language.cold.unchecked(splice(text, fault), path);
    const sources = bench.board.files.map(({ source }) =>
      mutant?.file === source.path ? new Source(source.path, source.encode(mutated(source, mutant))) : source,
    );
    const all = [...sources, ...files];
    const launch = {
      command,
      folder: step.folder,
      toolchain: bench.toolchain,
      files: new Map(all.map(({ path, bytes }) => [path, bytes])),
    };
    return { ...(await bench.jail.run(launch, deadlineMs)), files };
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

/** A unit is a test file, a folder of them, or the whole suite. */
export function unitHolding(units: Unit[], file: string): Unit | undefined {
  const isFile = ({ name }: Unit): boolean => name === file || name.startsWith(`${file} [`);
  const whole = units.length === 1 && !/\.\w+( \[.*\])?$/.test(units[0]?.name ?? '') ? units[0] : undefined;
  return units.find(isFile) ?? units.find(({ name }) => name === join(file, '..')) ?? whole;
}
