/** What lies around each missed mutant: its part of the code, and the tests that come nearest to it. */
import { type Part, partAround, type Tree } from '../mutation/parts.ts';
import { functionAt, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { compareScores, compareText } from '../support/collections.ts';
import { relevanceTo } from '../support/words.ts';
import { finderOf } from '../syntax/source.ts';
import { asSoFar, isMissed } from '../verdict/grading.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Result } from '../verdict/verdict.ts';
import { UNTRIED } from './budget.ts';
import { type Probe, probesIn, reachesOf } from './coverage.ts';
import { judges, type TestProfile } from './profile.ts';
import type { StepResult } from './step-result.ts';
import type { Trial } from './trial.ts';

const MOST_MENTIONS = 3;
const LONGEST_HEAD = 120;

export interface NearTest {
  test: TestProfile;
  /** For a comparison: the operands that came closest in it. */
  operands: [left: number, right: number] | undefined;
}

export interface Surroundings {
  file: PlantedFile;
  tree: Tree;
  part: Part;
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
  for (const file of files) {
    const missed = file.mutants.filter((mutant) => isMissed(soFar(mutant)));
    if (missed.length === 0) continue;
    const probes = probesIn(file, steps) ?? [];
    const inside = finderOf(probes, ({ start }) => ({ start, end: start }));
    const { shape } = file.language;
    const tree: Tree = { root: await shape.parse(file.source), shape, probeIn: (span) => inside(span)[0] };
    for (const mutant of missed) {
      const part = partAround(mutant.fault, soFar(mutant).outcome === 'uncovered', tree);
      all.set(mutant, { file, tree, part, ...evidenceOn(mutant, part, file, probes, steps) });
    }
  }
  return all;
}

/** The words that a test of this mutant would have in its name. */
export function topicOf(mutant: Mutant, part: Part, { source }: PlantedFile): string {
  return `${mutant.function?.split(/[.#]/).at(-1) ?? ''} ${source.slice(part.guard ?? part)}`;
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

function evidenceOn(
  mutant: Mutant,
  part: Part,
  file: PlantedFile,
  probes: Probe[],
  steps: StepResult[],
): Pick<Surroundings, 'nearest' | 'infects'> {
  const own = reachesOf(steps, (board) => board.numberOf(mutant));
  const isCovered = own.some(({ reach }) => reach.covering.length > 0);
  const around = isCovered ? [] : offsetsNear(mutant, part, file, probes);
  const reaches = [...own, ...around.flatMap((offset) => reachesOf(steps, (board) => board.probeBefore(file, offset)))];
  const relevanceOf = relevanceTo(
    topicOf(mutant, part, file),
    reaches.flatMap(({ reach }) => reach.covering.map(({ id }) => id.name)),
  );
  const candidates = reaches.flatMap(({ number, reach }) =>
    reach.covering.filter(judges).map((test) => {
      // What a clock or chance gave would differ in the next audit.
      const operands = test.exposure === 'none' ? test.nearest.get(number) : undefined;
      const distance = operands ? Math.abs(operands[0] - operands[1]) : Number.MAX_VALUE;
      return {
        test,
        operands,
        score: [Number(!reach.tests.includes(test)), distance, -relevanceOf(test.id.name), test.id.name.length],
      };
    }),
  );
  const { shadow, signal, readers, entries } = mutant.fault;
  const isMeasured = own.length > 0 && (shadow ?? signal ?? readers ?? entries) !== undefined;
  return {
    nearest: candidates.sort((a, b) => compareScores(a.score, b.score) || compareText(showTest(a.test.id), showTest(b.test.id))),
    infects: isMeasured ? own.some(({ reach }) => reach.scope !== 'test' || reach.tests.length > 0) : undefined,
  };
}
