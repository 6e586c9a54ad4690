/** The standing of every audited file, kept true to the records and to the files. It knows no editor. */
import { dirname, join, posix } from 'node:path';
import type { Audit } from '../audit/audit.ts';
import { CONFIG_FILE, readConfig } from '../project/config.ts';
import { fromDisk } from '../project/files.ts';
import { stampOfPartialAudit, historyOf } from '../project/last-audit.ts';
import { isTestFile } from '../project/test-files.ts';
import type { VerifiedRecord } from '../record/record.ts';
import { attempt } from '../support/attempt.ts';
import { compareText, unique } from '../support/collections.ts';
import { finishedLayer } from './layer.ts';
import { type StoredAudit, partialAuditOf, MOST_RECORDS, recordAt, restore, store } from './memory.ts';
import { Standing } from './standing.ts';

export class Workspace {
  /** Told of each standing that may have changed. */
  onChange: (standing: Standing) => void = () => undefined;
  private readonly standings = new Map<string, Standing>();
  private readonly records = new Map<string, Map<number, VerifiedRecord | undefined>>();

  private readonly partials = new Map<string, { stamp: number | undefined; audit: StoredAudit | undefined }>();

  /** `openText` gives a file's text where an editor holds it, by its real path. */
  constructor(private readonly openText: (file: string) => string | undefined = () => undefined) {}

  /** The first time that a file is met, its audits are brought back. */
  standingOf(root: string, path: string): Standing {
    const known = this.standings.get(join(root, path));
    if (known) return known;
    const standing = new Standing(root, path, () => ({
      textOf: (each) => this.textOf(root, each),
      dismissed: dismissalsFor(root, path),
    }));
    this.standings.set(join(root, path), standing);
    restore(standing, this.auditsOf(root));
    if (standing.layers.length > 0) this.onChange(standing);
    return standing;
  }

  /** By path. It takes in the records that have been made since it was last asked. */
  auditedIn(root: string): Standing[] {
    const before = new Set([...(this.records.get(root)?.values() ?? []), this.partials.get(root)?.audit]);
    const records = this.auditsOf(root);
    const fresh = records.filter((record) => !before.has(record));
    for (const path of unique(records.flatMap(({ verdict }) => verdict.files.map((file) => file.path)))) {
      const standing = this.standingOf(root, path);
      const [newest] = standing.layers;
      const isBeingAudited = newest !== undefined && !newest.verdict;
      if (fresh.length > 0 && !isBeingAudited) restore(standing, fresh);
      if (standing.layers[0] !== newest) this.onChange(standing);
    }
    const own = [...this.standings.values()].filter((each) => each.root === root && each.layers.length > 0 && each.text !== '');
    return own.sort((a, b) => compareText(a.path, b.path));
  }

  /** Oldest first. */
  recordsOf(root: string): VerifiedRecord[] {
    const known = this.records.get(root);
    const now = new Map(
      historyOf(root)
        .slice(-MOST_RECORDS)
        .map((sequence) => [sequence, known?.get(sequence) ?? recordAt(sequence)]),
    );
    this.records.set(root, now);
    return [...now.values()].filter((record) => record !== undefined);
  }

  /** Its records, and after them its last audit if that is partial. */
  private auditsOf(root: string): StoredAudit[] {
    const stamp = stampOfPartialAudit(root);
    if (this.partials.get(root)?.stamp !== stamp) this.partials.set(root, { stamp, audit: partialAuditOf(root) });
    const partial = this.partials.get(root)?.audit;
    return [...this.recordsOf(root), ...(partial ? [partial] : [])];
  }

  /** Any file may have changed. */
  forget(): void {
    for (const standing of this.standings.values()) standing.forget();
  }

  /** A file was edited, saved, made or deleted. */
  noteChange(file: string): void {
    for (const standing of this.standings.values()) {
      const path = posix.relative(standing.root, file);
      const isAbove =
        `${standing.path}/`.startsWith(`${path}/`) ||
        standing.layers.some(({ tests }) => [...tests.keys()].some((each) => each.startsWith(`${path}/`)));
      if (!isAbove && !standing.restsOn(path) && posix.basename(file) !== CONFIG_FILE) continue;
      standing.forget();
      if (standing.layers.length > 0) this.onChange(standing);
    }
  }

  keep({ root, files, verdict, read, subjects }: Audit): void {
    const tests =
      subjects?.filter(({ annotations }) => annotations.role === 'test').map(({ name }) => name) ??
      unique(verdict.tests.map(({ file }) => file)).filter(isTestFile);
    if (verdict.partial) this.partials.set(root, { stamp: stampOfPartialAudit(root), audit: undefined });
    for (const { source } of files) {
      const standing = this.standingOf(root, source.path);
      standing.add(finishedLayer(source, verdict, tests, read));
      store(standing);
      this.onChange(standing);
    }
  }

  textOf(root: string, path: string): string | undefined {
    return this.openText(join(root, path)) ?? attempt(() => fromDisk(root)(path)?.text);
  }
}

function dismissalsFor(root: string, path: string): Map<string, string> {
  const { dismissed = [] } = attempt(() => readConfig(root, dirname(join(root, path)))) ?? {};
  return new Map(dismissed.map(({ id, reason }) => [id, reason]));
}
