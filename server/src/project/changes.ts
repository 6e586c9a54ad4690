/** How the files as they stand, saved or not, differ from those of the merge base with a ref. */
import { extname } from 'node:path';
import { diffArrays } from 'diff';
import { linesOf } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { fromDisk } from './files.ts';
import { git, mergeBaseWith, textAt } from './git.ts';
import type { Project } from './project.ts';

const LEAST_LIKENESS = 0.5;
const LONGEST_DIFF_MS = 2000;

export interface FileChange {
  /** Its path now and at the base. A new file lacks the second, and a deleted one the first. */
  path: string | undefined;
  was: string | undefined;
}

export interface ChangedLines {
  /** The numbers of the lines that are new or changed, and at the base those of the lines that are gone or changed. */
  added: Set<number>;
  removed: Set<number>;
  /** The text of both. */
  texts: string[];
}

const linesIn = (source: Source | undefined): string[] => (source ? linesOf(source.text) : []);
const filledLinesIn = (source: Source | undefined): Set<string> => new Set(linesIn(source).filter((line) => line.trim()));

export class Changes {
  private readonly earlier = new Map<string, Promise<Source | undefined>>();

  private constructor(
    private readonly project: Project,
    readonly base: string,
    readonly files: FileChange[],
  ) {}

  static async since(ref: string, project: Project): Promise<Changes> {
    const { root, unsaved } = project;
    const base = await mergeBaseWith(root, ref);
    const [diff, others] = await Promise.all([
      git(root, 'diff', '--name-status', '--find-renames', '--no-ext-diff', '-z', base, '--'),
      git(root, 'ls-files', '--others', '--exclude-standard', '-z'),
    ]);
    if (!diff.ok || !others.ok) throw new UsageError(`git cannot compare with ${ref}: ${diff.complaint || others.complaint}`);
    const files = [...diff.stdout.matchAll(/R\d*\0([^\0]+)\0([^\0]+)\0|([A-Z])\0([^\0]+)\0/g)].map(
      ([, from, to, status, path]): FileChange =>
        status ? { path: status === 'D' ? undefined : path, was: status === 'A' ? undefined : path } : { path: to, was: from },
    );
    files.push(
      ...others.stdout
        .split('\0')
        .filter(Boolean)
        .map((path) => ({ path, was: undefined })),
    );
    for (const path of unsaved.keys()) if (!files.some((each) => each.path === path)) files.push({ path, was: path });
    const changes = new Changes(project, base, files);
    await changes.followUnstagedRenames();
    return changes;
  }

  before(path: string | undefined): Promise<Source | undefined> {
    if (path === undefined) return Promise.resolve(undefined);
    const source =
      this.earlier.get(path) ?? textAt(this.project.root, this.base, path).then((bytes) => bytes && new Source(path, bytes));
    this.earlier.set(path, source);
    return source;
  }

  now(path: string | undefined): Source | undefined {
    const { root, unsaved } = this.project;
    return path === undefined ? undefined : fromDisk(root, unsaved)(path);
  }

  /** Line ends make no difference. */
  async lines({ path, was }: FileChange): Promise<ChangedLines> {
    const [before, now] = [linesIn(await this.before(was)), linesIn(this.now(path))];
    const parts = diffArrays(before, now, { timeout: LONGEST_DIFF_MS }) ?? [{ value: now, added: true, removed: false }];
    const numbersOf = (side: 'added' | 'removed', other: 'added' | 'removed'): Set<number> => {
      const isOwn = parts.filter((part) => !part[other]).flatMap((part) => part.value.map(() => part[side]));
      return new Set(isOwn.flatMap((own, index) => (own ? index + 1 : [])));
    };
    return {
      added: numbersOf('added', 'removed'),
      removed: numbersOf('removed', 'added'),
      texts: parts.filter((part) => part.added || part.removed).flatMap(({ value }) => value),
    };
  }

  /** git sees a rename only once it is staged. */
  private async followUnstagedRenames(): Promise<void> {
    const code = new Set(this.project.files);
    for (const gone of this.files.filter(({ path }) => path === undefined)) {
      const candidates = this.files.filter(
        ({ path = '', was }) => !was && code.has(path) && extname(path) === extname(gone.was ?? ''),
      );
      const before = candidates.length > 0 ? await this.before(gone.was) : undefined;
      const old = filledLinesIn(before);
      const likeness = ({ path }: FileChange): number => {
        const lines = filledLinesIn(this.now(path));
        return [...lines].filter((line) => old.has(line)).length / Math.max(lines.size, old.size, 1);
      };
      const [best] = candidates.map((each) => ({ each, score: likeness(each) })).sort((a, b) => b.score - a.score);
      if (!best || best.score < LEAST_LIKENESS) continue;
      best.each.was = gone.was;
      this.files.splice(this.files.indexOf(gone), 1);
    }
  }
}
