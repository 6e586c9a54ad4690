/** Gives each test of a trial its kind and its strength. */
import { posix } from 'node:path';
import type { FunctionOutline } from '../languages/language.ts';
import { escapePattern } from '../languages/patterns.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { fileOfTest, nameOfTest } from '../trial/protocol.ts';
import { type Measured, measureStrength } from '../trial/strength.ts';
import type { Trial } from '../trial/trial.ts';
import type { KnownTest } from '../trial/unit.ts';
import { isUnexercisedProperty } from '../verdict/grading.ts';
import type { JudgedTest } from '../verdict/verdict.ts';
import { type Declaration, declarationsOf } from './declarations.ts';

const ORDER: JudgedTest['strength'][] = ['unexercised', 'tautological-or-weak', 'not-measured', 'discriminating'];

export interface JudgedTests {
  tests: JudgedTest[];
  /** The functions that an unexercised property calls. */
  unexercised: FunctionOutline[];
}

type Facts = Pick<KnownTest, 'id' | 'skipped' | 'examples' | 'hits'> & { isSkipped?: boolean; measured?: Measured | undefined };

/** The trial's workers must still be warm. Each assertion that is found is added to the trial's tally. */
export async function judgeTests({ bench, tally, steps }: Trial): Promise<JudgedTests> {
  const facts: Facts[] = [];
  // A few functions say little about a test. They are still searched for an assertion if the grade hangs on one.
  const { files } = bench.board;
  const hasAssertion = files.some(({ mutants }) => mutants.some((each) => tally.resultOf(each)?.cause === 'assertion'));
  const isSkipped = hasAssertion && files.some(({ isPartial }) => isPartial);
  for (const { warm } of steps) {
    if (!warm) continue;
    const units = warm.units.filter((unit) => unit.reach.size > 0);
    const measurements = isSkipped ? [] : await Promise.all(units.map((unit) => measureStrength(bench, tally, warm.pool, unit)));
    for (const [index, unit] of units.entries()) {
      for (const test of unit.tests.values()) facts.push({ ...test, isSkipped, measured: measurements[index]?.get(test) });
    }
    for (const id of warm.units.flatMap(({ starved }) => [...starved])) facts.push({ id, skipped: false, examples: 0, hits: [] });
  }
  // Which mutant a test is found to object to depends on the others, so that may change a cause only where the grade needs it.
  for (const { id, measured: { objectedTo } = {} } of facts)
    if (objectedTo && (!hasAssertion || tally.resultOf(objectedTo)?.cause === 'assertion')) tally.addObjection(objectedTo, id);

  const declarations = await declarationsOf(
    facts.map(({ id }) => id),
    bench,
  );
  const calledBy = (id: string): FunctionOutline[] => functionsCalledIn(declarations.get(id), bench.board.files);
  const tests = facts.map((each) => judge(each, declarations.get(each.id), () => calledBy(each.id).length > 0));
  return { tests, unexercised: tests.filter(isUnexercisedProperty).flatMap(({ id }) => calledBy(id)) };
}

function judge(facts: Facts, declaration: Declaration | undefined, callsAuditedCode: () => boolean): JudgedTest {
  const { id, examples, measured, hits } = facts;
  const isProperty = examples !== undefined || declaration?.isProperty;
  return {
    id,
    file: fileOfTest(id),
    name: nameOfTest(id),
    kind: isProperty ? 'property' : 'example',
    ...strengthOf(facts, () => Boolean(isProperty) && hits.length === 0 && callsAuditedCode()),
    passesWithFakes: (measured?.passesWithFakes ?? false) && examples !== 0,
    location: declaration?.source.locate(declaration.nameSpan),
    reached: measured?.reached,
    reachedFakes: measured?.reachedFakes,
    examples,
  };
}

function strengthOf(
  { skipped, examples, measured, isSkipped }: Facts,
  missesItsCall: () => boolean,
): Pick<JudgedTest, 'strength' | 'why'> {
  if (skipped) return { strength: 'unexercised', why: 'skipped' };
  if (measured?.objectedTo) return { strength: 'discriminating' };
  if (examples === 0) return { strength: 'unexercised', why: 'no-example' };
  if (isSkipped) return { strength: 'not-measured', why: 'partial' };
  if (missesItsCall()) return { strength: 'unexercised', why: 'no-call' };
  const why = !measured ? 'unsteady' : measured.reached === 0 ? 'no-mutant' : measured.incomplete;
  return why ? { strength: 'not-measured', why } : { strength: 'tautological-or-weak' };
}

/** A test that never ran reached nothing, so its subject is read from its text: a call by name, in a file that names the module. */
function functionsCalledIn(declaration: Declaration | undefined, files: PlantedFile[]): FunctionOutline[] {
  if (!declaration) return [];
  const { source } = declaration;
  const text = source.slice({ start: declaration.nameSpan.end, end: declaration.end });
  return files.flatMap(({ source: { path }, outline }) => {
    const { name: stem, dir } = posix.parse(path);
    if (!source.text.includes(stem) && !posix.basename(source.path).includes(stem)) return [];
    const owners = [stem, posix.basename(dir) || stem].map(escapePattern).join('|');
    return outline.functions.filter(({ name }) =>
      new RegExp(`(?<![\\w$.])((${owners})\\.)?${escapePattern(name)}\\(`).test(text),
    );
  });
}

/** A test that several steps or several groups of files ran is as strong as it was in any of them. */
export function stronger(earlier: JudgedTest | undefined, later: JudgedTest): JudgedTest {
  if (!earlier) return later;
  const rank = ({ strength, why }: JudgedTest): number => (why === 'no-mutant' ? -1 : ORDER.indexOf(strength));
  const measured = [earlier, later].filter(({ reached }) => reached);
  return {
    ...(rank(later) > rank(earlier) ? later : earlier),
    passesWithFakes: measured.length > 0 && measured.every(({ passesWithFakes }) => passesWithFakes),
  };
}
