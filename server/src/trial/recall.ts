/**
 * Reuses what one unit of tests did to one mutant, while nothing that the unit could load has changed. That is the
 * whole project, less those audited files and other test files that it neither loads nor names, even indirectly.
 * An edit anywhere in a loaded file counts: under a mutant, a test may run code that it otherwise does not.
 */
import { posix } from 'node:path';
import type * as z from 'zod';
import type { Step } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { CONFIG_FILE } from '../project/config.ts';
import type { Fingerprint } from '../project/fingerprint.ts';
import type { Notebook, Store } from '../project/store.ts';
import { digestOf } from '../support/hash.ts';
import { append } from '../support/collections.ts';
import type { Bench } from './bench.ts';
import type { Unit } from './unit.ts';

const WORD = /[\w-]+(\.(test|spec)\b)?/g;
const fileOfUnit = (name: string): string => name.replace(/ \[.*\]$/, '');

/** The words by which code could refer to a file. */
function namesOf(path: string): string[] {
  const { name, dir } = posix.parse(path);
  const own = name.match(WORD)?.slice(0, 1) ?? [];
  return /^(index|__init__)$/.test(name) ? [...own, posix.basename(dir)] : own;
}

/** The files that some units may not depend on, and which of them each file names. */
class Mentions {
  readonly byAll: string[];
  private readonly byName = new Map<string, string[]>();
  private readonly named = new Map<string, string[]>();

  constructor(
    readonly optional: Set<string>,
    all: string[],
    private readonly read: (path: string) => string,
  ) {
    for (const path of optional) for (const name of namesOf(path)) append(this.byName, name, path);
    this.byAll = all.filter((path) => !optional.has(path) && languageOf(path)).flatMap((path) => this.namedBy(path));
  }

  closure(start: string[]): string[] {
    const found = new Set([...start, ...this.byAll]);
    for (const path of found) for (const other of this.namedBy(path)) found.add(other);
    return [...found].sort();
  }

  private namedBy(path: string): string[] {
    const named =
      this.named.get(path) ?? [...new Set(this.read(path).match(WORD))].flatMap((word) => this.byName.get(word) ?? []);
    this.named.set(path, named);
    return named;
  }
}

export interface Question<Value> {
  /** The id of the mutant whose outcome hangs on it, and what else tells it from other questions. */
  mutant: string | undefined;
  detail: unknown;
  schema: z.ZodType<Value>;
  /** An answer that does not fit the schema is not kept. */
  ask(): Promise<Value>;
}

export class Recall {
  private readonly notebooks = new Map<Unit, Notebook>();
  private readonly mentions = new Map<Step, { mentions: Mentions; shared: string }>();

  /** `surroundings` stands for the toolchain, the grants and Corral itself. `sources` learns where each mutant's answers came from. */
  constructor(
    private readonly store: Store,
    private readonly prints: Fingerprint,
    private readonly surroundings: string,
    private readonly sources: Map<string, 'cache' | 'run'>,
  ) {}

  /** Called once the unit is measured. */
  open(unit: Unit, step: Step, unitNames: string[], { board, jail }: Bench): void {
    const { files, rest } = this.prints;
    let known = this.mentions.get(step);
    if (!known) {
      const optional = new Set([
        ...board.files.map(({ source }) => source.path),
        ...unitNames.map(fileOfUnit).filter((path) => files.has(path)),
      ]);
      const shared = digestOf(
        rest,
        [...files].filter(([path]) => !optional.has(path) && posix.basename(path) !== CONFIG_FILE),
      );
      known = {
        shared,
        mentions: new Mentions(optional, [...files.keys()], (path) =>
          files.has(path) ? jail.read(path).toString('latin1') : '',
        ),
      };
      this.mentions.set(step, known);
    }
    const loaded = board.files
      .filter((file) => unit.reach.has(board.switchesOf(file).loadProbe))
      .map(({ source }) => source.path);
    const own = known.mentions.closure([...loaded, fileOfUnit(unit.name)]).map((path) => [path, files.get(path)]);
    this.notebooks.set(
      unit,
      this.store.notebook(this.surroundings, step, unit.name, known.shared, own, [...unit.setAside.keys()]),
    );
  }

  /** A unit with a flaky test keeps nothing: a later audit might not see it flake. */
  async inUnit<Value>(unit: Unit, question: Question<Value>): Promise<Value> {
    const notebook = this.notebooks.get(unit);
    if (unit.flaky.size > 0) notebook?.discard();
    const answer = await this.answer(notebook, question);
    if (unit.flaky.size > 0) notebook?.discard();
    return answer;
  }

  /** A plain command may read any file. */
  ofCommand(step: Step): Notebook {
    return this.store.notebook(this.surroundings, step, this.prints.rest, [...this.prints.files]);
  }

  async answer<Value>(notebook: Notebook | undefined, { mutant, detail, schema, ask }: Question<Value>): Promise<Value> {
    const key = JSON.stringify([mutant, detail]);
    const known = notebook?.get(key, schema);
    if (mutant && (known === undefined || !this.sources.has(mutant)))
      this.sources.set(mutant, known === undefined ? 'run' : 'cache');
    if (known !== undefined) return known;
    const answer = await ask();
    if (schema.safeParse(answer).success) notebook?.set(key, answer);
    return answer;
  }
}
