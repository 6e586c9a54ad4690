/** Compares a change with its merge base: which faults the tests used to catch, and which guards are gone. */
import { join } from 'node:path';
import { isFolder } from '../jail/paths.ts';
import { withServices } from '../jail/templates.ts';
import { NO_TOOLCHAIN } from '../jail/toolchain.ts';
import { DROP_AUTHORIZATION, widensAccess } from '../languages/access.ts';
import { languageOf } from '../languages/registry.ts';
import { type PlantedFile, type Mutant, plantFile, narrowed } from '../mutation/plant.ts';
import { Changes } from '../project/changes.ts';
import { type Project, type Subject, reasonToLeaveOut } from '../project/project.ts';
import { isTestMatter } from '../project/test-files.ts';
import { missedIn } from '../proof/context.ts';
import { listOf, describeChange, count, quoted } from '../report/wording.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { mapInTurns } from '../support/turns.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { ranNothing } from '../trial/command-output.ts';
import { Refusal, refusalIn } from '../verdict/refusal.ts';
import { nameIn } from '../verdict/test-id.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import type { Emit } from './events.ts';
import { fileSetsWithMutants, fileSetsOf } from './file-sets.ts';
import { withJail } from './jail.ts';
import { type Planted, wayOutOf } from './plant.ts';
import type { Execution } from './request.ts';
import { atBase, changesToTests } from './since.ts';
import { tryAll, type Tried } from './try.ts';

const GUARDS = ['delete-guard', DROP_AUTHORIZATION];
const MOST_NAMED = 3;

export interface Review {
  /** The ids of the mutants that were caught at the merge base, and are missed now. */
  weakened: string[];
  objections: Reason[];
  notes: Reason[];
  refusals: Reason[];
}

/** A file as it was at the merge base, and as it is. */
interface Versions {
  before: PlantedFile;
  now: PlantedFile;
}

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** The faults that delete a guard which the change itself has deleted from a function. A guard that moved or was reworded is none. */
async function removedGuards({ before, now }: Versions, changes: Changes, addedText: string): Promise<Mutant[]> {
  const { removed } = await changes.lines({ path: now.source.path, was: before.source.path });
  const whole = await plantFile(now);
  const guardsOf = ({ mutants }: PlantedFile, name: string | null): Mutant[] =>
    mutants.filter((each) => each.function === name && GUARDS.includes(each.operator));
  return before.mutants.filter(({ operator, location, function: name, original }) => {
    if (!GUARDS.includes(operator) || !removed.has(location.start.line)) return false;
    const stillExists = name === null || whole.outline.functions.some((each) => each.name === name);
    const hasMoved = addedText.includes(squeezed(linesOf(original)[0] ?? ''));
    return stillExists && !hasMoved && guardsOf(whole, name).length < guardsOf(before, name).length;
  });
}

async function textAddedBy(changes: Changes): Promise<string> {
  const texts = await mapInTurns(
    changes.files.filter(({ path }) => path && languageOf(path)),
    async (change) => {
      const lines = linesOf(changes.now(change.path)?.text ?? '');
      return [...(await changes.lines(change)).added].map((line) => lines[line - 1]).join('');
    },
  );
  return squeezed(texts.join(''));
}

/** The same fault in the file as it was, if its code was there. A renamed file's mutants have other ids. */
function counterpartOf(mutant: Mutant, { before, now }: Versions): Mutant | undefined {
  const alike = ({ mutants }: PlantedFile): Mutant[] =>
    mutants
      .filter((each) => (['function', 'operator', 'replacement'] as const).every((key) => each[key] === mutant[key]))
      .filter((each) => each.origin === 'fake' || each.original === mutant.original);
  return before.source.path === now.source.path
    ? before.mutants.find(({ id }) => id === mutant.id)
    : alike(before)[alike(now).indexOf(mutant)];
}

/** What the tests of the merge base make of these mutants. Where they cannot be run, nothing is known. */
async function resultsAtBase(base: Project, files: PlantedFile[], execution: Execution): Promise<Map<Mutant, Result>> {
  const sets = fileSetsWithMutants(base, files, execution);
  const alone = { ...execution, workers: undefined };
  const { trials } = await withJail(base, sets, alone, (jail) =>
    tryAll(jail, base, sets, { execution: alone, measuresTests: false, dismisses: false }, () => undefined),
  );
  return new Map(trials.flatMap(({ tally }) => [...tally.results]));
}

/** A deleted file has no switches to show which tests load it, so the project's own command runs. */
async function failuresAfterDeletedFiles(project: Project, changes: Changes, execution: Execution): Promise<Reason[]> {
  const gone = await mapInTurns(changes.files, async ({ path, was = '' }): Promise<Subject[]> => {
    const language = languageOf(was);
    const isProductCode = path === undefined && language && !isTestMatter(was) && !reasonToLeaveOut(project, was);
    const source = isProductCode ? await changes.before(was) : undefined;
    return source && language ? [{ source, language }] : [];
  });
  const sets = fileSetsOf(project, gone.flat(), execution).filter(({ folder }) => isFolder(join(project.root, folder)));
  return withJail(project, sets, { ...execution, workers: undefined }, async (jail) => {
    if (!jail || jail instanceof Refusal) return jail ? [jail.reason] : [];
    const failures: Reason[] = [];
    for (const set of sets) {
      const plans = await set.plans().catch(refusalIn);
      const [plan] = plans instanceof Refusal ? [] : plans;
      for (const step of plan?.steps ?? []) {
        const toolchain = plan?.toolchain ?? NO_TOOLCHAIN;
        const { code, output } = await withServices(jail, toolchain, () =>
          jail.run({ ...step, toolchain }, BASELINE_DEADLINE_MS),
        );
        const message = `This change deletes ${listOf(set.files.map(({ source }) => source.path))}, and \`${step.command}\` fails.`;
        if (code !== 0 && !ranNothing(output)) failures.push({ code: 'failing-tests', message, output });
      }
    }
    return failures;
  });
}

function weakeningOf(mutants: Mutant[]): Reason {
  const named = mutants.slice(0, MOST_NAMED).map((each) => `${each.file}:${each.location.start.line} (${describeChange(each)})`);
  const more = mutants.length > named.length ? [`${mutants.length - named.length} more`] : [];
  const message = `This change weakened the tests. They caught ${count(mutants.length, 'fault')} at the merge base that they now miss: ${listOf([...named, ...more])}.`;
  return { code: 'tests-weakened', message };
}

function removalOf(guard: Mutant, atBase: Result | undefined): Reason {
  const place = guard.function === null ? guard.file : `${quoted(guard.function)} in ${guard.file}`;
  const removal = `This change removes the guard ${quoted(linesOf(guard.original)[0] ?? '')} from ${place}`;
  if (atBase?.outcome !== 'killed') return { code: 'guard-removed', message: `${removal}.` };
  const [test] = atBase.killedBy ?? [];
  return {
    code: 'guard-removed',
    message: `${removal}, and its test${test ? `, "${nameIn(test)}",` : ''} was removed or changed too.`,
  };
}

export async function reviewChange(
  { project, files }: Pick<Planted, 'project' | 'files'>,
  changes: Changes,
  { trials, refusals }: Tried,
  execution: Execution,
  emit: Emit,
): Promise<Review> {
  const base = await atBase(project, changes);
  const addedText = await textAddedBy(changes);
  const changesOldTests = (await changesToTests(project, changes)).some(({ was }) => was !== undefined);
  const missed = new Set(changesOldTests ? trials.flatMap(missedIn) : []);

  const guards: Mutant[] = [];
  /** By the fault at the base: the same one now, which is missed. */
  const suspects = new Map<Mutant, Mutant>();
  const earlier: PlantedFile[] = [];
  for (const now of files) {
    const { path } = now.source;
    const was = changes.files.find((change) => change.path === path) ?? { was: path };
    const subject = base.subjects.find(({ source }) => source.path === was.was);
    if (!subject) continue;
    const versions = { before: await plantFile(subject), now };
    if (now.hasDeletion) guards.push(...(await removedGuards(versions, changes, addedText)));
    for (const mutant of now.mutants.filter((each) => missed.has(each))) {
      const counterpart = counterpartOf(mutant, versions);
      if (counterpart) suspects.set(counterpart, mutant);
    }
    const isSafe = (mutant: Mutant): boolean => !widensAccess(mutant) || !wayOutOf(execution.settings);
    earlier.push(narrowed(versions.before, (each) => isSafe(each) && (suspects.has(each) || guards.includes(each))));
  }

  const compares = changesOldTests && refusals.length === 0 && earlier.some(({ mutants }) => mutants.length > 0);
  if (compares) emit({ type: 'phase', text: 'Running the tests of the merge base' });
  const results = compares ? await resultsAtBase(base, earlier, execution) : new Map<Mutant, Result>();
  const wasCaught = (mutant: Mutant): boolean => results.get(mutant)?.outcome === 'killed';
  const weakened = [...suspects].flatMap(([before, now]) => (wasCaught(before) ? now : []));
  const isUnknown = compares && [...suspects.keys()].some((each) => !results.has(each));
  const unknown = {
    code: 'base-not-run',
    message: 'The tests of the merge base could not be run, so a weakening of the tests could go unseen.',
  };
  return {
    weakened: weakened.map(({ id }) => id),
    objections: [
      ...guards.filter(wasCaught).map((guard) => removalOf(guard, results.get(guard))),
      ...(weakened.length > 0 ? [weakeningOf(weakened)] : []),
    ],
    notes: [
      ...guards.filter((guard) => !wasCaught(guard)).map((guard) => removalOf(guard, undefined)),
      ...(isUnknown ? [unknown] : []),
    ],
    refusals: refusals.length > 0 ? [] : await failuresAfterDeletedFiles(project, changes, execution),
  };
}
