import assert from 'node:assert/strict';
import { mutantCases, planted } from '../support/mutants.ts';
import { changeOf } from '../support/project.ts';

describe('JavaScript mutants', () => {
  mutantCases('a.js', [
    ['let x = a < b', '< → <=', '< → >='],
    ['let x = a+-b', '+ → -', '-b → b'],
    ['let x = a && b && c', 'a && b → (a || b)', 'a && b && c → (a && b) || c'],
    ['let x = a ?? b', '?? → &&'],
    ['let x = a ? b : c', 'a → true', 'a → false'],
    ["let x = 'a' + b", "'a' → ''"],
    ['let x = a?.b.trim()', '?. → .', 'a?.b.trim() → a?.b'],
    ['let x = Math.min(a, b)', 'min → max'],
    ['let x = /^\\d+/i', '/^\\d+/i → /\\d+/i', '/^\\d+/i → /^\\d/i', '/^\\d+/i → /^\\D+/i', '/^\\d+/i → /^\\d+/'],
    ['let x = { a: [] }', '{ a: [] } → {}', "[] → ['corral']"],
    ['if (a) throw e', 'if (a) throw e →', 'a → true'],
    ['if (a) { var v; throw e } let y = v', 'a → true', 'a → false', 'throw e →'],
    ['try {} catch { throw e }', '{ throw e } → {}'],
    ['function f() { return a }', '{ return a } → {}', 'a → undefined'],
    ['let x = a.trim().trim()', 'a.trim().trim() → a.trim()'],
    ["import a from 'a'; const b = require('b'); 'use strict'"],
    ["console.log('a' + 1); logger.warn(a > 1); if (a > 1) { debug('x') }"],
    ['let x = tag`a`, y = <a b="c" />'],
  ]);

  mutantCases('a.ts', [
    ["type A = 'a' | 1; enum E { A = 1 }; let x: 'a' = y as 'b'; declare const z = 1"],
    ['let x = a + b! * c', '+ → -', '* → /'],
    ['function f() {\n  a = b!\n}', '{ a = b! } → {}', 'a = b! →'],
    ['let x = f<typeof import("a")>()'],
    [
      'function f(): boolean { return a }',
      '{ return a } → { return true; }',
      '{ return a } → { return false; }',
      'a → undefined',
    ],
  ]);

  it('names functions as a reader would', async () => {
    const text = `class A { m() { const inner = () => {}; [].map(() => {}) } set v(x) {} }
      B.prototype.n = function () {}; module.exports = { o() {} }; const p = memo(() => {}); export default function () {}`;
    const { outline } = await planted('a.js', text);
    assert.deepEqual(
      outline.functions.map(({ name }) => name),
      ['A.m', 'A.m.inner', 'set A.v', 'B.n', 'o', 'p', 'default'],
    );
  });

  it('keeps ids when other code changes', async () => {
    const ids = async (text) => (await planted('a.js', text)).mutants.filter((each) => each.function === 'f').map(({ id }) => id);
    const body = 'function f(a) { return a < 1 && a < 1 }';
    assert.deepEqual(await ids(`function g(a) { return a < 1 }\n\n${body}`), await ids(body));
    assert.equal(new Set(await ids(body)).size, (await ids(body)).length);
  });

  it('reads TypeScript that its grammar alone cannot', async () => {
    const types =
      "export type * from './b';\ninterface Box<in out T> { value: T }\ninterface Pick {\n  <T>(a: T): T\n  <T, U>(a: T, b: U): U\n}\n";
    const { outline, mutants } = await planted('a.ts', `${types}export const less = (a: number) => a < 2;\n`);
    assert.deepEqual(outline.unparsed, []);
    assert.ok(mutants.map(changeOf).includes('< → <='));
  });

  it('skips only the region that does not parse', async () => {
    const { mutants, outline } = await planted('a.js', 'function f() { let = = 1 + 2; }\nlet x = a < b;\n');
    assert.ok(outline.unparsed.length > 0);
    assert.deepEqual(mutants.filter(({ origin }) => origin === 'operator').map(changeOf), ['< → <=', '< → >=']);
  });
});
