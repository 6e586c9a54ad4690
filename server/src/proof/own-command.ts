/** The checks that the project's own commands make of drafts: its tests, with or without a spliced fault, its type check and its linter. */
import { join, posix } from 'node:path';
import { foldersUpFrom } from '../jail/paths.ts';
import type { Exit } from '../jail/process.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { without, halves } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { Budget } from '../trial/budget.ts';
import { ColdPath } from '../trial/cold-path.ts';
import { refusalIn } from '../verdict/refusal.ts';
import { draftsBlamedBy } from './blame.ts';
import { CheckFindings } from './check-findings.ts';
import { type CheckContext, filesWith, deadlineWith, fileAt } from './context.ts';
import type { Draft } from './drafts.ts';
import { filesToRehearse } from './rehearsal.ts';

/** Each costs a plain run of the suite. */
const MOST_HALVINGS = 10;
/** The project's command may have to compile first. */
const START_MS = 180_000;

export class OwnCommand {
  constructor(
    private readonly context: CheckContext,
    private readonly findings: CheckFindings,
  ) {}

  /** Those of the drafts with which the tests still pass, once the others are in place too. */
  async passingTogether(drafts: Draft[], others: Draft[]): Promise<Draft[]> {
    const held: Draft[] = [];
    let runs = 0;
    const admit = async (some: Draft[]): Promise<void> => {
      const exit = runs++ <= MOST_HALVINGS ? await this.test([...others, ...held, ...some]) : undefined;
      if (exit?.code === 0) held.push(...some);
      else if (exit && some.length > 1) for (const half of halves(some)) await admit(half);
      else this.findings.reject(some, "does not pass under the project's own command", exit?.output);
    };
    if (drafts.length > 0) await admit(drafts);
    return held;
  }

  /** Without a runner or a switch: those of the mutants that the draft alone catches in the spliced file. Undefined if it fails with none. */
  async caughtBy(draft: Draft, mutants: Mutant[]): Promise<Mutant[] | undefined> {
    const { trial, step } = this.context;
    const tests = await filesWith([draft], this.context);
    const extraFiles = new Map(tests.map(({ path, bytes }) => [path, bytes]));
    const context = { ...trial, extraFiles, ignoresText: true, outcomes: undefined, budget: new Budget() };
    const cold = new ColdPath(context, { ...step, command: this.commandFor(tests) });
    const failure = await cold.control().catch(refusalIn);
    if (failure) {
      this.findings.reject([draft], 'does not pass on the unchanged code', failure.reason.output);
      return undefined;
    }
    const caught = mutants.map(async (mutant) => {
      const file = trial.board.files.find(({ source }) => source.path === mutant.file);
      const isCaught = file && (await cold.try(file, mutant)).outcome === 'killed';
      if (!isCaught) this.findings.noteMiss(draft, mutant, 'passed');
      return isCaught ? [mutant] : [];
    });
    return (await Promise.all(caught)).flat();
  }

  /** The drafts in whose lines the type checker finds no error. */
  async wellTyped(drafts: Draft[]): Promise<Draft[]> {
    const { typeCheck } = this.context.plan;
    if (!typeCheck || drafts.length === 0) return drafts;
    const files = await filesToRehearse(drafts, this.context);
    const { output } = await this.run(typeCheck.command(files.map(({ path }) => path)), files, BASELINE_DEADLINE_MS);
    const errors = linesOf(output).filter((line) => line.match(typeCheck.errors));
    return without(drafts, this.rejectBlamed(errors, files, drafts, "does not pass the project's type check"));
  }

  /** Drops a model's drafts in whose lines the project's linter finds an error, unless their file has errors without them too. */
  async linted(drafts: Draft[]): Promise<Draft[]> {
    const { step, trial } = this.context;
    const folders = foldersUpFrom(join(trial.jail.root, step.folder), trial.jail.root);
    const written = drafts.filter(({ test }) => test.insertions);
    const rejected: Draft[] = [];
    for (const file of await filesWith(written, this.context)) {
      const command = languageOf(file.path)?.proving?.linter?.(posix.relative(step.folder, file.path), folders);
      if (!command) continue;
      const { code, output } = await this.run(command, [file], START_MS);
      if (code !== 1 || (fileAt(file.path, this.context) && (await this.run(command, [], START_MS)).code !== 0)) continue;
      rejected.push(...this.rejectBlamed(linesOf(output), [file], written, "does not pass the project's linter"));
    }
    return without(drafts, rejected);
  }

  /** Returns the drafts whose lines these errors point at. */
  private rejectBlamed(errors: string[], files: Source[], drafts: Draft[], why: string): Draft[] {
    const errorsIn = (draft: Draft): string[] => errors.filter((error) => draftsBlamedBy(error, files, drafts).includes(draft));
    const blamed = drafts.filter((draft) => errorsIn(draft).length > 0);
    for (const draft of blamed) this.findings.reject([draft], why, errorsIn(draft).join('\n'));
    return blamed;
  }

  private async test(drafts: Draft[]): Promise<Exit> {
    const files = await filesWith(drafts, this.context);
    return this.run(this.commandFor(files), files, deadlineWith(drafts, this.context, START_MS));
  }

  private commandFor(files: Source[]): string {
    const { step, testFiles } = this.context;
    // A helper, or a file of shared examples, serves other files.
    const standsAlone = ({ path }: Source): boolean => testFiles.includes(path) || !fileAt(path, this.context);
    const only = files.every(standsAlone) ? step.only?.(files.map(({ path }) => this.context.runsAs(path))) : undefined;
    return only ?? step.command;
  }

  private run(command: string, tests: Source[], deadlineMs: number): Promise<Exit> {
    const { trial, step } = this.context;
    const files = new Map([...trial.board.files.map(({ source }) => source), ...tests].map(({ path, bytes }) => [path, bytes]));
    return trial.jail.run({ command, folder: step.folder, env: step.env ?? {}, toolchain: trial.toolchain, files }, deadlineMs);
  }
}
