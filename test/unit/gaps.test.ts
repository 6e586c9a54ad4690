// Grouping and ranking as a table. Each row gives misses by name, and then the gaps that they must make, each led by its first.
import assert from 'node:assert/strict';
import { splitAtCode } from '../../server/src/syntax/fence.ts';
import { describeWitness, quoted } from '../../server/src/report/wording.ts';
import { groupIntoGaps } from '../../server/src/verdict/gaps.ts';
import { kindOf } from '../../server/src/verdict/miss.ts';

/** "3" is a line, "3-5" several, and "3:2-9" columns of one. */
function at(text) {
  const [, line, last = line, from = 1, to = 80] = /^(\d+)(?:-(\d+))?(?::(\d+)-(\d+))?$/.exec(text);
  return { start: { line: Number(line), column: Number(from) }, end: { line: Number(last), column: Number(to) } };
}
const bare = (place, more) => ({
  file: 'a',
  function: 'f',
  location: at(place),
  original: 'x',
  origin: 'operator',
  operator: 'number',
  outcome: 'survived',
  ...more,
});
/** `around` is the place of its part, which is by default its own. */
const miss = (
  place,
  { part = 'statement', around = place, text = place, stake = 'other', guard, skips, infects, ...more } = {},
) =>
  bare(place, {
    context: {
      part,
      location: at(around),
      text,
      stake,
      infects,
      guard: guard && { location: at(guard) },
      skips: skips && at(skips),
    },
    ...more,
  });
const clause = (place, more) => miss(place, { part: 'clause', ...more });
const fake = (more) => miss('1-20', { origin: 'fake', operator: 'fake-constant', ...more });
/** A fault in a variable that is set on line 2, and used on these lines. */
function variableUsedOn(...lines) {
  const { context, ...rest } = miss('2');
  return { ...rest, context: { ...context, value: { kind: 'variable', name: 'x', location: at('2'), uses: lines.map(at) } } };
}
const UNCOVERED = { outcome: 'uncovered' };
const BLOCK = { ...UNCOVERED, part: 'block', around: '5-6' };
const TOP = { function: null };

const ROWS = {
  'one statement': [{ a: miss('3:1-2', { around: '3' }), b: miss('3:5-6', { around: '3' }), c: miss('4') }, 'ab c'],
  'a value, with a miss where it is used': [{ a: variableUsedOn('4', '9'), b: miss('9') }, 'ba'],
  'but not past several uses that have none': [{ a: variableUsedOn('4', '5', '6', '9'), b: miss('9') }, 'a b'],
  'the clauses of one condition': [{ a: clause('3:1-2'), b: clause('3:5-6'), c: clause('4') }, 'ab c'],
  'a clause that is repeated': [
    { a: clause('3', { text: 'x' }), b: clause('9', { text: 'x' }), c: miss('12', { text: 'x' }) },
    'ab c',
  ],
  'a whole condition, with its clauses': [
    { a: miss('3-4', { part: 'condition' }), b: clause('3:1-2'), c: clause('4:5-80') },
    'bac',
  ],
  'declarations that differ only in their names': [
    {
      a: miss('3', { ...TOP, text: 'token = fields.Text(write_only=True)' }),
      b: miss('19', { ...TOP, text: 'other = fields.Text(write_only=True)' }),
    },
    'ab',
  ],
  'each check of an error': [{ a: clause('3', { text: 'err != nil' }), b: clause('9', { text: 'err != nil' }) }, 'a b'],
  'a value that is returned twice': [
    {
      a: miss('3', { text: 'return x', operator: 'return-value' }),
      b: miss('9', { text: 'return x', operator: 'return-value' }),
    },
    'ab',
  ],
  'a case and its label': [{ a: miss('5:1-4'), b: miss('6', BLOCK), c: miss('7') }, 'ba c'],
  'a function in a deleted statement': [
    { a: miss('3', { operator: 'delete-statement' }), b: miss('3:5-9', { function: 'g', ...UNCOVERED }) },
    'ab',
  ],
  'logic before text': [{ a: clause('3', { operator: 'string' }), b: clause('3', { original: 'xx' }) }, 'ba'],
  'a block and its guard': [{ a: clause('4:5-9'), b: clause('4:10-19'), c: miss('5', { ...BLOCK, guard: '4:5-9' }) }, 'cab'],
  'all in a deleted statement': [
    { a: miss('2'), b: miss('3-5', { operator: 'delete-statement' }), c: miss('5'), d: miss('5-6') },
    'bc a d',
  ],
  'but not in one that never ran': [
    { a: miss('3-5', { operator: 'delete-statement', ...UNCOVERED }), b: miss('4', UNCOVERED) },
    'a b',
  ],
  'the longer of two deletions': [
    { a: miss('3:2-3', { operator: 'return-value' }), b: miss('3', { operator: 'swallow-error', original: 'xx' }) },
    'ba',
  ],
  'what runs of a skipped branch': [
    { a: clause('3', { skips: '4-6' }), b: miss('4', { operator: 'delete-statement' }), c: miss('5', BLOCK) },
    'ab c',
  ],
  'a deletion before a shorter skip': [{ a: clause('4', { skips: '5-6' }), b: miss('3-9', { operator: 'delete-guard' }) }, 'ba'],
  'a skipped line before its deletion': [
    { a: miss('4:1-9', { operator: 'delete-statement' }), b: clause('4:12-20', { skips: '4:1-9' }) },
    'ba',
  ],
  'constants in a row': [
    { a: miss('1', TOP), b: miss('3', TOP), c: miss('6', TOP), d: miss('7', { ...TOP, operator: 'string' }) },
    'ab c d',
  ],
  'but not guards in a row': [{ a: miss('1', { ...TOP, stake: 'refusal' }), b: miss('2', TOP) }, 'a b'],
  'what is done to one object, for the same tests': [
    {
      a: miss('3', { text: 'request.body = x', coveredBy: ['t'] }),
      b: miss('7', { text: "request['accept'] = y", coveredBy: ['t'] }),
      c: miss('8', { text: 'request.send(z)', coveredBy: ['u'] }),
      d: miss('9', { text: 'other.body = x', coveredBy: ['t'] }),
    },
    'ab c d',
  ],
  'a copy in another function, where one test runs both': [
    {
      a: miss('3', { text: 'x', coveredBy: ['t', 'u'] }),
      b: miss('9', { text: 'x', coveredBy: ['u'], function: 'g' }),
      c: miss('19', { text: 'x', coveredBy: ['v'], function: 'h' }),
    },
    'ab c',
  ],
  "a file's messages, and apart from those what seems harmless": [
    {
      a: miss('3', { stake: 'wording' }),
      b: miss('9', { stake: 'wording', function: 'g' }),
      c: miss('13', { stake: 'slight' }),
      d: miss('19', { stake: 'slight', function: 'g' }),
    },
    'cd ab',
  ],
  'one proof': [
    { a: miss('3', { proof: 'p' }), b: miss('9', { proof: 'p', function: 'g' }), c: miss('3', { proof: 'p', file: 'b' }) },
    'ab c',
  ],
  'a pseudo-tested function': [{ a: fake(), b: miss('3'), c: miss('5', BLOCK), d: miss('9') }, 'abd c', true],
  'a lone fake, with what is returned': [{ a: fake(), b: miss('3'), c: miss('9', { stake: 'result' }) }, 'ca b'],
  'or with the first that runs': [{ a: fake(), b: miss('5', BLOCK), c: miss('9') }, 'ca b'],
  'or with any': [{ a: fake(), b: miss('5', BLOCK) }, 'ba'],
  'a function that never runs': [
    { a: fake(UNCOVERED), b: miss('3', { ...UNCOVERED, original: 'xx' }), c: miss('9', UNCOVERED) },
    'abc',
  ],
  'lines, where there is no context': [
    {
      a: bare('3:1-2'),
      b: bare('3:5-6'),
      c: bare('4'),
      d: bare('4', UNCOVERED),
      e: bare('6', UNCOVERED),
      f: bare('9', UNCOVERED),
    },
    'de f ab c',
  ],
  'fakes, where there is none': [
    { a: bare('1-3', { origin: 'fake' }), b: bare('1-3', { origin: 'fake', function: 'g' }) },
    'a b',
  ],
  'stakes in order': [
    Object.fromEntries(
      ['wording', 'slight', 'other', 'result', 'refusal', 'security'].map((stake, at) => [
        'abcdef'[at],
        miss(`${at + 1}`, { stake }),
      ]),
    ),
    'f e d c b a',
  ],
  'lost work, a changed value, the unknown, and last a looser check or another literal': [
    {
      a: clause('1', { operator: 'condition-true', infects: true }),
      b: miss('2', { operator: 'arithmetic' }),
      c: miss('3', { operator: 'arithmetic', infects: true }),
      d: miss('4', { operator: 'delete-statement' }),
      e: miss('5', { infects: true }),
    },
    'd c b a e',
  ],
  'several kinds of fault above a lone one': [
    {
      a: miss('1', { operator: 'boundary', proof: 'p' }),
      b: miss('3'),
      c: miss('3', { operator: 'boundary' }),
      d: miss('3', { operator: 'string' }),
    },
    'bcd a',
  ],
  'the proven first, then by file and place': [
    { a: miss('1', { file: 'b' }), b: miss('7'), c: miss('3:5-6'), d: miss('3:1-2'), e: miss('9', { proof: 'p' }) },
    'e d c b a',
  ],
  'a missing assertion leads': [{ a: clause('3', { infects: false }), b: clause('3', { infects: true }) }, 'ba'],
  'then a boundary': [{ a: clause('3', { infects: false }), b: clause('3', { infects: false, operator: 'boundary' }) }, 'ba'],
  'then a witness': [{ a: clause('3'), b: clause('3', { witness: {} }) }, 'ba'],
  'then the narrowest': [{ a: clause('3', { original: 'xx' }), b: clause('3') }, 'ba'],
};

describe('grouping into gaps', () => {
  for (const [name, [misses, expected, isPseudoTested = false]] of Object.entries(ROWS))
    it(name, () => {
      const all = Object.entries(misses).map(([id, each]) => ({ id, ...each }));
      const gaps = groupIntoGaps(all, () => isPseudoTested);
      assert.equal(gaps.map((gap) => gap.map(({ id }) => id).join('')).join(' '), expected);
    });

  for (const [each, kind] of [
    [bare('1', UNCOVERED), 'unreached'],
    [miss('1', { part: 'block' }), 'unreached'],
    [miss('1', { infects: false }), 'needs-input'],
    [bare('1', { operator: 'boundary' }), 'needs-input'],
    [miss('1', { operator: 'boundary', infects: true }), 'needs-assertion'],
    [bare('1'), 'needs-assertion'],
  ])
    it(`${JSON.stringify([each.outcome, each.operator, each.context?.part, each.context?.infects])} is ${kind}`, () =>
      assert.equal(kindOf(each), kind));
});

describe('code in a sentence', () => {
  for (const text of ['a', 'a`b', '`', '`a` ``b``', "'a  b'"])
    it(`keeps ${text}`, () =>
      assert.deepEqual(splitAtCode(`Is ${quoted(text)} or ${quoted('c')}?`), ['Is ', text, ' or ', 'c', '?']));

  it('keeps the values of a witness', () =>
    assert.deepEqual(splitAtCode(describeWitness({ call: 'f()', today: 'return "`"', mutated: 'return "`a"' })), [
      '',
      'f()',
      ' would return ',
      '"`a"',
      ' instead of ',
      '"`"',
      '',
    ]));
});
