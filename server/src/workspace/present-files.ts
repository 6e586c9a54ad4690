/** Reads files as they stand, in the editor or else on disk. An unchanged file gives the same object, so that work on it can be kept. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fromDisk } from '../project/files.ts';
import { attempt } from '../support/attempt.ts';
import { Source } from '../syntax/source.ts';

export class PresentFiles {
  private readonly known = new Map<string, { stamp: string; open: string | undefined; source: Source | undefined }>();

  /** `openText` gives a file's text where an editor holds it, by its real path. */
  constructor(private readonly openText: (file: string) => string | undefined) {}

  read(root: string, path: string): Source | undefined {
    const file = join(root, path);
    const open = this.openText(file);
    const stats = attempt(() => statSync(file, { bigint: true }));
    const stamp = `${root} ${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`;
    const known = this.known.get(file);
    if (known?.stamp === stamp && known.open === open) return known.source;
    const saved = attempt(() => fromDisk(root)(path));
    const source = open === undefined || open === saved?.text ? saved : new Source(path, Buffer.from(open));
    this.known.set(file, { stamp, open, source });
    return source;
  }

  /** A file system may give two quick writes the same time. */
  forget(file?: string): void {
    if (file === undefined) this.known.clear();
    else this.known.delete(file);
  }
}
