/** Designs the experiments for some mutants: the nearest tests as they stand, and changes to those that have come nearest. */
import { rewritten } from '../../languages/editing.ts';
import type { Parsed } from '../../languages/proving.ts';
import type { Mutant } from '../../mutation/plant.ts';
import { groupBy, onceFor, sum, unique } from '../../support/collections.ts';
import { mapInTurns } from '../../support/turns.ts';
import { relevanceTo } from '../../support/words.ts';
import { LONG_WAIT_MS } from '../../trial/profile.ts';
import { type Surroundings, topicOf } from '../../trial/surroundings.ts';
import type { ProofContext } from '../context.ts';
import type { Witness } from '../search.ts';
import { inputOf } from '../titles.ts';
import { rowCalling } from './called-rows.ts';
import { type Change, changesTo } from './changes.ts';
import { cluesIn } from './clues.ts';
import type { Experiment, Origin } from './experiment.ts';
import { type GrowingLanguage, hostFrom } from './host.ts';
import { declares, Habits } from './inputs.ts';
import type { Traced } from './lab.ts';
import { describing } from './names.ts';
import { Origins } from './origins.ts';
import { cellsFor, otherExpectations, steersByRow } from './rows.ts';
import { nearnessTo, routeOf, varied, weightOf } from './steering.ts';

/** For each part of the code that has missed mutants: tests to watch, rows of a table, and tests to vary. */
const MOST = { hosts: 5, rows: 10, seeds: 5 };
const MOST_PHRASES = 2;

/** The mutants of one part of the code, which the same input is likely to serve. */
export type Sought = [Mutant, Surroundings][];

/** What earlier rounds have done. */
export interface History {
  tried: Set<Experiment>;
  traced: Traced[];
  /** The mutants that have a test already, and want only a row. */
  served: Set<Mutant>;
}

export class Designs {
  readonly origins: Origins;
  private readonly made = new Map<string, Promise<Experiment | undefined>>();
  private readonly habitsOf = onceFor((file: Parsed) => new Habits(file, this.language));
  private readonly parameters: Map<string, string[]>;

  constructor(
    private readonly context: ProofContext,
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
    const routes = [...groupBy(quick, routeOf).values()];
    const tests = unique([...quick.slice(0, 1), ...routes.flatMap((same) => same.slice(0, 1)), ...quick]).slice(
      0,
      4 * MOST.hosts,
    );
    const origins = unique(
      (await Promise.all(tests.map((test) => this.origins.of(test)))).filter((each) => each !== undefined),
    ).slice(0, MOST.hosts);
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

  /** A call that the search found, as a row of each table that makes such calls. */
  async asRows(witness: Witness): Promise<Experiment[]> {
    const { call, caller } = witness.trace;
    const made = (await this.origins.calling(caller.target.name)).flatMap((origin) => {
      const { whole, table } = origin.host;
      const { after, text } = rowCalling(call, caller.target.name, origin, this.language) ?? {};
      const rest = { origin, after, phrases: [`for ${inputOf(call, witness.cues)}`], cost: witness.cost / 4 };
      return text === undefined ? [] : this.make(rewritten(whole, table?.only(text)), { ...rest, kind: 'row' });
    });
    return (await Promise.all(made)).filter((each) => each !== undefined);
  }

  /** A change that brought one test nearer is tried on the others first. */
  async variationsFor(sought: Sought, standing: Experiment[], share: number, history: History): Promise<Experiment[]> {
    const isVariable = ({ kind, test, phrases, origin }: Experiment): boolean =>
      phrases.length < MOST_PHRASES && (kind !== 'host' || (!test.table && !origin.host.unchained?.length));
    const measures = sought.map(([mutant]) => nearnessTo(mutant, this.context.trial.board));
    const nearnessOf = (traced: Traced): number => sum(measures.map((measure) => measure(traced))) / measures.length;
    const before = Math.max(0, ...history.traced.filter(({ experiment }) => standing.includes(experiment)).map(nearnessOf));
    const scored = history.traced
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
    const isServed = sought.every(([mutant]) => history.served.has(mutant));
    const seeds = unique([...nearest.slice(0, MOST.seeds), ...plain]).filter(({ kind }) => kind === 'row' || !isServed);
    const lucky = new Set(
      history.traced.filter((each) => nearnessOf(each) > before).map(({ experiment }) => experiment.phrases.at(-1)),
    );
    const clues = cluesIn(
      sought.map(([, each]) => each),
      this.language.proving,
    );
    const changes = await mapInTurns(
      seeds.slice(0, MOST.seeds + Math.min(nearest.length, MOST.seeds)).entries(),
      ([rank, seed]) => {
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
          history.traced.some(({ experiment, passed }) => experiment === seed && !passed) &&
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
      },
    );
    const made: Experiment[] = [];
    for (const { seed, change } of changes.flat().sort((a, b) => a.rank - b.rank)) {
      const experiment = await this.changed(seed, change);
      if (!experiment || made.includes(experiment) || history.tried.has(experiment)) continue;
      made.push(experiment);
      if (sum(made.map(({ origin }) => weightOf(origin.runs.slice(0, 1)))) >= share) break;
    }
    return made;
  }

  /** A row proves nothing if its table's assertions are too weak for it. A test of its own still may. */
  async outOfTable(row: Experiment): Promise<Experiment | undefined> {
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

  make(text: string, rest: Omit<Experiment, 'test'>): Promise<Experiment | undefined> {
    const { path } = rest.origin.file.source;
    const key = `${path} ${rest.origin.host.whole.start} ${text}`;
    const made = this.made.get(key) ?? hostFrom(text, path, this.language).then((test) => test && { ...rest, test });
    this.made.set(key, made);
    return made;
  }
}

/** What it costs to copy a test. */
function lengthOf({ test, kind }: Experiment): number {
  return kind === 'row' ? 0 : 0.1 * test.steps.filter(({ assertion }) => !assertion).length;
}
