/** Grows proofs from the tests that exist: it watches them as they stand and with one value changed, and keeps what they show. */
import type { Mutant } from '../../mutation/plant.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { mapInTurns } from '../../support/turns.ts';
import { LONG_WAIT_MS } from '../../trial/profile.ts';
import type { Surroundings } from '../../trial/surroundings.ts';
import type { ProofContext } from '../context.ts';
import type { Draft } from '../drafts.ts';
import type { Witness } from '../search.ts';
import { Designs } from './designs.ts';
import { optionsIn, draftsFrom } from './drafting.ts';
import type { Experiment } from './experiment.ts';
import { type Judging, judgingIn } from './findings.ts';
import type { GrowingLanguage } from './host.ts';
import { type Traced, Lab } from './lab.ts';
import { mayInfect, varied } from './steering.ts';

/** How many changed tests are tried: for each part of the code, and in all. */
const CHANGES = { least: 4, most: 24, all: 160 };
const TRIES_PER_MUTANT = 24;
const MOST_CALLS = 2;

export interface Setting {
  context: ProofContext;
  language: GrowingLanguage;
  surroundings: Map<Mutant, Surroundings>;
  /** Unless it may, it makes up no input. */
  mayVary: boolean;
}

/** A row that was not changed is in the suite already, one that crashes today pins nothing, and no one wants a slow test. */
function canTell({ experiment: { kind, change }, sightings, results }: Traced): boolean {
  const isQuick = results.every(({ waitedMs = 0 }) => waitedMs < LONG_WAIT_MS);
  return isQuick && !sightings.crashed && (kind !== 'row' || change !== undefined);
}

export class Growth {
  /** How many experiments each mutant has been tried on, and why some have had none. */
  readonly tries = new Map<Mutant, number>();
  readonly obstacles = new Map<Mutant, string>();
  private readonly designs: Designs;
  private readonly judging: Judging;

  constructor(private readonly setting: Setting) {
    this.designs = new Designs(setting.context, setting.language);
    this.judging = judgingIn(setting.context, setting.language, setting.surroundings);
  }

  /** The `served` mutants have a direct call already, and want only a row. The search's `witnesses` are tried as rows. */
  async draftsFor(open: Mutant[], served: Mutant[], witnesses: Map<Mutant, Witness[]>): Promise<Draft[]> {
    const wanted = await this.design(open, served, witnesses);
    const traced = await this.run(wanted);
    const options = traced.flatMap((each) => optionsIn(each, this.judging, traced));

    return draftsFrom(options, open, this.judging);
  }

  private async design(open: Mutant[], served: Mutant[], witnesses: Map<Mutant, Witness[]>): Promise<Map<Mutant, Experiment[]>> {
    const { context, surroundings, mayVary } = this.setting;
    const switched = [...surroundings].filter(
      ([mutant]) => open.includes(mutant) && context.trial.board.numberOf(mutant) !== undefined,
    );
    const parts = [...groupBy(switched, ([{ file }, { part }]) => `${file} ${part.start} ${part.end}`).values()];
    const share = Math.max(CHANGES.least, Math.min(CHANGES.most, Math.floor(CHANGES.all / parts.length)));
    const wanted = new Map<Mutant, Experiment[]>();
    for (const sought of parts) {
      const standing = await this.designs.asTheyStand(sought);
      const seeds = sought.every(([mutant]) => served.includes(mutant))
        ? standing.filter(({ kind }) => kind === 'row')
        : standing;
      const changed = mayVary ? await this.designs.variationsOf(seeds, sought, share) : [];
      for (const [mutant, { nearest }] of sought) {
        const calls = await mapInTurns(witnesses.get(mutant) ?? [], (witness) => this.designs.asRows(witness));
        wanted.set(mutant, [...calls.flat().slice(0, MOST_CALLS), ...standing.filter(({ kind }) => kind === 'host'), ...changed]);
        if (standing.length === 0 && nearest[0])
          this.obstacles.set(mutant, `the built-in search cannot read or copy the nearest test, "${nearest[0].test.id.name}"`);
      }
    }
    return wanted;
  }

  private async run(wanted: Map<Mutant, Experiment[]>): Promise<Traced[]> {
    const { context, language } = this.setting;
    const experiments = unique([...wanted.values()].flat());
    if (experiments.length === 0 || context.trial.budget.isSpent) return [];
    const lab = new Lab(context, language, experiments);
    const traced = await lab.run([...wanted.keys()], (mutant, all, actsAtLoad) => {
      const own = wanted.get(mutant) ?? [];
      const able = all.filter(
        (each) => canTell(each) && (actsAtLoad ? own.includes(each.experiment) : mayInfect(mutant, each, context.trial.board)),
      );
      const rankOf = ({ experiment }: Traced): number => experiment.cost + Number(!own.includes(experiment));
      const chosen = varied(able.sort((a, b) => rankOf(a) - rankOf(b))).slice(0, TRIES_PER_MUTANT);
      this.tries.set(mutant, (this.tries.get(mutant) ?? 0) + chosen.length);
      return chosen;
    });
    for (const [mutant, own] of wanted)
      if (own.length > 0 && own.every((each) => lab.complaints.has(each)))
        this.obstacles.set(mutant, 'the copies that the built-in search made of the nearest tests did not compile');
    return traced;
  }
}
