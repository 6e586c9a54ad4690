/** Gives each missed mutant what its gap is worked out from: its part of the code, and what the profile says of it. */
import { posix } from 'node:path';
import { ancestry, calleeOfStatement, nodeAt } from '../languages/shape.ts';
import { armSkippedBy, branchAround, type Part } from '../mutation/parts.ts';
import { functionAt, type Mutant, type PlantedFile } from '../mutation/plant.ts';
import { stakeOf, weightiestOf } from '../mutation/stakes.ts';
import { unique } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { contains, type Span } from '../syntax/source.ts';
import type { StepResult } from '../trial/step-result.ts';
import { type Evidence, type NearTest, type Surroundings, surroundingsIn } from '../trial/surroundings.ts';
import { showTest } from '../verdict/test-id.ts';
import type { MutantContext } from '../verdict/verdict.ts';

const MOST_TESTS = 3;
const LONGEST_TEXT = 120;
/** About as much of a statement as a sentence quotes. */
const TELLING_LENGTH = 60;

export async function contextsIn(all: Evidence[]): Promise<Map<Mutant, MutantContext>> {
  const contexts = new Map<Mutant, MutantContext>();
  for (const evidence of all)
    for (const [mutant, surroundings] of await surroundingsIn(evidence)) {
      const { file, tree, part, infects, nearest } = surroundings;
      const skipped = armSkippedBy(mutant.fault, tree);
      const near = ownFileFirst(
        nearest.filter(({ passesBy }) => !passesBy),
        file,
      );
      contexts.set(mutant, {
        ...placeOf(mutant, part, file, evidence.steps),
        ...whichOne(mutant, surroundings),
        skips: skipped && file.source.locate(skipped),
        ...branchOf(mutant, surroundings),
        value: valueOf(surroundings),
        stake: stakeOf(mutant.fault, tree, file.outline.noise, infects),
        infects,
        nearest: nearestOperands(mutant, surroundings),
        tests: unique((near.length > 0 ? near : nearest).map(({ test }) => showTest(test.id))).slice(0, MOST_TESTS),
        ...(near.length === 0 && nearest.length > 0 && { onlyPassBy: true }),
      });
    }
  return contexts;
}

/** An author extends the file's own tests. For a comparison, though, the test that came closest is the one to name. */
function ownFileFirst(tests: NearTest[], { source }: PlantedFile): NearTest[] {
  const { name } = posix.parse(source.path);
  const isOwn = ({ test }: NearTest): number => Number(posix.basename(test.id.file).includes(name));
  return tests[0]?.operands ? tests : tests.toSorted((a, b) => isOwn(b) - isOwn(a));
}

/** On one line, with its credentials masked. */
function textIn({ shown }: PlantedFile, span: Span): string {
  return shown
    .slice(span)
    .replace(/\s*\n\s*/g, ' ')
    .slice(0, LONGEST_TEXT)
    .toWellFormed();
}

/** What tells a fault from code nearby that reads the same. */
function whichOne({ fault }: Mutant, { file, tree, part }: Surroundings): Pick<MutantContext, 'around' | 'repeated'> {
  const node = nodeAt(tree.root, fault);
  const original = file.source.slice(fault);
  const around = ancestry(node).findLast(
    (each) => contains(part, each) && each.text.length <= TELLING_LENGTH && each.text.split(original).length === 2,
  );
  const callee = fault.operator === 'delete-statement' ? calleeOfStatement(node, tree.shape) : '';
  const calls = callee ? node.above(tree.shape.isFunction)?.findAll((each) => tree.shape.calleeOf(each) === callee) : undefined;
  return {
    ...(around && around.text.length > original.length + 1 && { around: textIn(file, around) }),
    ...(calls && calls.length > 1 && { repeated: true }),
  };
}

function branchOf(
  { fault }: Mutant,
  { file, tree, part }: Surroundings,
): Pick<MutantContext, 'condition' | 'effect' | 'repeated'> {
  const branch = branchAround(fault, tree);
  const isLogging = (statement: Span): boolean => file.outline.noise.some((noise) => contains(noise, statement));
  const body = (part.body ?? branch?.body ?? []).filter((statement) => !isLogging(statement));
  const weightiest = weightiestOf(body, tree.shape);

  const around = file.source.slice(functionAt(file.outline.functions, fault) ?? fault);
  const isRepeated = weightiest !== undefined && around.split(weightiest.text.slice(0, TELLING_LENGTH)).length > 2;
  return {
    condition: branch && { text: textIn(file, branch.condition), holds: branch.holds },
    effect: weightiest && textIn(file, weightiest),
    ...(isRepeated && !tree.shape.refuses.test(weightiest.text) && { repeated: true }),
  };
}

function valueOf({ file, value }: Surroundings): MutantContext['value'] {
  if (!value) return undefined;
  const uses = value.uses.map((use) => file.source.locate(use));
  return { kind: value.kind, name: textIn(file, value.target), location: file.source.locate(value.node), uses };
}

function placeOf(
  { fault }: Mutant,
  part: Part,
  file: PlantedFile,
  steps: StepResult[],
): Pick<MutantContext, 'part' | 'location' | 'text' | 'guard'> {
  const source = file.shown;
  const textOf = (span: Span): string => textIn(file, span);
  if (steps.length > 0 && !steps.some(({ loaded }) => loaded.has(file)))
    return { part: 'file', location: source.locate({ start: 0, end: source.text.length }), text: '' };
  const { guard, start, end } = part;
  const name =
    part.kind === 'function'
      ? file.outline.functions.findLast((each) => each.end === end && each.start <= start)?.name
      : undefined;
  if (name !== undefined) return { part: 'function', location: source.locate(part), text: name };
  const kind = part.kind === 'function' ? 'block' : part.kind;
  // The head of a function with no name says nothing of what it does.
  const isByLine = part.kind === 'statement' || part.kind === 'function';
  const from = isByLine ? Math.max(start, source.text.lastIndexOf('\n', fault.start) + 1) : start;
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
