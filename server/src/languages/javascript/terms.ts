/** An expression as data, and the built-in functions that it may call. The runtime can work one out with no effect. */

export type Term =
  /** As it is written in the source. */
  | [kind: 'literal', text: string]
  | [kind: 'name', name: string]
  /** Parentheses, which end an optional chain. */
  | [kind: 'group', inner: Term]
  | [kind: 'unary', operator: string, operand: Term]
  /** `at` is its place in the source. */
  | [kind: 'binary', operator: string, left: Term, right: Term, at: number]
  | [kind: 'choice', condition: Term, yes: Term, no: Term]
  | [kind: 'member', object: Term, key: Term, isOptional: boolean]
  | [kind: 'call', callee: Term, args: Term[]];

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

export const PURE = {
  /** Methods of a string that give a primitive. */
  text: words(
    'at charAt charCodeAt codePointAt endsWith includes indexOf lastIndexOf slice startsWith substr substring toLowerCase toUpperCase trim trimEnd trimStart',
  ),
  /** Methods of a string that may take a pattern, and those of a pattern. */
  matching: words('match replace replaceAll search split'),
  pattern: words('exec test'),
  list: words('at includes indexOf lastIndexOf'),
  keyed: words('get has'),
  math: words('abs ceil floor max min pow round sign sqrt trunc'),
  converting: words(
    'Number String decodeURIComponent encodeURIComponent isFinite isInteger isNaN isSafeInteger parseFloat parseInt',
  ),
  /** These look into no argument. */
  testing: words('Boolean isArray'),
};
