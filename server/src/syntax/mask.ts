/** Hides pieces of a text behind asterisks. The text keeps its length and its lines, so every position in it still holds. */
import type { Location } from '../verdict/verdict.ts';
import { type Span, Source } from './source.ts';

const MASK = '*';

export function masked(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  const units = text.split('');
  for (const { start, end } of spans)
    for (let at = start; at < end; at++) if (text[at] !== '\n' && text[at] !== '\r') units[at] = MASK;
  return units.join('');
}

export function maskedSource(source: Source, spans: Span[]): Source {
  return spans.length === 0 ? source : new Source(source.path, Buffer.from(masked(source.text, spans)));
}

export function maskedAt(source: Source, locations: Location[] = []): Source {
  return maskedSource(
    source,
    locations.map((location) => source.spanOf(location)),
  );
}

/** Whether `shown` is `text`, with or without masks. */
export function standsFor(shown: string, text: string): boolean {
  return shown.length === text.length && shown.split('').every((unit, at) => unit === MASK || unit === text[at]);
}

/** Takes each masked line of `shown` from `later`, a newer version of the text, where that has one like it. */
export function unmasked(shown: string, later: string): string {
  const laterLines = later.split('\n');
  let from = 0;
  const fill = (line: string): string => {
    if (!line.includes(MASK.repeat(2))) return line;
    const at = laterLines.findIndex((each, index) => index >= from && standsFor(line, each));
    if (at !== -1) from = at + 1;
    return laterLines[at] ?? line;
  };
  return shown.split('\n').map(fill).join('\n');
}
