/** Grows proofs from the tests that exist, in rounds. Each watches some tests, and varies those that have come nearest. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { rewritten } from '../../languages/editing.ts';
import type { Parsed } from '../../languages/proving.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { groupBy, onceFor, sum, takeFrom, unique, without } from '../../support/collections.ts';
import { relevanceTo } from '../../support/words.ts';
import { LONG_WAIT_MS, type TestProfile } from '../../trial/profile.ts';
import { type Surroundings, topicOf } from '../../trial/surroundings.ts';
import type { ProofContext } from '../context.ts';
import type { Draft } from '../drafts.ts';
import { type Change, changesTo } from './changes.ts';
import { cluesIn } from './clues.ts';
import { cutsFor, noteCuts } from './cuts.ts';
import { draftsFrom, type Option, optionsIn, stillWanted } from './drafting.ts';
import type { Experiment, Origin } from './experiment.ts';
import { type Judging, judgingIn } from './findings.ts';
import { type GrowingLanguage, hostFrom } from './host.ts';
import { declares, Habits } from './inputs.ts';
import { type Choose, Lab, type Traced } from './lab.ts';
import { describing } from './names.ts';
import { originFinder } from './origins.ts';
import { cellsFor, otherExpectations, steersByRow } from './rows.ts';
import { INFECTS, nearnessTo } from './steering.ts';

const ROUNDS = 3;
/** For each part of the code that has missed mutants: tests to watch, rows of a table, tests to vary, and changes in a round. */
const MOST = { hosts: 5, rows: 10, seeds: 5, changes: 40 };
const LEAST_CHANGES = 6;
const CHANGES_PER_ROUND = 400;
const TRIES_PER_MUTANT = 24;
const MS_PER_TRY = 25;
const MOST_PHRASES = 2;
/** Fewer are not worth a round of their own. */
const LEAST_CUTS = 4;

/** The mutants of one part of the code, which the same input is likely to serve. */
type Sought = [Mutant, Surroundings][];

export class Growth {
  /** How many experiments each mutant has been tried on. */
  readonly tries = new Map<Mutant, number>();
  private readonly made = new Map<string, Promise<Experiment | undefined>>();
  private readonly options: Option[] = [];
  private readonly judging: Judging;
  /** The mutants that the last round came nearer to, and found nothing for. */
  private nearer: Mutant[] = [];
  private served = new Set<Mutant>();
  /** The new rows that have yet to be tried as tests of their own. */
  private rows: Option[] = [];
  private readonly tried = new Set<Experiment>();
  private readonly traced: Traced[] = [];
  private readonly originOf: ReturnType<typeof originFinder>;
  private readonly habitsOf = onceFor((file: Parsed) => new Habits(file, this.language));
  private readonly parameters: Map<string, string[]>;

  /** Unless it `varies`, it makes up no input. */
  constructor(
    private readonly context: ProofContext,
    private readonly language: GrowingLanguage,
    private readonly surroundings: Map<Mutant, Surroundings>,
    private readonly varies: boolean,
  ) {
    this.originOf = originFinder(
      context,
      language,
      [...surroundings.keys()].flatMap((mutant) => mutant.function ?? []),
    );
    this.judging = judgingIn(context, language, surroundings);
    const members = language.proving
      .targets(context.sources, context.trial.jail.root)
      .flatMap((target) => [target, ...target.members]);
    this.parameters = new Map(members.map(({ name, parameters = [] }) => [name, parameters.map((each) => each.name)]));
  }

  /** The edits that the tests allow as they stand, or with a row more. The copies that it finds wait for `goOn`, and it seeks none for the `served`. */
  async begin(open: Mutant[], served: Mutant[]): Promise<Draft[]> {
    this.served = new Set(served);
    await this.round(open);
    this.rows = stillWanted(this.options, open).filter(({ findings }) => !findings);
    return draftsFrom(
      takeFrom(this.options, ({ traced }) => traced.experiment.kind !== 'copy'),
      open,
      this.judging,
    );
  }

  /** The mutants that a copy has been found for. */
  private get promised(): Mutant[] {
    return this.options.flatMap(({ claims }) => [...claims.keys()]);
  }

  /** Further rounds, which also find the lines that each copy can do without. */
  async goOn(open: Mutant[]): Promise<void> {
    for (let round = 1; round < ROUNDS && !this.context.trial.budget.isSpent; round++) {
      const sought = without(open, this.promised).filter((mutant) => round === 1 || this.nearer.includes(mutant));
      await this.round(sought, open);
    }
  }

  draftsFor(open: Mutant[]): Promise<Draft[]> {
    return draftsFrom(this.options, open, this.judging);
  }

  private async round(open: Mutant[], unproven: Mutant[] = []): Promise<void> {
    const { board } = this.context.trial;
    const switched = [...this.surroundings].filter(([mutant]) => open.includes(mutant) && board.numberOf(mutant) !== undefined);
    const parts = [...groupBy(switched, ([{ file }, { part }]) => `${file} ${part.start} ${part.end}`).values()];
    const share = Math.max(LEAST_CHANGES, Math.min(MOST.changes, Math.floor(CHANGES_PER_ROUND / parts.length)));
    const wanted = new Map<Mutant, Experiment[]>();
    for (const sought of parts) {
      // A language server has hovers to answer meanwhile.
      await nextTurn();
      const standing = await this.asTheyStand(sought);
      const seeds = this.tried.size === 0 ? standing : [];
      const changed = this.varies ? await this.variationsFor(sought, standing, share) : [];
      for (const [mutant] of sought) wanted.set(mutant, [...seeds, ...changed]);
    }
    const cuts = this.varies ? await cutsFor(stillWanted(this.options, unproven), this.language) : [];
    for (const { traced, claims } of this.rows.splice(0)) {
      const copy = [...claims.keys()].some((mutant) => !this.served.has(mutant))
        ? await this.outOfTable(traced.experiment)
        : undefined;
      for (const mutant of copy ? claims.keys() : [])
        wanted.set(
          mutant,
          [copy, ...(wanted.get(mutant) ?? [])].filter((each) => each !== undefined),
        );
    }
    const experiments = unique([...wanted.values()].flat());
    for (const each of experiments) this.tried.add(each);
    if (experiments.length === 0 && cuts.length < LEAST_CUTS) return;

    const choose: Choose = (mutant, all, actsAtLoad) => {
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
          this.tried.has(each.experiment) &&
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
    const mutants = unique([...wanted.keys(), ...cuts.flatMap(({ option }) => [...option.claims.keys()])]);
    const all = await new Lab(this.context, this.language, [...experiments, ...cuts.map(({ experiment }) => experiment)]).run(
      mutants,
      choose,
    );
    noteCuts(cuts, all, this.judging);
    const traced = all.filter(({ experiment }) => this.tried.has(experiment));
    const options = traced.flatMap((each) =>
      optionsIn(
        each,
        this.judging,
        [...this.traced, ...traced].find(
          ({ experiment }) =>
            experiment.origin === each.experiment.origin && experiment.phrases.length === 0 && experiment.kind !== 'row',
        ),
      ),
    );
    const unserved = without(
      [...wanted.keys()],
      options.flatMap(({ claims }) => [...claims.keys()]),
    );
    this.nearer = unserved.filter((mutant) => {
      const nearest = (some: Traced[]): number =>
        Math.max(0, ...some.filter(({ sightings }) => !sightings.crashed).map(nearnessTo(mutant, board)));
      return nearest(traced) > nearest(this.traced);
    });
    this.traced.push(...traced);
    this.options.push(...options);
  }

  /** The nearest tests, those that take different routes first, and the rows of their tables. */
  private async asTheyStand(sought: Sought): Promise<Experiment[]> {
    const near = sought
      .flatMap(([, { nearest }]) => nearest.map(({ test }, rank) => ({ test, rank })))
      .sort((a, b) => a.rank - b.rank);
    const quick = unique(near.map(({ test }) => test)).filter(({ waitedMs }) => waitedMs < LONG_WAIT_MS);
    const routes = [...groupBy(quick, routeOf).values()];
    const tests = unique([...quick.slice(0, 1), ...routes.flatMap((same) => same.slice(0, 1)), ...quick]).slice(
      0,
      4 * MOST.hosts,
    );
    const origins = unique((await Promise.all(tests.map(this.originOf))).filter((each) => each !== undefined)).slice(
      0,
      MOST.hosts,
    );
    const topic = sought.map(([mutant, { part, file }]) => topicOf(mutant, part, file)).join(' ');
    const made = origins.flatMap((origin, rank) => this.copiesOf(origin, 0.2 * rank, topic));
    return (await Promise.all(made)).filter((each) => each !== undefined);
  }

  private copiesOf(origin: Origin, cost: number, topic: string): Promise<Experiment | undefined>[] {
    const { whole, table, unchained = [] } = origin.host;
    const relevanceOf = relevanceTo(topic, table?.rows.map(({ text }) => text) ?? []);
    const rows = table?.rows.toSorted((a, b) => relevanceOf(b.text) - relevanceOf(a.text)).slice(0, MOST.rows) ?? [];
    const base = { origin, phrases: [], cost };
    return [
      this.make(rewritten(whole), { ...base, kind: 'host' }),
      ...(unchained.length > 0 ? [this.make(rewritten(whole, unchained), { ...base, kind: 'copy', cost: cost + 0.5 })] : []),
      ...rows.flatMap((row) => {
        const flattened = steersByRow(origin.host, this.language) ? undefined : table?.flattened(row);
        const label = [...(table?.cellsOf(row).values() ?? [])].find(this.language.shape.isText) ?? row;
        return [
          this.make(rewritten(whole, table?.only(rewritten(row))), { ...base, kind: 'row', after: row }),
          ...(flattened
            ? [
                this.make(rewritten(whole, flattened), {
                  ...base,
                  kind: 'copy',
                  label: `for ${describing(label.text)}`,
                  cost: cost + 2,
                }),
              ]
            : []),
        ];
      }),
    ];
  }

  /** A change that brought one test nearer is tried on the others first. */
  private async variationsFor(sought: Sought, standing: Experiment[], share: number): Promise<Experiment[]> {
    const isVariable = ({ kind, test, phrases, origin }: Experiment): boolean =>
      phrases.length < MOST_PHRASES && (kind !== 'host' || (!test.table && !origin.host.unchained?.length));
    const measures = sought.map(([mutant]) => nearnessTo(mutant, this.context.trial.board));
    const nearnessOf = (traced: Traced): number => sum(measures.map((measure) => measure(traced))) / measures.length;
    const before = Math.max(0, ...this.traced.filter(({ experiment }) => standing.includes(experiment)).map(nearnessOf));
    const scored = this.traced
      .filter(({ experiment, sightings }) => (isVariable(experiment) || experiment.kind === 'row') && !sightings.crashed)
      .map((traced) => ({ traced, cost: traced.experiment.cost - 4 * nearnessOf(traced) }))
      .filter(
        ({ traced }) =>
          nearnessOf(traced) >
          (traced.experiment.phrases.length > 0 && (traced.passed || traced.experiment.kind !== 'row') ? before : 0),
      )
      .sort((a, b) => a.cost - b.cost);
    const plain = standing
      .filter(isVariable)
      .filter(
        (each, _, all) =>
          all.filter((other) => other.origin === each.origin && other.kind === each.kind).indexOf(each) <
          (each.kind === 'row' ? 2 : 1),
      );
    const nearest = varied(scored.map(({ traced }) => traced)).map(({ experiment }) => experiment);
    const isServed = sought.every(([mutant]) => this.served.has(mutant));
    const seeds = unique([...nearest.slice(0, MOST.seeds), ...plain]).filter(({ kind }) => kind === 'row' || !isServed);
    const lucky = new Set(
      this.traced.filter((each) => nearnessOf(each) > before).map(({ experiment }) => experiment.phrases.at(-1)),
    );
    const clues = cluesIn(
      sought.map(([, each]) => each),
      this.language.proving,
    );
    const changes = seeds.slice(0, MOST.seeds + Math.min(nearest.length, MOST.seeds)).flatMap((seed, rank) => {
      const setting = {
        language: this.language,
        habits: this.habitsOf(seed.origin.file),
        clues,
        parametersOf: (callee: string) => this.parameters.get(callee) ?? [],
        declares: (type: string, field: string) =>
          declares([seed.origin.host.whole, ...this.context.sources.map(({ root }) => root)], type, field),
      };
      const fails =
        seed.kind === 'row' &&
        this.traced.some(({ experiment, passed }) => experiment === seed && !passed) &&
        cellsFor(seed, 'expectation').length > 0;
      const own: Change[] = fails
        ? otherExpectations(seed).map((splices) => ({ splices, phrase: '', cost: 0 }))
        : isVariable(seed)
          ? changesTo(seed, setting)
          : [];
      return own.map((change) => ({
        seed,
        change,
        rank: change.cost + 0.2 * rank + lengthOf(seed) / 2 - 4 * Number(lucky.has(change.phrase)),
      }));
    });
    const made: Experiment[] = [];
    for (const { seed, change } of changes.sort((a, b) => a.rank - b.rank)) {
      const experiment = await this.changed(seed, change);
      if (!experiment || made.includes(experiment) || this.tried.has(experiment)) continue;
      made.push(experiment);
      if (sum(made.map(({ origin }) => weightOf(origin.runs.slice(0, 1)))) >= share) break;
    }
    return made;
  }

  /** A row proves nothing if its table's assertions are too weak for it. A test of its own still may. */
  private async outOfTable(row: Experiment): Promise<Experiment | undefined> {
    const { table, whole } = row.test;
    const splices = table?.rows[0] && !steersByRow(row.origin.host, this.language) ? table.flattened(table.rows[0]) : undefined;
    return splices && this.make(rewritten(whole, splices), { ...row, kind: 'copy', cost: row.cost + 1 });
  }

  private changed(seed: Experiment, { splices, phrase, cost }: Change): Promise<Experiment | undefined> {
    const phrases = [...seed.phrases, phrase].filter(Boolean);
    const kind = seed.kind === 'row' ? 'row' : 'copy';
    return this.make(rewritten(seed.test.whole, splices), {
      ...seed,
      kind,
      phrases,
      cost: seed.cost + (phrase ? 1 + cost / 2 : 0) + (seed.kind === 'host' ? lengthOf(seed) : 0),
    });
  }

  private make(text: string, rest: Omit<Experiment, 'test'>): Promise<Experiment | undefined> {
    const { path } = rest.origin.file.source;
    const key = `${path} ${rest.origin.host.whole.start} ${text}`;
    const made = this.made.get(key) ?? hostFrom(text, path, this.language).then((test) => test && { ...rest, test });
    this.made.set(key, made);
    return made;
  }
}

/** A test that waits counts as several. */
function weightOf(runs: { waitedMs?: number | undefined }[]): number {
  return 1 + sum(runs.map(({ waitedMs = 0 }) => waitedMs)) / MS_PER_TRY;
}

/** What it costs to copy a test. */
function lengthOf({ test, kind }: Experiment): number {
  return kind === 'row' ? 0 : 0.1 * test.steps.filter(({ assertion }) => !assertion).length;
}

/** A row that was not changed is in the suite already, one that crashes today pins nothing, and no one wants a slow test. */
function canTell({ experiment: { kind, phrases }, sightings, results }: Traced): boolean {
  return (
    results.every(({ waitedMs = 0 }) => waitedMs < LONG_WAIT_MS) && !sightings.crashed && (kind !== 'row' || phrases.length > 0)
  );
}

const routeOf = ({ reached }: Pick<TestProfile, 'reached'>): string => [...reached].sort().join();

/** The same in their order, but those that ran the same code as an earlier one go after the rest. */
function varied(all: Traced[]): Traced[] {
  const routes = groupBy(all, (each) => `${each.experiment.kind} ${routeOf(each)}`);
  const repeats = new Map([...routes.values()].flatMap((same) => same.map((each, index) => [each, Math.floor(index / 2)])));
  return all.toSorted((a, b) => (repeats.get(a) ?? 0) - (repeats.get(b) ?? 0));
}
