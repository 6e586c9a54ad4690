// From source to gaps, with no test run: the faults on the lines marked `missed` survive, and each row says what must come of them.
import assert from 'node:assert/strict';
import { contextsIn } from '../../server/src/audit/contexts.ts';
import { stakeOf } from '../../server/src/mutation/stakes.ts';
import { gapsAmong } from '../../server/src/report/gaps.ts';
import { Focus } from '../../server/src/trial/focus.ts';
import { planted } from '../support/mutants.ts';

/** A line ends with a comment that names the operator whose faults on it survive. */
async function gapsOf(path, text, more = () => ({})) {
  const file = await planted(path, text);
  const lines = text.split('\n');
  const missed = file.mutants.filter(({ location, operator }) => lines[location.start.line - 1].endsWith(` ${operator}`));
  const results = new Map(file.mutants.map((each) => [each, { outcome: missed.includes(each) ? 'survived' : 'killed' }]));
  const contexts = await contextsIn([{ files: [file], results, steps: [] }]);
  const misses = missed.map((each) => ({
    ...each,
    outcome: 'survived',
    context: { ...contexts.get(each), ...more(contexts.get(each)) },
  }));
  const lineOf = (id) => missed.find((each) => each.id === id).location.start.line;
  return gapsAmong(misses, []).map((gap) => ({ ...gap, lines: [...new Set(gap.mutants.map(lineOf))].sort() }));
}

const GROUPS = {
  'a local, and the argument that it becomes': [
    'a.py',
    'def f(r):\n    secure = g("S")  # assigned-value\n    other = g("O")  # assigned-value\n    r.set(1, secure=secure)  # drop-argument\n',
    [[2, 4], [3]],
  ],
  'a property, and the return that uses it': [
    'a.py',
    'class A:\n    def f(self):\n        self.g()\n        return self.p  # return-value\n    @property\n    def p(self):\n        """P."""\n        return self._p  # fake-nothing\n',
    [[4, 8]],
  ],
  'a default, and the condition on it': [
    'a.py',
    'def f(on=True):  # boolean\n    if on:  # condition-false\n        g()\n',
    [[1, 2]],
  ],
  'a constant, and only its first use': [
    'a.js',
    'const MOST = 5; // number\nfunction f(a) {\n  if (a > MOST) g(); // boundary\n}\nfunction h(a) {\n  if (a < MOST) g(); // boundary\n}\n',
    [[1, 3], [6]],
  ],
  "but not another object's field of that name": [
    'a.js',
    'function f(a) {\n  const size = 5; // number\n  use(size);\n  if (a.size > a.most) g(); // boundary\n}\n',
    [[4], [2]],
  ],
  'what is at stake, in order': [
    'a.js',
    `function f(a) {
  if (!a) throw new Error('That is missing'); // string
  a.cache = null; // delete-statement
  a.save(); // delete-statement
  a.cookie.secure = true; // delete-statement
}
function showHelp(out) {
  out.write(1); // delete-statement
}
`,
    [[5], [4], [3], [2, 8]],
  ],
  "nor a function's own variable of that name": [
    'a.py',
    'class A:\n    token = g(True)  # boolean\n    def f(self, a):\n        token = h(a)\n        if token > a:  # boundary\n            g()\n',
    [[5], [2]],
  ],
  'constants in a row, each with its own use': [
    'a.js',
    'const A = 5; // number\nconst B = 6; // number\nfunction f(a) {\n  if (a > A) g(); // boundary\n}\nfunction h(a) {\n  if (a < B) g(); // boundary\n}\n',
    [
      [1, 4],
      [2, 7],
    ],
  ],
  'small faults, wherever they are': [
    'a.js',
    'const WAIT = 5000; // number\nfunction f(a) {\n  a.save(); // delete-statement\n  return this; // return-value\n}\n',
    [[3], [1, 4]],
  ],
  'all that only a help screen shows': [
    'a.py',
    'def f(p):\n    p.add("a", help="the first")  # drop-argument\n    g("b", metavar="B")  # drop-argument\n    h("c", type=int)  # drop-argument\n',
    [[4], [2, 3]],
  ],
};

const SENTENCES = {
  'if (a) { log.info(1); save(a); } // condition-false': '`a` is always false, so that `save(a)` never runs',
  'use(a && b && a.c); // logic': 'the `&&` before `a.c` becomes `||`',
  'if (!a) return; // delete-guard': 'the check of `!a` is deleted, so that the function never stops there',
  'return a.b; // return-value': '`undefined` is returned instead of `a.b`',
  'return a.sort(); // return-value': '`a.sort()` is left out, and `undefined` is returned',
  'first(a); // delete-statement': '`first(a)` is deleted on line 3',
  "use(a, { isOnlyForWriting: true }, 'a text that is long enough for the line not to be quoted'); // boolean":
    '`true` becomes `false` in `{ isOnlyForWriting: true }`',
  'use(a.names.sort()); // drop-call': 'the call of `sort` is left out, after `a.names`',
  "use(a, 'b'); // string": "the text `'b'` is emptied in `use(a, 'b')`",
};

/** Where no test has an input for which the fault changes a value. */
const INPUTS = {
  'if (a > 0) save(a); // number': 'No test checks `a` at exactly 1.',
  'if (a >= 0) save(a); // number': 'No test checks `a` at exactly 0.',
  'if (a < 8) save(a); // boundary': 'No test checks `a` at exactly 8.',
  'if (a) save(a); // condition-true': 'No test makes `a` false, which would skip `save(a)`.',
  'if (a) save(a); // condition-false': 'No test makes `a` true, so `save(a)` never runs.',
  'if (a) first(); // condition-false': 'No test makes `a` true.',
  'if (a && b) save(a); // condition-true':
    'No test makes `a` false while the rest of its condition is true. Faults in `b` go unnoticed too.',
  'if (a || b) save(a); // condition-false': 'No test makes `a || b` true, so `save(a)` never runs.',
};

describe('gaps from source', () => {
  for (const [line, sentence] of Object.entries(INPUTS))
    it(`asks for the input of ${line}`, async () => {
      const gaps = await gapsOf('a.js', `function f(a, b) {\n  first();\n  ${line}\n  last();\n}\n`, () => ({ infects: false }));
      assert.ok(
        gaps.some(({ message }) => message === sentence),
        JSON.stringify(gaps.map(({ message }) => message)),
      );
    });

  for (const [name, [path, text, expected]] of Object.entries(GROUPS))
    it(name, async () =>
      assert.deepEqual(
        (await gapsOf(path, text)).map(({ lines }) => lines),
        expected,
      ),
    );

  for (const [line, change] of Object.entries(SENTENCES))
    it(`words ${line}`, async () => {
      const [gap] = await gapsOf('a.js', `function f(a, b) {\n  first();\n  ${line}\n  last();\n}\n`);
      assert.equal(gap?.message, `No test notices if ${change}.`);
    });
});

/** A function's body, and whether its fault seems harmless where no test tells it from the original. */
const HARMLESS = [
  ['register(a);\nreturn a; // return-value', true],
  ['a = g(a);\nreturn a; // return-value', false],
  ['if (b) return b;\nreturn a; // return-value', false],
  ['for (const x of a) if (x) {\nb = true;\nbreak; // delete-statement\n}', true],
  ['for (const x of a) if (x) {\nb = x;\nbreak; // delete-statement\n}', false],
  ['if (a.name !== null) b.name = a.name; // condition-true', true],
  ['if (a.isAdmin) b.name = a.name; // condition-true', false],
  ['if (a === 1) g();\nelse if (a === 2) h(); // condition-true', true],
  ['if (a === 1) g();\nelse if (a === 2) h(); // condition-true\nelse i();', false],
  ['g();\nif (a === 2) h(); // condition-true', false],
  ["use(a ? b : ''); // string", true],
  ["use(a, ''); // string", false],
];

describe('a fault that seems harmless', () => {
  for (const [body, expected] of HARMLESS)
    it(`${expected ? 'is' : 'is not'} in ${body.replace(/\s+/g, ' ')}`, async () => {
      const file = await planted('a.js', `function f(a, b) {\n${body}\n}\n`);
      const lines = file.source.text.split('\n');
      const { fault } = file.mutants.find(({ location, operator }) => lines[location.start.line - 1].endsWith(` ${operator}`));
      const { shape } = file.language;
      const tree = { root: await shape.parse(file.source), shape };
      assert.equal(stakeOf(fault, tree, [], false) === 'slight', expected);
    });
});

describe('gaps of several places', () => {
  it('gives a second fault from other code', async () => {
    const [gap] = await gapsOf(...GROUPS['a default, and the condition on it'].slice(0, 2));
    assert.match(gap.message, /`on` is always False.*\. Nor is it noticed on line 1 if `True` becomes `False`/);
  });

  const untripped = async (exits) => {
    const checks = exits.map((each) => `\tif err := g(); err != nil { // delete-guard\n\t\t${each}\n\t}\n`).join('');
    const gaps = await gapsOf('a.go', `package a\nfunc f() error {\n${checks}\treturn g()\n}\n`, ({ location, condition }) => ({
      part: 'block',
      guard: { location, ...condition },
    }));
    return gaps.map(({ message }) => message);
  };
  it('joins the checks that leave the same way', async () =>
    assert.deepEqual(await untripped(['return nil', 'return nil']), [
      'No test has an input that the checks on lines 3 and 6 turn away with `return nil`.',
    ]));
  it('joins the errors that are only passed on', async () =>
    assert.deepEqual(await untripped(['return err', 'return errors.Wrap(err, "b")']), [
      'No test causes the errors that lines 3 and 6 check for and pass on.',
    ]));
  it('keeps apart the checks that leave in different ways', async () =>
    assert.equal((await untripped(['return ErrA', 'return ErrB'])).length, 2));
});

describe('what a test is about', () => {
  // Every test runs the set-up, 1 and 2, and the first also runs 3 and 4.
  const reaches = [
    [1, 2, 3, 4],
    [1, 2, 5],
    [1, 2, 6],
    [1, 2, 7],
    [1, 2, 8],
  ].map((each) => new Set(each));
  const focus = new Focus(reaches);

  it('is not the code that all tests pass through', () =>
    assert.equal(focus.isAbout(focus.shareOf([1, 2], reaches[0]), 5), false));
  it('is the code that is most its own', () => assert.equal(focus.isAbout(focus.shareOf([3, 4], reaches[0]), 5), true));
  it('is any spot that few tests get to', () => assert.equal(focus.isAbout(0.01, 1), true));
});
