/** The assertion libraries that a test file may use, and how each states an equality or an error. */
import type { Value } from '../../../verdict/values.ts';

export const STANDARD_ERRORS = /^(Type|Range|Syntax|URI)Error$/;

export interface Assertions {
  /** The name that must be in scope, where the library is not a method of the test's context. */
  needs?: string;
  /** The test function's parameter, if assertions hang on it. */
  context?: string;
  /** The last statement of a test. */
  ending?: string;
  hasMockMatchers?: true;
  equals(actual: string, expected: string, isDeep: boolean): string;
  includes(actual: string, part: string, holds: boolean): string;
  hasProperty(actual: string, key: string, holds: boolean): string;
  hasLength(actual: string, length: number): string;
  /** `pattern` is a class or a regular expression. Undefined where the library cannot say it. */
  throws(body: string, pattern: string | undefined, awaited: boolean): string | undefined;
}

const withPattern = (pattern: string | undefined): string => (pattern ? `, ${pattern}` : '');

function nodeStyle(object: string, text: string, extra: Partial<Assertions>): Assertions {
  const isStrict = /assert\/strict|\bstrict as\b|\)\.strict\b/.test(text) && !/\.strictEqual\(/.test(text);
  const [equal, deep] = isStrict ? ['equal', 'deepEqual'] : ['strictEqual', 'deepStrictEqual'];
  const lazily = (body: string): string =>
    /function \(\w*\) \{/.test(text) && !text.includes('=>') ? `function () { ${body} }` : `() => ${body}`;
  return {
    ...extra,
    equals: (actual, expected, isDeep) => `${object}.${isDeep ? deep : equal}(${actual}, ${expected})`,
    includes: (actual, part, holds) => `${object}.ok(${holds ? '' : '!'}${actual}.includes(${part}))`,
    hasProperty: (actual, key, holds) => `${object}.ok(${holds ? `${key} in ${actual}` : `!(${key} in ${actual})`})`,
    hasLength: (actual, length) => `${object}.${equal}(${actual}.length, ${length})`,
    throws: (body, pattern, awaited) =>
      awaited
        ? `await ${object}.rejects(${body}${withPattern(pattern)})`
        : `${object}.throws(${lazily(body)}${withPattern(pattern)})`,
  };
}

const JEST: Assertions = {
  needs: 'expect',
  hasMockMatchers: true,
  equals: (actual, expected, isDeep) =>
    `expect(${actual}).${{ undefined: 'toBeUndefined()', null: 'toBeNull()' }[expected] ?? `${isDeep ? 'toEqual' : 'toBe'}(${expected})`}`,
  includes: (actual, part, holds) => `expect(${actual})${holds ? '' : '.not'}.toContain(${part})`,
  hasProperty: (actual, key, holds) =>
    `expect(${actual})${holds ? '' : '.not'}.toHaveProperty(${key.includes('.') ? `[${key}]` : key})`,
  hasLength: (actual, length) => `expect(${actual}).toHaveLength(${length})`,
  throws: (body, pattern = '', awaited) =>
    awaited ? `await expect(${body}).rejects.toThrow(${pattern})` : `expect(() => ${body}).toThrow(${pattern})`,
};

const CHAI: Assertions = {
  needs: 'expect',
  equals: (actual, expected, isDeep) => `expect(${actual}).to.${isDeep ? 'eql' : 'equal'}(${expected})`,
  includes: (actual, part, holds) => `expect(${actual}).to${holds ? '' : '.not'}.include(${part})`,
  hasProperty: (actual, key, holds) => `expect(${actual}).to${holds ? '' : '.not'}.have.property(${key})`,
  hasLength: (actual, length) => `expect(${actual}).to.have.lengthOf(${length})`,
  throws: (body, pattern = '', awaited) => (awaited ? undefined : `expect(() => ${body}).to.throw(${pattern})`),
};

/** For a framework whose assertions are methods of a test's `t`. */
function onContext([equal, deep]: string[], throws: Assertions['throws'], ending?: string): Assertions {
  return {
    context: 't',
    ...(ending && { ending }),
    equals: (actual, expected, isDeep) => `t.${isDeep ? deep : equal}(${actual}, ${expected})`,
    includes: (actual, part, holds) => `t.${equal}(${actual}.includes(${part}), ${holds})`,
    hasProperty: (actual, key, holds) => `t.${equal}(${key} in ${actual}, ${holds})`,
    hasLength: (actual, length) => `t.${equal}(${actual}.length, ${length})`,
    throws,
  };
}

const tapThrows: Assertions['throws'] = (body, pattern, awaited) =>
  awaited ? undefined : `t.throws(() => ${body}${withPattern(pattern)})`;
const avaThrows: Assertions['throws'] = (body, pattern, awaited) => {
  const expected = withPattern(pattern && `{ ${pattern.startsWith('/') ? 'message' : 'instanceOf'}: ${pattern} }`);
  return awaited ? `await t.throwsAsync(${body}${expected})` : `t.throws(() => ${body}${expected})`;
};
const OWN: Record<string, Assertions> = {
  ava: onContext(['is', 'deepEqual'], avaThrows),
  tap: onContext(['equal', 'strictSame'], tapThrows, 't.end()'),
  tape: onContext(['equal', 'deepEqual'], tapThrows, 't.end()'),
};

export function assertionsIn(text: string, framework: string): Assertions {
  if (OWN[framework]) return OWN[framework];
  if (/\bt\.assert\.\w+\(/.test(text)) return nodeStyle('t.assert', '=>', { context: 't' });
  if (/\bexpect\([^]*?\)\s*\.to\./.test(text)) return CHAI;
  if (/(?<!\.)\bexpect\(/.test(text) || (!/\bassert\b/.test(text) && /jest|vitest|bun/.test(framework))) return JEST;
  return nodeStyle('assert', text, { needs: 'assert' });
}

export function isDeep({ t }: Value): boolean {
  return ['list', 'tuple', 'record', 'bytes'].includes(t);
}
