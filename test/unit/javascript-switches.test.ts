// Switched code must do exactly what the splice does, and a mutant that is called uninfected must change nothing.
import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import { Runtime } from '../../runners/javascript/runtime.ts';
import { Switchboard } from '../../server/src/mutation/switchboard.ts';
import { splice } from '../../server/src/syntax/source.ts';
import { planted } from '../support/mutants.ts';
import { changeOf, Project } from '../support/project.ts';

const PROGRAMS = [
  'const f = (a, b, c) => a && b && c || a ?.x.y; out([f(1, 0, 2), f(0, 1, 2), f(null, 1, 1), f(1, 1, 0)])',
  'let a = 1\nout(a)\n;[1, 2].forEach(out)\na += 2\n;(out)(a ?? 1 ?? 2)',
  "function f(n) { 'use strict'; outer: for (let i = 0; i < 3; i++) { for (const j of [1, 2]) { if (j > n) continue outer; out(i | j & 1) } } return!n }\nout(f(1))",
  'class A { x = 1; constructor(n = 2) { this.n = -n } get y() { return this.x * this.n } }\nclass B extends A { constructor() { super(3); out(this.y) } }\nnew B()',
  "function* g(s) { switch (s) { case 'a': yield 1; break; default: yield `${s.trim()}!` } }\nout([...g('a'), ...g(' b')])",
  'const o = { a: { b: 1 } }; if (o.z) out(1); else if (o.a) out(delete o?.a?.b); else out(3); try { o.q.r } catch (e) { out(Math.abs(1 - 3) * 2) } out(o)',
  'const o = { v: 1, w: 2, m() { return this.v } }; out((o?.m)()); out((o?.["m"])?.().x); out(delete (o?.w)); out(o)',
  'function f(a) {\n  if (a) return 1 // why\n  while (a > 1) a-- // why\n  return 2\n}\nout([f(1), f(0)])',
  "try { out(early()) } catch (e) { out(e.name) }\nvar A = 3; const B = 'b', C = /x+/g;\nfunction early() { return A + 1 }\nexports.f = () => [A * 2, B, 'axx'.replace(C, B)]; out(exports.f())",
  'const n = 5; exports.f = (n) => n + 1; exports.g = (a) => { if (a) { const n = 2; out(n) } for (const n of [7]) out(n); return n }; out([exports.f(1), exports.g(1)])',
];

/** Each would give a wrong answer, or do something twice, if a shadow ran more than plain arithmetic. */
const TRAPS = [
  'let i = 0, n = 0\nwhile (i < 3) {\n  n += i\n  i++\n}\nwhile (i < 5) i++\nout(n + i)',
  'let n = 0; const o = { get a() { return ++n } }; out(o.a > 0 && o.a < 9); out(n + 1 - 1)',
  'let n = 0; const o = { valueOf: () => ++n }; out(o >= 0 || n > 5); out(`${o}` !== "" ? n * 1 : 0)',
  'let n = 0; const p = new Proxy({}, { get: () => ++n }); out(p.x > 0 && p?.y > 0); out(n <= 9)',
  "const r = /a/g; const f = (s) => r.test(s) && s.length > 0; out([f('a'), f('a'), r.lastIndex >= 0])",
  "let n = 0; String.prototype.trim = () => ++n; const f = (s) => s.trim() > 0 || s === 'x'; out([f('a'), n + 0])",
  'const f = (a, b) => [a * b, a - b, a + 0 >= b]; out(f(0, -1).map((x) => 1 / x + "")); out(f(0, 0).map((x) => 1 / x + ""))',
  'function f(a) { if (a > 0 || late) return 1; let late = 2; return late } out(f(1) + 1); out(typeof nothing === "undefined" || nothing)',
  "const f = (a) => { switch (a) { case 'x': return 1; case 'y': return 2; default: return a > 0 } }; out(['y', 3].map(f))",
];

let runtime;

function run(code, timeout = 1000) {
  const output = [];
  const out = (value) => output.length < 50 && output.push(JSON.stringify(value));
  try {
    runInNewContext(code, { out, exports: {}, __corral__: runtime }, { timeout });
  } catch (error) {
    output.push(error.name);
  }
  return output;
}

async function switchedIn(text) {
  const file = await planted('a.js', text);
  const board = new Switchboard([file]);
  runtime = new Runtime(new Project(undefined, { state: '0 0\n', hits: '', current: '' }).path);
  const switched = board.switchedFiles('/nowhere').get('a.js').toString();
  const withOn = (mutants, stepLimit = 0) => (
    runtime.begin(mutants, false, stepLimit),
    run(switched, stepLimit ? 30_000 : undefined)
  );
  const trace = () => {
    runtime.begin([], true, 0);
    runtime.compareMutants();
    const output = run(switched);
    const { uninfected, nearest } = runtime.takeSightings();
    const spared = file.mutants.filter((mutant) => uninfected.includes(board.numberOf(mutant)));
    return { output, spared, nearest };
  };
  return { file, board, withOn, trace };
}

const titleOf = (text) => text.slice(0, 60).replaceAll('\n', ' ');

describe('JavaScript switches', () => {
  for (const text of [...PROGRAMS, ...TRAPS]) {
    it(titleOf(text), async () => {
      const { file, board, withOn, trace } = await switchedIn(text);
      const [plain, { output, spared }] = [run(text), trace()];
      assert.deepEqual([withOn([]), output], [plain, plain]);
      assert.ok(file.mutants.length > 5);
      for (const mutant of file.mutants) {
        const actual = withOn([board.numberOf(mutant)], 1e6);
        if (runtime.runaway) continue;
        const expected = run(splice(text, mutant.fault));
        assert.ok(!expected.includes('SyntaxError'), changeOf(mutant));
        assert.deepEqual(actual, expected, changeOf(mutant));
        if (spared.includes(mutant)) assert.deepEqual(expected, plain, `spared ${changeOf(mutant)}`);
      }
    });
  }
});

describe('infection in JavaScript', () => {
  it('spares a boundary that no call meets, and keeps the nearest operands', async () => {
    const { trace } = await switchedIn('const f = (total) => total > 5000; out([f(10), f(1200), f(9999)])');
    const { spared, nearest } = trace();
    assert.ok(spared.some(({ fault }) => fault.replacement === '>='));
    assert.ok(!spared.some(({ fault }) => fault.replacement === '<='));
    assert.deepEqual(nearest[0].slice(1), [1200, 5000]);
  });

  it('does not spare it once one call does', async () => {
    const { trace } = await switchedIn('const f = (total) => total > 5000; out([f(10), f(5000), f(9999)])');
    assert.ok(!trace().spared.some(({ fault }) => fault.replacement === '>='));
  });
});

describe('a loop that reaches a first look’s limit', () => {
  for (const [loop, isStuck] of [
    ['let i = 0; while (i < 5) { out.length; }', true],
    ['let i = 0; while (i < 5) i = (i + 1) % 3;', true],
    ['let i = 0; while (i < 9e6) i++;', false],
    ['let i = 0, n = 0; while (i < 5) { if (++n > 9e6) break; }', false],
    ['let i = 0, n = 0; const done = () => ++n > 9e6; while (i < 5) { if (done()) break; }', false],
    ['const o = { n: 0 }; while (o.n < 9e6) o.n++;', false],
    ['let i = 0, n = 0; const later = () => { if (++n > 9e6) i = 9 }; while (i < 5) later();', false],
  ])
    it(`is ${isStuck ? '' : 'not '}stuck: ${loop}`, async () => {
      (await switchedIn(`(function () { ${loop} })()`)).withOn([], 300_000);
      assert.deepEqual([runtime.runaway, runtime.stuck], [true, isStuck]);
    });
});
