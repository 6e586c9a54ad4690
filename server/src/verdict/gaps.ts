/** Groups missed mutants into gaps, each of which one new test or assertion would close, and ranks those by what is at stake. */
import { compareText, groupBy } from '../support/collections.ts';
import type { Gap, JudgedMutant, ListedMutant, Location, MutantContext, Position } from './verdict.ts';

/** One with no context, as in an old record or a running audit, is grouped by its lines. */
export type Miss = ListedMutant & Partial<Pick<JudgedMutant, 'outcome' | 'context' | 'proof' | 'witness' | 'coveredBy'>>;
/** The first speaks for the rest. */
export type Group<Own extends Miss> = [Own, ...Own[]];

const STAKES: MutantContext['stake'][] = ['other', 'result', 'write', 'refusal'];
/** Where one of these survives, no test minds what the code inside it does. */
const ERASES = /^(delete-|swallow-|return-value|assigned-value)/;
/** Lines this near are taken for one table, and without a context for one block. */
const NEAR_LINES = 2;

const LOCAL = /^(?:\w+ )?([a-z_]\w*) :?= /;

const comparePositions = (a: Position, b: Position): number => a.line - b.line || a.column - b.column;
const holds = (outer: Location, inner: Location): boolean =>
  comparePositions(outer.start, inner.start) <= 0 && comparePositions(inner.end, outer.end) <= 0;
const linesIn = ({ start, end }: Location): number => end.line - start.line + 1;
const stakeOf = ({ context }: Miss): number => STAKES.indexOf(context?.stake ?? 'other');

function isUnreached({ outcome, context }: Miss): boolean {
  return outcome === 'uncovered' || context?.part === 'block';
}

/** Only one value can tell a moved boundary from the original, so it is taken to be missing where that was not measured. */
export function kindOf(miss: Miss): Gap['kind'] {
  if (isUnreached(miss)) return 'unreached';
  return (miss.context?.infects ?? miss.operator !== 'boundary') ? 'needs-assertion' : 'needs-input';
}

class Sets<Item> {
  private readonly parents = new Map<Item, Item>();

  rootOf(item: Item): Item {
    let root = item;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    if (root !== item) this.parents.set(item, root);
    return root;
  }

  join([first, ...others]: Item[]): void {
    for (const other of others)
      if (first && this.rootOf(other) !== this.rootOf(first)) this.parents.set(this.rootOf(other), this.rootOf(first));
  }
}

function partOf({ context, origin, location, function: name, outcome }: Miss): string {
  if (context) return JSON.stringify([context.part, context.location]);
  return origin === 'fake' ? `body of ${name}` : `${outcome === 'uncovered'} ${location.start.line}`;
}

/** A fault in what a local variable is given goes with the later ones in conditions on it. */
function usesOfLocal<Own extends Miss>({ context, location }: Own, others: Own[]): Own[] {
  const [, name] = context?.part === 'statement' ? (LOCAL.exec(context.text) ?? []) : [];
  const mention = new RegExp(`(?<![.\\w])${name}\\b`);
  const isUse = (each: Own): boolean => each.context?.part === 'clause' && mention.test(each.context.text);
  return name === undefined ? [] : others.filter((each) => each.location.start.line > location.start.line && isUse(each));
}

/** `own` are the misses of one function, in source order. */
function joinWithin<Own extends Miss>(own: Own[], isPseudoTested: boolean, sets: Sets<Own>): void {
  const inside = (location: Location): Own[] => own.filter((each) => each.origin !== 'fake' && holds(location, each.location));
  const [fakes, others] = [own.filter(({ origin }) => origin === 'fake'), own.filter(({ origin }) => origin !== 'fake')];
  for (const [index, miss] of others.entries()) {
    const { context, operator, outcome, location } = miss;
    if (context?.skips && outcome !== 'uncovered')
      sets.join([miss, ...inside(context.skips).filter((each) => !isUnreached(each))]);
    if (context?.guard) sets.join([miss, ...inside(context.guard.location)]);
    if (outcome !== 'uncovered' && ERASES.test(operator)) sets.join([miss, ...inside(location)]);
    // A fault in a whole condition goes with any test that tells its clauses apart.
    if (context?.part === 'condition')
      sets.join([
        miss,
        ...inside(context.location)
          .filter((each) => each.context?.part === 'clause')
          .slice(0, 1),
      ]);
    const before = others[index - 1];
    if (!before || location.start.line - before.location.end.line > NEAR_LINES) continue;
    // Constants in a row are a table too.
    const isSameTable =
      miss.function === null && operator === before.operator && [miss, before].every((each) => stakeOf(each) === 0);
    if (isSameTable || (!context && outcome === 'uncovered' && before.outcome === 'uncovered')) sets.join([before, miss]);
  }
  const reached = others.filter((each) => !isUnreached(each));
  const clauses = reached.filter(({ context }) => context?.part === 'clause');
  for (const same of groupBy(clauses, ({ context }) => context?.text).values()) sets.join(same);
  for (const miss of reached) sets.join([miss, ...usesOfLocal(miss, reached)]);
  const isUnrun = fakes.some(({ outcome }) => outcome === 'uncovered');
  const likeliest = reached.find(({ context }) => context?.stake === 'result') ?? reached[0] ?? others[0];
  if (fakes.length > 0) sets.join([...fakes, ...(isUnrun ? others : isPseudoTested ? reached : likeliest ? [likeliest] : [])]);
}

function compareScores(a: number[], b: number[]): number {
  return a.map((score, index) => (b[index] ?? 0) - score).find(Boolean) ?? 0;
}

/** `isPseudoTested` says whether the tests pass under every fake of a miss's function. */
export function groupIntoGaps<Own extends Miss>(misses: Own[], isPseudoTested: (miss: Own) => boolean): Group<Own>[] {
  const sets = new Sets<Own>();
  for (const inFile of groupBy(misses, ({ file }) => file).values()) {
    for (const same of groupBy(inFile, partOf).values()) sets.join(same);
    for (const [proof, same] of groupBy(inFile, (each) => each.proof)) if (proof !== undefined) sets.join(same);
    for (const own of groupBy(inFile, (each) => each.function).values())
      joinWithin(own, own.slice(0, 1).some(isPseudoTested), sets);
  }

  const asLead = (miss: Own): number[] => {
    const { origin, operator, outcome, original, location, witness, context } = miss;
    const erases = origin === 'fake' ? isPseudoTested(miss) : outcome !== 'uncovered' && ERASES.test(operator);
    return [
      erases ? linesIn(location) : context?.skips && outcome !== 'uncovered' ? linesIn(context.skips) + 0.5 : 0,
      erases ? original.length : 0,
      Number(origin !== 'fake' || outcome === 'uncovered'),
      Number(isUnreached(miss)),
      Number(kindOf(miss) === 'needs-assertion'),
      Number(operator === 'boundary'),
      Number(witness !== undefined),
      Number(context?.part !== 'condition'),
      -original.length,
    ];
  };
  const asGap = (group: Own[]): number[] => [
    Math.max(...group.map(stakeOf)),
    Number(group.some(({ proof }) => proof)),
    group.length,
  ];
  return [...groupBy(misses, (miss) => sets.rootOf(miss)).values()]
    .map((members) => {
      const lead = members.reduce((best, each) => (compareScores(asLead(each), asLead(best)) < 0 ? each : best));
      return { score: asGap(members), group: [lead, ...members.filter((each) => each !== lead)] as Group<Own> };
    })
    .sort(
      ({ score, group: [a] }, { score: other, group: [b] }) =>
        compareScores(score, other) || compareText(a.file, b.file) || comparePositions(a.location.start, b.location.start),
    )
    .map(({ group }) => group);
}
