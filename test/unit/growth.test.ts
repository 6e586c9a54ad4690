// An experiment that does not compile costs a start of the workers, and a few of those cost every proof.
import assert from 'node:assert/strict';
import { rewritten } from '../../server/src/languages/editing.ts';
import { go } from '../../server/src/languages/go/index.ts';
import { javascript } from '../../server/src/languages/javascript/index.ts';
import { ruby } from '../../server/src/languages/ruby/index.ts';
import { changesTo } from '../../server/src/proof/growth/changes.ts';
import { factsTelling } from '../../server/src/proof/growth/facts.ts';
import { hostFrom } from '../../server/src/proof/growth/host.ts';
import { Habits } from '../../server/src/proof/growth/inputs.ts';
import { Source } from '../../server/src/syntax/source.ts';
import { Budget } from '../../server/src/trial/budget.ts';

describe('a Go test', () => {
  const hostOf = (body) => hostFrom(`func TestA(t *testing.T) {\n${body}\n}`, 'a_test.go', go);

  it('cannot read a variable after its block', async () => {
    const { steps } = await hostOf('a := one()\n{\nb := two(a)\nuse(b)\n}\nuse(a)');
    assert.deepEqual(
      steps.map(({ scope }) => scope.join()),
      ['a', 'a,b', 'a,b', 'a'],
    );
  });

  for (const [use, flattens] of [
    ['use(Order{tt: tt.n})', true],
    ['use(tt)', false],
    ['use(i, tt.n)', false],
  ])
    it(`${flattens ? 'can' : 'cannot'} do without its loop where it says ${use}`, async () => {
      const { table } = await hostOf(`for i, tt := range []struct{ n int }{{1}} {\n${use}\n}`);
      assert.equal(table.flattened(table.rows[0]) !== undefined, flattens);
    });
});

describe("another test's line that awaits", () => {
  const LINE = 'click(await find("close"));';
  for (const [test, borrows] of [
    ["it('a', async () => {\n  show();\n  expect(open).toBe(true);\n});", true],
    ["it('a', async () => {\n  await load();\n  act(() => {\n    show();\n    expect(open).toBe(true);\n  });\n});", false],
  ])
    it(`is ${borrows ? '' : 'not '}put into a function that ${borrows ? 'may' : 'may not'} await`, async () => {
      const source = new Source('a.test.js', Buffer.from(`it('b', async () => {\n  ${LINE}\n  expect(open).toBe(false);\n});\n`));
      const file = { source, root: await javascript.proving.parse(source) };
      const host = await hostFrom(test, source.path, javascript);
      const setting = {
        language: javascript,
        habits: new Habits(file, javascript),
        clues: { text: 'close', strings: [], numbers: [], keys: [] },
        parametersOf: () => [],
      };
      const changes = changesTo({ origin: { file, host }, kind: 'host', test: host }, setting);
      assert.equal(
        changes.some(({ splices }) => rewritten(host.whole, splices).includes(LINE)),
        borrows,
      );
    });
});

describe("the search's time", () => {
  it('is limited where the user set no budget', () => assert.ok(new Budget().orElse(0).isSpent));
  it("is the user's budget otherwise", () =>
    assert.deepEqual([new Budget(3600).orElse(0).isSpent, new Budget(0).orElse(3600).isSpent], [false, true]));
});

describe('a long text', () => {
  const page = (line) => ({ t: 'string', v: `${'<p>Welcome</p>\n'.repeat(9)}${line}` });
  const absentFrom = (...pages) =>
    factsTelling(...pages.map(page), () => false).flatMap(({ check }) => (check.kind === 'excludes' ? check.value.v : []));

  it('is said to lack a line only if it is the same in each run', () => {
    assert.ok(absentFrom('Saved', 'Saved', 'Failed').includes('Failed'));
    assert.deepEqual(absentFrom('salt one', 'salt two', 'salt three'), []);
  });
});

describe('a Ruby test', () => {
  const actsIn = async (body) => (await hostFrom(`it "a" do\n${body}\nend`, 'a_spec.rb', ruby)).steps.map(({ acts }) => acts);

  it('is looked at where it first asserts, if nothing in it has acted', async () => {
    assert.deepEqual(await actsIn('expect(order.state).to eq(1)\nexpect(order.total).to eq(2)'), [true, false]);
    assert.deepEqual(await actsIn('cancel(order)\nexpect(order.state).to eq(1)'), [true, false]);
  });
});
