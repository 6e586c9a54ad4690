// Gaps, from real audits: how they are grouped, ranked and worded, and what is never a gap.
import assert from 'node:assert/strict';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, codesOf, mutantOf, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';

const ORDERS = {
  'package.json': '{ "scripts": { "test": "mocha" } }',
  'orders.js': `const LABELS = { open: 'Open', paid: 'Paid', gone: 'Gone' };
exports.cancel = (order, mail) => {
  if (order.state === 'shipped') {
    throw new Error('It is too late');
  }
  if (order.total >= 5000) order.fee = 0;
  else order.fee = 5;
  mail.send(order.user, 'cancelled', { urgent: true });
  return { fee: order.fee, label: LABELS[order.state] };
};
exports.refund = (order) => {
  order.total -= 1;
  return order.total > 0;
};
`,
  'test/orders.js': `const { equal } = require('node:assert');
const { cancel } = require('../orders.js');
const mail = { send() {} };
it('cancels an open order', () => equal(cancel({ state: 'open', total: 1200 }, mail).fee, 5));
it('waives the fee', () => equal(cancel({ state: 'open', total: 90000 }, mail).fee, 0));
`,
};
const linesOf = ({ gaps }) => gaps.map(({ kind, message }) => `${kind}: ${message}`);

function assertEachMissOnce({ gaps, mutants }) {
  const missed = mutants.filter(({ outcome }) => outcome === 'survived' || outcome === 'uncovered');
  assert.deepEqual(gaps.flatMap((gap) => gap.mutants).sort(), missed.map(({ id }) => id).sort());
}

describe('gaps', () => {
  needsJail();

  it('are one for each missing test, worst first, and say what to do', async () => {
    const project = new Project(undefined, ORDERS);
    const verdict = await project.audit();
    assertEachMissOnce(verdict);
    assert.deepEqual(linesOf(verdict), [
      "unreached: No test makes `order.state === 'shipped'` true, so `throw new Error('It is too late')` never runs. The nearest test is \"cancels an open order\".",
      'unreached: No test calls `refund`.',
      'needs-assertion: "cancels an open order" still passes if `mail.send` is never called.',
      "needs-assertion: \"cancels an open order\" still passes if `{ open: 'Open', paid: 'Paid', gone: 'Gone' }` becomes `{}` in `const LABELS = { open: 'Open', paid: 'Paid', gone: 'Gone' }`.",
      'needs-input: No test has `order.total` at exactly 5000. The nearest is 1200, in "cancels an open order".',
    ]);
    const [brief, verbose] = [await project.corral(['show']), await project.corral(['show', '--verbose'])];
    for (const { id } of verdict.mutants.filter(({ context }) => context))
      assert.ok(verbose.stdout.includes(id) && !brief.stdout.includes(id));
    assert.ok(brief.stdout.split('\n').length <= 40);
  });

  itInFull('are applied by their ids', async () => {
    const project = new Project('/examples/password-js');
    const { gaps } = await project.audit([], { prove: true });
    assert.equal((await project.corral(['apply', gaps[0].id])).exitCode, 0);
    assert.equal((await project.audit()).gaps.length, gaps.length - 1);
  });

  for (const [name, needsLanguage, files] of [
    [
      'Python',
      needsPytest,
      {
        'fee.py': 'def fee(n):\n    if n < 0:\n        raise ValueError(n + 1)\n    return 2\n',
        'test_fee.py': 'from fee import fee\ndef test_fee(): assert fee(3) == 2\n',
      },
    ],
    [
      'Ruby',
      needsRuby,
      {
        'lib/fee.rb': 'def fee(n)\n  if n < 0\n    raise ArgumentError, n + 1\n  end\n  2\nend\n',
        'test/fee_test.rb':
          "require 'minitest/autorun'\nrequire 'fee'\nclass FeeTest < Minitest::Test\n  def test_fee = assert_equal(2, fee(3))\nend\n",
      },
    ],
    [
      'Go',
      needsGo,
      {
        'go.mod': 'module fee\n\ngo 1.21\n',
        'fee.go': 'package fee\n\nfunc Fee(n int) int {\n\tif n < 0 {\n\t\tpanic(n + 1)\n\t}\n\treturn 2\n}\n',
        'fee_test.go':
          'package fee\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(3) != 2 {\n\t\tt.Error("wrong")\n\t}\n}\n',
      },
    ],
    [
      'C',
      needsC,
      {
        Makefile: 'test:\n\tcc -o run fee.c test_fee.c && ./run\n',
        'fee.c': 'int fee(int n) {\n  if (n < 0) {\n    return -n + 1;\n  }\n  return 2;\n}\n',
        'test_fee.c': '#include <assert.h>\nint fee(int);\nint main(void) {\n  assert(fee(3) == 2);\n}\n',
      },
    ],
  ])
    describe(`in ${name}`, () => {
      needsLanguage();
      it('take an unreached block and its condition as one', async () => {
        const verdict = await new Project(undefined, files).audit([], withPytest);
        assertEachMissOnce(verdict);
        assert.equal(verdict.gaps.length, 1, linesOf(verdict).join('\n'));
        assert.match(linesOf(verdict)[0], /^unreached: No test makes `n < 0` true, so `.*` never runs\./);
      });
    });

  it('count the files that Corral cannot audit', async () => {
    const project = new Project(undefined, {
      ...ORDERS,
      'Cart.kt': '',
      'app/Main.java': '',
      'test/MainTest.java': '',
    });
    const { skipped } = await project.audit();
    assert.deepEqual(
      skipped.filter(({ reason }) => reason !== 'a test'),
      [
        { path: 'Cart.kt', reason: 'Corral cannot audit Kotlin' },
        { path: 'app/Main.java', reason: 'Corral cannot audit Java' },
      ],
    );
    assert.match((await project.corral(['show'])).stdout, /2 source files in Kotlin and Java were not audited\./);
  });

  it('keep a backtick in a value', async () => {
    const project = new Project(undefined, {
      'package.json': ORDERS['package.json'],
      'mark.js': "exports.mark = (bold) => (bold ? 'a`b' : 'c');\n",
      'test/mark.js':
        "const { mark } = require('../mark.js');\nit('marks', () => require('node:assert').equal(mark(false) + mark(true).slice(9), 'c'));\n",
    });
    await project.audit([], { prove: true });
    assert.match((await project.corral(['show', '--format', 'html'])).stdout, /instead of <code>&#3\d;a`b&#3\d;<\/code>/);
    const { stdout } = await project.corral(['show', '--format', 'markdown']);
    assert.match(stdout, /<code>mark\(true\)<\/code> would/);
    assert.match(stdout, /instead of <code>.a&#96;b.<\/code>/);
  });

  itInFull('leave out a survivor that the type checker rejects', async () => {
    const verdict = await new Project(undefined, {
      'package.json': '{ "type": "module", "scripts": { "test": "vitest run" } }',
      'tsconfig.json': '{ "compilerOptions": { "strict": true, "noUnusedLocals": true, "types": [] }, "include": ["mode.ts"] }',
      'mode.ts':
        "export function mode(tell: (text: string) => void): 'on' | 'off' {\n  const text = 'a';\n  tell(text);\n  return 'on';\n}\n",
      'mode.test.ts': "import { it } from 'vitest';\nimport { mode } from './mode';\nit('runs', () => void mode(() => {}));\n",
    }).audit();
    assertOutcomes(verdict, { "'on' → ''": 'ignored', "'a' → ''": 'survived', 'tell(text); →': 'survived' });
    assert.match(mutantOf(verdict, "'on' → ''").reason, /^the type checker rejects it: TS2322/);
    assertEachMissOnce(verdict);
  });

  describe('in SQL', () => {
    needsPytest();
    const files = {
      'notes.py': 'def delete(db, key):\n    db.execute("DELETE FROM note WHERE id = ?", (key,))\n',
      'test_notes.py': `import sqlite3\nfrom notes import delete\ndef test_delete():
    db = sqlite3.connect(":memory:")
    db.executescript("CREATE TABLE note (id int); INSERT INTO note VALUES (1)")
    delete(db, 1)
    assert db.execute("SELECT count(*) FROM note").fetchone() == (0,)\n`,
    };

    it('show a condition that no test needs', async () =>
      assert.deepEqual(linesOf(await new Project(undefined, files).audit([], withPytest)), [
        'needs-assertion: "test_delete" still passes if `id = ?` holds for every row.',
      ]));

    for (const args of [['--allow-network'], ['--jail', 'none'], ['--mount', '/usr/share']])
      it(`are not planted with ${args.join(' ')}`, async () => {
        const { mutants, notes } = await new Project(undefined, files).audit(args, withPytest);
        assert.deepEqual([mutants.filter(({ operator }) => operator.startsWith('sql-')), codesOf(notes)], [[], ['sql-withheld']]);
      });
  });
});
