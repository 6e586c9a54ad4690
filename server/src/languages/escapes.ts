/** Backslash escapes in string literals, in the forms that the languages share. */
const NAMED: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', 0: '\0' };
const SHORT: Record<string, string> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', '\\': '\\\\' };

export function unescape(text: string): string {
  return text.replace(
    /\\(?:x([\da-fA-F]{2})|u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([^]))/g,
    (whole: string, ...groups: (string | undefined)[]) => {
      const [code, other = ''] = [groups.slice(0, 4).find(Boolean), groups[4]];
      if (code) return parseInt(code, 16) <= 0x10ffff ? String.fromCodePoint(parseInt(code, 16)) : whole;
      return NAMED[other] ?? (/[\\'"`$/]/.test(other) ? other : whole);
    },
  );
}

export const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');

/** A literal between these quotes. Whatever is invisible, or matches `also`, is written by `escape`. */
export function quoteWith(text: string, mark: string, escape: (code: number) => string, also?: RegExp): string {
  const written = [...text].map((character) => {
    if (character === mark) return `\\${mark}`;
    const isPlain = character === ' ' || !(/[\p{C}\p{Z}\p{M}]/u.test(character) || also?.test(character));
    return SHORT[character] ?? (isPlain ? character : escape(character.codePointAt(0) ?? 0));
  });
  return mark + written.join('') + mark;
}

/** The quote that a file prefers, unless the other saves escapes. */
export function markFor(text: string, preferred: string): string {
  const other = preferred === '"' ? "'" : '"';
  return text.split(preferred).length > text.split(other).length ? other : preferred;
}

export function preferredMark(literals: string[], otherwise: string): string {
  const [single, double] = ["'", '"'].map((mark) => literals.filter((text) => text.endsWith(mark)).length);
  return single === double ? otherwise : (single ?? 0) > (double ?? 0) ? "'" : '"';
}

export const pascalCase = (name: string): string => name.replace(/(?:^|_)(\w)/g, (_, letter: string) => letter.toUpperCase());

export const camelCase = ([first = '', ...others]: string[]): string => first + others.map(pascalCase).join('');

export const snakeCase = (name: string): string =>
  name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '_').toLowerCase();

export const SIGNS: Record<string, string> = {
  '/': 'slash',
  '.': 'dot',
  ',': 'comma',
  '*': 'star',
  ':': 'colon',
  ';': 'semicolon',
  '-': 'dash',
  '=': 'equals sign',
  '?': 'question mark',
  '#': 'hash',
  '&': 'ampersand',
  '%': 'percent',
  '+': 'plus',
  '@': 'at sign',
  '"': 'double quote',
  '|': 'pipe',
  '^': 'caret',
  '`': 'backtick',
  '[': 'opening bracket',
  ']': 'closing bracket',
  '{': 'opening brace',
  '}': 'closing brace',
  '\t': 'tab',
  '\n': 'line break',
  ' ': 'space',
  _: 'underscore',
  '\\': 'backslash',
};
