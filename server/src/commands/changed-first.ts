/** Checks gaps against only the tests that have changed. The others have missed them once, and would again. */
import type { Emit } from '../audit/events.ts';
import type { DeclaredTest } from '../languages/declared-test.ts';
import { languageOf } from '../languages/registry.ts';
import { editedTests, plainTestsIn } from '../project/edited-tests.ts';
import type { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { bestMatch } from '../trial/declarations.ts';
import { isMissed } from '../verdict/grading.ts';
import { nameIn, testIn, type TestId } from '../verdict/test-id.ts';
import type { Outcome, Verdict } from '../verdict/verdict.ts';
import { type Check, check, type CheckRequest } from './check.ts';

/** A test that no declaration matches may be any of those that were edited. One whose title is worked out may be any with a title like that. */
export function isAmong(id: string | undefined, edited: DeclaredTest[], all: DeclaredTest[]): boolean {
  const declared = id === undefined ? undefined : bestMatch(nameIn(id), all);
  if (!declared) return edited.length > 0;
  const pattern = declared.names[0]?.source ?? '';
  return edited.some(({ start, names }) => start === declared.start || (pattern.includes('.*') && names[0]?.source === pattern));
}

/** The tests of a file that are just as this audit met them, in the text `before`. */
export async function unchangedTests(verdict: Verdict | undefined, before: Source | undefined, now: Source): Promise<TestId[]> {
  const language = languageOf(now.path);
  if (!language || !verdict || !before) return [];
  const edited = (await editedTests(before, now, language).catch(unlessTooDeep)) ?? 'all';
  if (edited === 'all') return [];
  const were = await plainTestsIn(before, language);
  return verdict.tests
    .filter(({ id, file }) => file === now.path && bestMatch(nameIn(id), were) && !isAmong(id, edited, were))
    .map(({ id }) => testIn(id));
}

/**
 * `missed` has, by id, how the `unchanged` tests missed each mutant that they are known to.
 * A test may do more, or fail, without those before it. So the whole files have the last word on each kill, and on a refusal.
 */
export async function checkChangedFirst(
  request: CheckRequest,
  unchanged: TestId[],
  missed: Map<string, Outcome>,
  emit: Emit,
): Promise<Check> {
  const quick = unchanged.length > 0 ? await check({ ...request, passedOver: unchanged }, emit) : undefined;
  if (!quick || quick.refusals.length > 0) return check(request, emit);
  const stillMissed = new Map([...missed].filter(([id]) => isMissed(quick.results.get(id) ?? { outcome: 'unmeasured' })));
  const whole = await check({ ...request, mutants: request.mutants.filter(({ id }) => !stillMissed.has(id)) }, emit);
  for (const [id, outcome] of stillMissed) whole.results.set(id, { outcome });
  return {
    ...whole,
    notes: [...quick.notes.filter(({ code }) => !whole.notes.some((each) => each.code === code)), ...whole.notes],
  };
}
