/** Gives each missed mutant what its gap is worked out from: its part of the code, and what the profile says of it. */
import { armSkippedBy, type Part, partAround, stakeOf, type Tree } from '../mutation/parts.ts';
import { functionAt, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { finderOf, type Span } from '../syntax/source.ts';
import { compareScores, compareText, unique } from '../support/collections.ts';
import { relevanceTo } from '../support/words.ts';
import { type Probe, probesIn, reachesOf } from '../trial/coverage.ts';
import { judges } from '../trial/profile.ts';
import type { StepResult } from '../trial/step-result.ts';
import type { Trial } from '../trial/trial.ts';
import { isMissed } from '../verdict/grading.ts';
import { showTest } from '../verdict/test-id.ts';
import type { MutantContext } from '../verdict/verdict.ts';

const MOST_TESTS = 3;
const LONGEST_TEXT = 120;

export async function contextsIn(trials: Trial[]): Promise<Map<Mutant, MutantContext>> {
  const contexts = new Map<Mutant, MutantContext>();
  for (const { context, tally, steps } of trials)
    for (const file of context.board.files) {
      const missed = file.mutants.filter((mutant) => isMissed(tally.results.get(mutant) ?? { outcome: 'unmeasured' }));
      if (missed.length === 0) continue;
      const probes = probesIn(file, steps) ?? [];
      const inside = finderOf(probes, ({ start }) => ({ start, end: start }));
      const { shape } = file.language;
      const tree: Tree = { root: await shape.parse(file.source), shape, probeIn: (span) => inside(span)[0] };
      for (const mutant of missed) {
        const part = partAround(mutant.fault, tally.results.get(mutant)?.outcome === 'uncovered', tree);
        const skipped = armSkippedBy(mutant.fault, tree);
        contexts.set(mutant, {
          ...placeOf(mutant, part, file, steps),
          skips: skipped && file.source.locate(skipped),
          stake: stakeOf(mutant.fault, tree),
          ...evidenceOn(mutant, part, file, probes, steps),
        });
      }
    }
  return contexts;
}

function placeOf(
  { fault }: Mutant,
  part: Part,
  file: PlantedFile,
  steps: StepResult[],
): Pick<MutantContext, 'part' | 'location' | 'text' | 'guard'> {
  const { source } = file;
  const textOf = (span: Span): string =>
    source
      .slice(span)
      .replace(/\s*\n\s*/g, ' ')
      .slice(0, LONGEST_TEXT)
      .toWellFormed();
  if (!steps.some(({ loaded }) => loaded.has(file)))
    return { part: 'file', location: source.locate({ start: 0, end: source.text.length }), text: '' };
  const { guard, start, end } = part;
  const name =
    part.kind === 'function'
      ? file.outline.functions.findLast((each) => each.end === end && each.start <= start)?.name
      : undefined;
  if (name !== undefined) return { part: 'function', location: source.locate(part), text: name };
  const kind = part.kind === 'function' ? 'block' : part.kind;
  const from = kind === 'statement' ? Math.max(start, source.text.lastIndexOf('\n', fault.start) + 1) : start;
  const [line = ''] = linesOf(source.slice({ start: from, end }));
  // A lone keyword would not say which block is meant.
  const head =
    kind === 'clause' || kind === 'condition' || /^\W*\w*\W*$/.test(line) ? part : { start: from, end: from + line.length };
  return {
    part: kind,
    location: source.locate(part),
    text: textOf(head).trim(),
    ...(guard && { guard: { location: source.locate(guard), text: textOf(guard), holds: guard.holds } }),
  };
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
  const [, name] = /(\w+)\s*(:[^=\n]+)?=/.exec(source.slice(part).slice(0, LONGEST_TEXT)) ?? [];
  const mentions = name === undefined ? [] : [...source.text.matchAll(new RegExp(`\\b${name}\\b`, 'g'))];
  return mentions
    .map(({ index }) => index)
    .filter((index) => functionAt(outline.functions, { start: index, end: index }))
    .slice(0, MOST_TESTS);
}

function evidenceOn(
  mutant: Mutant,
  part: Part,
  file: PlantedFile,
  probes: Probe[],
  steps: StepResult[],
): Pick<MutantContext, 'infects' | 'nearest' | 'tests'> {
  const own = reachesOf(steps, (board) => board.numberOf(mutant));
  const isCovered = own.some(({ reach }) => reach.covering.length > 0);
  const around = isCovered ? [] : offsetsNear(mutant, part, file, probes);
  const reaches = [...own, ...around.flatMap((offset) => reachesOf(steps, (board) => board.probeBefore(file, offset)))];
  const topic = [mutant.function?.split(/[.#]/).at(-1), file.source.slice(part.guard ?? part)].join(' ');
  const relevanceOf = relevanceTo(
    topic,
    reaches.flatMap(({ reach }) => reach.covering.map(({ id }) => id.name)),
  );

  const candidates = reaches.flatMap(({ number, reach }) =>
    reach.covering.filter(judges).map((test) => {
      // What a clock or chance gave would differ in the next audit.
      const values = test.exposure === 'none' ? test.nearest.get(number) : undefined;
      const score = [
        Number(!reach.tests.includes(test)),
        values ? Math.abs(values[0] - values[1]) : Number.MAX_VALUE,
        -relevanceOf(test.id.name),
        test.steps,
      ];
      return { id: showTest(test.id), values, score };
    }),
  );
  const ranked = candidates.sort((a, b) => compareScores(a.score, b.score) || compareText(a.id, b.id));
  const { shadow, signal, readers, entries, operator } = mutant.fault;
  const isMeasured = own.length > 0 && (shadow ?? signal ?? readers ?? entries) !== undefined;
  const values =
    operator === 'boundary' && part.operands?.every((operand) => !hasOverlap(operand, mutant.fault))
      ? ranked[0]?.values
      : undefined;
  return {
    infects: isMeasured ? own.some(({ reach }) => reach.scope !== 'test' || reach.tests.length > 0) : undefined,
    nearest:
      values &&
      part.operands?.map(({ text }, at) => ({ text: text.slice(0, LONGEST_TEXT).toWellFormed(), value: String(values[at]) })),
    tests: unique(ranked.map(({ id }) => id)).slice(0, MOST_TESTS),
  };
}

const hasOverlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;
