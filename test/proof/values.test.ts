// A value written into a test stays data: each language's own compiler must read it back the same.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { runInThisContext } from 'node:vm';
import fc from 'fast-check';
import { describe as describeValue } from '../../runners/javascript/describe.ts';
import { go } from '../../server/src/languages/go/index.ts';
import { javascript } from '../../server/src/languages/javascript/index.ts';
import { python } from '../../server/src/languages/python/index.ts';
import { needsGo } from '../support/go.ts';
import { needs, works } from '../support/needs.ts';
import { Project } from '../support/project.ts';

const AWKWARD = ['"', "'", '`', '\\', '\n', '\r', '\0', '${x}', '%d', '{x}', '\u2028', '\uFEFF', '🐎', 'é', '*/', '__proto__'];
const text = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 5 })
  .map((parts) => parts.join(''));
const float = fc.oneof(fc.constantFrom(NaN, -0, Infinity, -Infinity, 1e21), fc.double({ noInteger: true }));
const scalars = {
  string: text.map((v) => ({ t: 'string', v })),
  bytes: fc.uint8Array({ maxLength: 6 }).map((bytes) => ({ t: 'bytes', v: Buffer.from(bytes).toString('latin1') })),
  float: float.map((number) => ({ t: 'float', v: Object.is(number, -0) ? '-0' : String(number) })),
};
const big = (t, bits) => fc.bigInt(-(2n ** bits), 2n ** bits - 1n).map((number) => ({ t, v: String(number) }));
const sample = (...kinds) => fc.sample(fc.oneof(...kinds), { seed: 7, numRuns: 400 });

/** What each language prints for a value that it has read: its bytes, its bits or its digits. */
function fingerprint({ t, v }) {
  if (t === 'float')
    return v === 'NaN'
      ? 'nan'
      : Buffer.from(Float64Array.of(Number(v)).buffer)
          .reverse()
          .toString('hex');
  return t === 'int' ? v : Buffer.from(v, t === 'bytes' ? 'latin1' : 'utf8').toString('hex');
}

describe('values round-trip', () => {
  it('in JavaScript', () => {
    const scalar = fc.oneof(...Object.values(scalars), big('bigint', 100n));
    const record = fc
      .uniqueArray(
        fc.tuple(
          text.filter((key) => !/^\d+$/.test(key)),
          scalar,
        ),
        { selector: ([key]) => key },
      )
      .map((v) => ({ t: 'record', v }));
    for (const value of sample(
      scalar,
      record,
      fc.array(scalar).map((v) => ({ t: 'list', v })),
    )) {
      assert.deepEqual(describeValue(runInThisContext(`(${javascript.proving.show(value)})`)), JSON.parse(JSON.stringify(value)));
    }
  });

  describe('in Python', () => {
    needs('Python', () => works('python3', '-V'));
    it('strings, bytes, floats and big integers', () => {
      const values = sample(...Object.values(scalars), big('int', 100n));
      const input = `import struct
for v in [${values.map((value) => python.proving.show(value)).join(',\n')}]:
    print("nan" if v != v else struct.pack(">d", v).hex() if type(v) is float else v if type(v) is int else (v.encode() if type(v) is str else v).hex())`;
      assert.deepEqual(execFileSync('python3', { input, encoding: 'utf8' }).split('\n').slice(0, -1), values.map(fingerprint));
    });
  });

  describe('in Go', () => {
    needsGo();
    it('strings, bytes, floats and 64-bit integers', () => {
      const values = sample(...Object.values(scalars), big('int', 63n));
      const print = (value) =>
        `${{ float: 'bits', int: 'whole' }[value.t] ?? 'fmt.Printf'}(${/float|int/.test(value.t) ? '' : '"%x\\n", '}${go.proving.show(value)})`;
      const program = `package main
import ("fmt"; "math")
func whole(n int64) { fmt.Println(n) }
func bits(f float64) { if f != f { fmt.Println("nan") } else { fmt.Printf("%016x\\n", math.Float64bits(f)) } }
func main() {\n${values.map(print).join('\n')}\n}`;
      const { path } = new Project(undefined, { 'main.go': program });
      assert.deepEqual(
        execFileSync('go', ['run', 'main.go'], { cwd: path, encoding: 'utf8' }).split('\n').slice(0, -1),
        values.map(fingerprint),
      );
    });

    it('a new test file carries no build constraint in its name', () => {
      assert.deepEqual(
        ['a/score_js.go', 'a/score.go'].map((file) => go.proving.newTestFile(file)),
        ['a/score_js_cases_test.go', 'a/score_test.go'],
      );
    });
  });
});
