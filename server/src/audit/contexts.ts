/** Gives each missed mutant what its gap is worked out from: its part of the code, and what the profile says of it. */
import { armSkippedBy, type Part, stakeOf } from '../mutation/parts.ts';
import type { Mutant, PlantedFile } from '../mutation/plant.ts';
import { unique } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import type { Span } from '../syntax/source.ts';
import type { StepResult } from '../trial/step-result.ts';
import { type Evidence, type Surroundings, surroundingsIn } from '../trial/surroundings.ts';
import { showTest } from '../verdict/test-id.ts';
import type { MutantContext } from '../verdict/verdict.ts';

const MOST_TESTS = 3;
const LONGEST_TEXT = 120;

export async function contextsIn(all: Evidence[]): Promise<Map<Mutant, MutantContext>> {
  const contexts = new Map<Mutant, MutantContext>();
  for (const evidence of all)
    for (const [mutant, surroundings] of await surroundingsIn(evidence)) {
      const { file, tree, part, infects, nearest } = surroundings;
      const skipped = armSkippedBy(mutant.fault, tree);
      contexts.set(mutant, {
        ...placeOf(mutant, part, file, evidence.steps),
        skips: skipped && file.source.locate(skipped),
        stake: stakeOf(mutant.fault, tree),
        infects,
        nearest: nearestOperands(mutant, surroundings),
        tests: unique(nearest.map(({ test }) => showTest(test.id))).slice(0, MOST_TESTS),
      });
    }
  return contexts;
}

function placeOf(
  { fault }: Mutant,
  part: Part,
  file: PlantedFile,
  steps: StepResult[],
): Pick<MutantContext, 'part' | 'location' | 'text' | 'guard'> {
  const source = file.shown;
  const textOf = (span: Span): string =>
    source
      .slice(span)
      .replace(/\s*\n\s*/g, ' ')
      .slice(0, LONGEST_TEXT)
      .toWellFormed();
  if (steps.length > 0 && !steps.some(({ loaded }) => loaded.has(file)))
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

function nearestOperands({ fault }: Mutant, { part, nearest: [first] }: Surroundings): MutantContext['nearest'] {
  const isBetweenThem = fault.operator === 'boundary' && part.operands?.every((operand) => !hasOverlap(operand, fault));
  const values = isBetweenThem ? first?.operands : undefined;
  return (
    values &&
    part.operands?.map(({ text }, at) => ({ text: text.slice(0, LONGEST_TEXT).toWellFormed(), value: String(values[at]) }))
  );
}

const hasOverlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;
