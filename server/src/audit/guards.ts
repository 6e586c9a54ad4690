/** Finds the guards that a change has removed, such as a check of permissions. They leave no line to plant a fault in. */
import { DROP_AUTHORIZATION } from '../languages/access.ts';
import { languageOf } from '../languages/registry.ts';
import type { PlantedFile, Mutant } from '../mutation/plant.ts';
import { Changes } from '../project/changes.ts';
import { quoted } from '../report/wording.ts';
import { mapInTurns } from '../support/turns.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { nameIn } from '../verdict/test-id.ts';
import type { Result, Reason } from '../verdict/verdict.ts';

const GUARDS = ['delete-guard', DROP_AUTHORIZATION];

/** A file as it was at the merge base, and as it is. */
export interface Versions {
  before: PlantedFile;
  now: PlantedFile;
}

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** The faults that delete a guard which the change itself has deleted from a function. A guard that moved or was reworded is none. */
export async function removedGuards({ before, now }: Versions, changes: Changes, addedText: string): Promise<Mutant[]> {
  const { removed } = await changes.lines({ path: now.source.path, was: before.source.path });
  const guardsOf = ({ mutants }: PlantedFile, name: string | null): Mutant[] =>
    mutants.filter((each) => each.function === name && GUARDS.includes(each.operator));
  return before.mutants.filter(({ operator, location, function: name, original }) => {
    if (!GUARDS.includes(operator) || !removed.has(location.start.line)) return false;
    const stillExists = name === null || now.outline.functions.some((each) => each.name === name);
    const hasMoved = addedText.includes(squeezed(linesOf(original)[0] ?? ''));
    return stillExists && !hasMoved && guardsOf(now, name).length < guardsOf(before, name).length;
  });
}

export async function textAddedBy(changes: Changes): Promise<string> {
  const texts = await mapInTurns(
    changes.files.filter(({ path }) => path && languageOf(path)),
    async (change) => {
      const lines = linesOf(changes.now(change.path)?.text ?? '');
      return [...(await changes.lines(change)).added].map((line) => lines[line - 1]).join('');
    },
  );
  return squeezed(texts.join(''));
}

export function removalOf(guard: Mutant, atBase: Result | undefined): Reason {
  const place = guard.function === null ? guard.file : `${quoted(guard.function)} in ${guard.file}`;
  const removal = `This change removes the guard ${quoted(linesOf(guard.original)[0] ?? '')} from ${place}`;
  if (atBase?.outcome !== 'killed') return { code: 'guard-removed', message: `${removal}.` };
  const [test] = atBase.killedBy ?? [];
  return {
    code: 'guard-removed',
    message: `${removal}, and its test${test ? `, "${nameIn(test)}",` : ''} was removed or changed too.`,
  };
}
