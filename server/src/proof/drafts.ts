/** Turns witnesses into tests in the project's own style. Readability comes first, then how many mutants a test kills. */
import { posix } from 'node:path';
import { mentions } from '../languages/editing.ts';
import type { Expectation, Parsed, Proving, Target, TestCase, TestSetting, WrittenTest } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import { groupBy, unique } from '../support/collections.ts';
import { wordsIn } from '../support/words.ts';
import type { Source } from '../syntax/source.ts';
import { keyOf, type Observation } from '../verdict/values.ts';
import type { ShownWitness } from '../verdict/verdict.ts';
import { type Witness, WORTH_SHARING } from './search.ts';
import { titleOf, wordsFor } from './titles.ts';

/** The author of a test that no model wrote. */
export const BY_SEARCH = 'search';
const [LEAST_ENTRIES, LEAST_SIBLINGS] = [3, 3];

/** A test that has yet to be checked, by any author. */
export interface Draft {
  file: string;
  test: WrittenTest;
  author: string;
  claims: Map<Mutant, ShownWitness | undefined>;
  /** Where several claim one mutant: how hard it is to read. */
  cost?: number;
  /** It makes an object from literals. */
  builds?: boolean;
}

/** Those that claim any of these mutants, and only those. */
export function narrowedTo(drafts: Draft[], mutants: Mutant[]): Draft[] {
  const wanted = new Set(mutants);
  return drafts
    .map((each) => ({ ...each, claims: new Map([...each.claims].filter(([mutant]) => wanted.has(mutant))) }))
    .filter(({ claims }) => claims.size > 0);
}

/** Where several drafts catch a mutant, it goes to the one that is easiest to read for all that it claims. */
export function priceOf({ cost, claims }: Draft): number {
  return cost === undefined ? 0 : (cost + 2) / Math.sqrt(claims.size);
}

/** Two copies of tests may have been given one name. The first stays. */
export function withoutNamesakes(drafts: Draft[], others: Draft[]): Draft[] {
  const keyOfName = ({ file, test }: Draft): string => `${file} ${/^.*(?= > )/.exec(test.host ?? '')?.[0]} ${test.name}`;
  const all = [...others, ...drafts];
  return drafts.filter(
    (draft) => draft.test.form !== 'variant' || all.find((each) => keyOfName(each) === keyOfName(draft)) === draft,
  );
}

export interface DraftContext {
  proving: Proving;
  root: string;
  framework: string;
  sources: Parsed[];
  targets: Target[];
  /** The test files that the project's command collects. */
  tests: Parsed[];
}

export function draftTests(found: Map<Mutant, Witness[]>, drafting: DraftContext): Draft[] {
  const drafts = new Map<string, Draft>();
  const names = new Set<string>();
  const keyFor = ({ trace, expectation }: Witness, worded = true): string =>
    keyOf([trace.call, worded ? expectation : unworded(expectation)]);
  const isWorded = (witness: Witness | undefined): number =>
    Number(witness !== undefined && keyFor(witness) !== keyFor(witness, false));
  // The hardest mutants go first, since their tests often catch the easy ones too.
  for (const [mutant, witnesses] of [...found].sort(
    ([, a], [, b]) => isWorded(b[0]) - isWorded(a[0]) || (b[0]?.cost ?? 0) - (a[0]?.cost ?? 0),
  )) {
    const shared = witnesses.filter((each) => drafts.has(keyFor(each)) && each.cost <= (witnesses[0]?.cost ?? 0) + WORTH_SHARING);
    for (const witness of [...shared, ...witnesses]) {
      const draft = drafts.get(keyFor(witness)) ?? draftOf(witness, drafting, names);
      if (!draft) continue;
      // A test of an error's words also shows that there is one.
      for (const worded of [true, false]) if (!drafts.has(keyFor(witness, worded))) drafts.set(keyFor(witness, worded), draft);
      draft.claims.set(mutant, shown(witness, drafting.proving));
      break;
    }
  }
  const place = ({ claims }: Draft): number => Math.min(...[...claims.keys()].map(({ fault }) => fault.start));
  return withTables(
    [...new Set(drafts.values())].sort((a, b) => place(a) - place(b)),
    (draft) => {
      const [witness] = [...draft.claims.keys()].flatMap(
        (mutant) => found.get(mutant)?.filter((each) => drafts.get(keyFor(each)) === draft) ?? [],
      );
      return witness && draftOf(witness, drafting, names, 'covers its table');
    },
  );
}

/** The entries of a lookup table get one test, with a check for each, and so do cases that would have one name. `renamed` writes a draft again, as the head of that test. */
function withTables(drafts: Draft[], renamed: (draft: Draft) => Draft | undefined): Draft[] {
  const bodyOf = ({ test }: Draft): string[] => test.source.split('\n').filter((line) => /^\s/.test(line));
  const isPlain = ({ test }: Draft): boolean => !/^\s+(const )?\w+ :?= |\bawait\b/m.test(test.source);
  const isEntry = ({ claims }: Draft): boolean =>
    [...claims.keys()].every((mutant) => mutant.function === null && !mutant.operator.startsWith('regex'));
  const keyFor = (draft: Draft): unknown =>
    isPlain(draft)
      ? `${draft.file} ${isEntry(draft) ? draft.test.subject : draft.test.name.replace(/([ _]too|Too)+$/, '')} ${isEntry(draft)}`
      : draft;
  return [...groupBy(drafts, keyFor).values()].flatMap((entries) => {
    const [first] = entries;
    const head = first && isEntry(first) ? (entries.length >= LEAST_ENTRIES ? renamed(first) : undefined) : first;
    if (!head) return entries;
    const source = head.test.source.replace(bodyOf(head).join('\n'), () => entries.flatMap(bodyOf).join('\n'));
    const imports = unique(entries.flatMap(({ test }) => test.imports));
    return { ...head, test: { ...head.test, source, imports }, claims: new Map(entries.flatMap(({ claims }) => [...claims])) };
  });
}

function unworded(expectation: Expectation): Expectation {
  if (expectation.kind === 'throws') return { kind: 'throws', error: expectation.error };
  return expectation.value.t === 'error' ? { ...expectation, value: { ...expectation.value, message: '' } } : expectation;
}

/** Where a test of this function goes, and whose style it takes. */
export function settingFor(
  target: Pick<Target, 'name' | 'file'>,
  { proving, root, framework, sources, targets, tests }: DraftContext,
): TestSetting {
  const subject = sources.find(({ source }) => source.path === target.file);
  if (!subject) throw new Error(`${target.file} is not among the sources.`);
  const home = homeFor(
    target,
    targets.filter(({ file }) => file === target.file),
    tests.filter(({ source }) => proving.canHold?.(source.path, target.file) ?? true),
  );
  const neighbour = tests.toSorted((a, b) => sharedFolders(b, target.file) - sharedFolders(a, target.file))[0];
  const path = home?.source.path ?? proving.newTestFile(target.file, neighbour?.source.path);
  const existing = home ?? tests.find(({ source }) => source.path === path);
  return { root, path, model: existing ?? neighbour, isNew: !existing, framework, subject };
}

function draftOf(
  { trace, expectation, cost, cues }: Witness,
  drafting: DraftContext,
  names: Set<string>,
  given?: string,
): Draft | undefined {
  const { caller, call, today } = trace;
  const { target } = caller;
  const [title, words] = given
    ? [given, wordsIn(given)]
    : [titleOf({ target, call, expectation, cues }, drafting.proving), wordsFor({ target, call, expectation, cues })];
  const setting = settingFor(target, drafting);
  const freeName: TestCase['freeName'] = (name, joined, inFile) => {
    // A sentence need be unique only in its function's block.
    const key = [posix.dirname(setting.path), name.includes(' ') && target.name, name].join();
    const isFree = !inFile(name) && names.size < names.add(key).size;
    return isFree ? name : freeName(joined(name, 'too'), joined, inFile);
  };
  const testCase = { title, words, freeName, target, call, expectation, awaited: today.awaited, drained: today.drained };
  const builds = target.constructs === true || call.steps.length > 1;
  const test = drafting.proving.write(testCase, setting);
  return test && { file: setting.path, test, author: BY_SEARCH, claims: new Map(), cost: (builds ? 5 : 2) + cost / 4, builds };
}

function sharedFolders({ source }: Parsed, file: string): number {
  return -posix.relative(posix.dirname(file), posix.dirname(source.path)).split('/').filter(Boolean).length;
}

/** The file that tests this function most, preferring one that is named after it; else the one named after its source, or that calls several of its `siblings`. */
function homeFor({ name, file }: Pick<Target, 'name' | 'file'>, siblings: Target[], tests: Parsed[]): Parsed | undefined {
  const isNamedAfter = (path: string, word: string): boolean =>
    posix.basename(path).replace(/^test_+|^_+|[._-](test|spec)\b|\.\w+$/g, '') === word.replace(/^_+/, '');
  const bestBy = (scoreOf: (source: Source) => number, least: number): Parsed | undefined => {
    const scores = tests.map(({ source }) => scoreOf(source));
    return Math.max(...scores) >= least ? tests[scores.indexOf(Math.max(...scores))] : undefined;
  };
  return (
    bestBy(
      ({ path, text }) =>
        mentions(text, name) * (isNamedAfter(path, name) ? 100 : 1) + (isNamedAfter(path, posix.parse(file).name) ? 0.5 : 0),
      0.5,
    ) ?? bestBy(({ text }) => siblings.filter((each) => text.includes(`${each.name}(`)).length, LEAST_SIBLINGS)
  );
}

function shown({ trace, mutated }: Witness, proving: Proving): ShownWitness {
  const describeOne = ({ threw, result, args }: Observation): string =>
    (threw ? `throw ${proving.show(result)}` : `return ${proving.show(result)}`) +
    (args ? `, leaving ${args.map((each) => proving.show(each)).join(', ')}` : '');
  return {
    call: proving.showCall(trace.call, trace.caller.target),
    today: describeOne(trace.today),
    mutated: describeOne(mutated),
  };
}
