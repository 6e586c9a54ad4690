/** Cuts a planted file down to some of its lines: those of a change, or of a range that the user gave. */
import { without } from '../support/collections.ts';
import { linesOf } from '../syntax/line-ends.ts';
import { contains, type Span } from '../syntax/source.ts';
import { type Mutant, type PlantedFile, functionAt, keeping } from './plant.ts';

/** The first line and the last, counted from 1. */
export type LineRange = [first: number, last: number];

export function linesIn([first, last]: LineRange): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

export function rangesOf(lines: Iterable<number>): LineRange[] {
  const ranges: LineRange[] = [];
  for (const line of [...lines].sort((a, b) => a - b)) {
    const open = ranges.at(-1);
    if (open?.[1] === line - 1) open[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

/** A fake stands for its whole function, so most of that must be wanted. */
function isMostlyOn({ fault, location }: Mutant, { source }: PlantedFile, lines: ReadonlySet<number>): boolean {
  const own = linesOf(source.slice(fault)).flatMap((text, index) => (/\w/.test(text) ? location.start.line + index : []));
  return 2 * own.filter((line) => lines.has(line)).length > own.length;
}

/** For a line in the middle of a statement, such as one argument of a call: the narrowest faults around it. */
function narrowestAround(line: number, { source, outline, mutants }: PlantedFile): Mutant[] {
  const [start, end] = [source.offsetAt({ line, column: 1 }), source.offsetAt({ line: line + 1, column: 1 })];
  const column = source.slice({ start, end }).search(/\w/);
  const word = { start: start + column, end: start + column + 1 };
  if (column === -1 || [...outline.comments, ...outline.noise].some((each) => contains(each, word))) return [];
  if (outline.statements.some((each) => start <= each.start && each.start < end)) return [];
  const owner = functionAt(outline.functions, word)?.name ?? null;
  const around = mutants.filter((each) => each.origin !== 'fake' && each.function === owner && contains(each.fault, word));
  const sizeOf = ({ fault }: Mutant): number => fault.end - fault.start;
  const least = Math.min(...around.map(sizeOf));
  return around.filter((each) => sizeOf(each) === least);
}

/** The faults that begin on these lines. A line on which none begins gets those that most narrowly hold it. */
export function onLines(file: PlantedFile, lines: ReadonlySet<number>): PlantedFile {
  const { source, outline, mutants } = file;
  const firstLines = new Set(mutants.filter(({ origin }) => origin !== 'fake').map(({ location }) => location.start.line));
  const around = new Set(without([...lines], firstLines).flatMap((line) => narrowestAround(line, file)));
  const isChosen = (mutant: Mutant): boolean =>
    mutant.origin === 'fake' ? isMostlyOn(mutant, file, lines) : lines.has(mutant.location.start.line) || around.has(mutant);
  const beginsOnLines = ({ start }: Span): boolean => lines.has(source.positionAt(start).line);
  if (mutants.length > 0 && mutants.every(isChosen) && outline.statements.every(beginsOnLines)) return file;

  const touchesLines = (span: Span): boolean => {
    const { start, end } = source.locate(span);
    return linesIn([start.line, end.line]).some((line) => lines.has(line));
  };
  return {
    ...keeping(file, isChosen),
    isPartial: true,
    lines: rangesOf(lines),
    outline: {
      ...outline,
      functions: outline.functions.filter(touchesLines),
      statements: outline.statements.filter(beginsOnLines),
    },
  };
}
