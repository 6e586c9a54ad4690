/** Tries mutants the plain way: the spliced file, and the project's own command in a new process. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Exit, MAX_OUTPUT } from '../jail/process.ts';
import type { Step } from '../languages/language.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import type { Notebook } from '../project/store.ts';
import { splice } from '../syntax/source.ts';
import { Refusal } from '../verdict/refusal.ts';
import { type Cause, type Result, resultSchema } from '../verdict/verdict.ts';
import type { Bench } from './bench.ts';
import { BASELINE_DEADLINE_MS, deadlineFor } from './unit.ts';
import { prepareExchange } from './worker.ts';

const CLOSING_PASSES = 3;
/** How a shell reports SIGKILL. */
const KILLED = 137;
const RAN_NOTHING =
  /^[#ℹ] tests +0$|^1\.\.0\b|^\s*0 passing|no tests? (files? )?(were )?(found|ran)|^Ran 0 tests|^0 (examples|runs|tests),|\[no test(s to run| files)\]/im;
const RAN_SOMETHING =
  /^ok\b(?!.*no tests to run)|\b[1-9]\d* (tests? )?(passing|passed|examples?|runs|specs?)\b|^Ran [1-9]|^[1-9]\d* tests\b|failed out of [1-9]|^[#ℹ] pass +[1-9]/im;
const NEVER_STARTED = /^(bwrap|unshare|mount): |: fork: |No space left on device/m;
const FAILINGS = {
  flood: `prints more than ${MAX_OUTPUT / 2 ** 20} MiB`,
  deadline: `runs for over ${BASELINE_DEADLINE_MS / 60_000} minutes`,
  asked: 'fails',
};
const measured = resultSchema.refine(({ outcome }) => outcome !== 'unmeasured');

export class ColdPath {
  private readonly bench: Bench;
  private readonly step: Step;
  private readonly limit: LimitFunction;
  private baseline: Promise<Exit> | undefined;
  private notebook: Notebook | undefined;
  private controlled: Promise<void> | undefined;
  private readonly noticed = new Map<PlantedFile, Promise<boolean>>();

  constructor(bench: Bench, step: Step) {
    this.bench = bench;
    this.step = step;
    this.limit = pLimit(bench.jobs);
  }

  /** Refuses unless the unchanged code passes and a harmless mutant survives. */
  control(): Promise<void> {
    return (this.controlled ??= (async (): Promise<void> => {
      const { language, board } = this.bench;
      const untidy = board.files.map((file) => [file, language.cold.harmless(file.source.text)] as const);
      const [{ output }, harmless] = await Promise.all([this.unchanged(), this.run(this.edited(untidy), BASELINE_DEADLINE_MS)]);
      if (RAN_NOTHING.test(output) && !RAN_SOMETHING.test(output)) throw noTests(this.step, output);
      if (harmless.code === 0) return;
      await this.checkSteady();
      const message = `\`${this.step.command}\` fails when dead code is added, so it checks more than behaviour: style, types or coverage. Give the test step alone: corral audit -- COMMAND`;
      throw new Refusal('not-only-tests', message, harmless.output);
    })());
  }

  /** Whether the command's output shows that it ran tests. */
  async showsTests(): Promise<boolean> {
    return RAN_SOMETHING.test((await this.unchanged()).output);
  }

  /** The numbers that a run of the switched code reaches, or undefined where that code cannot run. */
  async trace(): Promise<Set<number> | undefined> {
    const { jail, board, toolchain } = this.bench;
    const cell = jail.takeCell();
    prepareExchange(cell);
    const env = { ...this.step.env, ...this.step.traceEnv, CORRAL_EXCHANGE: cell.inside.exchange };
    const launch = { ...this.step, toolchain, env, files: board.switchedFiles(cell.inside.exchange) };
    const exit = await this.limit(() => jail.run(launch, BASELINE_DEADLINE_MS, cell));
    const hits = readFileSync(join(cell.exchange, 'hits'), 'utf8');
    jail.returnCell(cell);
    return exit.code === 0 ? new Set(hits.match(/\d+/g)?.map(Number)) : undefined;
  }

  /** The planted certain failure: whether the tests fail when these files cannot load. */
  async noticesBroken(files: PlantedFile[]): Promise<boolean> {
    const { cold } = this.bench.language;
    return this.fails(this.edited(files.map((file) => [file, cold.broken(file.source.text, file.outline.prologueEnd)])));
  }

  notices(file: PlantedFile): Promise<boolean> {
    const answer = this.noticed.get(file) ?? this.noticesBroken([file]);
    this.noticed.set(file, answer);
    return answer;
  }

  async fails(files: Map<string, Buffer>): Promise<boolean> {
    return (await this.run(files, deadlineFor((await this.unchanged()).ms))).code !== 0;
  }

  async try(file: PlantedFile, mutant: Mutant): Promise<Result> {
    await this.control();
    const { recall } = this.bench;
    const question = { mutant: mutant.id, detail: mutant.replacement, schema: measured, ask: () => this.measure(file, mutant) };
    return recall?.answer((this.notebook ??= recall.ofCommand(this.step)), question) ?? question.ask();
  }

  private async measure(file: PlantedFile, mutant: Mutant): Promise<Result> {
    if (!(await this.notices(file)))
      return { outcome: 'unmeasured', reason: `the tests pass even when ${file.source.path} cannot load` };
    const files = this.edited([[file, splice(file.source.text, mutant.fault)]]);
    const deadline = deadlineFor((await this.unchanged()).ms);
    const nearest = this.step.nearest?.(file.source.path);
    const run = (): Promise<Exit> => this.run(files, deadline, nearest && `${nearest} && ${this.step.command}`);
    let exit = await run();
    const { invalid, nonsense } = this.bench.language.cold.signs;
    const isInvalid = (): boolean =>
      [invalid, mutant.origin === 'model' ? nonsense : undefined].some((sign) => sign?.test(exit.output));
    // A failure that does not say why counts only if it repeats.
    if (this.causeOf(exit) === 'unknown' && !isInvalid()) exit = await run();
    if (exit.code === 0 && !RAN_SOMETHING.test(exit.output) && (await this.showsTests()))
      return { outcome: 'unmeasured', reason: 'the command ended without a failure, but before its tests did' };
    if (exit.code === 0) return { outcome: 'survived' };
    if (NEVER_STARTED.test(exit.output)) return { outcome: 'unmeasured', reason: exit.output.slice(0, 200) };
    if (isInvalid()) return { outcome: 'invalid' };
    return { outcome: 'killed', cause: this.causeOf(exit) };
  }

  /** A plain command does not say which test failed, so one flaky test puts every kill in doubt. */
  async checkSteady(): Promise<void> {
    const exits = await Promise.all(
      Array.from({ length: CLOSING_PASSES }, () => this.run(this.edited([]), BASELINE_DEADLINE_MS)),
    );
    const failed = exits.find(({ code }) => code !== 0);
    if (!failed) return;
    this.notebook?.discard();
    const message = `\`${this.step.command}\` passes only some of the time on the unchanged code, so its failures prove nothing. Mend or skip the flaky test.`;
    throw new Refusal('flaky-suite', message, failed.output);
  }

  private async unchanged(): Promise<Exit> {
    const exit = await (this.baseline ??= this.run(this.edited([]), BASELINE_DEADLINE_MS));
    if (exit.code === 0) return exit;
    if (RAN_NOTHING.test(exit.output)) throw noTests(this.step, exit.output);
    const isMissing = exit.code === 127;
    const message = isMissing
      ? `\`${this.step.command}\` names a program that was not found. Install the project's dependencies.`
      : `\`${this.step.command}\` ${FAILINGS[exit.stopped ?? 'asked']} on the unchanged code.`;
    throw new Refusal(isMissing ? 'missing-program' : 'failing-tests', message, exit.output);
  }

  private causeOf({ code, stopped, output }: Exit): Cause | undefined {
    const { assertion, crash } = this.bench.language.cold.signs;
    if (code === 0) return undefined;
    if (stopped) return 'timeout';
    if (assertion.test(output)) return 'assertion';
    return code === null || code > 128 || crash.test(output) ? 'crash' : 'unknown';
  }

  /** Every audited file is pinned, so that saving one in mid-audit changes nothing. */
  private edited(edits: readonly (readonly [PlantedFile, string])[]): Map<string, Buffer> {
    const { language, board } = this.bench;
    const files = new Map(board.files.map(({ source }) => [source.path, source.bytes]));
    for (const [{ source }, text] of edits) files.set(source.path, source.encode(language.cold.unchecked(text, source.path)));
    return files;
  }

  private run(files: Map<string, Buffer>, deadlineMs: number, command = this.step.command): Promise<Exit> {
    const { jail, toolchain } = this.bench;
    const { compile } = this.step;
    return this.limit(async () => {
      const [cell, launch] = [jail.takeCell(), { ...this.step, command, toolchain, files }];
      let exit = await jail.run(launch, deadlineMs, cell);
      // Something else may have killed it, as the kernel does when memory runs short.
      if (!exit.stopped && (exit.code === null || exit.code === KILLED)) exit = await jail.run(launch, deadlineMs, cell);
      if (exit.stopped === 'deadline' && compile) {
        await jail.run({ ...launch, command: compile }, BASELINE_DEADLINE_MS, cell);
        exit = await jail.run(launch, deadlineMs, cell);
      }
      jail.returnCell(cell);
      return exit;
    });
  }
}

export function noTests(step: Step, output?: string): Refusal {
  return new Refusal(
    'no-tests',
    `\`${step.command}\` ran no test. Check that it finds the test files, or give another command: corral audit -- COMMAND`,
    output,
  );
}
