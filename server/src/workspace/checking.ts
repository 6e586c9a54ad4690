/** Tries open gaps and stale results against some test files, and notes what that finds in their standings. */
import { posix } from 'node:path';
import type { Emit } from '../audit/events.ts';
import { checkChangedFirst, unchangedTests } from '../commands/changed-first.ts';
import type { Check, CheckRequest } from '../commands/check.ts';
import { type Holding, proofsThatHold } from '../commands/holding.ts';
import { mentions } from '../languages/editing.ts';
import { languageOf } from '../languages/registry.ts';
import { unique } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';
import { fileIn, showTest, type TestId } from '../verdict/test-id.ts';
import type { Proof, Reason, Result } from '../verdict/verdict.ts';
import { isMiss, type Mark } from './marks.ts';
import { store } from './memory.ts';
import type { Standing } from './standing.ts';
import type { Workspace } from './workspace.ts';

export type Running = Omit<CheckRequest, 'root' | 'folder' | 'mutants' | 'files' | 'notes'>;

/** It reached the file in the audit, or names it, or is new. */
function mayReach({ path, layers }: Standing, testFile: string, text: string): boolean {
  const own = layers.flatMap(({ verdict }) => verdict?.tests.filter(({ file }) => file === testFile) ?? []);
  const isNear =
    own.length === 0 ||
    own.some(({ reached }) => reached !== 0) ||
    mentions(text, posix.parse(path).name.replace(/\W/g, '.')) > 0;
  return languageOf(path) === languageOf(testFile) && isNear;
}

export function requestFor(root: string, marks: Mark[], running: Running): CheckRequest {
  const layers = unique(marks.map(({ layer }) => layer));
  const files = layers.map(({ source: { path, sha256 } }) => ({ path, sha256 }));
  // A mutant's place is in the text of its own audit.
  const isOfOneText = ({ path }: (typeof files)[number]): boolean =>
    unique(files.filter((each) => each.path === path).map(({ sha256 }) => sha256)).length === 1;
  return {
    ...running,
    root,
    folder: posix.dirname(files[0]?.path ?? '.'),
    files: files.filter(isOfOneText),
    mutants: marks.map(({ mutant }) => mutant),
    notes: layers.flatMap(({ verdict }) => verdict?.notes ?? []),
  };
}

/** None where code has changed, since an old test may then do more. */
async function unchangedForAll(marks: Mark[], sources: Source[]): Promise<TestId[]> {
  if (marks.some(({ editedCode }) => editedCode !== undefined)) return [];
  const byLayer = unique(marks.map(({ layer }) => layer)).map(async (layer) =>
    (await Promise.all(sources.map((source) => unchangedTests(layer.verdict, layer.tests.get(source.path), source)))).flat(),
  );
  const [first = [], ...others] = await Promise.all(byLayer);
  return first.filter((id) => others.every((own) => own.some((each) => showTest(each) === showTest(id))));
}

/** A kill shows as soon as it is seen. */
export async function checkMarks(
  workspace: Workspace,
  root: string,
  marks: Mark[],
  testFiles: string[],
  running: Running,
  emit?: Emit,
): Promise<Check> {
  const sources = testFiles.flatMap((file) => workspace.read(root, file) ?? []);
  const texts = new Map(sources.map(({ path, text }) => [path, text]));
  const byId = new Map(marks.map((mark) => [mark.mutant.id, mark]));
  const standingOf = ({ mutant }: Mark): Standing => workspace.standingOf(root, mutant.file);
  const note = (mark: Mark | undefined, { outcome, killedBy = [] }: Result): void => {
    if (!mark || !['killed', 'survived', 'uncovered'].includes(outcome)) return;
    // A plain command runs every file, and another's kill would not go when that file changes.
    const isKiller = (file: string): boolean => killedBy.every((test) => [file, posix.dirname(file)].includes(fileIn(test)));
    const file =
      outcome === 'killed'
        ? testFiles.find(isKiller)
        : (testFiles.find((each) => each === proofsOf([mark])[0]?.file) ?? testFiles[0]);
    if (file === undefined) return;
    const standing = standingOf(mark);
    standing.checks.set(mark.mutant.id, {
      killedBy: outcome === 'killed' ? killedBy : undefined,
      file,
      text: texts.get(file) ?? '',
      code: mark.editedCode,
    });
    standing.forget();
    workspace.onChange(standing);
  };
  const follow: Emit = (event) => {
    if (event.type === 'outcome' && !event.isProvisional) note(byId.get(event.mutant.id), event.result);
    emit?.(event);
  };
  const asAudited = marks.filter((mark) => mark.since === undefined && isMiss(mark));
  const missed = new Map(asAudited.map(({ mutant }) => [mutant.id, mutant.outcome ?? 'survived']));
  const request = { ...requestFor(root, marks, running), testFiles };
  const found = await checkChangedFirst(request, await unchangedForAll(marks, sources), missed, follow);
  // A test that is found to be flaky loses the kills that it was given.
  for (const [id, mark] of byId) {
    const { checks } = standingOf(mark);
    const { file = '', text } = checks.get(id) ?? {};
    if (texts.get(file) === text) checks.delete(id);
    note(mark, found.results.get(id) ?? { outcome: 'unmeasured' });
  }
  for (const standing of unique(marks.map(standingOf))) {
    standing.forget();
    workspace.onChange(standing);
    store(standing);
  }
  return found;
}

/** For a test file that was saved. Says how many faults it tried, and why it could not if so. */
export async function checkAgainst(
  workspace: Workspace,
  root: string,
  testFile: string,
  running: Running,
): Promise<{ tried: number; refusals: Reason[] }> {
  const text = workspace.read(root, testFile)?.text ?? '';
  const marks = (await workspace.auditedIn(root))
    .filter((each) => mayReach(each, testFile, text))
    .flatMap(({ placed, path }) => placed.marks.filter(({ mutant }) => mutant.file === path))
    .filter((mark) => mark.layer.verdict !== undefined && (isMiss(mark) || mark.since === 'stale' || mark.since === 'proof'));
  const { refusals } = await checkMarks(workspace, root, marks, [testFile], running);
  return { tried: marks.length, refusals };
}

export function proofsOf(marks: Mark[]): Proof[] {
  const all = unique(marks.map(({ layer }) => layer)).flatMap(({ proofs }) => proofs);
  return all.filter(({ id }) => marks.some(({ mutant }) => mutant.proof === id));
}

/** The proofs of these marks, sorted by whether they may be written now. `running` is asked for only if tests have to run. */
export function holdingFor(root: string, marks: Mark[], running: () => Running, buffers?: Map<string, string>): Promise<Holding> {
  return proofsThatHold(
    proofsOf(marks),
    { root, buffers },
    () => requestFor(root, marks, running()),
    () => undefined,
  );
}
