/** An audit's use of the cache: the whole verdict where nothing has changed, and otherwise what each group of tests allows. */
import { statSync } from 'node:fs';
import * as z from 'zod';
import { runnersFolder, version } from '../installation.ts';
import { grantsServer } from '../jail/bridges.ts';
import { INHERITED_VARIABLES } from '../jail/launch.ts';
import { resolvedTools } from '../jail/tools.ts';
import type { Plan } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { contentsOf, bearsOnTests } from '../project/contents.ts';
import { stampOfRest, type Fingerprint, fingerprintOf, stampOfToolchain } from '../project/fingerprint.ts';
import type { Project } from '../project/project.ts';
import { type Notebook, Store } from '../project/store.ts';
import { isTestFile } from '../project/test-files.ts';
import type { UserSettings } from '../project/user.ts';
import { variablesNamedBy } from '../project/variables.ts';
import { digestOf } from '../support/hash.ts';
import { mapInTurns } from '../support/turns.ts';
import { OutcomeCache, type Sources } from '../trial/outcome-cache.ts';
import { refusalIn, Refusal } from '../verdict/refusal.ts';
import { type Verdict, verdictSchema } from '../verdict/verdict.ts';
import type { FileSet } from './file-sets.ts';
import { grantsIn, provisionsOf } from './jail.ts';
import { testsRunSchema } from './passing.ts';

/** Raised whenever outcomes that an earlier Corral stored may be wrong. Its version alone need not change with them. */
const FORMAT = 5;
/** They differ from one terminal to the next, so they count only where the project's own code names them. */
const TERMINAL_VARIABLES = ['TERM', 'COLORTERM'];
const READS_CALENDAR = /\.([nN]ow|utcnow|today|current|Since|Until)\b|new Date\(\)|\b(time|moment|dayjs)\((NULL|0)?\)/;

const finishedSchema = z.object({ verdict: verdictSchema, testsRun: testsRunSchema });
export type Finished = z.infer<typeof finishedSchema>;

/** What a network or a server answers cannot be fingerprinted. */
export function allowsCache(settings: UserSettings): boolean {
  return !settings.allowNetwork && !grantsServer(grantsIn(settings));
}

export class Cache {
  private readonly store = new Store();
  private readonly sources: Sources = new Map();
  private readonly stamps = new Map<Plan[], string>();
  private whole: Notebook | undefined;

  private constructor(
    private readonly project: Project,
    private readonly settings: UserSettings,
    private readonly prints: Fingerprint,
  ) {}

  static async open(project: Project, settings: UserSettings): Promise<Cache> {
    return new Cache(project, settings, await fingerprintOf(project, settings.mounts ?? []));
  }

  isReused(mutant: string): boolean {
    return this.sources.get(mutant) === 'cache';
  }

  async outcomesFor(plans: Plan[]): Promise<OutcomeCache> {
    return new OutcomeCache(this.store, this.prints, await this.surroundingsOf(plans), this.sources);
  }

  /** For what holds only while nothing at all changes. `request` stands for all that was asked for. Undefined if no test can be run. */
  async notebookFor(sets: FileSet<PlantedFile>[], request: unknown): Promise<Notebook | undefined> {
    const surroundings = await Promise.all(sets.map(async (set) => this.surroundingsOf(await set.plans()))).catch(refusalIn);
    if (surroundings instanceof Refusal) return undefined;
    return this.store.notebook(surroundings, this.prints.rest, [...this.prints.files], request);
  }

  async verdictFor(sets: FileSet<PlantedFile>[], request: unknown): Promise<Finished | undefined> {
    this.whole = await this.notebookFor(sets, request);
    const known = this.whole?.get('verdict', finishedSchema);
    if (!known) return undefined;
    const mutants = known.verdict.mutants.map((mutant) => ({ ...mutant, cached: true }));
    return { ...known, verdict: { ...known.verdict, mutants } };
  }

  forgetVerdict(): void {
    this.whole?.discard();
  }

  /** Forgets what this audit learnt if its dependencies changed under it. A verdict that chance had a hand in is not kept. */
  async close(finished: Finished | undefined): Promise<void> {
    if ((await stampOfRest(this.project, this.settings.mounts ?? [])) !== this.prints.rest) this.store.discardOpened();
    const isSteady = ({ status, notes, mutants }: Verdict): boolean =>
      status !== 'inconclusive' &&
      !notes.some(({ code }) => code === 'flaky-test') &&
      !mutants.some(({ outcome }) => outcome === 'unmeasured');
    if (finished && isSteady(finished.verdict)) this.whole?.set('verdict', finished);
    this.store.prune();
  }

  private async surroundingsOf(plans: Plan[]): Promise<string> {
    const { root, config } = this.project;
    const { jail, mounts = [] } = this.settings;
    const shown = jail === 'none' || process.platform !== 'linux' ? 'all' : [root, ...mounts];
    const stamp =
      this.stamps.get(plans) ??
      digestOf(
        [
          FORMAT,
          root,
          version,
          statSync(runnersFolder).mtimeMs,
          jail,
          this.variables(),
          this.today(),
          provisionsOf(config, this.settings),
        ],
        plans.map(({ runtime, steps }) => [runtime, steps]),
        await mapInTurns(plans.slice(0, 1), async ({ toolchain }) => [
          await stampOfToolchain(toolchain, root),
          resolvedTools(toolchain, shown),
        ]),
      );
    this.stamps.set(plans, stamp);
    return stamp;
  }

  /** Where the audited code or a test reads the calendar, an outcome may change with the date, so it is kept for a day. */
  private today(): string | undefined {
    const audited = new Set(this.project.subjects.map(({ source }) => source.path));
    const texts = this.textsOf((path) => audited.has(path) || isTestFile(path));
    return texts.some((text) => READS_CALENDAR.test(text)) ? new Date().toDateString() : undefined;
  }

  private textsOf(isWanted: (path: string) => boolean): string[] {
    return [...contentsOf(this.project)].flatMap(([path, bytes]) => (isWanted(path) ? bytes.toString('latin1') : []));
  }

  private variables(): [string, string | undefined][] {
    const passEnv = [...(this.settings.passEnv ?? []), ...Object.keys(variablesNamedBy(this.project).passed)];
    const terminal = new RegExp(`\\b(${TERMINAL_VARIABLES.join('|')})\\b`);
    const readsTerminal = this.textsOf(bearsOnTests).some((text) => terminal.test(text));
    const counts = (name: string): boolean =>
      INHERITED_VARIABLES.test(name) && (readsTerminal || !TERMINAL_VARIABLES.includes(name));
    return Object.entries(process.env)
      .filter(([name]) => passEnv.includes(name) || counts(name))
      .sort();
  }
}
