/** Keeps a project's latest verdict in the user's state folder, for `corral apply`, and the numbers of its earlier records. */
import { statSync, appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { textOrNothing } from '../jail/paths.ts';
import { parseJson } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { UsageError } from '../verdict/refusal.ts';
import { type Verdict, verdictSchema } from '../verdict/verdict.ts';
import { userFolders, writePrivateJson } from './user.ts';

const fileFor = (root: string): string => join(userFolders().state, 'audits', `${shortId(root)}.json`);

const historyFileFor = (root: string): string => fileFor(root).replace(/json$/, 'history');

const subjectsFileFor = (root: string): string => fileFor(root).replace(/json$/, 'subjects');

/** A partial audit has no record, so the `subjects` that one would name are kept beside it. */
export function saveLastAudit(root: string, verdict: Verdict, subjects?: object[]): void {
  if (subjects) writePrivateJson(subjectsFileFor(root), subjects);
  writePrivateJson(fileFor(root), verdict);
  const sequence = verdict.provenance?.sequence;
  if (sequence) appendFileSync(historyFileFor(root), `\n${sequence}`);
}

/** The ledger's numbers for this project's records, oldest first. A record itself names no folder. */
export function historyOf(root: string): number[] {
  return (textOrNothing(historyFileFor(root)).match(/\d+/g) ?? []).map(Number);
}

/** Undefined where there is none, or it is damaged. */
export function findLastAudit(root: string): Verdict | undefined {
  return verdictSchema.safeParse(parseJson(textOrNothing(fileFor(root)))).data;
}

/** It changes whenever a partial audit is saved. Undefined if none ever was. */
export function stampOfPartialAudit(root: string): number | undefined {
  return existsSync(subjectsFileFor(root)) ? statSync(fileFor(root), { throwIfNoEntry: false })?.mtimeMs : undefined;
}

export function subjectsOfPartialAudit(root: string): unknown {
  return parseJson(textOrNothing(subjectsFileFor(root)));
}

export function loadLastAudit(root: string): Verdict {
  if (!existsSync(fileFor(root))) throw new UsageError('This project has not been audited yet. Run: corral audit');
  const verdict = findLastAudit(root);
  if (!verdict) throw new UsageError(`The last audit, in ${fileFor(root)}, cannot be read. Run: corral audit`);
  return verdict;
}
