/** Gathers, from the baseline, the code whose survivors only the project's own command can confirm. */
import { posix } from 'node:path';
import { escapePattern } from '../languages/patterns.ts';
import { functionAt, type PlantedFile } from '../mutation/plant.ts';
import type { Ready } from '../runner/protocol.ts';
import type { Report, Worker } from '../runner/worker.ts';
import { groupBy, unique } from '../support/collections.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { TrialContext } from './context.ts';
import { orderFor } from './orders.ts';
import type { GroupProfile } from './profile.ts';

export class BlindSpots {
  /** What a runner reaches as it ends, as in a global teardown, belongs to no group. */
  readonly reachedAtEnd = new Set<number>();
  /** A child that the runner started before any mutant was on never learns of one. */
  private readonly inEarlyChildren = new Set<number>();
  /** Switched text says nothing of what a test that reads it would make of the splice. */
  private readonly read = { switches: new Set<number>(), files: new Set<string>() };
  /** Files that a test may reach though it could not be traced. */
  private readonly untraced = new Set<PlantedFile>();
  private hasTracedTheEnd = false;

  constructor(
    private readonly context: TrialContext,
    private readonly ready: Ready,
  ) {}

  async note(group: GroupProfile, report: Report, worker: Worker): Promise<void> {
    const { board, language } = this.context;
    const { abilities, startup } = this.ready;
    for (const number of report.readSwitches) this.read.switches.add(number);
    for (const path of [...report.readFiles, ...this.sourcesNamedBy(group)]) this.read.files.add(path);
    if (startup.length > 0) for (const number of report.elsewhere) this.inEarlyChildren.add(number);

    const unrun = group.setAside.filter(({ why }) => why === 'runner');
    for (const file of unrun.length > 0 ? board.files : [])
      if (group.reach.has(board.loadProbeOf(file)) || unrun.some(({ id }) => id.name === '')) this.untraced.add(file);

    if (!abilities.restarts || !group.hasEndHooks || group.reach.size === 0 || this.hasTracedTheEnd) return;
    this.hasTracedTheEnd = true;
    const { atEnd, stray } = await worker.run(orderFor(group, language, { rung: 'clean', mutants: [], trace: true }));
    for (const number of atEnd) this.reachedAtEnd.add(number);
    if (stray !== undefined) for (const file of board.files) this.untraced.add(file);
  }

  /** Whether the group might add a blind spot, or hangs on the audited files' very text. If so, its baseline is taken in every audit. */
  mayArise(group: GroupProfile, { readFiles, readSwitches, elsewhere }: Report): boolean {
    const { board } = this.context;
    const { abilities, startup } = this.ready;
    // The lines of tests that stand in an audited file move with its comments.
    const read = new Set([...readFiles, ...this.sourcesNamedBy(group), ...[...group.tests.values()].map(({ id }) => id.file)]);
    const hangsOnText = readSwitches.length > 0 || board.files.some(({ source }) => read.has(source.path));
    const hasEarlyChild = startup.length > 0 && elsewhere.length > 0;
    const actsAtEnd = abilities.restarts && group.hasEndHooks && group.reach.size > 0;
    return board.plain.length > 0 || hangsOnText || hasEarlyChild || actsAtEnd;
  }

  hides(file: PlantedFile, number: number): boolean {
    const { reachedAtEnd, inEarlyChildren, read, untraced } = this;
    const own = [number, ...(this.context.board.gates.get(number) ?? [])];
    const isIn = (numbers: Set<number>): boolean => own.some((each) => numbers.has(each));
    const isRead = isIn(read.switches) || read.files.has(file.source.path);
    return isIn(reachedAtEnd) || isIn(inEarlyChildren) || untraced.has(file) || (isRead && !this.context.ignoresText);
  }

  mayLoad(file: PlantedFile): boolean {
    return this.untraced.has(file) || this.context.board.isPlain(file);
  }

  tracesAll(file: PlantedFile): boolean {
    return !this.untraced.has(file);
  }

  notes(): Reason[] {
    const { board } = this.context;
    const read = board.files.flatMap((file) => {
      const { path } = file.source;
      if (this.read.files.has(path)) return path;
      const mutants = file.mutants.filter((mutant) => this.read.switches.has(board.numberOf(mutant) ?? 0));
      return mutants.map(({ fault }) => `\`${functionAt(file.outline.functions, fault)?.name ?? path}\``);
    });
    if (read.length === 0) return [];
    const cause = `The tests read the text of ${unique(read).join(', ')}`;
    return this.context.ignoresText
      ? [{ code: 'reads-text', message: `${cause}. That closes no gap: a test has to run the code.` }]
      : [{ code: 'stepped-down', message: `${cause}, so the faults that they miss there were tried again the slow way.` }];
  }

  private sourcesNamedBy({ tests }: GroupProfile): string[] {
    const { board, declarations, language } = this.context;
    const texts = unique([...tests.values()].map(({ id }) => id.file)).map((path) => declarations.sourceOf(path)?.text ?? '');
    const signOf = (path: string): RegExp | undefined => language.readsFile?.(escapePattern(posix.basename(path)));
    const bySign = groupBy(
      board.files.map(({ source }) => source.path),
      (path) => signOf(path)?.source,
    );
    return [...bySign.values()].flatMap((paths) => {
      const sign = signOf(paths[0] ?? '');
      return sign && texts.some((text) => sign.test(text)) ? paths : [];
    });
  }
}
