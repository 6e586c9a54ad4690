/**
 * The chain of the user's records, one numbered file each. Appending takes no lock, which a killed process could
 * leave behind: a record is written aside and linked to its number, and whoever loses that race signs again.
 */
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { userFolders } from '../project/user.ts';
import { sha256Hex } from '../support/hash.ts';
import { BadRecord } from '../verdict/refusal.ts';
import { type Envelope, textOf } from './envelope.ts';
import { createExclusively, TEMPORARY } from './files.ts';
import { readEnvelope } from './record.ts';

const ABANDONED_AFTER_MS = 3_600_000;

/** The newest record, kept beside the chain: nothing in the chain itself would miss its last link. */
const headSchema = z.object({ sequence: z.int().min(0), hash: z.string().nullable() });
export type Head = z.infer<typeof headSchema>;

export interface Link {
  sequence: number;
  previous: string | null;
}

export class Ledger {
  private readonly folder: string;

  constructor(folder = join(userFolders().state, 'ledger')) {
    this.folder = folder;
  }

  pathOf(sequence: number): string {
    return join(this.folder, `${String(sequence).padStart(8, '0')}.json`);
  }

  /** In order. */
  sequences(): number[] {
    return this.names()
      .filter((name) => /^\d{8}\.json$/.test(name))
      .map((name) => parseInt(name, 10))
      .sort((a, b) => a - b);
  }

  /** Undefined where it is missing or damaged. */
  head(): Head | undefined {
    try {
      return headSchema.parse(JSON.parse(readFileSync(this.headFile, 'utf8')));
    } catch {
      return undefined;
    }
  }

  /** `sign` is called again for each place that another process takes first. */
  append(sign: (link: Link) => Envelope): Link & { envelope: Envelope } {
    if (this.sequences().length === 0) createExclusively(this.headFile, JSON.stringify({ sequence: 0, hash: null }));
    this.sweep();
    for (;;) {
      const last = this.last();
      const link = { sequence: last.sequence + 1, previous: last.hash };
      const envelope = sign(link);
      if (!createExclusively(this.pathOf(link.sequence), textOf(envelope))) continue;
      this.advance({ sequence: link.sequence, hash: sha256Hex(Buffer.from(envelope.payload, 'base64')) });
      return { ...link, envelope };
    }
  }

  /** For adding what is not signed, such as a timestamp. */
  replace(sequence: number, envelope: Envelope): void {
    writeFileAtomic.sync(this.pathOf(sequence), textOf(envelope));
  }

  private get headFile(): string {
    return join(this.folder, 'head.json');
  }

  private names(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder) : [];
  }

  /** The head wins over the files, so that appending never covers up a removed or edited last record. */
  private last(): Head {
    const [head, sequence = 0] = [this.head(), this.sequences().at(-1)];
    if (head && head.sequence >= sequence) return head;
    try {
      return { sequence, hash: sha256Hex(Buffer.from(readEnvelope(this.pathOf(sequence)).payload, 'base64')) };
    } catch (error) {
      if (error instanceof BadRecord) return { sequence, hash: null };
      throw error;
    }
  }

  private advance(head: Head): void {
    try {
      if ((this.head()?.sequence ?? 0) < head.sequence) writeFileAtomic.sync(this.headFile, JSON.stringify(head));
    } catch {
      // The record is in place, and a head that lags behind is still true.
    }
  }

  /** Removes what killed processes left. */
  private sweep(): void {
    for (const name of this.names().filter((each) => each.startsWith(TEMPORARY) || /\.json\.\d+$/.test(each))) {
      const path = join(this.folder, name);
      if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > ABANDONED_AFTER_MS)
        rmSync(path, { force: true });
    }
  }
}
