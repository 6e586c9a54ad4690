/** Which files a file names. Every language refers to a file by its stem, so this finds more than imports would, never fewer. */
import { posix } from 'node:path';
import { append } from '../support/collections.ts';

const WORD = /[\w-]+(\.(test|spec)\b)?/g;

/** A Ruby constant such as `LineItem` loads `line_item.rb`, so case and separators do not count. */
function wordsIn(text: string): string[] {
  return [...new Set(text.match(WORD))].map((word) => word.replace(/[_-]/g, '').toLowerCase());
}

/** The words by which code could refer to a file. */
function namesOf(path: string): string[] {
  const { name, dir } = posix.parse(path);
  const own = wordsIn(name).slice(0, 1);
  return /^(index|__init__)$/.test(name) ? [...own, ...wordsIn(posix.basename(dir))] : own;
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

  /** The `targets`, and those of the files that name them, however indirectly. */
  leadingTo(targets: string[], files: string[]): Set<string> {
    const namers = new Map<string, string[]>();
    for (const path of files) for (const other of this.namedBy(path)) append(namers, other, path);
    const found = new Set(targets);
    for (const path of found) for (const other of namers.get(path) ?? []) found.add(other);
    return found;
  }

  namedBy(path: string): string[] {
    const named = this.named.get(path) ?? wordsIn(this.read(path)).flatMap((word) => this.byName.get(word) ?? []);
    this.named.set(path, named);
    return named;
  }
}
