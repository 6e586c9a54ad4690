/** The files that a record speaks of, and whether a project still holds them. */
import { join } from 'node:path';
import { staysInside } from '../jail/paths.ts';
import { readBounded } from '../project/bounded.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../support/attempt.ts';
import { compareText, unique } from '../support/collections.ts';
import { sha256Hex } from '../support/hash.ts';
import { withEachLineEnd } from '../syntax/line-ends.ts';
import { maskedAt } from '../syntax/mask.ts';
import { Source } from '../syntax/source.ts';
import type { Verdict } from '../verdict/verdict.ts';
import { isProjectPath, type Subject } from './statement.ts';

const MAX_SUBJECT_BYTES = 64 * 2 ** 20;

export interface SubjectState {
  path: string;
  role: Subject['annotations']['role'];
  state: 'unchanged' | 'line-ends-changed' | 'changed' | 'missing';
}

function contentOf(root: string, path: string): Buffer | undefined {
  return isProjectPath(path) && staysInside(path, root)
    ? attempt(() => readBounded(join(root, path), MAX_SUBJECT_BYTES))
    : undefined;
}

/** `unsaved` has the contents that the tests met, where the disk may hold others. */
export function subjectsOf(
  { root, unsaved }: Pick<Project, 'root' | 'unsaved'>,
  { files }: Verdict,
  testFiles: string[],
): Subject[] {
  const subject = (name: string, sha256: string, role: SubjectState['role']): Subject => ({
    name,
    digest: { sha256 },
    annotations: { role },
  });
  const sources = new Set(files.map(({ path }) => path));
  const tests = unique(testFiles)
    .filter((path) => !sources.has(path))
    .sort(compareText)
    .flatMap((path) => {
      const content = unsaved.get(path) ?? contentOf(root, path);
      return content ? subject(path, sha256Hex(content), 'test') : [];
    });
  return [...files.map(({ path, sha256 }) => subject(path, sha256, 'source')), ...tests];
}

export function compareSubjects(root: string, subjects: Subject[]): SubjectState[] {
  return subjects.map(({ name: path, digest, annotations: { role } }) => {
    const content = contentOf(root, path);
    if (!content) return { path, role, state: 'missing' };
    if (sha256Hex(content) === digest.sha256) return { path, role, state: 'unchanged' };
    return {
      path,
      role,
      state: withEachLineEnd(content).map(sha256Hex).includes(digest.sha256) ? 'line-ends-changed' : 'changed',
    };
  });
}

/** The sources that are here exactly as they were audited, by path, with their credentials masked. */
export function auditedSources(root: string, { files }: Verdict): Map<string, Source> {
  return new Map(
    files.flatMap(({ path, sha256, masked }) => {
      const content = contentOf(root, path);
      return content && sha256Hex(content) === sha256 ? [[path, maskedAt(new Source(path, content), masked)]] : [];
    }),
  );
}
