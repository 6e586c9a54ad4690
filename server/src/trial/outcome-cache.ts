/**
 * Names the notebooks of the cache by what their entries rest on. For a group of tests that is the whole project, less those
 * audited files and other test files that it neither loads nor names, and less the functions of those that it loads.
 * `group-memory.ts` sees to the functions.
 */
import { posix } from 'node:path';
import type * as z from 'zod';
import type { Step } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { Switchboard } from '../mutation/switchboard.ts';
import { CONFIG_FILE } from '../project/config.ts';
import type { Fingerprint } from '../project/fingerprint.ts';
import { Mentions } from '../project/mentions.ts';
import type { Notebook, Store } from '../project/store.ts';
import type { SwitchedProject } from '../runner/build.ts';
import type { Group } from '../runner/protocol.ts';
import { onceFor } from '../support/collections.ts';
import { digestOf } from '../support/hash.ts';
import { type TestId, testIdSchema } from '../verdict/test-id.ts';
import { Functions } from './basis.ts';
import { GroupMemory } from './group-memory.ts';
import type { GroupProfile, Part } from './profile.ts';

/** Where each mutant's answers came from, by its id. One run makes it `run`. */
export type Sources = Map<string, 'cache' | 'run'>;

export interface StepMemory {
  /** For the profile of a group that loads no audited file. No edit to one can change that. */
  ofLoads(part: Part): Notebook;
  /** For a group's profile, which rests on all of the audited files but their layout and comments. */
  ofBaseline(part: Part): Notebook;
  ofGroup(group: GroupProfile): GroupMemory;
  /** It only chooses an order, so it outlasts any edit. */
  lastKillerOf(mutant: Mutant): TestId | undefined;
}

const functionsOn = onceFor((board: Switchboard) => Functions.on(board));

export class OutcomeCache {
  /** `surroundings` stands for the toolchain, the grants and Corral itself. */
  constructor(
    private readonly store: Store,
    private readonly prints: Fingerprint,
    private readonly surroundings: string,
    private readonly sources: Sources,
  ) {}

  async ofStep(step: Step, groups: Group[], { board, jail }: SwitchedProject): Promise<StepMemory> {
    const functions = await functionsOn(board);
    const killers = this.store.notebook('killers', jail.root, step.folder);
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
    const unaudited = (paths: string[]): unknown => hashesOf(paths).filter(([each]) => !audited.includes(each));
    const switched = digestOf(
      board.files.map((file) => functions.topLevelOf(file)),
      functions.digestOf(functions.allOf(board.files)),
      board.numbering(),
    );
    const keyOf = ({ name, files }: Part): unknown[] => [this.surroundings, step, name, files, shared, audited];
    const ofBaseline = (part: Part): Notebook =>
      this.store.notebook(keyOf(part), unaudited([part.path ?? '', ...audited]), switched);
    return {
      ofLoads: (part) => this.store.notebook(keyOf(part), unaudited([part.path ?? ''])),
      ofBaseline,
      ofGroup: (group): GroupMemory => {
        const { name, path = '', reach, setAside } = group;
        const loaded = board.files.filter((file) => reach.has(board.loadProbeOf(file)) || board.isPlain(file));
        // An audited file that holds its own tests counts whole.
        const holdsTests = new Set([...group.tests.values()].map(({ id }) => id.file));
        const topLevels = new Map(loaded.map((file) => [file.source.path, functions.topLevelOf(file)]));
        const hashes = hashesOf([...topLevels.keys(), path]).map(([each, hash]) => [
          each,
          holdsTests.has(each) ? hash : (topLevels.get(each) ?? hash),
        ]);
        const key = [this.surroundings, step, name, group.files, shared, hashes, setAside.map(({ id }) => id)];
        const code = functions.digestOf(functions.allOf(loaded));
        const notebooks = {
          standings: this.store.notebook(key),
          others: this.store.notebook(key, code),
          profile: ofBaseline(group),
          killers,
        };
        return new GroupMemory(group, functions, code, notebooks);
      },
      lastKillerOf: ({ id }) => killers.get(id, testIdSchema),
    };
  }

  /** For answers that rest on the whole project, but for the layout and the comments of the audited files. */
  async ofCode(board: Switchboard): Promise<Notebook> {
    const functions = await functionsOn(board);
    const topLevels = new Map(board.files.map((file) => [file.source.path, functions.topLevelOf(file)]));
    const hashes = [...this.prints.files].map(([path, hash]) => [path, topLevels.get(path) ?? hash]);
    return this.store.notebook(this.surroundings, this.prints.rest, hashes, functions.digestOf(functions.allOf(board.files)));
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
