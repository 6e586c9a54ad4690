/**
 * Asks the merge base what a change could lose. The existing tests that the change touches meet the faults that they reached then.
 * Those that they caught are tried again now, outside the grade, and one that is missed is a weakening.
 */
import { isInside } from '../jail/paths.ts';
import { widensAccess } from '../languages/access.ts';
import type { DeclaredTest } from '../languages/declared-test.ts';
import { languageOf } from '../languages/registry.ts';
import { onLines } from '../mutation/on-lines.ts';
import { type PlantedFile, type Mutant, plantFile, narrowed } from '../mutation/plant.ts';
import { Changes } from '../project/changes.ts';
import { fromDisk } from '../project/files.ts';
import type { Project, Subject } from '../project/project.ts';
import { isTestFile } from '../project/test-files.ts';
import { type TouchedTests, touchedTests } from '../project/touched-tests.ts';
import { compareText } from '../support/collections.ts';
import { contains } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import { Budget, UNTRIED } from '../trial/budget.ts';
import { bestMatch } from '../trial/declarations.ts';
import { isOutOfTime } from '../verdict/grading.ts';
import { type TestId, testIn } from '../verdict/test-id.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import type { Emit } from './events.ts';
import { fileSetsWithMutants } from './file-sets.ts';
import { type Versions, textAddedBy, removedGuards, removalOf } from './guards.ts';
import { withJail, wayOutOf } from './jail.ts';
import { reachOfTests } from './reach.ts';
import type { Execution } from './request.ts';
import { type Tried, focusOn, tryAll } from './try.ts';

/** How the tests are to be run, and who is told of it. */
export interface Running {
  execution: Execution;
  budget: Budget;
  emit: Emit;
}

export interface Base {
  /** Each file as it is now, with just the faults that the touched tests caught at the merge base. */
  caught: PlantedFile[];
  objections: Reason[];
  notes: Reason[];
}

const NOT_RUN = {
  code: 'base-not-run',
  message: 'The tests of the merge base could not be run to the end, so a weakening of the tests could go unseen.',
};

/** What stands in for a file that has been added since, if it would otherwise be compiled or run. */
function blankFor(path: string): string | undefined {
  const language = languageOf(path);
  return language?.unbuilt ?? (language && isTestFile(path) ? '' : undefined);
}

/** The project as it was. */
async function atBase(project: Project, changes: Changes): Promise<Project> {
  const unsaved = new Map<string, Buffer>();
  const files = new Set(project.files);
  const subjects = new Map(project.subjects.map((subject): [string, Subject | undefined] => [subject.source.path, subject]));
  for (const { path = '', was } of changes.files) {
    const source = await changes.before(was);
    const subject = subjects.get(path);
    files.delete(path);
    const blank = path === was ? undefined : blankFor(path);
    if (blank !== undefined) unsaved.set(path, Buffer.from(blank));
    if (source) unsaved.set(source.path, source.bytes);
    if (source && languageOf(source.path)) files.add(source.path);
    if (subject) subjects.set(path, source && { ...subject, source });
  }
  return { ...project, unsaved, files: [...files], subjects: [...subjects.values()].filter((each) => each !== undefined) };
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

/** Whether the change touches a test. One whose declaration cannot be found is taken to be touched. */
async function touchedAmong(touched: TouchedTests, base: Project): Promise<(id: TestId) => boolean> {
  const declared = new Map<string, DeclaredTest[]>();
  for (const path of touched.keys()) {
    const source = fromDisk(base.root, base.unsaved)(path);
    declared.set(path, (source && (await languageOf(path)?.testsIn(source).catch(unlessTooDeep))) ?? []);
  }
  return ({ file, name }) => {
    const edited = touched.get(file) ?? 'all';
    const own = bestMatch(name, declared.get(file) ?? []);
    return edited === 'all' || !own || edited.some((each) => contains(each, own));
  };
}

/** Only kills matter here, so no survivor is confirmed. A test may need those before it, so the whole files have a second try. */
async function resultsAtBase(
  base: Project,
  files: PlantedFile[],
  testFiles: string[],
  untouched: TestId[],
  running: Running,
): Promise<Map<Mutant, Result>> {
  const execution = { ...running.execution, workers: undefined };
  const sets = fileSetsWithMutants(base, files, execution);
  return withJail(base, sets, execution, async (jail) => {
    const tryWithout = (passedOver: TestId[]): Promise<Tried> => {
      const focus = focusOn(testFiles, base, passedOver);
      return tryAll(
        jail,
        base,
        sets,
        { execution, budget: running.budget, focus, measuresTests: false, dismisses: false },
        () => undefined,
      );
    };
    const first = await tryWithout(untouched);
    const { trials } = first.refusals.length > 0 && untouched.length > 0 ? await tryWithout([]) : first;
    return new Map(trials.flatMap(({ tally }) => [...tally.results]));
  });
}

/** `changed` are the files that the change is graded on. */
export async function askBase(project: Project, changes: Changes, changed: PlantedFile[], running: Running): Promise<Base> {
  const { execution, emit } = running;
  const base = await atBase(project, changes);
  const touched = await touchedTests(base, changes);
  const testFiles = [...touched.keys()];
  if (testFiles.length > 0)
    emit({ type: 'phase', text: 'Running the tests that this change edits, as they were at the merge base' });
  const { functions, unknown, untouched } = await reachOfTests(base, testFiles, execution, await touchedAmong(touched, base));

  const addedText = await textAddedBy(changes);
  const guards: Mutant[] = [];
  /** For each file as it is now: each of its faults that a touched test reached, with the same fault at the base. */
  const reached = new Map<PlantedFile, Map<Mutant, Mutant>>();
  const toTry: PlantedFile[] = [];
  for (const subject of project.subjects) {
    const { source, language } = subject;
    const { was } = changes.files.find(({ path }) => path === source.path) ?? { was: source.path };
    const earlier = base.subjects.find((each) => each.source.path === was);
    const names = functions.get(was ?? '');
    const hasDeletion = changed.some((file) => file.source.path === source.path && file.hasDeletion);
    // A test whose reach cannot be measured may bear on anything that its suite tests.
    const isInDoubt = unknown.some((path) => isInside(path, language.homeOf(source.path, project.root)));
    if (!earlier || !(names || hasDeletion || isInDoubt)) continue;
    const versions = { before: await plantFile(earlier), now: await plantFile(subject) };
    if (hasDeletion) guards.push(...(await removedGuards(versions, changes, addedText)));
    const pairs = new Map<Mutant, Mutant>();
    for (const mutant of versions.now.mutants.filter((each) => isInDoubt || names?.includes(each.function))) {
      const counterpart = counterpartOf(mutant, versions);
      if (counterpart) pairs.set(mutant, counterpart);
    }
    reached.set(versions.now, pairs);
    const wanted = new Set([...pairs.values(), ...(names || isInDoubt ? guards : [])]);
    toTry.push(narrowed(versions.before, (each) => wanted.has(each) && !(widensAccess(each) && wayOutOf(execution.settings))));
  }

  const tried = toTry.filter(({ mutants }) => mutants.length > 0);
  const results = await resultsAtBase(base, tried, testFiles, untouched, running);
  const wasCaught = (mutant: Mutant | undefined): boolean => mutant !== undefined && results.get(mutant)?.outcome === 'killed';
  const isUnknown = (mutant: Mutant): boolean => isOutOfTime(results.get(mutant) ?? UNTRIED);
  const caughtIn = (file: PlantedFile, pairs: Map<Mutant, Mutant>): PlantedFile => {
    const mutants = [...pairs]
      .filter(([, before]) => wasCaught(before))
      .map(([now, before]) => ({ ...now, earlierKiller: results.get(before)?.killedBy?.map(testIn)[0] }));
    return { ...narrowed(file, () => false), mutants };
  };
  return {
    caught: [...reached].map(([file, pairs]) => caughtIn(file, pairs)),
    objections: guards.filter(wasCaught).map((guard) => removalOf(guard, results.get(guard))),
    notes: [
      ...guards.filter((guard) => !wasCaught(guard)).map((guard) => removalOf(guard, undefined)),
      ...(tried.some(({ mutants }) => mutants.some(isUnknown)) ? [NOT_RUN] : []),
    ],
  };
}

/** The changed files, and beside their faults those old ones that were caught, marked as outside the change. */
export function withOldFaults(changed: PlantedFile[], { caught }: Base): PlantedFile[] {
  const files = new Map(changed.map((file) => [file.source.path, file]));
  for (const old of caught.filter(({ mutants }) => mutants.length > 0)) {
    const file = files.get(old.source.path) ?? onLines(old, new Set());
    const graded = new Set(file.mutants.map(({ id }) => id));
    const outside = old.mutants.filter(({ id }) => !graded.has(id)).map((mutant) => ({ ...mutant, outsideChange: true }));
    files.set(old.source.path, { ...file, mutants: [...file.mutants, ...outside].sort((a, b) => a.fault.start - b.fault.start) });
  }
  return [...files.values()].sort((a, b) => compareText(a.source.path, b.source.path));
}
