import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { parseJson } from '../../server/src/support/attempt.ts';
import { compareText, groupBy, sum, unique } from '../../server/src/support/collections.ts';
import { sha256Hex, shortId } from '../../server/src/support/hash.ts';
import { BadRecord, messageOf, Refusal } from '../../server/src/verdict/refusal.ts';
import { addWork, noWork } from '../../server/src/verdict/seats.ts';
import { childrenOf, keyOf, numberValue, observationSchema, valueSchema } from '../../server/src/verdict/values.ts';
import { verdictSchema } from '../../server/src/verdict/verdict.ts';

describe('collections', () => {
  it('group, in order of first appearance', () =>
    assert.deepEqual(
      [...groupBy([1, 2, 3], (n) => n % 2)],
      [
        [1, [1, 3]],
        [0, [2]],
      ],
    ));
  it('add up, and drop repeats', () => assert.deepEqual([sum([1, 2, 4]), sum([]), unique([2, 1, 2])], [7, 0, [2, 1]]));
  it('order text by code unit', () =>
    assert.deepEqual([compareText('Z', 'a'), compareText('a', 'Z'), compareText('a', 'a')], [-1, 1, 0]));
});

describe('an attempt', () => {
  it('gives the value, or nothing', () => assert.deepEqual([parseJson('[1]'), parseJson('[1')], [[1], undefined]));
});

describe('hashes', () => {
  it('are SHA-256, of text or bytes', () => {
    const abc = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';
    assert.deepEqual([sha256Hex('abc'), sha256Hex(Buffer.from('abc'))], [abc, abc]);
  });
  it('give ids that stored dismissals depend on', () =>
    assert.equal(shortId('a.js', null, 1), sha256Hex('["a.js",null,1]').slice(0, 12)));
});

describe('refusals', () => {
  it("carry the runner's output, if it said anything", () => {
    assert.deepEqual(new Refusal('c', 'm', ' out\n').reason, { code: 'c', message: 'm', output: 'out' });
    for (const output of [undefined, ' \n']) assert.deepEqual(new Refusal('c', 'm', output).reason, { code: 'c', message: 'm' });
  });
  it('have a message whatever was thrown', () => {
    const error = new BadRecord('tampered', 'why');
    assert.deepEqual([error.code, messageOf(error), messageOf(7)], ['tampered', 'why', '7']);
  });
});

describe("a seat's work", () => {
  it('starts at nothing and adds up', () => {
    assert.deepEqual(new Set(Object.values(noWork())), new Set([0]));
    assert.deepEqual(addWork({ ...noWork(), valid: 2, tokens: 5 }, { valid: 3 }), { ...noWork(), valid: 5, tokens: 5 });
  });
});

describe('values', () => {
  const one = numberValue(1);

  it('keep numbers that JSON would lose', () =>
    assert.deepEqual(
      [1, 0, -0, 1.5, NaN, 2 ** 53].map(numberValue).map(({ t, v }) => `${t} ${v}`),
      ['int 1', 'int 0', 'float -0', 'float 1.5', 'float NaN', 'float 9007199254740992'],
    ));

  it('list what they hold', () => {
    for (const t of ['list', 'tuple']) assert.deepEqual(childrenOf({ t, v: [one] }), [[0, one]]);
    for (const t of ['record', 'bare', 'instance']) assert.deepEqual(childrenOf({ t, v: [['a', one]] }), [['a', one]]);
    assert.deepEqual([childrenOf({ t: 'string', v: 'ab' }), keyOf(one)], [[], '{"t":"int","v":"1"}']);
  });

  it('of every kind are accepted from a runner', () => {
    const values = [
      ...['string', 'bytes', 'printed'].map((t) => ({ t, v: 'a' })),
      ...['int', 'float', 'bigint'].flatMap((t) => ['10', '-10.25', '1e+21', '1e10', '-Infinity', 'NaN'].map((v) => ({ t, v }))),
      ...['null', 'undefined', 'opaque'].map((t) => ({ t })),
      ...['list', 'tuple'].map((t) => ({ t, v: [one] })),
      ...['record', 'bare', 'instance'].map((t) => ({ t, v: [['a', one]] })),
      { t: 'boolean', v: true },
      { t: 'error', name: 'Bad', message: '', native: true, module: 'a.b' },
    ];
    for (const value of values) assert.deepEqual(valueSchema.parse(value), value);
    assert.deepEqual(observationSchema.parse({ result: one }), { result: one, threw: false, awaited: false, drained: false });
  });

  it('cannot carry code into a written test', () => {
    const error = { t: 'error', name: 'Bad', message: '' };
    for (const code of ['1;f()', 'f();1'])
      for (const value of [
        { t: 'int', v: code },
        { ...error, name: code },
        { ...error, module: code },
      ])
        assert.equal(valueSchema.safeParse(value).success, false, keyOf(value));
  });
});

describe('the verdict', () => {
  it('has the published schema', () => {
    const published = JSON.parse(readFileSync(new URL('../../schemas/verdict.schema.json', import.meta.url), 'utf8'));
    assert.deepEqual(z.toJSONSchema(verdictSchema, { io: 'input', target: 'draft-7' }).properties, published.properties);
  });
});
