/** Which files a file names. Every language refers to a file by its stem, so this finds more than imports would, never fewer. */
import { posix } from 'node:path';
import { append } from '../support/collections.ts';

const WORD = /[\w-]+(\.(test|spec)\b)?/g;

/** The words by which code could refer to a file. */
function namesOf(path: string): string[] {
  const { name, dir } = posix.parse(path);
  const own = name.match(WORD)?.slice(0, 1) ?? [];
  return /^(index|__init__)$/.test(name) ? [...own, posix.basename(dir)] : own;
}

export class Mentions {
  private readonly byName = new Map<string, string[]>();
  private readonly named = new Map<string, string[]>();

  /** Only the `candidates` are looked for. */
  constructor(
    candidates: Iterable<string>,
    private readonly read: (path: string) => string,
  ) {
    for (const path of candidates) for (const name of namesOf(path)) append(this.byName, name, path);
  }

  /** These files and those that they name, however indirectly, nearest first. */
  closure(start: string[], most = Infinity): string[] {
    const found = new Set(start);
    for (const path of found) if (found.size < most) for (const other of this.namedBy(path)) found.add(other);
    return [...found];
  }

  namedBy(path: string): string[] {
    const named =
      this.named.get(path) ?? [...new Set(this.read(path).match(WORD))].flatMap((word) => this.byName.get(word) ?? []);
    this.named.set(path, named);
    return named;
  }
}
