/** An audit's use of the cache: the whole verdict where nothing has changed, and otherwise what each group of tests allows. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { runnersFolder, version } from '../installation.ts';
import { INHERITED_VARIABLES } from '../jail/launch.ts';
import { textOrNothing } from '../jail/paths.ts';
import { resolvedTools } from '../jail/tools.ts';
import type { Plan } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { type Fingerprint, fingerprintOf, stampOfToolchain } from '../project/fingerprint.ts';
import type { Project } from '../project/project.ts';
import { type Notebook, Store } from '../project/store.ts';
import type { UserSettings } from '../project/user.ts';
import { digestOf } from '../support/hash.ts';
import { mapInTurns } from '../support/turns.ts';
import { OutcomeCache, type Sources } from '../trial/outcome-cache.ts';
import { Refusal } from '../verdict/refusal.ts';
import { type Verdict, verdictSchema } from '../verdict/verdict.ts';
import type { FileSet } from './file-sets.ts';
import { provisionsOf } from './jail.ts';

/** Raised whenever outcomes that an earlier Corral stored may be wrong. Its version alone need not change with them. */
const FORMAT = 3;
/** They differ from one terminal to the next, so they count only where the project's own code names them. */
const TERMINAL_VARIABLES = ['TERM', 'COLORTERM'];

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

  /** `request` stands for all that was asked for. */
  async verdictFor(sets: FileSet<PlantedFile>[], request: unknown): Promise<Verdict | undefined> {
    try {
      const surroundings = await Promise.all(sets.map(async (set) => this.surroundingsOf(await set.plans())));
      this.whole = this.store.notebook(surroundings, this.prints.rest, [...this.prints.files], request);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    const verdict = this.whole?.get('verdict', verdictSchema);
    return verdict && { ...verdict, mutants: verdict.mutants.map((mutant) => ({ ...mutant, cached: true })) };
  }

  /** Forgets what this audit learnt if the project changed under it. A verdict that chance had a hand in is not kept. */
  async close(verdict: Verdict | undefined): Promise<void> {
    const now = await fingerprintOf(this.project, this.settings.mounts ?? []);
    if (digestOf(now.rest, [...now.files]) !== digestOf(this.prints.rest, [...this.prints.files])) this.store.discardOpened();
    const isSteady =
      !verdict?.notes.some(({ code }) => code === 'flaky-test') &&
      !verdict?.mutants.some(({ outcome }) => outcome === 'unmeasured');
    if (verdict && verdict.status !== 'inconclusive' && isSteady) this.whole?.set('verdict', verdict);
    this.store.prune();
  }

  private async surroundingsOf(plans: Plan[]): Promise<string> {
    const { root, config } = this.project;
    const { jail, mounts = [] } = this.settings;
    const shown = jail === 'none' || process.platform !== 'linux' ? 'all' : [root, ...mounts];
    const stamp =
      this.stamps.get(plans) ??
      digestOf(
        [FORMAT, root, version, statSync(runnersFolder).mtimeMs, jail, this.variables(), provisionsOf(config, this.settings)],
        plans.map(({ runtime, steps }) => [runtime, steps]),
        await mapInTurns(plans.slice(0, 1), async ({ toolchain }) => [
          await stampOfToolchain(toolchain, root),
          resolvedTools(toolchain, shown),
        ]),
      );
    this.stamps.set(plans, stamp);
    return stamp;
  }

  private variables(): [string, string | undefined][] {
    const { root, files } = this.project;
    const { passEnv = [] } = this.settings;
    const terminal = new RegExp(`\\b(${TERMINAL_VARIABLES.join('|')})\\b`);
    const readsTerminal = files.some((path) => terminal.test(textOrNothing(join(root, path))));
    const counts = (name: string): boolean =>
      INHERITED_VARIABLES.test(name) && (readsTerminal || !TERMINAL_VARIABLES.includes(name));
    return Object.entries(process.env)
      .filter(([name]) => passEnv.includes(name) || counts(name))
      .sort();
  }
}
