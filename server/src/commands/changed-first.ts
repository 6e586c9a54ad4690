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

/** `missed` has, by id, how the `unchanged` tests missed each mutant that they are known to. A mutant that is not in it, and that no changed test kills, is then tried against all the tests. */
export async function checkChangedFirst(
  request: CheckRequest,
  unchanged: TestId[],
  missed: Map<string, Outcome>,
  emit: Emit,
): Promise<Check> {
  if (unchanged.length === 0) return check(request, emit);
  const quick = await check({ ...request, passedOver: unchanged }, emit);
  if (quick.refusals.length > 0) return quick;

  const decided: Check['results'] = new Map();
  for (const [id, result] of quick.results) {
    const outcome = missed.get(id);
    if (result.outcome === 'killed') decided.set(id, result);
    else if (outcome && isMissed(result)) decided.set(id, { outcome });
  }
  const whole = await check({ ...request, mutants: request.mutants.filter(({ id }) => !decided.has(id)) }, emit);
  return {
    ...whole,
    results: new Map([...decided, ...whole.results]),
    notes: [...quick.notes.filter(({ code }) => !whole.notes.some((each) => each.code === code)), ...whole.notes],
  };
}
