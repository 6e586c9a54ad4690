/**
 * The one judge of a proving test, whoever wrote it. It must hold in a rehearsal and pass the type check, and the project's
 * own command must pass with it in place. A model's test must also fail on the spliced file: reading the source tells it
 * nothing under switches, and reading the switches tells it nothing there.
 */
import { join } from 'node:path';
import type { Exit } from '../jail/process.ts';
import type { WrittenTest } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import { BASELINE_DEADLINE_MS, deadlineFor } from '../runner/limits.ts';
import { without } from '../support/collections.ts';
import { Source, splice } from '../syntax/source.ts';
import { Refusal } from '../verdict/refusal.ts';
import { deadlineWith, filesWith, type ProofContext } from './context.ts';
import { copiesBlamedBy } from './copies.ts';
import { BY_SEARCH, bestOf, type Draft } from './drafts.ts';
import { formatted } from './formatting.ts';
import { type Judge, Rehearsal } from './rehearsal.ts';

/** Each costs a plain run of the suite. */
const MOST_HALVINGS = 10;
/** The project's command may have to compile first. */
const START_MS = 180_000;

export class Checker implements Judge {
  /** Why each mutant that was claimed has no proof after all. */
  readonly rejections = new Map<Mutant, string>();
  /** The tests that pass on the unchanged code, and what the runner said of those that do not. */
  readonly passed = new Set<WrittenTest>();
  readonly outputs = new Map<WrittenTest, string>();
  private plainMs = 0;

  constructor(private readonly context: ProofContext) {}

  /** The best of the drafts that hold, each with only the claims that held, as the project's formatter lays it out. */
  async check(drafts: Draft[], others: Draft[] = []): Promise<Draft[]> {
    return this.confirm(await formatted(await this.rehearse(drafts, others), this.context), others);
  }

  /** The same for tests that are to stay as they are. */
  async recheck(drafts: Draft[]): Promise<Draft[]> {
    return this.confirm(await this.rehearse(drafts, []), []);
  }

  private async confirm(drafts: Draft[], others: Draft[]): Promise<Draft[]> {
    const confirmed: Draft[] = [];
    for (const draft of await this.checkTogether(drafts, others))
      confirmed.push(...(draft.author === BY_SEARCH ? [draft] : await this.checkSpliced(draft)));
    return confirmed;
  }

  /** The best drafts of those that hold on workers and pass the type check. `others` have the names that are taken. */
  private async rehearse(drafts: Draft[], others: Draft[]): Promise<Draft[]> {
    if (drafts.length === 0) return [];
    const rehearsal = new Rehearsal(this.context, drafts, this);
    const running = rehearsal.run().catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return this.reject(drafts, 'the test written for it could not be run', error.reason.output);
    });
    // A model's test usually fails, and then the slow check is not needed.
    if (drafts.some(({ author }) => author !== BY_SEARCH) && (await running).length === 0) return [];
    const [held, typed] = await Promise.all([running, this.checkTypes(drafts, rehearsal)]);
    return bestOf(
      held.filter(({ test }) => typed.some((draft) => draft.test === test)),
      others,
    );
  }

  /** Those of the drafts with which the project's own command still passes, once the others are in place too. */
  async checkTogether(drafts: Draft[], others: Draft[]): Promise<Draft[]> {
    const held: Draft[] = [];
    let runs = 0;
    const admit = async (some: Draft[], isKnownToFail: boolean): Promise<boolean> => {
      if (!isKnownToFail && runs++ <= MOST_HALVINGS) {
        const all = [...others, ...held, ...some];
        const files = await filesWith(all, this.context);
        const { code, ms } = await this.run(this.commandFor(files), files, undefined, deadlineWith(all, this.context, START_MS));
        if (code === 0) this.plainMs = ms;
        if (code === 0) return held.push(...some) > 0;
      }
      const [first, second] = [some.slice(0, some.length >> 1), some.slice(some.length >> 1)];
      if (first.length > 0) await admit(second, await admit(first, false));
      return false;
    };
    if (drafts.length > 0) await admit(drafts, false);
    this.reject(without(drafts, held), "the project's own command does not pass with the test written for it");
    return held;
  }

  reject(drafts: Draft[], why: string, output?: string): Draft[] {
    for (const { test } of drafts) if (output) this.outputs.set(test, output);
    for (const { claims } of drafts) for (const mutant of claims.keys()) this.rejections.set(mutant, why);
    return [];
  }

  rejectClaim(mutant: Mutant): void {
    this.rejections.set(mutant, 'the test written for it does not fail on it');
  }

  notePassed({ test }: Draft): void {
    this.passed.add(test);
  }

  private async checkSpliced(draft: Draft): Promise<Draft[]> {
    const { trial } = this.context;
    const claims: Draft['claims'] = new Map();
    const files = await filesWith([draft], this.context);
    for (const [mutant, witness] of draft.claims) {
      const { code, stopped, output } = await this.run(this.commandFor(files), files, mutant, deadlineFor(this.plainMs));
      if (code !== 0 && !stopped && !trial.language.cold.signs.invalid?.test(output)) claims.set(mutant, witness);
      else this.rejectClaim(mutant);
    }
    return claims.size > 0 ? [{ ...draft, claims }] : [];
  }

  private commandFor(files: Source[]): string {
    const { step } = this.context;
    return step.only?.(files.map(({ path }) => this.context.runsAs(path))) ?? step.command;
  }

  private run(command: string, tests: Source[], mutant?: Mutant, deadlineMs = BASELINE_DEADLINE_MS): Promise<Exit> {
    const { trial, step } = this.context;
    const mutated = ({ path, text }: Source, { fault }: Mutant): string =>
      trial.language.cold.unchecked(splice(text, fault), path);
    const sources = trial.board.files.map(({ source }) =>
      mutant?.file === source.path ? new Source(source.path, source.encode(mutated(source, mutant))) : source,
    );
    const files = new Map([...sources, ...tests].map(({ path, bytes }) => [path, bytes]));
    return trial.jail.run({ command, folder: step.folder, env: step.env ?? {}, toolchain: trial.toolchain, files }, deadlineMs);
  }

  private async checkTypes(drafts: Draft[], rehearsal: Rehearsal): Promise<Draft[]> {
    const { plan, step } = this.context;
    if (!plan.typeCheck) return drafts;
    const files = await rehearsal.files();
    const { output } = await this.run(plan.typeCheck.command(files.map(({ path }) => path)), files);
    const errors = [...output.matchAll(plan.typeCheck.errors)].map(([place, path = '', line]) => {
      const file = files.find((each) => each.path === join(step.folder, path));
      const copies = file ? copiesBlamedBy(place, new Map([[file.path, file.bytes]])) : [];
      return { path: file?.path, copies, line: file?.text.split('\n')[Number(line) - 1]?.trim() ?? '' };
    });
    const isFaulty = ({ file, test }: Draft, number: number): boolean =>
      errors.some(({ path, line, copies }) => {
        const isOwn =
          line.length > 0 &&
          [test.edit?.becomes ?? '', test.edit?.text ?? test.source, ...test.imports].some((text) => text.includes(line));
        return path === file && isOwn && (test.host ? copies.includes(number) : line.length > 4);
      });
    const faulty = drafts.filter(isFaulty);
    this.reject(faulty, "the test written for it does not pass the project's type check", output);
    return without(drafts, faulty);
  }
}
