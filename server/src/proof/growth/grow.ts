/** Grows proofs from the tests that exist, in rounds. Each watches some experiments, and keeps what they show. */
import type { Mutant } from '../../mutation/plant.ts';
import { groupBy, sum, takeFrom, unique, without } from '../../support/collections.ts';
import { giveWay } from '../../support/turns.ts';
import { LONG_WAIT_MS } from '../../trial/profile.ts';
import type { Surroundings } from '../../trial/surroundings.ts';
import type { ProofContext } from '../context.ts';
import type { Draft } from '../drafts.ts';
import type { Witness } from '../search.ts';
import { type Cut, cutsFor, noteCuts } from './cuts.ts';
import type { Designs, History } from './designs.ts';
import { draftsFrom, type Option, optionsIn, stillWanted } from './drafting.ts';
import type { Experiment } from './experiment.ts';
import { type Judging, judgingIn } from './findings.ts';
import type { GrowingLanguage } from './host.ts';
import { type Choose, Lab, type Traced } from './lab.ts';
import { INFECTS, nearnessTo, varied, weightOf } from './steering.ts';

const ROUNDS = 3;
/** In a round: for each part of the code, and in all. */
const CHANGES = { least: 6, most: 40, all: 400 };
const TRIES_PER_MUTANT = 24;
const MOST_CALLS = 2;
/** Fewer are not worth a round of their own. */
const LEAST_CUTS = 4;

export interface Ground {
  context: ProofContext;
  language: GrowingLanguage;
  designs: Designs;
  surroundings: Map<Mutant, Surroundings>;
  /** Unless it may, it makes up no input. */
  mayVary: boolean;
}

export class Growth {
  /** How many experiments each mutant has been tried on. */
  readonly tries = new Map<Mutant, number>();
  readonly history: History = { tried: new Set(), traced: [], served: new Set() };
  /** What a compiler said of each experiment that it turned down. */
  readonly complaints = new Map<Experiment, string>();
  private readonly options: Option[] = [];
  private readonly judging: Judging;
  /** The mutants that the last round came nearer to, and found nothing for. */
  private nearer: Mutant[] = [];
  /** By mutant: experiments that wait for the next round. */
  private readonly waiting = new Map<Mutant, Experiment[]>();

  /** It starts from the `given` experiments, and by default from the nearest tests. */
  constructor(
    private readonly ground: Ground,
    private readonly given?: Experiment[],
  ) {
    this.judging = judgingIn(ground.context, ground.language, ground.surroundings);
  }

  /**
   * The edits that the tests allow as they stand, or with a row more. The copies that it finds wait for `draftsFor`.
   * It seeks none for the `served`, but tries the search's `witnesses` as rows.
   */
  async begin(open: Mutant[], served: Mutant[] = [], witnesses = new Map<Mutant, Witness[]>()): Promise<Draft[]> {
    const { designs } = this.ground;
    for (const mutant of served) this.history.served.add(mutant);
    for (const [mutant, own] of witnesses) {
      await giveWay();
      this.waiting.set(mutant, (await Promise.all(own.map((each) => designs.asRows(each)))).flat().slice(0, MOST_CALLS));
    }
    await this.round(open);
    for (const { traced, claims, findings } of stillWanted(this.options, open)) {
      const unserved = findings ? [] : without([...claims.keys()], served);
      const copy = unserved.length > 0 ? await designs.outOfTable(traced.experiment) : undefined;
      for (const mutant of unserved) if (copy) this.waiting.set(mutant, [copy, ...(this.waiting.get(mutant) ?? [])]);
    }
    const edits = takeFrom(this.options, ({ traced }) => traced.experiment.kind !== 'copy');
    return draftsFrom(edits, open, this.judging);
  }

  /** The mutants that a copy has been found for. */
  private get promised(): Mutant[] {
    return this.options.flatMap(({ claims }) => [...claims.keys()]);
  }

  /** Further rounds, which also find the lines that each copy can do without. */
  async goOn(open: Mutant[]): Promise<void> {
    for (let round = 1; round < ROUNDS && !this.ground.context.trial.budget.isSpent; round++) {
      const sought = without(open, this.promised).filter((mutant) => round === 1 || this.nearer.includes(mutant));
      await this.round(sought, open);
    }
  }

  draftsFor(open: Mutant[]): Promise<Draft[]> {
    return draftsFrom(this.options, open, this.judging);
  }

  private async round(open: Mutant[], unproven: Mutant[] = []): Promise<void> {
    const { context, language, mayVary } = this.ground;
    const wanted = await this.design(open);
    const cuts = mayVary ? await cutsFor(stillWanted(this.options, unproven), language) : [];
    const experiments = unique([...wanted.values()].flat());
    for (const each of experiments) this.history.tried.add(each);
    if (experiments.length === 0 && cuts.length < LEAST_CUTS) return;
    const mutants = unique([...wanted.keys(), ...cuts.flatMap(({ option }) => [...option.claims.keys()])]);
    const lab = new Lab(context, language, [...experiments, ...cuts.map(({ experiment }) => experiment)]);
    const all = await lab.run(mutants, this.chooser(wanted, cuts));
    for (const [experiment, output] of lab.complaints) this.complaints.set(experiment, output);
    noteCuts(cuts, all, this.judging);
    await this.learn(
      all.filter(({ experiment }) => this.history.tried.has(experiment)),
      [...wanted.keys()],
    );
  }

  private async design(open: Mutant[]): Promise<Map<Mutant, Experiment[]>> {
    const { context, surroundings, designs, mayVary } = this.ground;
    const switched = [...surroundings].filter(
      ([mutant]) => open.includes(mutant) && context.trial.board.numberOf(mutant) !== undefined,
    );
    const parts = [...groupBy(switched, ([{ file }, { part }]) => `${file} ${part.start} ${part.end}`).values()];
    const share = Math.max(CHANGES.least, Math.min(CHANGES.most, Math.floor(CHANGES.all / parts.length)));
    const wanted = new Map(this.waiting);
    this.waiting.clear();
    for (const sought of parts) {
      await giveWay();
      const standing = this.given ?? (await designs.asTheyStand(sought));
      const seeds = this.history.tried.size === 0 ? standing : [];
      // A given test is first seen to run.
      const changed = mayVary && seeds !== this.given ? await designs.variationsFor(sought, standing, share, this.history) : [];
      for (const [mutant] of sought) wanted.set(mutant, [...(wanted.get(mutant) ?? []), ...seeds, ...changed]);
    }
    return wanted;
  }

  private chooser(wanted: Map<Mutant, Experiment[]>, cuts: Cut[]): Choose {
    const { board } = this.ground.context.trial;
    return (mutant, all, actsAtLoad) => {
      const own = wanted.get(mutant);
      if (!own)
        return all.filter((each) =>
          cuts.some(({ experiment, option }) => experiment === each.experiment && option.claims.has(mutant)),
        );
      const nearness = nearnessTo(mutant, board);
      const rank = ({ experiment }: Traced): number =>
        experiment.cost + (own.includes(experiment) ? own.indexOf(experiment) / 100 : 1);
      const able = all.filter(
        (each) =>
          this.history.tried.has(each.experiment) &&
          canTell(each) &&
          (actsAtLoad ? own.includes(each.experiment) : nearness(each) === INFECTS),
      );
      const ranked = varied(able.sort((a, b) => rank(a) - rank(b)));
      const chosen = ranked.filter(
        (_, index) => sum(ranked.slice(0, index).map(({ results }) => weightOf(results))) < TRIES_PER_MUTANT,
      );
      this.tries.set(mutant, (this.tries.get(mutant) ?? 0) + chosen.length);
      return chosen;
    };
  }

  private async learn(traced: Traced[], sought: Mutant[]): Promise<void> {
    const [{ board }, earlier] = [this.ground.context.trial, this.history.traced];
    const unchanged = [...earlier, ...traced].filter(
      ({ experiment }) => experiment.phrases.length === 0 && experiment.kind !== 'row',
    );
    const options: Option[] = [];
    for (const each of traced) {
      await giveWay();
      const before = unchanged.find(({ experiment }) => experiment.origin === each.experiment.origin);
      options.push(...optionsIn(each, this.judging, before));
    }
    const unserved = without(
      sought,
      options.flatMap(({ claims }) => [...claims.keys()]),
    );
    this.nearer = unserved.filter((mutant) => {
      const nearest = (some: Traced[]): number =>
        Math.max(0, ...some.filter(({ sightings }) => !sightings.crashed).map(nearnessTo(mutant, board)));
      return nearest(traced) > nearest(earlier);
    });
    earlier.push(...traced);
    this.options.push(...options);
  }
}

/** A row that was not changed is in the suite already, one that crashes today pins nothing, and no one wants a slow test. */
function canTell({ experiment: { kind, phrases }, sightings, results }: Traced): boolean {
  return (
    results.every(({ waitedMs = 0 }) => waitedMs < LONG_WAIT_MS) && !sightings.crashed && (kind !== 'row' || phrases.length > 0)
  );
}
