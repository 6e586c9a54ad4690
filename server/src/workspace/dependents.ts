/** Says which functions an edit has made stale: those that it is in, and those that use a constant which it changed. */
import { mentions } from '../languages/editing.ts';
import { type Drift, filledLines, type Hunk, type Line, type Range } from './drift.ts';
import type { Layer, LayerFunction } from './layer.ts';

const DEFINITION = /^\s*(?:#\s*define (\w+)|(?:[\w*]+ +)*\**([\w$]+)(?:\[\w*\])?(?: *:[^=(]+| +[\w.[\]*]+)? *:?=(?![=>~]))/;
const IMPORT = /^\s*(import|from)\b|\brequire\(/;
const GOES_ON = /[,{[(+\-*|&\\=]\s*$/;

const holdsLine = ({ location }: LayerFunction, line: number): boolean =>
  location.start.line <= line && line <= location.end.line;
const nameDefinedBy = ({ text }: Line): string | undefined => DEFINITION.exec(text)?.slice(1).find(Boolean);

/** What each line outside the functions helps to define. */
function definitionsIn({ source, functions }: Layer): Map<number, { name: string; text: string }> {
  const definitions = new Map<number, { name: string; text: string }>();
  let name: string | undefined;
  for (const line of filledLines(source.text)) {
    name = functions.some((each) => holdsLine(each, line.number)) ? undefined : (name ?? nameDefinedBy(line));
    if (name !== undefined) definitions.set(line.number, { name, text: line.text });
    if (!GOES_ON.test(line.text) && !/^\s*(#|\/\/)/.test(line.text)) name = undefined;
  }
  return definitions;
}

function namesChangedBy({ after, removed, added }: Hunk, definitions: ReturnType<typeof definitionsIn>): string[] {
  const before = definitions.get(after);
  const wordsOf = (lines: Line[]): string[] =>
    lines.filter(({ text }) => IMPORT.test(text)).flatMap(({ text }) => text.match(/[\w$]+/g) ?? []);
  const [was, is] = [wordsOf(removed), wordsOf(added)];
  return [
    ...removed.flatMap(({ number }) => definitions.get(number)?.name ?? []),
    ...(before && GOES_ON.test(before.text) ? [before.name] : []),
    // An import that only gains a name changes none.
    ...(was.every((word) => is.includes(word)) ? [] : was.filter((word) => !/^(import|from|const|require|as)$/.test(word))),
  ];
}

export function staleFunctions(layer: Layer, drift: Drift): Set<string> {
  const definitions = drift.hunks.length > 0 ? definitionsIn(layer) : new Map<never, never>();
  const changed = new Set(drift.hunks.flatMap((hunk) => namesChangedBy(hunk, definitions)));
  for (const name of changed) for (const each of definitions.values()) if (mentions(each.text, name) > 0) changed.add(each.name);
  const { source } = layer;
  const usesAny = ({ location: { start, end } }: LayerFunction): boolean =>
    [...changed].some((name) => mentions(source.slice({ start: source.offsetAt(start), end: source.offsetAt(end) }), name) > 0);
  return new Set(layer.functions.filter((each) => !drift.follow(each.location) || usesAny(each)).map(({ name }) => name));
}

/** Where a function's name stands now, even if its line was edited. Undefined if it is gone. */
export function nameRangeOf({ nameLocation }: LayerFunction, { source }: Layer, drift: Drift): Range | undefined {
  const name = source.slice({ start: source.offsetAt(nameLocation.start), end: source.offsetAt(nameLocation.end) });
  const hunk = drift.hunks.find(({ removed }) => removed.some(({ number }) => number === nameLocation.start.line));
  const line = hunk?.added.find(({ text }) => text.includes(name));
  if (!line) return drift.follow(nameLocation);
  const character = line.text.indexOf(name);
  return { start: { line: line.number - 1, character }, end: { line: line.number - 1, character: character + name.length } };
}
