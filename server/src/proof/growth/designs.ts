/** Designs the experiments for some mutants: the nearest tests as they stand, and each with one value changed. */
import { rewritten } from '../../languages/editing.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { unique, groupBy } from '../../support/collections.ts';
import { mapInTurns } from '../../support/turns.ts';
import { relevanceTo } from '../../support/words.ts';
import { LONG_WAIT_MS } from '../../trial/profile.ts';
import { type Surroundings, topicOf } from '../../trial/surroundings.ts';
import type { ProofContext } from '../context.ts';
import type { Witness } from '../search.ts';
import { inputOf } from '../titles.ts';
import { rowCalling } from './called-rows.ts';
import { cluesIn, changesTo } from './changes.ts';
import type { Experiment, Origin } from './experiment.ts';
import { type GrowingLanguage, hostFrom } from './host.ts';
import { Origins } from './origins.ts';
import { routeOf } from './steering.ts';

/** For each part of the code that has missed mutants: tests to watch, rows of a table to read, and rows to vary. */
const MOST = { hosts: 5, rows: 10, variedRows: 2 };
/** A test that is further down the list of the nearest, and one that is longer to copy, costs this much more. */
const COST_OF_A_RANK = 0.2;
const COST_OF_A_STEP = 0.1;

/** The mutants of one part of the code, which the same input is likely to serve. */
export type Sought = [Mutant, Surroundings][];

export class Designs {
  private readonly origins: Origins;
  private readonly made = new Map<string, Promise<Experiment | undefined>>();
  private readonly parameters: Map<string, string[]>;

  constructor(
    context: ProofContext,
    private readonly language: GrowingLanguage,
  ) {
    this.origins = new Origins(context, language);
    const members = context.targets.flatMap((target) => [target, ...target.members]);
    this.parameters = new Map(members.map(({ name, parameters = [] }) => [name, parameters.map((each) => each.name)]));
  }

  /** The nearest tests, those that take different routes first, and the rows of their tables. */
  async asTheyStand(sought: Sought): Promise<Experiment[]> {
    const near = sought
      .flatMap(([, { nearest }]) => nearest.map(({ test }, rank) => ({ test, rank })))
      .sort((a, b) => a.rank - b.rank);
    const quick = unique(near.map(({ test }) => test)).filter(({ waitedMs }) => waitedMs < LONG_WAIT_MS);
    const firstOfEachRoute = [...groupBy(quick, routeOf).values()].flatMap((same) => same.slice(0, 1));
    const tests = unique([...firstOfEachRoute, ...quick]).slice(0, 4 * MOST.hosts);
    const found = await Promise.all(tests.map((test) => this.origins.of(test)));
    const origins = unique(found.filter((each) => each !== undefined)).slice(0, MOST.hosts);
    const topic = sought.map(([mutant, { part, file }]) => topicOf(mutant, part, file)).join(' ');
    const made = origins.flatMap((origin, rank) => this.copiesOf(origin, COST_OF_A_RANK * rank, topic));
    return (await Promise.all(made)).filter((each) => each !== undefined);
  }

  private copiesOf(origin: Origin, cost: number, topic: string): Promise<Experiment | undefined>[] {
    const { whole, table } = origin.host;
    const relevanceOf = relevanceTo(topic, table?.rows.map(({ text }) => text) ?? []);
    const rows = table?.rows.toSorted((a, b) => relevanceOf(b.text) - relevanceOf(a.text)).slice(0, MOST.rows) ?? [];
    return [
      this.make(rewritten(whole), { origin, cost, kind: 'host' }),
      ...rows.map((row) => this.make(rewritten(whole, table?.only(rewritten(row))), { origin, cost, kind: 'row', after: row })),
    ];
  }

  /** A call that the search found, as a row of each table that makes such calls. */
  async asRows(witness: Witness): Promise<Experiment[]> {
    const { call, caller } = witness.trace;
    const made = (await this.origins.calling(caller.target.name)).flatMap((origin) => {
      const { whole, table } = origin.host;
      const { after, text } = rowCalling(call, caller.target.name, origin, this.language) ?? {};
      const shown = this.language.proving.showCall(call, caller.target);
      const rest = { origin, after, change: `for ${inputOf(call, witness.cues)}`, call: shown, cost: witness.cost / 4 };
      return text === undefined ? [] : this.make(rewritten(whole, table?.only(text)), { ...rest, kind: 'row' });
    });
    return (await Promise.all(made)).filter((each) => each !== undefined);
  }

  /** The cheapest changes to the `standing` tests, up to `most` of them. */
  async variationsOf(standing: Experiment[], sought: Sought, most: number): Promise<Experiment[]> {
    const { language } = this;
    const clues = cluesIn(
      sought.map(([, each]) => each),
      language.proving,
    );
    const seeds = [...groupBy(standing, ({ origin }) => origin)].flatMap(([{ host }, own]) =>
      host.table ? own.filter(({ kind }) => kind === 'row').slice(0, MOST.variedRows) : own,
    );
    const changes = seeds.flatMap((seed) =>
      changesTo(seed, clues, language, (callee) => this.parameters.get(callee) ?? []).map(({ splices, phrase, cost }) => {
        const length = seed.kind === 'row' ? 0 : seed.test.steps.filter(({ assertion }) => !assertion).length;
        return { seed, splices, phrase, cost: seed.cost + 1 + cost / 2 + COST_OF_A_STEP * length };
      }),
    );
    const made = await mapInTurns(changes.sort((a, b) => a.cost - b.cost).slice(0, most), ({ seed, splices, phrase, cost }) =>
      this.make(rewritten(seed.test.whole, splices), {
        ...seed,
        kind: seed.kind === 'row' ? 'row' : 'copy',
        change: phrase,
        cost,
      }),
    );
    return unique(made.filter((each) => each !== undefined));
  }

  private make(text: string, rest: Omit<Experiment, 'test'>): Promise<Experiment | undefined> {
    const { path } = rest.origin.file.source;
    const key = `${path} ${rest.origin.host.whole.start} ${text}`;
    const made = this.made.get(key) ?? hostFrom(text, path, this.language).then((test) => test && { ...rest, test });
    this.made.set(key, made);
    return made;
  }
}
