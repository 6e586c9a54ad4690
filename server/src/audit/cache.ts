/** An audit's use of the cache: the whole verdict where nothing has changed, and otherwise what each unit of tests allows. */
import { statSync } from 'node:fs';
import { runnersFolder, version } from '../installation.ts';
import { INHERITED_VARIABLES } from '../jail/launch.ts';
import type { Plan } from '../languages/language.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { type Fingerprint, fingerprintOf, stampOfToolchain } from '../project/fingerprint.ts';
import type { Project } from '../project/project.ts';
import { type Notebook, Store } from '../project/store.ts';
import type { UserSettings } from '../project/user.ts';
import { Recall } from '../trial/recall.ts';
import { digestOf } from '../support/hash.ts';
import { Refusal } from '../verdict/refusal.ts';
import { type Verdict, verdictSchema } from '../verdict/verdict.ts';
import type { Group } from './setting.ts';

export class Cache {
  private readonly store = new Store();
  private readonly project: Project;
  private readonly settings: UserSettings;
  private readonly prints: Fingerprint;
  private readonly sources = new Map<string, 'cache' | 'run'>();
  private readonly stamps = new Map<Plan[], string>();
  private whole: Notebook | undefined;

  constructor(project: Project, settings: UserSettings) {
    this.project = project;
    this.settings = settings;
    this.prints = fingerprintOf(project, settings.mounts ?? []);
  }

  isReused(mutant: string): boolean {
    return this.sources.get(mutant) === 'cache';
  }

  recallFor(plans: Plan[]): Recall {
    return new Recall(this.store, this.prints, this.surroundingsOf(plans), this.sources);
  }

  /** `request` stands for all that was asked for. */
  async verdictFor(groups: Group<PlantedFile>[], request: unknown): Promise<Verdict | undefined> {
    try {
      const surroundings = await Promise.all(groups.map(async (group) => this.surroundingsOf(await group.plans())));
      this.whole = this.store.notebook(surroundings, this.prints.rest, [...this.prints.files], request);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    const verdict = this.whole?.get('verdict', verdictSchema);
    return verdict && { ...verdict, mutants: verdict.mutants.map((mutant) => ({ ...mutant, cached: true })) };
  }

  /** Forgets what this audit learnt if the project changed under it. A verdict that chance had a hand in is not kept. */
  close(verdict: Verdict | undefined): void {
    const now = fingerprintOf(this.project, this.settings.mounts ?? []);
    if (digestOf(now.rest, [...now.files]) !== digestOf(this.prints.rest, [...this.prints.files])) this.store.discardOpened();
    const isSteady =
      !verdict?.notes.some(({ code }) => code === 'flaky-test') &&
      !verdict?.mutants.some(({ outcome }) => outcome === 'unmeasured');
    if (verdict && verdict.status !== 'inconclusive' && isSteady) this.whole?.set('verdict', verdict);
    this.store.prune();
  }

  private surroundingsOf(plans: Plan[]): string {
    const { root } = this.project;
    const { passEnv = [], jail } = this.settings;
    const variables = Object.entries(process.env).filter(
      ([name]) => passEnv.includes(name) || name === 'PATH' || INHERITED_VARIABLES.test(name),
    );
    const stamp =
      this.stamps.get(plans) ??
      digestOf(
        [root, version, statSync(runnersFolder).mtimeMs, jail, variables.sort()],
        plans.map(({ runtime, steps }) => [runtime, steps]),
        plans.slice(0, 1).map(({ toolchain }) => stampOfToolchain(toolchain, root)),
      );
    this.stamps.set(plans, stamp);
    return stamp;
  }
}
