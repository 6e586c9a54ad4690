/** Gives each test of a trial its kind and its strength. */
import { posix } from 'node:path';
import type { FunctionOutline } from '../languages/language.ts';
import { escapePattern } from '../languages/patterns.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { spendOn } from '../support/costs.ts';
import { Budget, secondsForExtras } from '../trial/budget.ts';
import type { Declaration } from '../trial/declarations.ts';
import type { TestProfile } from '../trial/profile.ts';
import { type Measured, measureStrength } from '../trial/strength.ts';
import { withoutAssertion } from '../trial/suspects.ts';
import type { Trial } from '../trial/trial.ts';
import { isUnexercisedProperty } from '../verdict/grading.ts';
import { showTest } from '../verdict/test-id.ts';
import type { JudgedTest } from '../verdict/verdict.ts';

const ORDER: JudgedTest['strength'][] = ['unexercised', 'tautological-or-weak', 'not-measured', 'discriminating'];

/** Unless the audit is thorough, only the nearest groups get runs for strength, and only for this share of the trial's time. */
const NEAREST_GROUPS = 3;
const SHARE_OF_THE_TRIAL = 1 / 16;
const LEAST_SECONDS = 1;
/** Tests that seem to assert nothing have more time, since those are the ones to be named. */
const FOR_SUSPECTS = { shareOfTheTrial: 1 / 5, leastSeconds: 10 };

export interface JudgedTests {
  tests: JudgedTest[];
  /** The functions that an unexercised property calls. */
  unexercised: FunctionOutline[];
}

type Facts = Pick<TestProfile, 'id' | 'line' | 'skipped' | 'examples' | 'reached'> & {
  isSkipped?: boolean;
  measured?: Measured | undefined;
};

/** The trial's workers must still be warm. Each assertion that is found is added to the trial's tally. */
export async function judgeTests(
  { context, tally, steps }: Trial,
  isThorough: boolean,
  trialSeconds: number,
): Promise<JudgedTests> {
  const time = new Budget(secondsForExtras(Math.max(LEAST_SECONDS, SHARE_OF_THE_TRIAL * trialSeconds)));
  const facts: Facts[] = [];
  const { results } = tally;
  // A few functions say little about a test. They are still searched for an assertion if the grade hangs on one.
  const { files } = context.board;
  const hasAssertion = files.some(({ mutants }) => mutants.some((each) => results.get(each)?.cause === 'assertion'));
  const measuresAll = isThorough || !hasAssertion;
  const suspectsSeconds = Math.max(FOR_SUSPECTS.leastSeconds, FOR_SUSPECTS.shareOfTheTrial * trialSeconds);
  const timeInFull = new Budget(measuresAll ? undefined : secondsForExtras(suspectsSeconds));
  const isSkipped = hasAssertion && files.some(({ isPartial }) => isPartial);
  for (const { fast, context: own } of steps) {
    if (!fast) continue;
    const groups = fast.groups.filter(({ group }) => group.reach.size > 0);
    const measuring = (isSkipped ? [] : groups).map(async (ranked, index) => {
      const all = [...ranked.group.tests.values()];
      const inFull = measuresAll ? all : await withoutAssertion(all, context);
      const ownTime = index < NEAREST_GROUPS ? time : new Budget(0);
      const allowance = { inFull: new Set(inFull), timeInFull, time: ownTime, isExhaustive: measuresAll };
      return spendOn('strength', () => measureStrength(own, results, fast.pool, ranked, allowance));
    });
    const measurements = await Promise.all(measuring);
    for (const [index, { group }] of groups.entries())
      for (const test of group.tests.values()) facts.push({ ...test, isSkipped, measured: measurements[index]?.get(test) });
    for (const { id, why } of fast.groups.flatMap(({ group }) => group.setAside))
      if (why === 'starved') facts.push({ id, skipped: false, examples: 0, reached: new Set() });
  }
  // Which mutant a test is found to object to depends on the others, so that may change a cause only where the grade needs it.
  for (const { id, measured: { objectedTo } = {} } of facts)
    if (objectedTo && (!hasAssertion || results.get(objectedTo)?.cause === 'assertion'))
      tally.addObjection(objectedTo, showTest(id));

  const [tests, unexercised] = [[] as JudgedTest[], [] as FunctionOutline[]];
  for (const each of facts) {
    const declaration = await context.declarations.of(each.id, each.line);
    const test = judge(each, declaration, () => functionsCalledIn(declaration, files).length > 0);
    tests.push(test);
    if (isUnexercisedProperty(test)) unexercised.push(...functionsCalledIn(declaration, files));
  }
  return { tests, unexercised };
}

function judge(facts: Facts, declaration: Declaration | undefined, callsAuditedCode: () => boolean): JudgedTest {
  const { id, examples, measured, reached } = facts;
  const isProperty = examples !== undefined || declaration?.isProperty;
  return {
    id: showTest(id),
    ...id,
    kind: isProperty ? 'property' : 'example',
    ...strengthOf(facts, () => Boolean(isProperty) && reached.size === 0 && callsAuditedCode()),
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

/** A test that several steps or several sets of files ran is as strong as it was in any of them. */
export function stronger(earlier: JudgedTest, later: JudgedTest): JudgedTest {
  const rank = ({ strength, why }: JudgedTest): number => (why === 'no-mutant' ? -1 : ORDER.indexOf(strength));
  const measured = [earlier, later].filter(({ reached }) => reached);
  return {
    ...(rank(later) > rank(earlier) ? later : earlier),
    passesWithFakes: measured.length > 0 && measured.every(({ passesWithFakes }) => passesWithFakes),
  };
}
