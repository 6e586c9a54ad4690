// Switched code must do exactly what the splice does, for every mutant of awkward programs.
import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import { Switchboard } from '../../server/src/mutation/switchboard.ts';
import { splice } from '../../server/src/syntax/source.ts';
import { planted } from '../support/mutants.ts';
import { changeOf } from '../support/project.ts';

const PROGRAMS = [
  'const f = (a, b, c) => a && b && c || a ?.x.y; out([f(1, 0, 2), f(0, 1, 2), f(null, 1, 1), f(1, 1, 0)])',
  'let a = 1\nout(a)\n;[1, 2].forEach(out)\na += 2\n;(out)(a ?? 1 ?? 2)',
  "function f(n) { 'use strict'; outer: for (let i = 0; i < 3; i++) { for (const j of [1, 2]) { if (j > n) continue outer; out(i | j & 1) } } return!n }\nout(f(1))",
  'class A { x = 1; constructor(n = 2) { this.n = -n } get y() { return this.x * this.n } }\nclass B extends A { constructor() { super(3); out(this.y) } }\nnew B()',
  "function* g(s) { switch (s) { case 'a': yield 1; break; default: yield `${s.trim()}!` } }\nout([...g('a'), ...g(' b')])",
  'const o = { a: { b: 1 } }; if (o.z) out(1); else if (o.a) out(delete o?.a?.b); else out(3); try { o.q.r } catch (e) { out(Math.abs(1 - 3) * 2) } out(o)',
  'const o = { v: 1, w: 2, m() { return this.v } }; out((o?.m)()); out((o?.["m"])?.().x); out(delete (o?.w)); out(o)',
  'function f(a) {\n  if (a) return 1 // why\n  while (a > 1) a-- // why\n  return 2\n}\nout([f(1), f(0)])',
];

function run(code, active) {
  const output = [];
  const watch = (end) => Uint8Array.from({ length: end }, (_, number) => (number === active ? 2 : 0));
  try {
    runInNewContext(
      code,
      {
        out: (value) => output.length < 50 && output.push(JSON.stringify(value)),
        __corral__: { watch, steps: 0, limit: Infinity },
      },
      { timeout: 100 },
    );
  } catch (error) {
    output.push(error.name);
  }
  return output;
}

describe('JavaScript switches', () => {
  for (const text of PROGRAMS) {
    it(text.slice(0, 60).replaceAll('\n', ' '), async () => {
      const file = await planted('a.js', text);
      const board = new Switchboard([file]);
      const switched = board.switchedFiles('/nowhere').get('a.js').toString();
      assert.deepEqual(run(switched, -2), run(text));
      assert.ok(file.mutants.length > 5);
      for (const mutant of file.mutants) {
        const expected = run(splice(text, mutant.fault));
        assert.ok(!expected.includes('SyntaxError'), changeOf(mutant));
        assert.deepEqual(run(switched, board.numberOf(mutant)), expected, changeOf(mutant));
      }
    });
  }
});
