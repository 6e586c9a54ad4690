/** Tries a file's open gaps, and its stale results, against one test file, and notes what that finds in their standings. */
import { posix } from 'node:path';
import type { Emit } from '../audit/events.ts';
import { check, type CheckRequest } from '../commands/check.ts';
import { mentions } from '../languages/editing.ts';
import { languageOf } from '../languages/registry.ts';
import { unique } from '../support/collections.ts';
import { fileIn } from '../verdict/test-id.ts';
import type { Reason, Result } from '../verdict/verdict.ts';
import { store } from './memory.ts';
import { isMiss, type Mark, type Standing } from './standing.ts';
import type { Workspace } from './workspace.ts';

export type Running = Omit<CheckRequest, 'root' | 'folder' | 'mutants' | 'files'>;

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
  };
}

/** Says how many faults it tried, and why it could not if so. A kill shows as soon as it is sure. */
export async function checkAgainst(
  workspace: Workspace,
  root: string,
  testFile: string,
  running: Running,
): Promise<{ tried: number; refusals: Reason[] }> {
  const text = workspace.textOf(root, testFile) ?? '';
  const standings = workspace.auditedIn(root).filter((each) => mayReach(each, testFile, text));
  const isWanted = (mark: Mark): boolean =>
    mark.layer.verdict !== undefined && (isMiss(mark) || mark.since === 'stale' || mark.since === 'proof');
  const owners = new Map(
    standings.flatMap((standing) => standing.placed.marks.filter(isWanted).map((mark) => [mark.mutant.id, { mark, standing }])),
  );
  const note = (id: string, { outcome, killedBy = [] }: Result): void => {
    const { standing } = owners.get(id) ?? {};
    // A plain command runs every file, and another's kill would not go when that file changes.
    const isOwn = killedBy.every((test) => fileIn(test) === testFile || fileIn(test) === posix.dirname(testFile));
    if (!standing || !(outcome === 'killed' ? isOwn : outcome === 'survived' || outcome === 'uncovered')) return;
    standing.checks.set(id, { killedBy: outcome === 'killed' ? killedBy : undefined, file: testFile, text });
    standing.forget();
    workspace.onChange(standing);
  };
  const follow: Emit = (event) => event.type === 'outcome' && !event.isProvisional && note(event.mutant.id, event.result);
  const marks = [...owners.values()].map(({ mark }) => mark);
  const { results, refusals } = await check({ ...requestFor(root, marks, running), testFiles: [testFile] }, follow);
  // A test that is found to be flaky loses the kills that it was given.
  for (const [id, { standing }] of owners) {
    if (standing.checks.get(id)?.text === text) standing.checks.delete(id);
    note(id, results.get(id) ?? { outcome: 'unmeasured' });
  }
  for (const standing of standings) {
    standing.forget();
    workspace.onChange(standing);
    store(standing);
  }
  return { tried: marks.length, refusals };
}
