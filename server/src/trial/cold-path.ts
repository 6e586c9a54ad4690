/** The cold rung: the spliced file, and the project's own command in a new jail. */
import pLimit, { type LimitFunction } from 'p-limit';
import { type Exit, MAX_OUTPUT } from '../jail/process.ts';
import type { Step } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Notebook } from '../project/store.ts';
import { BASELINE_DEADLINE_MS, deadlineFor } from '../runner/limits.ts';
import { spendOn } from '../support/costs.ts';
import { endOfLineAt, linesOf } from '../syntax/line-ends.ts';
import { splice } from '../syntax/source.ts';
import { Refusal } from '../verdict/refusal.ts';
import { type Result, resultSchema } from '../verdict/verdict.ts';
import { UNTRIED } from './budget.ts';
import { coldFailuresNeeded } from './cold-repeats.ts';
import { causeOf, neverStarted, ranNothing, showsPasses } from './command-output.ts';
import type { TrialContext } from './context.ts';
import { QUITS_UNNOTICED } from './early-exit.ts';
import { noTests } from './failing-tests.ts';
import { storedOr } from './outcome-cache.ts';
import type { TestProfile } from './profile.ts';
import { traceCommand, runSwitched } from './switched-command.ts';

const CLOSING_PASSES = 3;
/** On average, since a failure is repeated. */
const RUNS_OF_A_FAULT = 2;
const FAILINGS = {
  flood: `prints more than ${MAX_OUTPUT / 2 ** 20} MiB`,
  deadline: `runs for over ${BASELINE_DEADLINE_MS / 60_000} minutes`,
  asked: 'fails',
};
const measured = resultSchema.refine(({ outcome }) => outcome !== 'unmeasured');

export const ONLY_BY_TEXT: Result = { outcome: 'survived', reason: 'only a test that reads the source text fails on it' };

type Edits = readonly (readonly [PlantedFile, string])[];

/** Something else may have ended it, as the kernel does when memory runs short. */
function wasKilled({ code, stopped }: Exit): boolean {
  return !stopped && (code === null || code > 128);
}

export class ColdPath {
  private readonly limit: LimitFunction;
  /** A mutant that has begun makes its repeats before another begins. */
  private readonly inTurn: LimitFunction;
  private baseline: Promise<Exit> | undefined;
  private notebook: Notebook | undefined;
  private controlled: Promise<void> | undefined;
  private switchedRun: Promise<Set<number> | undefined> | undefined;
  private readonly noticed = new Map<PlantedFile, Promise<boolean>>();
  /** How often the command has passed, with a mutant or without. */
  private passes = 0;
  private hasUncheckedKills = false;
  /** The same tests as the fast rungs know them, with the passes that they have had there. */
  profiled: TestProfile[] = [];

  constructor(
    private readonly context: TrialContext,
    private readonly step: Step,
  ) {
    [this.limit, this.inTurn] = [pLimit(context.jobs), pLimit(context.jobs)];
  }

  /** Refuses unless the unchanged code passes and a harmless mutant survives. */
  control(): Promise<void> {
    return (this.controlled ??= (async (): Promise<void> => {
      const { language, board } = this.context;
      const untidy = board.files.map((file) => [file, language.cold.harmless(file.source.text, file.source.path)] as const);
      const [{ output }, harmless] = await Promise.all([this.unchanged(), this.runWithNoMutant(this.edited(untidy))]);
      if (ranNothing(output)) throw noTests(this.step, output);
      if (harmless.code === 0) return;
      if ((await this.runWithNoMutant(this.edited(untidy))).code === 0) throw this.flaky(harmless);
      await this.checkSteady();
      const message = `\`${this.step.command}\` fails when dead code is added, so it checks more than behaviour: style, types or coverage. Give the test step alone: corral audit -- COMMAND`;
      throw new Refusal('not-only-tests', message, harmless.output);
    })());
  }

  async plainMs(): Promise<number> {
    return (await this.unchanged()).ms;
  }

  /** Tells the user why so many faults will each need the command, and how long that should take. */
  async warn(why: string, faults: number, { atMost = false } = {}): Promise<void> {
    const { jobs, remark } = this.context;
    if (faults === 0) return;
    const runSeconds = (await this.plainMs()) / 1000;
    const seconds = (faults * RUNS_OF_A_FAULT * runSeconds) / Math.min(jobs, faults);
    const time = seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
    const some = `${atMost ? 'up to ' : ''}${faults} ${faults === 1 ? 'fault' : 'faults'}`;
    remark(
      `${why} So the whole command runs for ${some}, at ${runSeconds.toFixed(1)} s a run: ${atMost ? 'at most' : 'about'} ${time}.`,
    );
  }

  /** Whether the command's output shows that it ran tests. */
  async showsTests(): Promise<boolean> {
    return showsPasses((await this.unchanged()).output);
  }

  /** The planted certain failure: whether the tests fail when these files cannot load. */
  async noticesBroken(files: PlantedFile[]): Promise<boolean> {
    const { cold } = this.context.language;
    return this.fails(
      this.edited(files.map((file) => [file, cold.broken(file.source.text, file.outline.prologueEnd, file.source.path)])),
    );
  }

  notices(file: PlantedFile): Promise<boolean> {
    const answer = this.noticed.get(file) ?? this.noticesBroken([file]);
    this.noticed.set(file, answer);
    return answer;
  }

  failsOn(file: PlantedFile, text: string): Promise<boolean> {
    return this.fails(this.edited([[file, text]]));
  }

  async fails(files: Map<string, Buffer>): Promise<boolean> {
    return (await this.run(files, deadlineFor(await this.plainMs()))).code !== 0;
  }

  async try(file: PlantedFile, mutant: Mutant): Promise<Result> {
    const { outcomes, budget } = this.context;
    if (budget.isSpent) return UNTRIED;
    await this.control();
    this.notebook ??= outcomes?.ofCommand(this.step);
    outcomes?.noteSource(mutant.id, 'cache');
    const result = await storedOr(this.notebook, [mutant.id, mutant.replacement], measured, () => {
      outcomes?.noteSource(mutant.id, 'run');
      return this.inTurn(() => spendOn('cold', () => this.measure(file, mutant)));
    });
    this.hasUncheckedKills ||= result.outcome === 'killed';
    return result;
  }

  /** A plain command does not say which test failed, so one flaky test puts every kill in doubt. */
  async checkKills(): Promise<void> {
    if (this.hasUncheckedKills) await this.checkSteady();
    this.hasUncheckedKills = false;
  }

  private async measure(file: PlantedFile, mutant: Mutant): Promise<Result> {
    const { jail, language, exposures, budget } = this.context;
    const { path, text } = file.source;
    if (!(await this.notices(file))) return { outcome: 'unmeasured', reason: `the tests pass even when ${path} cannot load` };
    const files = this.edited([[file, splice(text, mutant.fault)]]);
    const deadline = deadlineFor(await this.plainMs());
    const nearest = this.step.nearest?.(path);
    const { signs } = language.cold;
    const invalidSigns = [signs.invalid, mutant.origin === 'model' ? signs.nonsense : undefined];

    for (let failures = 1; !budget.isSpent; failures++) {
      const exit = await this.run(files, deadline, nearest && `${nearest} && ${this.step.command}`);
      if (exit.code === 0)
        return !showsPasses(exit.output) && (await this.showsTests()) ? QUITS_UNNOTICED : { outcome: 'survived' };
      if (neverStarted(exit.output)) return { outcome: 'unmeasured', reason: exit.output.slice(0, 200) };
      if (invalidSigns.some((sign) => sign?.test(exit.output))) return { outcome: 'invalid' };

      const cause = causeOf(exit, signs);
      const stop = exit.stopped ? 'clock' : cause === 'unknown' || wasKilled(exit) ? 'death' : undefined;
      const exposure = await exposures.ofOutput(exit.output, this.step.folder, path);
      const needed = coldFailuresNeeded(exposure, this.passesOfTestsIn(exit.output), stop);
      if (jail.meetsServer && (await this.run(this.edited([]), deadline)).code !== 0)
        return {
          outcome: 'unmeasured',
          reason: 'the tests then failed with no mutant too, perhaps on data that was left in the granted server',
        };
      if (failures >= Math.max(needed, jail.meetsServer ? 2 : 1))
        return this.context.ignoresText && !(await this.failsByBehaviour(file, mutant, deadline))
          ? ONLY_BY_TEXT
          : { outcome: 'killed', cause };
      if (exit.stopped === 'deadline' && (await this.run(this.edited([]), deadline)).stopped)
        return { outcome: 'unmeasured', reason: 'the tests overran their deadline with no mutant too' };
    }
    return UNTRIED;
  }

  /**
   * Whether the tests also fail on the mutant where the source's text does not give it away. Switched code has the same text
   * with the mutant on and off. Where the tests cannot pass on that, they must not mind a comment on the mutant's line,
   * and must fail on the spliced file though it carries its original text in a comment.
   */
  private async failsByBehaviour(file: PlantedFile, mutant: Mutant, deadlineMs: number): Promise<boolean> {
    const { board, language } = this.context;
    const number = board.numberOf(mutant);
    this.switchedRun ??= traceCommand(this.context, this.step);
    if (number !== undefined && (await this.switchedRun)?.has(number))
      return (await this.limit(() => runSwitched(this.context, this.step, [number], deadlineMs))).code !== 0;
    const { text } = file.source;
    const lineEnd = endOfLineAt(text, mutant.fault.end);
    const remark = text[lineEnd - 1] === '\\' ? '' : ` ${language.lineComment} unchanged`;
    if (await this.failsOn(file, splice(text, { start: lineEnd, end: lineEnd, replacement: remark }))) return false;
    const commented = linesOf(text).map((line) => `${language.lineComment} ${line.replace(/\\$/, '\\ .')}`);
    return this.failsOn(file, [splice(text, mutant.fault), ...commented, ''].join('\n'));
  }

  /** The fewest that any test has had which the output names, or else any test at all. */
  private passesOfTestsIn(output: string): number {
    const named = this.profiled.filter(({ id }) => output.includes(id.name.split(' > ').at(-1) ?? ''));
    const [fewest = 0] = (named.length > 0 ? named : this.profiled).map(({ passes }) => passes).sort((a, b) => a - b);
    return this.passes + fewest;
  }

  private async checkSteady(): Promise<void> {
    const run = (): Promise<Exit> => this.runWithNoMutant(this.edited([]));
    const failed = (await Promise.all(Array.from({ length: CLOSING_PASSES }, run))).find(({ code }) => code !== 0);
    if (failed) throw this.flaky(failed);
  }

  private flaky({ output }: Exit): Refusal {
    this.notebook?.discard();
    const message = `\`${this.step.command}\` passes only some of the time on the unchanged code, so its failures prove nothing. Mend or skip the flaky test.`;
    return new Refusal('flaky-suite', message, output);
  }

  private async unchanged(): Promise<Exit> {
    const exit = await (this.baseline ??= this.runWithNoMutant(this.edited([])));
    if (exit.code === 0) return exit;
    if (ranNothing(exit.output)) throw noTests(this.step, exit.output);
    const isMissing = exit.code === 127;
    const message = isMissing
      ? `\`${this.step.command}\` names a program that was not found. Install the project's dependencies.`
      : `\`${this.step.command}\` ${FAILINGS[exit.stopped ?? 'asked']} on the unchanged code.`;
    throw new Refusal(isMissing ? 'missing-program' : 'failing-tests', message, exit.output);
  }

  /** Every audited file is pinned, so that saving one in mid-audit changes nothing. */
  private edited(edits: Edits): Map<string, Buffer> {
    const { language, board } = this.context;
    const files = new Map([
      ...board.files.map(({ source }) => [source.path, source.bytes] as const),
      ...(this.context.extraFiles ?? []),
    ]);
    for (const [{ source }, text] of edits) files.set(source.path, source.encode(language.cold.unchecked(text, source.path)));
    return files;
  }

  private async runWithNoMutant(files: Map<string, Buffer>): Promise<Exit> {
    const exit = await this.run(files, BASELINE_DEADLINE_MS);
    return wasKilled(exit) ? this.run(files, BASELINE_DEADLINE_MS) : exit;
  }

  private run(files: Map<string, Buffer>, deadlineMs: number, command = this.step.command): Promise<Exit> {
    const { jail, toolchain } = this.context;
    const { compile } = this.step;
    return this.limit(async () => {
      const [cell, launch] = [jail.takeCell(), { ...this.step, command, toolchain, files }];
      let exit = await jail.run(launch, deadlineMs, cell);
      if (
        exit.stopped === 'deadline' &&
        compile &&
        (await jail.run({ ...launch, command: compile }, BASELINE_DEADLINE_MS, cell)).ms > deadlineMs / 10
      )
        exit = await jail.run(launch, deadlineMs, cell);
      jail.returnCell(cell);
      if (exit.code === 0) this.passes++;
      return exit;
    });
  }
}
