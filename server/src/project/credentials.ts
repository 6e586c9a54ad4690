/** Finds the literals in a text that look like credentials: by secretlint's rules, or by the name that holds them. */
import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { languageOf } from '../languages/registry.ts';
import { giveWay } from '../support/turns.ts';
import { type Span, Source } from '../syntax/source.ts';
import { isTestMatter } from './test-files.ts';

/** These are matched against a name in snake case. Any value under the first is a secret. */
const PASSWORD =
  /(^|_)(password|passwd|passphrase|pwd|pass|secret|(secret|private|signing|encryption|master|hmac|jwt)_?key)(_base|_?\d+)?$/;
/** These names also hold other things, such as a parser's tokens, so the value must look made by a machine. */
const TOKEN = /(^|_)(token|(api|access|app|auth|license)?key|credentials?|salt|authorization|auth|bearer|dsn|pat)s?(_?\d+)?$/;
const STRING = /(["'`])((?:\\.|(?!\1)[^\\\n])*)\1/g;
const LONGEST_LEAD = 160;
const SHORTEST_IN_TESTS = 16;
/** What may stand between a name and its value, such as `b`, `[]byte(` or `Buffer.from(`. */
const WRAPPER = String.raw`\s*(?:[\w.[\]]*(?:byte|from|Str|String|encode)\()?[bru]?$`;
/** Each takes the name from the text before a literal. */
const HOLDERS = [
  // password = "…", "password": "…", password: str = "…", password string = "…", password == "…"
  String.raw`(?<![\w$-])([\w$-]+)["'\]]*(?:\[\d*\]|: *[\w[\]| ]+?| string)?\s*(?::?=|:|=>|[=!]==?|\|\|=|\?\?=)`,
  // env.PASSWORD || "…"
  String.raw`(?<![\w$-])([\w$-]+)["'\])]*\s*(?:\|\||\?\?|\bor)`,
  // getenv("PASSWORD", "…"), setHeader("Authorization", "…")
  String.raw`\(\s*["']([A-Z][A-Z\d_]+|[Aa]uthorization|[Xx]-[\w-]+)["'](?:,\s*(?:default=)?|\)\s*\{)`,
  String.raw`#\s*define\s+(\w+)`,
].map((holder) => new RegExp(holder + WRAPPER));
/** In `ok ? "pass" : "fail"`, the first text is no name for the second. */
const OTHER_BRANCH = /\s\?\s+(["'`])[^\n]*\1\s+:\s*$/;
const SETTING = /^[ \t]*(?:export +)?([\w.-]+)[ \t]*[=:][ \t]*([^\s"'#$<]\S*)[ \t]*\r?$/dgm;

export interface Credential extends Span {
  /** The literal that holds it, with its quotes. */
  literal: Span;
}

function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/\W+/g, '_')
    .toLowerCase();
}

/** Letters and digits in one long word, as no name or sentence has. */
function looksGenerated(value: string, shortest: number): boolean {
  const words = value.match(/[\w+/=.-]+/g) ?? [];
  const isRandom = (word: string): boolean =>
    /\d\D*\d/.test(word) || /([a-z][A-Z].*){4}|^[a-z]{2,4}[_-](live|test)[_-]/.test(word);
  return words.some((word) => word.length >= shortest && /[A-Za-z]/.test(word) && isRandom(word));
}

/** Tests make up passwords, and a new test must be able to repeat them. So there only a long generated value counts. */
export function isCredential(holder: string, value: string, isTestData: boolean): boolean {
  const name = snakeCase(holder);
  if (!PASSWORD.test(name) && !TOKEN.test(name)) return false;
  if (/\$\{|#\{|\{\w*\}|^\/|^https?:/.test(value)) return false;
  if (isTestData) return looksGenerated(value, SHORTEST_IN_TESTS);
  if (!PASSWORD.test(name))
    return looksGenerated(value, /^(key|token)s?$/.test(name) ? 12 : 8) || (/api_?key$/.test(name) && isOwnValue(name, value));
  return isOwnValue(name, value);
}

/** Not a sentence, the name of a variable or a field, or the holder's own name again. */
function isOwnValue(name: string, value: string): boolean {
  const isName = /^[A-Z]+(_[A-Z]+)+$/.test(value) || name.endsWith(snakeCase(value)) || /^x-/i.test(value);
  return value.length >= 4 && /[\p{L}\d]/u.test(value) && !isName && !/^\p{Lu}\S* /u.test(value);
}

function literalsIn(text: string): Span[] {
  return [...text.matchAll(STRING)].map(({ 0: whole, index }) => ({ start: index, end: index + whole.length }));
}

function heldByName(text: string, literals: Span[], isTestData: boolean): Credential[] {
  return literals.flatMap((literal) => {
    // Most of a project's literals are short ones in its tests, and reading their names is slow.
    if (isTestData && literal.end - literal.start < SHORTEST_IN_TESTS) return [];
    const lead = text.slice(Math.max(0, literal.start - LONGEST_LEAD), literal.start);
    if (!/pass|pwd|secret|key|token|cred|salt|auth|bearer|dsn|pat\b/i.test(lead) || OTHER_BRANCH.test(lead)) return [];
    const inside = { start: literal.start + 1, end: literal.end - 1 };
    const value = text.slice(inside.start, inside.end);
    const isHeld = HOLDERS.some((holder) => isCredential(holder.exec(lead)?.[1] ?? '', value, isTestData));
    return isHeld ? { ...inside, literal } : [];
  });
}

/** In a file such as `.env`, a value needs no quotes. */
function unquotedSettings(text: string, isTestData: boolean): Credential[] {
  return [...text.matchAll(SETTING)].flatMap(({ 1: name = '', 2: value = '', indices }) => {
    const [start = 0, end = 0] = indices?.[2] ?? [];
    return isCredential(name, value, isTestData) && !/^(true|false|null|none)$/i.test(value)
      ? { start, end, literal: { start, end } }
      : [];
  });
}

/** For each text, what the library finds in it. They are scanned as one, since each call has a cost that grows with the calls before it. */
async function foundByRules(texts: string[]): Promise<Span[][]> {
  // A comment that silences secretlint does not make a secret public.
  const scanners = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments')).map((rule) => ({ id: rule.meta.id, rule }));
  const source = { content: texts.join('\n'), filePath: 'sources', contentType: 'text' } as const;
  const { messages } = await lintSource({ source, options: { config: { rules: scanners }, noPhysicFilePath: true } });
  let offset = 0;
  return texts.map(({ length }) => {
    const from = offset;
    offset += length + 1;
    const own = messages.filter(({ range }) => from <= range[0] && range[0] < from + length);
    return own.map(({ range }) => ({ start: range[0] - from, end: Math.min(range[1] - from, length) }));
  });
}

type Text = Pick<Source, 'path' | 'text'>;
const known = new WeakMap<Text, Credential[]>();

/** The credentials of each file, in the same order. */
export async function credentialsIn(files: Text[]): Promise<Credential[][]> {
  const fresh = files.filter((file) => !known.has(file));
  const byRules = fresh.length > 0 ? await foundByRules(fresh.map(({ text }) => text)) : [];
  for (const [index, file] of fresh.entries()) {
    const { path, text } = file;
    const literals = literalsIn(text);
    const ruled = (byRules[index] ?? []).map((span): Credential => {
      const literal = literals.find(({ start, end }) => start < span.end && span.start < end);
      // A literal of several lines has up to three quotes, and often a line end, on each side.
      if (!literal) return { ...span, literal: { start: span.start - 4, end: span.end + 4 } };
      return { start: Math.max(span.start, literal.start + 1), end: Math.min(span.end, literal.end - 1), literal };
    });
    const isTestData = isTestMatter(path);
    const settings = languageOf(path) ? [] : unquotedSettings(text, isTestData);
    known.set(file, [...ruled, ...heldByName(text, literals, isTestData), ...settings]);
    await giveWay();
  }
  return files.map((file) => known.get(file) ?? []);
}
