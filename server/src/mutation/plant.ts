/** Turns a language's faults into mutants: no two alike, each with an id that survives edits elsewhere. */
import { widensAccess } from '../languages/access.ts';
import { FAILING_FAKE, type Fault, type FunctionOutline, NONSENSE_FAKE, type Outline } from '../languages/language.ts';
import type { Noise, NoiseKind } from '../languages/noise.ts';
import { credentialsIn } from '../project/credentials.ts';
import type { Subject } from '../project/project.ts';
import { Secrets } from '../project/secrets.ts';
import { groupBy } from '../support/collections.ts';
import { shortId } from '../support/hash.ts';
import { giveWay } from '../support/turns.ts';
import { maskedSource, standsFor } from '../syntax/mask.ts';
import { contains, Source, type Span, splice, type Splice } from '../syntax/source.ts';
import { MAX_DEPTH, TooDeeplyNested } from '../syntax/tree.ts';
import type { TestId } from '../verdict/test-id.ts';
import type { ListedMutant, Skipped } from '../verdict/verdict.ts';
import { sited } from './siting.ts';

export interface Mutant extends ListedMutant {
  fault: Fault;
  /** For an old fault that the audit of a change tries again: the test that caught it at the merge base. */
  earlierKiller?: TestId | undefined;
}

export interface PlantedFile extends Subject {
  outline: Outline;
  /** The source with its credentials masked. A mutant's `original` and `replacement` are masked too, but its `fault` is not. */
  shown: Source;
  mutants: Mutant[];
  /** These two measure the tests, and are in no list of mutants. */
  failingFakes: Mutant[];
  nonsenseFakes: Mutant[];
  /** The kind of each fault that was left out as noise. */
  noise: NoiseKind[];
  /** A change deleted code from it, so its tests are run even if it has no mutant. */
  hasDeletion?: boolean;
  /** Only some of its functions are audited, and its outline holds only those. */
  isPartial?: true;
  /** Where it is cut down to some lines: the first and the last of each run of them. */
  lines?: [number, number][];
}

export interface Planting {
  files: PlantedFile[];
  skipped: Skipped[];
}

export async function plant(subjects: Subject[]): Promise<Planting> {
  const planting: Planting = { files: [], skipped: [] };
  // One scan of all the files costs less than one of each.
  await credentialsIn(subjects.map(({ source }) => source));
  for (const subject of subjects) {
    const { path } = subject.source;
    try {
      const file = await plantFile(subject);
      planting.files.push(file);
      const unparsed = file.outline.unparsed.map((region) => {
        const { start, end } = subject.source.locate(region);
        return start.line === end.line ? `line ${start.line}` : `lines ${start.line} to ${end.line}`;
      });
      for (const lines of new Set(unparsed)) planting.skipped.push({ path, reason: `${lines} could not be parsed` });
    } catch (error) {
      if (!(error instanceof TooDeeplyNested)) throw error;
      planting.skipped.push({ path, reason: `nested more than ${MAX_DEPTH} levels deep` });
    }
  }
  return planting;
}

export async function plantFile(subject: Subject): Promise<PlantedFile> {
  const { source, language } = subject;
  const outline = await language.outline(source, subject.isNoise);
  const [credentials = []] = await credentialsIn([source]);
  const shown = maskedSource(source, credentials);
  const secrets = new Secrets(credentials.map((each) => source.slice(each)));
  await giveWay();
  const noiseAround = (span: Span): Noise[] => outline.noise.filter((each) => contains(each, span));
  const nameRank = ranker();
  for (const each of outline.functions) {
    const rank = nameRank(each.name);
    if (rank > 0) each.name += ` (${rank + 1})`;
  }

  const [textRank, changeRank] = [ranker(), ranker()];
  // Of two faults that are alike the earlier keeps its id, so those that format 1 lacked come after the rest.
  const turnOf = (fault: Fault): number =>
    Number(widensAccess(fault) || noiseAround(fault).some(({ isNumberedLast }) => isNumberedLast));
  const turns = new Map(outline.faults.map((fault) => [fault, turnOf(fault)]));
  const byTurn = (a: Fault, b: Fault): number => (turns.get(a) ?? 0) - (turns.get(b) ?? 0);
  const all = outline.faults
    .toSorted(byTurn)
    .filter(
      (fault) => fault.replacement !== source.slice(fault) && (isGauge(fault) || textRank(essenceOf(source.text, fault)) === 0),
    )
    .sort((a, b) => byTurn(a, b) || a.start - b.start)
    .map((fault): Mutant => {
      const { operator, replacement, origin = 'operator' } = fault;
      const owner = functionAt(outline.functions, fault)?.name ?? null;
      const original = source.slice(fault);
      // A fake is the same fake whatever the body holds, and layout is no part of any change.
      const change = [owner, operator, origin === 'fake' ? '' : original, replacement].map(
        (text) => text?.replace(/\s+/g, ' ') ?? null,
      );
      const id = shortId(source.path, ...change, changeRank(JSON.stringify(change)));
      return {
        id,
        file: source.path,
        function: owner,
        location: source.locate(fault),
        original: shown.slice(fault),
        replacement: secrets.hide(replacement),
        origin,
        operator,
        fault,
      };
    })
    .sort((a, b) => a.fault.start - b.fault.start);
  const inMessages = oneForEachMessage(
    all.map(({ fault }) => fault),
    noiseAround,
  );
  const isPlanted = (span: Span): boolean =>
    subject.plantsNoise === true || inMessages.has(span) || noiseAround(span).length === 0;
  const isInCredential = (span: Span): boolean => credentials.some(({ literal }) => contains(literal, span));
  const planted = all.filter(({ fault }) => isPlanted(fault) && (fault.origin === 'fake' || !isInCredential(fault)));
  return {
    ...subject,
    shown,
    outline: { ...outline, functions: outline.functions.filter(isPlanted), statements: outline.statements.filter(isPlanted) },
    mutants: planted.filter((each) => !isGauge(each)),
    failingFakes: planted.filter(({ operator }) => operator === FAILING_FAKE),
    nonsenseFakes: planted.filter(({ operator }) => operator === NONSENSE_FAKE),
    noise: all.flatMap(({ fault }) => (isGauge(fault) || isPlanted(fault) ? [] : (noiseAround(fault)[0]?.kind ?? []))),
  };
}

/** For each message that a user sees, the fault that changes its longest piece. */
function oneForEachMessage(faults: Fault[], noiseAround: (span: Span) => Noise[]): Set<Span> {
  const chosen = new Map<number, Fault>();
  const lengthOf = (span: Span | undefined): number => (span ? span.end - span.start : 0);
  for (const fault of faults.filter(({ operator }) => operator === 'string')) {
    const around = noiseAround(fault);
    const at = around.find(({ message }) => message)?.message?.start;
    const isSeen = around.every(({ message, isShown }) => message ?? isShown);
    if (at !== undefined && isSeen && lengthOf(fault) > lengthOf(chosen.get(at))) chosen.set(at, fault);
  }
  return new Set(chosen.values());
}

function isGauge({ operator }: { operator: string }): boolean {
  return operator === FAILING_FAKE || operator === NONSENSE_FAKE;
}

/** The file with only some of its mutants and fakes. */
export function keeping(file: PlantedFile, keep: (mutant: Mutant) => boolean): PlantedFile {
  const { mutants, failingFakes, nonsenseFakes } = file;
  return {
    ...file,
    mutants: mutants.filter(keep),
    failingFakes: failingFakes.filter(keep),
    nonsenseFakes: nonsenseFakes.filter(keep),
  };
}

/** The file with only some of its mutants, and nothing that measures tests. */
export function narrowed(file: PlantedFile, keep: (mutant: Mutant) => boolean): PlantedFile {
  return { ...file, mutants: file.mutants.filter(keep), failingFakes: [], nonsenseFakes: [] };
}

/** The file cut down to these functions, and those inside them. */
export function within(file: PlantedFile, names: string[]): PlantedFile {
  const chosen = file.outline.functions.filter(({ name }) => names.includes(name));
  const isIn = (span: Span): boolean => chosen.some((each) => contains(each, span));
  const { outline } = file;
  return {
    ...keeping(file, ({ fault }) => isIn(fault)),
    isPartial: true,
    outline: { ...outline, functions: outline.functions.filter(isIn), statements: outline.statements.filter(isIn) },
  };
}

/** The file with just these mutants. One that neither Corral nor a model planted gets no switch. */
export async function plantAgain(subject: Subject, recorded: ListedMutant[]): Promise<PlantedFile> {
  const { source } = subject;
  const file = await plantFile({ ...subject, plantsNoise: true });
  const keyOf = ({ start, end }: Span): string => `${start} ${end}`;
  const faults = groupBy(
    file.mutants.map(({ fault }) => fault),
    keyOf,
  );
  const mutants = recorded.map(async (mutant): Promise<Mutant> => {
    const { location, replacement, operator, origin } = mutant;
    const change = { ...source.spanOf(location), replacement, operator };
    const here = faults.get(keyOf(change)) ?? [];
    const known =
      here.find((each) => each.replacement === replacement) ??
      here.find((each) => each.operator === operator && standsFor(replacement, each.replacement));
    const fault = known ?? (origin === 'model' ? await sited(subject, file.outline, change) : change);
    return { ...listed(mutant), fault };
  });
  return { ...narrowed(file, () => false), mutants: await Promise.all(mutants) };
}

/** The innermost function that holds the span. Functions are in source order. */
export function functionAt(functions: FunctionOutline[], span: Span): FunctionOutline | undefined {
  return functions.findLast((each) => contains(each, span));
}

export function changesWrites({ outline }: PlantedFile, { fault }: Mutant): boolean {
  const places = [fault, ...(fault.readers?.map(({ site }) => site) ?? [])];
  return outline.writes.some(({ start, end }) => places.some((place) => start < place.end && place.start < end));
}

export function listed(mutant: ListedMutant): ListedMutant {
  const { id, file, function: owner, location, original, replacement, origin, operator, breaks, outsideChange } = mutant;
  return {
    id,
    file,
    function: owner,
    location,
    original,
    replacement,
    origin,
    operator,
    ...(breaks && { breaks }),
    ...(outsideChange && { outsideChange }),
  };
}

/** Counts how many times each key has been seen before. */
function ranker(): (key: string) => number {
  const seen = new Map<string, number>();
  return (key) => {
    const rank = seen.get(key) ?? 0;
    seen.set(key, rank + 1);
    return rank;
  };
}

/** The smallest, latest form of a splice. Two splices give the same text exactly when these are equal. */
function essenceOf(text: string, { start, end, replacement }: Splice): string {
  const growth = replacement.length - (end - start);
  const at = (offset: number): string | undefined =>
    offset < start + replacement.length ? replacement[offset - start] : text[offset - growth];
  let first = start;
  while (first < text.length && text[first] === at(first)) first++;
  let last = Math.max(start + replacement.length, first + Math.max(growth, 0));
  while (last > first + Math.max(growth, 0) && at(last - 1) === text[last - 1 - growth]) last--;
  return `${first} ${growth} ${Array.from({ length: last - first }, (_, n) => at(first + n)).join('')}`;
}

/** The whole lines that hold a mutant, without it and with it. */
export function linesChangedBy({ location, replacement }: ListedMutant, source: Source): { before: string; after: string } {
  const from = source.offsetAt({ line: location.start.line, column: 1 });
  const [start, end] = [source.offsetAt(location.start) - from, source.offsetAt(location.end) - from];
  const before = source.text.slice(from, source.offsetAt({ line: location.end.line + 1, column: 1 })).trimEnd();
  return { before, after: splice(before, { start, end, replacement }) };
}
