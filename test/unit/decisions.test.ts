// The pure decisions around the ladder.
import assert from 'node:assert/strict';
import { causeOf } from '../../runners/javascript/errors.ts';
import { changesWrites } from '../../server/src/mutation/plant.ts';
import { formBatches, settleBatch } from '../../server/src/trial/batches.ts';
import { ranNothing } from '../../server/src/trial/command-output.ts';
import { spoilersAmong } from '../../server/src/trial/culprits.ts';
import { isMoot, outcomeOf } from '../../server/src/trial/outcome.ts';
import { coldFailuresNeeded } from '../../server/src/trial/cold-repeats.ts';
import { planted } from '../support/mutants.ts';

describe('batches', () => {
  /** `a` hides `b`, `c` and `d` fail together, and `x` fails by itself. */
  const run = async (members) =>
    members.includes('x') || (members.includes('c') && members.includes('d'))
      ? undefined
      : members.filter((member) => member !== 'b' || !members.includes('a'));
  const formed = async (members) => {
    const batches = [];
    for await (const batch of formBatches([...members], run)) batches.push(batch.join(''));
    return batches;
  };

  it('take all that can share one', async () => assert.deepEqual(await formed('acef'), ['acef']));
  it('leave a member that is hidden for the next', async () => assert.deepEqual(await formed('abe'), ['ae', 'b']));
  it('part those that fail together', async () => assert.deepEqual(await formed('cdef'), ['cef', 'd']));
  it('put one that fails by itself alone', async () => assert.deepEqual(await formed('exf'), ['ef', 'x']));
  it('settle every member but those that fail alone', async () => assert.deepEqual(await settleBatch([...'abcdxe'], run), ['x']));
  it('deal those that did not act into two batches, which parts neighbours', async () => {
    const batches = [];
    const firstOnly = async (members) => {
      batches.push(members.join(''));
      return batches.length === 1 ? members.slice(0, 1) : members;
    };
    assert.deepEqual([await settleBatch([...'abcde'], firstOnly), batches], [[], ['abcde', 'bd', 'ce']]);
  });
  it('never settle a member that does not act', async () =>
    assert.deepEqual(await settleBatch([...'ab'], async () => []), [...'ab']));
});

describe("a mutant's outcome", () => {
  const kill = (name, stage = 'search') => ({ at: 'killed', test: { file: 't', name }, cause: 'crash', stage });
  const standings = (places) => places.map((each) => (typeof each === 'string' ? { at: each } : each));
  for (const [places, expected] of [
    [[], 'uncovered'],
    [[undefined, 'survived'], 'survived'],
    [['survived', 'batch'], 'open'],
    [['survived', 'cold'], 'cold'],
    [['survived', { at: 'unmeasured', reason: 'why' }], 'unmeasured'],
    [['cold', kill('b')], 't::b'],
    [[kill('a'), kill('b')], 't::a'],
    [[kill('a', 'alone'), kill('b')], 't::b'],
  ])
    it(`${JSON.stringify(places.map((each) => each?.at ?? each))} is ${expected}`, () => {
      const result = outcomeOf(standings(places));
      assert.equal(result.killedBy?.[0] ?? result.outcome ?? result, expected);
    });

  it('needs no more runs in a group that could not earn the kill', () => {
    const moot = (places, rank) => isMoot(standings(places), rank, places[rank]);
    assert.deepEqual(
      [moot([kill('a'), 'search'], 1), moot(['alone', kill('b')], 0), moot([kill('a', 'alone'), 'alone'], 1)],
      [true, true, true],
    );
    assert.deepEqual(
      [moot(['search', kill('b')], 0), moot([kill('a', 'alone'), 'search'], 1), moot(['alone', kill('b', 'alone')], 0)],
      [false, false, false],
    );
  });
});

describe('the failures of a plain command that make a kill', () => {
  for (const [exposure, passes, stop, needed] of [
    ['none', 20, undefined, 1],
    ['none', 20, 'death', 2],
    ['none', 500, 'clock', 2],
    ['clock', 10, undefined, 3],
    ['clock', 100, undefined, 2],
    ['chance', 10, undefined, 7],
    ['chance', 10, 'clock', 3],
  ])
    it(`${exposure}, ${passes} passes, ${stop ?? 'no stop'}: ${needed}`, () =>
      assert.equal(coldFailuresNeeded(exposure, passes, stop), needed));
});

describe('what cannot bear switches', () => {
  const among = (passes) => spoilersAmong([...'abcde'], async (some) => passes(some.join('')));
  it('is found by itself', async () => assert.deepEqual(await among((some) => !/[be]/.test(some)), ['b', 'e']));
  it('or with all that it takes', async () => assert.deepEqual(await among((some) => !/a.*c/.test(some)), [...'abc']));
});

describe("a plain command's output", () => {
  for (const [output, expected] of [
    ['?   \tshop\t[no test files]', true],
    ['  0 passing (1ms)', true],
    ['?   \tshop/cmd\t[no test files]\n--- FAIL: TestPrice (0.00s)\nFAIL\tshop\t0.002s', false],
    ['  0 passing (3ms)\n  1 failing', false],
    ['?   \tshop/cmd\t[no test files]\nok  \tshop\t0.002s', false],
  ])
    it(`${JSON.stringify(output)} ${expected ? 'ran nothing' : 'ran a test'}`, () => assert.equal(ranNothing(output), expected));
});

describe('a plain error in JavaScript', () => {
  for (const [message, files, expected] of [
    ['Expected a number', ['src/a.js', 'test/a.js'], 'crash'],
    ['Expected a number', ['node_modules/guard/index.js', 'src/a.js', 'test/a.js'], 'crash'],
    ['expected 200 "OK", got 500', ['node_modules/supertest/lib/test.js', 'test/a.js'], 'assertion'],
    ['expected 200 "OK", got 500', ['node_modules/supertest/lib/test.js'], 'assertion'],
    ['Not so', ['test/a.js'], 'assertion'],
    ['Not so', ['test/helper.js', 'test/a.js'], 'assertion'],
    ['Socket closed', ['node_modules/client/index.js', 'test/a.js'], 'crash'],
  ])
    it(`"${message}" from ${files.join(', ')}: ${expected}`, () => {
      const stack = [`Error: ${message}`, ...files.map((file) => `    at f (/shop/${file}:1:1)`)].join('\n');
      assert.equal(causeOf({ name: 'Error', message, stack }, '/shop', 'test/a.js'), expected);
    });
});

describe('a write to shared state', () => {
  /** The mutant of the 7 in each source. */
  const CASES = {
    'a.js': [
      ['function f(k) { if (k > 7) cache[k] = k; }', true],
      ['function f(k) { const v = k + 7; this.seen.push(v); }', true],
      ['function f(k) { return k > 7 ? g() : 0; }\nfunction g() { total++; }', true],
      ['function f(k) { for (const x of k) { send(x); if (x > 7) break; } }', true],
      ['function f(k) { const was = k > 7 && seen.delete(k); return was; }', true],
      ['function f(k) { const all = []; let n = 7; n++; all.push(n); return all; }', false],
      ['function f(k) { send(k); return k + 7; }', false],
      ['class A { constructor() { this.n = 7; } }', false],
    ],
    'a.py': [
      ['def f(k):\n    global n\n    n = k + 7\n', true],
      ['def f(self):\n    self.n = 7\n', true],
      ['def f(k):\n    out = []\n    n = 7\n    out.append(n)\n    return out\n', false],
      ['class A:\n    def __init__(self):\n        self.n = 7\n', false],
    ],
    'a.rb': [
      ['def f(k)\n  @n = k + 7\nend\n', true],
      ['def f(k)\n  ALL << k + 7\nend\n', true],
      ['def f(k)\n  out = []\n  out << k + 7\n  out\nend\n', false],
    ],
    'a.go': [
      ['package a\nfunc f(p *T) { p.n = 7 }\n', true],
      ['package a\nfunc f(k int) int { n := 7; n += k; return n }\n', false],
    ],
    'a.c': [
      ['void f(int *p) { *p = 7; }\n', true],
      ['int f(int k) { int n = k + 7; n++; return n; }\n', false],
    ],
  };
  for (const [path, cases] of Object.entries(CASES))
    for (const [text, expected] of cases)
      it(`${text.replace(/\s+/g, ' ')} ${expected ? 'may change one' : 'changes none'}`, async () => {
        const file = await planted(path, text);
        const seven = file.mutants.find(({ original }) => original === '7');
        assert.equal(changesWrites(file, seven), expected);
      });
});
