/** Numbers the mutants and probes of the files that are tried together, and writes those files with their switches. */
import type { FunctionOutline, Site, Switch, Switches, Twin } from '../languages/language.ts';
import { FIRST_NUMBER } from '../languages/switches.ts';
import { finderOf, type Span, splice } from '../syntax/source.ts';
import { functionAt, type Mutant, narrowed, type PlantedFile } from './plant.ts';

/** Each arm copies its site, so a condition of hundreds of clauses would not compile in minutes. The rest of its mutants go cold. */
const MOST_COPIED = 200_000;

/** A part of a file that can be left without switches: one function, all that is in no function, or the whole. */
export interface Region {
  file: PlantedFile;
  part: FunctionOutline | 'rest' | 'whole';
}

export function regionsOf(file: PlantedFile): Region[] {
  return [...file.outline.functions, 'rest' as const].map((part) => ({ file, part }));
}

export class Switchboard {
  readonly invalid = new Set<number>();
  /** For a mutant with a signal, or in a private table: the probes of which one is reached before it can show. */
  readonly gates = new Map<number, number[]>();
  private readonly numbers = new Map<Mutant, number>();
  private readonly switches = new Map<PlantedFile, Switches>();
  private readonly written = new Map<string, Map<string, Buffer>>();
  private next = FIRST_NUMBER;

  constructor(
    readonly files: PlantedFile[],
    readonly plain: Region[] = [],
  ) {
    for (const file of files) this.switches.set(file, this.number(file));
  }

  /** A board of the same files with only some of their mutants. What is plain here stays plain. */
  narrowedTo(keep: (mutant: Mutant) => boolean): Switchboard {
    const files = new Map(this.files.map((file) => [file, narrowed(file, keep)]));
    const plain = this.plain.map(({ file, part }) => ({ file: files.get(file) ?? file, part }));
    return new Switchboard([...files.values()], plain);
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

  loadProbeOf(file: PlantedFile): number {
    return this.switchesOf(file).loadProbe;
  }

  /** The probe of the last statement that starts at or before an offset. */
  probeBefore(file: PlantedFile, offset: number): number | undefined {
    return this.switchesOf(file).sites.findLast(({ probe, site }) => probe !== undefined && site.start <= offset)?.probe;
  }

  /** What each number stands for. Comments and layout do not change it, unless they move the lines that were asked for. */
  numbering(): unknown[] {
    return [...this.switches].map(([{ outline, lines, mutants, failingFakes, nonsenseFakes }, { sites, end }]) => {
      const ordinals = new Map(outline.faults.map((fault, index) => [fault, index]));
      const faults = [...mutants, ...failingFakes, ...nonsenseFakes].map((each) => [
        ordinals.get(each.fault),
        this.numberOf(each),
      ]);
      const numbers = sites.map(({ probe, arms }) => [probe, arms.map(({ number }) => number)]);
      return [outline.functions.map(({ name }) => name), lines, faults, numbers, end];
    });
  }

  /** Whether the whole file is left as it is. */
  isPlain(file: PlantedFile): boolean {
    return this.plain.some((region) => region.file === file && region.part === 'whole');
  }

  /** Each file's switched text, for a cell whose exchange folder is at this path. */
  switchedFiles(exchange: string): Map<string, Buffer> {
    const files = this.written.get(exchange) ?? new Map<string, Buffer>();
    this.written.set(exchange, files);
    if (files.size > 0) return files;
    for (const [file, switches] of this.switches) {
      const { source, language } = file;
      const switched = (): string => language.cold.unchecked(language.switched(source, switches, exchange), source.path);
      files.set(source.path, this.isPlain(file) ? source.bytes : source.encode(switched()));
    }
    const sources = this.files.map(({ source }) => source);
    for (const [path, text] of this.files[0]?.language.companions?.(sources, exchange) ?? []) files.set(path, Buffer.from(text));
    return files;
  }

  /** Takes out mutants that do not compile. */
  weedOut(numbers: number[]): void {
    for (const number of numbers) this.invalid.add(number);
    for (const { sites } of this.switches.values())
      for (const each of sites) {
        each.arms = each.arms.filter(({ number }) => !this.invalid.has(number));
        each.signals = each.signals.filter(({ mutant }) => !this.invalid.has(mutant));
      }
    this.written.clear();
  }

  private number(file: PlantedFile): Switches {
    const { source, outline, mutants, failingFakes, nonsenseFakes } = file;
    const plain = new Set(this.plain.filter((region) => region.file === file).map(({ part }) => part));
    const isSwitched = ({ start, end }: Span): boolean =>
      plain.size === 0 || !(plain.has('whole') || plain.has(functionAt(outline.functions, { start, end }) ?? 'rest'));
    const sites = new Map<string, Switch>();
    const switchAt = (site: Site): Switch => {
      const key = `${site.start} ${site.end} ${site.kind}`;
      const found = sites.get(key) ?? { site, arms: [], signals: [] };
      sites.set(key, found);
      return found;
    };
    const hasRoom = (site: Site): boolean =>
      isSwitched(site) && switchAt(site).arms.length * (site.end - site.start) <= MOST_COPIED;
    const loadProbe = this.next++;
    const probes = new Map(
      outline.statements.filter(isSwitched).map((site) => [site.start, (switchAt(site).probe = this.next++)]),
    );
    for (const mutant of [...mutants, ...failingFakes, ...nonsenseFakes]) {
      const { start, end, replacement, readers, entries, signal, ...own } = mutant.fault;
      const places = readers ?? (own.site ? [{ ...own, site: own.site }] : []);
      if (places.length === 0 || !places.every(({ site }) => hasRoom(site))) continue;
      const number = this.next++;
      this.numbers.set(mutant, number);
      const gates = signal ? [this.next] : entries?.map((start) => probes.get(start));
      if (signal) switchAt(signal.site).signals.push({ number: this.next++, mutant: number, agrees: signal.agrees });
      if (gates?.every((each) => each !== undefined)) this.gates.set(number, gates);
      for (const { site, arm, shadow } of places) {
        const text = arm ?? splice(source.slice(site), { start: start - site.start, end: end - site.start, replacement });
        switchAt(site).arms.push({ number, text });
        if (shadow) (switchAt(shadow.site).watch ??= { number: this.next++, shadows: [] }).shadows.push([number, shadow]);
      }
    }
    const { prologueEnd } = outline;
    const twins = this.numberTwins(outline.twins?.filter(isSwitched) ?? [], [...sites.values()]);
    return { sites: [...sites.values()], loops: outline.loops.filter(isSwitched), twins, prologueEnd, loadProbe, end: this.next };
  }

  private numberTwins(sites: Site[], switches: Switch[]): Twin[] {
    const inside = finderOf(switches, ({ site }) => site);
    return sites.flatMap((site) => {
      const own = inside(site);
      const mutants = own.flatMap(({ arms }) => arms.map(({ number }) => number));
      return own.length > 0 ? { site, number: this.next++, mutants } : [];
    });
  }
}
