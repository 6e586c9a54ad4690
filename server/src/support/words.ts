/** The words in names and code, whatever their case. */
import { sum, unique } from './collections.ts';

/** `maxAge`, `MAX_AGE` and `max-age` all give "max" and "age". */
export function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu) ?? []).map((word) => word.toLowerCase());
}

const stemsIn = (text: string): string[] =>
  unique(wordsIn(text).flatMap((word) => (word.length < 3 ? [] : word.replace(/(?<=.{3})(e|e?s|ed|ing)$/, ''))));

/** Scores a name by the words that it shares with a topic. A word counts for less the more of the names have it. */
export function relevanceTo(topic: string, names: string[]): (name: string) => number {
  const wanted = new Set(stemsIn(topic));
  const shared = new Map(unique(names).map((name) => [name, stemsIn(name).filter((stem) => wanted.has(stem))]));
  const counts = new Map<string, number>();
  for (const stem of [...shared.values()].flat()) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  return (name) => sum((shared.get(name) ?? []).map((stem) => Math.log(1 + shared.size / (counts.get(stem) ?? 1))));
}

/** "rejects a guest" as "should reject a guest". */
export function withShould(title: string): string {
  return title
    .replace(/^does /, '')
    .replace(/^(\w+?)(?:s|(?<=ch|ss)es)?\b/, 'should $1')
    .replace(/^should ha\b/, 'should have');
}

/** In the manner of most titles in this test file. */
export function likeTitlesIn(file: string, title: string): string {
  const titles = file.match(/\b(it|test)[( ]["'`]\w+/g) ?? [];
  const isUsual = 2 * titles.filter((each) => each.endsWith('should')).length > titles.length;
  return isUsual && /^(handles|returns|sets|rejects|accepts|updates|covers) /.test(title) ? withShould(title) : title;
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}
