// An experiment that does not compile costs a start of the workers, and a few of those cost every proof.
import assert from 'node:assert/strict';
import { go } from '../../server/src/languages/go/index.ts';
import { ruby } from '../../server/src/languages/ruby/index.ts';
import { hostFrom } from '../../server/src/proof/growth/host.ts';

describe('a Go test', () => {
  const hostOf = (body) => hostFrom(`func TestA(t *testing.T) {\n${body}\n}`, 'a_test.go', go);

  it('cannot read a variable after its block', async () => {
    const { steps } = await hostOf('a := one()\n{\nb := two(a)\nuse(b)\n}\nuse(a)');
    assert.deepEqual(
      steps.map(({ scope }) => scope.join()),
      ['a', 'a,b', 'a,b', 'a'],
    );
  });
});

describe('a Ruby test', () => {
  const actsIn = async (body) => (await hostFrom(`it "a" do\n${body}\nend`, 'a_spec.rb', ruby)).steps.map(({ acts }) => acts);

  it('is looked at where it first asserts, if nothing in it has acted', async () => {
    assert.deepEqual(await actsIn('expect(order.state).to eq(1)\nexpect(order.total).to eq(2)'), [true, false]);
    assert.deepEqual(await actsIn('cancel(order)\nexpect(order.state).to eq(1)'), [true, false]);
  });
});
