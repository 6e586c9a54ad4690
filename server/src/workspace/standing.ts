/** What holds now of one source file: its audits, and the checks and edits since. */
import { isInside } from '../jail/paths.ts';
import type { ReadFile } from '../project/files.ts';
import { Source } from '../syntax/source.ts';
import type { Result } from '../verdict/verdict.ts';
import type { Finding, Layer } from './layer.ts';
import { place, type Placed } from './marks.ts';
import type { Checked, Present } from './since.ts';

export class Standing {
  /** Newest first. */
  layers: Layer[] = [];
  /** By the id of their mutant. */
  readonly checks = new Map<string, Checked>();
  /** These two are as of the last `refresh`. */
  text = '';
  placed: Placed = { functions: [], marks: [], unrunLines: [], changedFiles: [] };
  /** Why the audit of an edit gave no verdict, and the text that it met. */
  failure: { cause: string; text: string } | undefined;

  private working: Promise<void> | undefined;
  private lastWork: Promise<unknown> = Promise.resolve();
  private readonly filesRead = new Set<string>();

  constructor(
    readonly root: string,
    readonly path: string,
    private readonly present: () => Omit<Present, 'checks'>,
  ) {}

  /** Whether an edit to its code, or to code that it rests on, calls for another audit. */
  get isOutdated(): boolean {
    const { functions, marks } = this.placed;
    return functions.some(({ isEdited }) => isEdited) || marks.some(({ editedCode }) => editedCode !== undefined);
  }

  get isWhole(): boolean {
    return this.layers.some(({ isWhole }) => isWhole);
  }

  /** Works out what holds, unless nothing has changed since it last did. */
  async refresh(): Promise<this> {
    this.working ??= this.lastWork.then(() => this.workOut());
    this.lastWork = this.working.catch(() => undefined);
    await this.working;
    return this;
  }

  /** Whether this file, or one in this folder, has a part in what holds. */
  restsOn(path: string): boolean {
    return this.filesRead.has(path) || [...this.filesRead].some((each) => isInside(each, path));
  }

  /** Something that it is worked out from has changed. */
  forget(): void {
    this.working = undefined;
  }

  /** Lets go of the layers that newer, finished ones hide. */
  add(layer: Layer): void {
    if (layer.isCancelled && this.gainsNothingFrom(layer)) return this.dropUnfinished();
    const functions = new Set<string | null>();
    const mutants = new Set<string>();
    const kept: Layer[] = [];
    for (const each of [layer, ...this.layers.filter(({ verdict }) => verdict)]) {
      const whole = each.functions.filter(({ isPart }) => !isPart).map(({ name }) => name);
      const hasOwnMutant = [...each.mutants.values()].some((own) => !functions.has(own.function) && !mutants.has(own.id));
      if (each === layer || each.isWhole || hasOwnMutant || whole.some((name) => !functions.has(name))) kept.push(each);
      if (!each.verdict) continue;
      if (each.isWhole) break;
      for (const name of whole) functions.add(name);
      for (const id of each.mutants.keys()) mutants.add(id);
    }
    this.layers = kept;
    if (layer.verdict) for (const id of layer.mutants.keys()) this.checks.delete(id);
    this.failure = undefined;
    this.forget();
  }

  /** An audit has ended. If it gave no verdict, what it had shown goes. */
  dropUnfinished(): void {
    this.layers = this.layers.filter(({ verdict }) => verdict);
    this.forget();
  }

  /** For the audit that is running. */
  update(id: string, change: Partial<Finding> | Result): void {
    const [layer] = this.layers;
    layer?.mutants.set(id, { ...layer.mutants.get(id), ...change } as Finding);
    this.forget();
  }

  /** A partial audit adds nothing if it found nothing here, or if a whole one says more of the same text. */
  private gainsNothingFrom({ source, mutants }: Layer): boolean {
    const isOutdone = this.layers.some(
      (each) => each.verdict && !each.isCancelled && each.isWhole && each.source.text === source.text,
    );
    return isOutdone || [...mutants.values()].every(({ outcome }) => !outcome);
  }

  private async workOut(): Promise<void> {
    const { read: readNow, dismissed } = this.present();
    // A file may be edited while this waits for a parser, and all of it must see one text.
    const seen = new Map<string, Source | undefined>();
    const read: ReadFile = (path) => {
      this.filesRead.add(path);
      if (!seen.has(path)) seen.set(path, readNow(path));
      return seen.get(path);
    };
    this.placed = await place([...this.layers], this.path, { read, dismissed, checks: new Map(this.checks) });
    this.text = read(this.path)?.text ?? '';
  }
}
