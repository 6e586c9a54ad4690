/** The standing of every audited file, kept true to the records and to the files. It knows no editor. */
import { dirname, join, posix } from 'node:path';
import type { Audit } from '../audit/audit.ts';
import { isInside } from '../jail/paths.ts';
import { CONFIG_FILE, readConfig } from '../project/config.ts';
import { stampOfPartialAudit, historyOf } from '../project/last-audit.ts';
import { isTestFile } from '../project/test-files.ts';
import type { VerifiedRecord } from '../record/record.ts';
import { attempt } from '../support/attempt.ts';
import { compareText, unique } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';
import { inheritProofs, finishedLayer } from './layer.ts';
import { storedFiles, type StoredAudit, partialAuditOf, MOST_RECORDS, recordAt, restore, store } from './memory.ts';
import { PresentFiles } from './present-files.ts';
import { isInPlace } from './since.ts';
import { Standing } from './standing.ts';

export class Workspace {
  /** Told of each standing that may have changed. */
  onChange: (standing: Standing) => void = () => undefined;
  private readonly standings = new Map<string, Standing>();
  private readonly records = new Map<string, Map<number, VerifiedRecord | undefined>>();

  private readonly partials = new Map<string, { stamp: number | undefined; audit: StoredAudit | undefined }>();

  /** The audits that every standing of their project has had the chance to take in. */
  private readonly offered = new WeakSet<StoredAudit>();
  private readonly files: PresentFiles;
  private storedBefore: ReturnType<typeof storedFiles> | undefined;

  /** `openText` gives a file's text where an editor holds it, by its real path. */
  constructor(openText: (file: string) => string | undefined = () => undefined) {
    this.files = new PresentFiles(openText);
  }

  /** The first time that a file is met, its audits are brought back. Its marks are worked out only by its `refresh`. */
  standingOf(root: string, path: string): Standing {
    const known = this.standings.get(join(root, path));
    if (known) return known;
    const standing = new Standing(root, path, () => ({
      read: (each) => this.read(root, each),
      dismissed: dismissalsFor(root, path),
    }));
    this.standings.set(join(root, path), standing);
    restore(standing, this.auditsOf(root));
    if (standing.layers.length > 0) this.onChange(standing);
    return standing;
  }

  /** By path. It takes in the records that have been made since it was last asked. */
  async auditedIn(root: string): Promise<Standing[]> {
    for (const { path } of this.stored.filter((each) => each.root === root)) this.standingOf(root, path);
    const records = this.auditsOf(root);
    const fresh = records.filter((record) => !this.offered.has(record));
    for (const record of fresh) this.offered.add(record);
    for (const path of unique(records.flatMap(({ verdict }) => verdict.files.map((file) => file.path)))) {
      const standing = this.standingOf(root, path);
      const [newest] = standing.layers;
      const isBeingAudited = newest !== undefined && !newest.verdict;
      if (fresh.length > 0 && !isBeingAudited) restore(standing, fresh);
      if (standing.layers[0] !== newest) this.onChange(standing);
    }
    const own = [...this.standings.values()].filter((each) => each.root === root && each.layers.length > 0);
    for (const standing of own) await standing.refresh();
    return own.filter(({ text }) => text !== '').sort((a, b) => compareText(a.path, b.path));
  }

  /** The projects in this folder that have had an audit. */
  rootsIn(folder: string): string[] {
    const audited = [...this.standings.values()].filter(({ layers }) => layers.length > 0);
    return unique([...this.stored, ...audited].map(({ root }) => root)).filter((root) => isInside(root, folder));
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

  /** The files that were audited before this workspace was opened. They are read when first asked for. */
  private get stored(): ReturnType<typeof storedFiles> {
    return (this.storedBefore ??= storedFiles());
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
    this.files.forget();
    for (const standing of this.standings.values()) standing.forget();
  }

  /** A file was edited, saved, made or deleted. */
  noteChange(file: string): void {
    this.files.forget(file);
    for (const standing of this.standings.values()) {
      if (!standing.restsOn(posix.relative(standing.root, file)) && posix.basename(file) !== CONFIG_FILE) continue;
      standing.forget();
      if (standing.layers.length > 0) this.onChange(standing);
    }
  }

  /** A file or a folder has moved within its project. Its marks go with it, as stale. */
  noteRename(from: string, to: string): void {
    for (const [file, old] of [...this.standings]) {
      const path = posix.relative(old.root, to + file.slice(from.length));
      if (!isInside(file, from) || old.layers.length === 0 || path.startsWith('../')) continue;
      const moved = this.standingOf(old.root, path);
      moved.layers = old.layers.filter(({ verdict }) => verdict);
      old.layers = [];
      for (const standing of [old, moved]) {
        standing.forget();
        this.onChange(standing);
      }
    }
  }

  keep({ root, files, verdict, read, subjects }: Audit): void {
    const tests =
      subjects?.filter(({ annotations }) => annotations.role === 'test').map(({ name }) => name) ??
      unique(verdict.tests.map(({ file }) => file)).filter(isTestFile);
    if (verdict.partial) this.partials.set(root, { stamp: stampOfPartialAudit(root), audit: undefined });
    for (const { source } of files) {
      const standing = this.standingOf(root, source.path);
      const layer = finishedLayer(source, verdict, tests, read);
      for (const older of standing.layers) inheritProofs(layer, older, (proof) => isInPlace(proof, read));
      standing.add(layer);
      store(standing);
      this.onChange(standing);
    }
  }

  read(root: string, path: string): Source | undefined {
    return this.files.read(root, path);
  }
}

function dismissalsFor(root: string, path: string): Map<string, string> {
  const { dismissed = [] } = attempt(() => readConfig(root, dirname(join(root, path)))) ?? {};
  return new Map(dismissed.map(({ id, reason }) => [id, reason]));
}
