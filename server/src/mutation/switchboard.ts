/** Numbers the mutants and probes of the files that are tried together, and writes those files with their switches. */
import type { Site, Switch, Switches } from '../languages/language.ts';
import { FIRST_NUMBER } from '../languages/switches.ts';
import { contains, type Span, splice } from '../syntax/source.ts';
import type { Mutant, PlantedFile } from './plant.ts';

export class Switchboard {
  readonly files: PlantedFile[];
  readonly invalid = new Set<number>();
  /** The probes of the statements that are lasting by their text. */
  readonly lasting = new Set<number>();
  /** For each mutant's number, the probe of the statement that holds it, if that may be lasting. */
  readonly holders = new Map<number, number>();
  private readonly loadProbes: number[] = [];
  private readonly numbers = new Map<Mutant, number>();
  private readonly switches = new Map<PlantedFile, Switches>();
  private readonly written = new Map<string, Map<string, Buffer>>();
  /** The lowest number in use, and the first that is not. */
  readonly first: number;
  next: number;

  constructor(files: PlantedFile[], first = FIRST_NUMBER) {
    this.files = files;
    this.first = this.next = first;
    for (const file of files) this.switches.set(file, this.number(file));
  }

  /** Undefined for a mutant that has no switch. */
  numberOf(mutant: Mutant): number | undefined {
    return this.numbers.get(mutant);
  }

  switchesOf(file: PlantedFile): Switches {
    const switches = this.switches.get(file);
    if (!switches) throw new Error(`${file.source.path} is not on this switchboard.`);
    return switches;
  }

  /** The load probe of the file that holds a number. The harmless mutant, which is in all files, stands for itself. */
  loadProbeOf(number: number): number {
    return this.loadProbes.findLast((each) => each <= number) ?? number;
  }

  /** Each file's switched text, for a cell whose exchange folder is at this path. */
  switchedFiles(exchange: string): Map<string, Buffer> {
    const files = this.written.get(exchange) ?? new Map<string, Buffer>();
    this.written.set(exchange, files);
    if (files.size > 0) return files;
    for (const [{ source, language }, switches] of this.switches) {
      files.set(source.path, source.encode(language.cold.unchecked(language.switched(source, switches, exchange), source.path)));
    }
    const companions =
      this.files[0]?.language.companions?.(
        this.files.map(({ source }) => source),
        exchange,
      ) ?? [];
    for (const [path, text] of companions) files.set(path, Buffer.from(text));
    return files;
  }

  /** Takes out mutants that do not compile. */
  weedOut(numbers: number[]): void {
    for (const number of numbers) this.invalid.add(number);
    for (const { sites } of this.switches.values())
      for (const each of sites) each.arms = each.arms.filter(({ number }) => !this.invalid.has(number));
    this.written.clear();
  }

  private number({ source, outline, mutants, failingFakes, nonsenseFakes }: PlantedFile): Switches {
    const sites = new Map<string, Switch>();
    const switchAt = (site: Site): Switch => {
      const key = `${site.start} ${site.end} ${site.kind}`;
      const found = sites.get(key) ?? { site, arms: [] };
      sites.set(key, found);
      return found;
    };
    const loadProbe = this.next++;
    this.loadProbes.push(loadProbe);
    for (const site of outline.statements) {
      if (site.lasting) this.lasting.add(this.next);
      switchAt(site).probe = this.next++;
    }
    const acting = outline.statements.filter(({ lasting, receiver }) => lasting || receiver);
    const holderOf = (span: Span): number | undefined => {
      const holds = (each: Span): boolean => contains(each, span);
      const holder = acting.some(holds) ? outline.statements.findLast(holds) : undefined;
      return holder && switchAt(holder).probe;
    };
    for (const mutant of [...mutants, ...failingFakes, ...nonsenseFakes]) {
      const { site, arm, start, end, replacement } = mutant.fault;
      if (!site) continue;
      const text = arm ?? splice(source.slice(site), { start: start - site.start, end: end - site.start, replacement });
      this.numbers.set(mutant, this.next);
      const holder = holderOf(mutant.fault);
      if (holder !== undefined) this.holders.set(this.next, holder);
      switchAt(site).arms.push({ number: this.next++, text });
    }
    return { sites: [...sites.values()], loops: outline.loops, prologueEnd: outline.prologueEnd, loadProbe };
  }
}
