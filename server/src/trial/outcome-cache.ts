/**
 * Reuses what one group of tests did to one mutant, while nothing that the group could load has changed. That is the
 * whole project, less those audited files and other test files that it neither loads nor names, even indirectly.
 * An edit to any code of a loaded file counts: under a mutant, a test may run code that it otherwise does not.
 * An edit to an audited file's plain comments does not.
 */
import { posix } from 'node:path';
import type * as z from 'zod';
import type { Step } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { withoutPlainComments } from '../mutation/code-text.ts';
import type { PlantedFile } from '../mutation/plant.ts';
import { CONFIG_FILE } from '../project/config.ts';
import type { Fingerprint } from '../project/fingerprint.ts';
import { Mentions } from '../project/mentions.ts';
import type { Notebook, Store } from '../project/store.ts';
import type { SwitchedProject } from '../runner/build.ts';
import type { Group } from '../runner/protocol.ts';
import { onceFor } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import type { GroupProfile } from './profile.ts';

/** Where each mutant's answers came from, by its id. One run makes it `run`. */
export type Sources = Map<string, 'cache' | 'run'>;

export interface GroupNotebooks {
  /** Whether a group loads any audited file. If it does not, no edit to one can change that. */
  ofLoads(group: Group): Notebook;
  ofOutcomes(group: GroupProfile): Notebook;
}

const codeHashOf = onceFor((file: PlantedFile) => digestOf(withoutPlainComments(file)));

export class OutcomeCache {
  /** `surroundings` stands for the toolchain, the grants and Corral itself. */
  constructor(
    private readonly store: Store,
    private readonly prints: Fingerprint,
    private readonly surroundings: string,
    private readonly sources: Sources,
  ) {}

  ofGroups(step: Step, groups: Group[], { board, jail }: SwitchedProject): GroupNotebooks {
    const { files, rest } = this.prints;
    const optional = new Set([
      ...board.files.map(({ source }) => source.path),
      ...groups.flatMap(({ path = '' }) => (files.has(path) ? path : [])),
    ]);
    const common = [...files].filter(([path]) => !optional.has(path) && posix.basename(path) !== CONFIG_FILE);
    const mentions = new Mentions(optional, (path) => (files.has(path) ? jail.read(path).toString('latin1') : ''));
    const namedByAll = common.filter(([path]) => languageOf(path)).flatMap(([path]) => mentions.namedBy(path));
    const shared = digestOf(rest, common);
    const audited = board.files.map(({ source }) => source.path);
    const hashesOf = (paths: string[]): [string, unknown][] =>
      mentions
        .closure([...paths, ...namedByAll])
        .sort()
        .map((each) => [each, files.get(each)]);
    return {
      ofLoads: ({ name, path = '' }) =>
        this.store.notebook(
          this.surroundings,
          step,
          name,
          shared,
          audited,
          hashesOf([path]).filter(([each]) => !audited.includes(each)),
        ),
      ofOutcomes: ({ name, path = '', reach, setAside }): Notebook => {
        const loaded = board.files.filter((file) => reach.has(board.loadProbeOf(file)) || board.isPlain(file));
        const code = new Map(loaded.map((file) => [file.source.path, codeHashOf(file)]));
        const hashes = hashesOf([...code.keys(), path]).map(([each, hash]) => [each, code.get(each) ?? hash]);
        return this.store.notebook(
          this.surroundings,
          step,
          name,
          shared,
          hashes,
          setAside.map(({ id }) => id),
        );
      },
    };
  }

  /** A plain command may read any file. */
  ofCommand(step: Step): Notebook {
    return this.store.notebook(this.surroundings, step, this.prints.rest, [...this.prints.files]);
  }

  noteSource(mutant: string, source: 'cache' | 'run'): void {
    if (source === 'run' || !this.sources.has(mutant)) this.sources.set(mutant, source);
  }
}

/** An answer that does not fit the schema is not kept. */
export async function storedOr<Value>(
  notebook: Notebook | undefined,
  question: unknown,
  schema: z.ZodType<Value>,
  ask: () => Promise<Value>,
): Promise<Value> {
  const key = JSON.stringify(question);
  const known = notebook?.get(key, schema);
  if (known !== undefined) return known;
  const answer = await ask();
  if (schema.safeParse(answer).success) notebook?.set(key, answer);
  return answer;
}
