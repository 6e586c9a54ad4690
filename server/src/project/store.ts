/** The cache on disk: notebooks of checksummed lines, each named by all that its entries depend on. One that fails only makes an audit slower. */
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { attempt } from '../support/attempt.ts';
import { digestOf } from '../support/hash.ts';
import { userFolders } from './user.ts';

const MAX_CACHE_BYTES = 256 * 2 ** 20;

export class Notebook {
  private readonly file: string;
  private readonly name: string;
  private readonly entries = new Map<string, unknown>();
  private isDiscarded = false;

  constructor(folder: string, name: string) {
    this.file = join(folder, name);
    this.name = name;
    for (const line of attempt(() => readFileSync(this.file, 'utf8'))?.split('\n') ?? []) {
      const text = line.slice(line.indexOf(' ') + 1);
      if (line === this.sealed(text)) this.entries.set(...(JSON.parse(text) as [string, unknown]));
    }
    if (this.entries.size === 0) attempt(() => rmSync(this.file, { force: true, recursive: true }));
    else attempt(() => utimesSync(this.file, new Date(), new Date()));
  }

  /** The value as it was stored, if it fits the schema. */
  get<Value>(key: string, schema: z.ZodType<Value>): Value | undefined {
    const value = this.entries.get(key);
    return value !== undefined && schema.safeParse(value).success ? (value as Value) : undefined;
  }

  /** Written at once, so that an interrupted audit keeps what it learnt. The leading break ends a line that a crash cut short. */
  set(key: string, value: unknown): void {
    if (this.isDiscarded || isDeepStrictEqual(this.entries.get(key), value)) return;
    // An entry that was read is out of date now. This one is not kept in its place, since it is for later audits.
    this.entries.delete(key);
    attempt(() => appendFileSync(this.file, `\n${this.sealed(JSON.stringify([key, value]))}`, { mode: 0o600 }));
  }

  discard(): void {
    this.isDiscarded = true;
    this.entries.clear();
    attempt(() => rmSync(this.file, { force: true }));
  }

  private sealed(text: string): string {
    return `${digestOf(this.name, text).slice(0, 16)} ${text}`;
  }
}

export class Store {
  private readonly folder = join(userFolders().cache, 'outcomes');
  private readonly opened = new Map<string, Notebook>();

  notebook(...dependencies: unknown[]): Notebook {
    attempt(() => mkdirSync(this.folder, { recursive: true, mode: 0o700 }));
    const name = digestOf(dependencies);
    const notebook = this.opened.get(name) ?? new Notebook(this.folder, name);
    this.opened.set(name, notebook);
    return notebook;
  }

  discardOpened(): void {
    for (const notebook of this.opened.values()) notebook.discard();
  }

  /** Drops the notebooks that were used longest ago. */
  prune(mostBytes = MAX_CACHE_BYTES): void {
    attempt(() => {
      const files = readdirSync(this.folder).map((name) => ({ name, stats: statSync(join(this.folder, name)) }));
      let total = 0;
      for (const { name, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs))
        if ((total += Math.max(stats.size, stats.blksize)) > mostBytes) rmSync(join(this.folder, name), { recursive: true });
    });
  }
}
