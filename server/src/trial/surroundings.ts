/** What lies around each missed mutant: its part of the code, and the tests that come nearest to it. */
import { type Part, partAround, type Tree } from '../mutation/parts.ts';
import { functionAt, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { type Binding, Values } from '../mutation/values.ts';
import { compareScores, compareText, unique } from '../support/collections.ts';
import { relevanceTo, wordsIn } from '../support/words.ts';
import { contains, finderOf, type Span } from '../syntax/source.ts';
import { asSoFar, isMissed } from '../verdict/grading.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Result } from '../verdict/verdict.ts';
import { UNTRIED } from './budget.ts';
import { type Probe, probesIn, reachesOf } from './coverage.ts';
import { Focus } from './focus.ts';
import { judges, type TestProfile } from './profile.ts';
import type { StepResult } from './step-result.ts';
import type { Trial } from './trial.ts';

const MOST_MENTIONS = 3;
const LONGEST_HEAD = 120;
/** A test's name that has a rare word of the code says about as much as a test that runs nothing but this function. */
const WEIGHT_OF_NAME = 1 / 3;
const KEYWORDS = /\b(return|self|this|if|else|not|and|None|null|nil|const|let|await|def|function)\b/g;

export interface NearTest {
  test: TestProfile;
  /** For a comparison: the operands that came closest in it. */
  operands: [left: number, right: number] | undefined;
  /** It runs the code on its way to something else, so no author would extend it for this gap. */
  passesBy: boolean;
}

export interface Surroundings {
  file: PlantedFile;
  tree: Tree;
  part: Part;
  /** The value that it changes, or for a function that no test calls, that function. */
  value: (Binding & { uses: Span[] }) | undefined;
  /** Best first. */
  nearest: NearTest[];
  /** Whether it may change a value in any test. Undefined where that was not measured. */
  infects: boolean | undefined;
}

/** What is known of some files' mutants. With no step, as after an interrupt, nothing is known of their tests. */
export interface Evidence {
  files: PlantedFile[];
  results: ReadonlyMap<Mutant, Result>;
  steps: StepResult[];
}

export function evidenceIn({ context, tally, steps }: Trial): Evidence {
  return { files: context.board.files, results: tally.results, steps };
}

export async function surroundingsIn({ files, results, steps }: Evidence): Promise<Map<Mutant, Surroundings>> {
  const all = new Map<Mutant, Surroundings>();
  const soFar = (mutant: Mutant): Result => asSoFar(results.get(mutant) ?? UNTRIED);
  const tests = steps.flatMap(({ fast }) => fast?.groups ?? []).flatMap(({ group }) => [...group.tests.values()]);
  const focus = new Focus(tests.map(({ reached }) => reached));
  for (const file of files) {
    const missed = file.mutants.filter((mutant) => isMissed(soFar(mutant)));
    if (missed.length === 0) continue;
    const probes = probesIn(file, steps) ?? [];
    const inside = finderOf(probes, ({ start }) => ({ start, end: start }));
    const { shape } = file.language;
    const tree: Tree = { root: await shape.parse(file.source), shape, probeIn: (span) => inside(span)[0] };
    const values = new Values(tree.root, shape);
    for (const mutant of missed) {
      const part = partAround(mutant.fault, soFar(mutant).outcome === 'uncovered', tree);
      const binding = part.kind === 'function' ? values.functionAround(mutant.fault) : values.bindingOf(mutant.fault);
      const place = { file, tree, part, value: binding && { ...binding, uses: values.usesOf(binding) } };
      all.set(mutant, { ...place, ...evidenceOn(mutant, place, { probes, steps, focus }) });
    }
  }
  return all;
}

/** The words that a test of this mutant would have in its name. */
export function topicOf(mutant: Mutant, part: Part, { source }: PlantedFile): string {
  return `${mutant.function?.split(/[.#]/).at(-1) ?? ''} ${source.slice(part.guard ?? part)}`;
}

/** Whether the test's name has every word of the function's. */
function isNamedFor({ function: name }: Mutant, { id }: TestProfile): boolean {
  const wanted = wordsIn(name?.split(/[.#]/).at(-1) ?? '').join(' ');
  return wanted !== '' && ` ${wordsIn(id.name).join(' ')} `.includes(` ${wanted} `);
}

/** Where no test gets to a fault: the last statement that ran before it, or for a value made at load, those that name it. */
function offsetsNear(mutant: Mutant, part: Part, { source, outline }: PlantedFile, probes: Probe[]): number[] {
  const owner = outline.functions.find(({ name }) => name === mutant.function);
  const limit = part.guard?.end ?? part.start;
  if (owner)
    return probes
      .filter(({ start, isReached }) => isReached && owner.start <= start && start <= limit)
      .slice(-1)
      .map(({ start }) => start);
  const [, name] = /(\w+)\s*(:[^=\n]+)?=/.exec(source.slice(part).slice(0, LONGEST_HEAD)) ?? [];
  const mentions = name === undefined ? [] : [...source.text.matchAll(new RegExp(`\\b${name}\\b`, 'g'))];
  return mentions
    .map(({ index }) => index)
    .filter((index) => functionAt(outline.functions, { start: index, end: index }))
    .slice(0, MOST_MENTIONS);
}

/** The switches and probes in the innermost function around each offset. */
function numbersAround(offsets: number[], file: PlantedFile, steps: StepResult[]): number[] {
  const owners = offsets.flatMap((start) => functionAt(file.outline.functions, { start, end: start }) ?? []);
  const sites = steps.flatMap(({ context }) => context.board.switchesOf(file).sites);
  return sites
    .filter(({ site }) => owners.some((owner) => contains(owner, site)))
    .flatMap(({ probe, arms, signals }) => [
      ...(probe === undefined ? [] : [probe]),
      ...[...arms, ...signals].map(({ number }) => number),
    ]);
}

function evidenceOn(
  mutant: Mutant,
  { file, part, value }: Pick<Surroundings, 'file' | 'part' | 'value'>,
  { probes, steps, focus }: { probes: Probe[]; steps: StepResult[]; focus: Focus },
): Pick<Surroundings, 'nearest' | 'infects'> {
  const own = reachesOf(steps, (board) => board.numberOf(mutant));
  // A test that reaches the top level of a file has only loaded it again.
  const isCovered = mutant.function !== null && own.some(({ reach }) => reach.covering.length > 0);
  const around = isCovered ? [] : offsetsNear(mutant, part, file, probes);
  const reaches = [...own, ...around.flatMap((offset) => reachesOf(steps, (board) => board.probeBefore(file, offset)))];
  const relevanceOf = relevanceTo(
    topicOf(mutant, part, file).replace(KEYWORDS, ''),
    reaches.flatMap(({ reach }) => reach.covering.map(({ id }) => id.name)),
  );
  const inFunction = numbersAround([mutant.fault.start, ...around], file, steps);
  const covering = unique(reaches.flatMap(({ reach }) => reach.covering)).length;
  const usesReached = (value?.uses ?? []).flatMap(({ start }) => reachesOf(steps, (board) => board.probeBefore(file, start)));
  const users = new Set(usesReached.flatMap(({ reach }) => reach.covering));
  const candidates = reaches.flatMap(({ number, reach }) =>
    reach.covering.filter(judges).map((test) => {
      // What a clock or chance gave would differ in the next audit.
      const operands = test.exposure === 'none' ? test.nearest.get(number) : undefined;
      const distance = operands ? Math.abs(operands[0] - operands[1]) : Number.MAX_VALUE;
      const share = focus.shareOf(inFunction, test.reached);
      // A test that stops before the value is used has nowhere to look at it.
      const stopsShort = users.size > 0 && !users.has(test);
      const passesBy = share === 0 || stopsShort || !(focus.isAbout(share, covering) || isNamedFor(mutant, test));
      const likeness = share + WEIGHT_OF_NAME * relevanceOf(test.id.name);
      const score = [Number(passesBy), Number(!reach.tests.includes(test)), distance, -likeness, test.id.name.length];
      return { test, operands, passesBy, score };
    }),
  );
  const { shadow, signal, readers, entries } = mutant.fault;
  const isMeasured = own.length > 0 && (shadow ?? signal ?? readers ?? entries) !== undefined;
  return {
    nearest: candidates.sort((a, b) => compareScores(a.score, b.score) || compareText(showTest(a.test.id), showTest(b.test.id))),
    infects: isMeasured ? own.some(({ reach }) => reach.scope !== 'test' || reach.tests.length > 0) : undefined,
  };
}
