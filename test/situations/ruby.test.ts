import assert from 'node:assert/strict';
import { join } from 'node:path';
import { execa } from 'execa';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, assertRefused, check, mutantOf, Project, repository } from '../support/project.ts';
import { bundled, needsRuby } from '../support/ruby.ts';

const ADULT = { '>= → >': 'survived', '>= → <': 'killed by assertion' };
const adults = (head, base = 'Minitest::Test') => ({
  'lib/age.rb': 'def adult?(age)\n  age >= 18\nend\n',
  'test/age_test.rb': `${head}\nrequire "age"\n\nclass AgeTest < ${base}\n  def test_ages\n    assert adult?(30)\n    assert !adult?(3)\n  end\nend\n`,
});
const MINITEST = 'require "minitest/autorun"';

describe('Ruby', () => {
  needsJail();
  needsRuby();

  it('minitest, with class bodies, an included hook, autoloading, a memo and a runaway loop', async () => {
    const verdict = await check('ruby/minitest', {
      '* → /': 'killed by assertion',
      '"no. " → ""': 'killed by assertion',
      '7 → 8': 'killed by assertion',
      '>= → >': 'survived',
      '-= → +=': 'killed by timeout',
    });
    assert.deepEqual(mutantOf(verdict, '7 → 8').killedBy, ['test/shop_test.rb::ShopTest#test_rates']);
    assert.ok(verdict.mutants.some(({ file, outcome }) => file === 'lib/shop/receipt.rb' && outcome === 'killed'));
    const strengthOf = (name) => verdict.tests.find((test) => test.name.endsWith(name)).strength;
    assert.deepEqual(['test_discount', 'test_discount_runs', 'test_later'].map(strengthOf), [
      'discriminating',
      'tautological-or-weak',
      'unexercised',
    ]);
  });

  it('RSpec, with random order, a coverage gate, shared names, a context hook and a child process', () =>
    check('ruby/rspec', {
      '* → /': 'killed by assertion',
      '"pass" → ""': 'killed by assertion',
      '"fail" → ""': 'killed by assertion',
      '>= → >': 'survived',
      'upcase → downcase': 'killed by assertion',
    }));

  it('a fork reports what it reaches, even if its parent reached that first', async () => {
    const project = new Project(undefined, { state: '1 0', current: '' });
    const script = `CorralRunner.attach(".").start([], true, 0, false)
      2.times { $corral[5] }
      Process.wait(fork { [5, 5, 6].each { |number| $corral[number] } })
      p [$corral.take_reached, $corral.take_hits_elsewhere]`;
    const { stdout } = await execa('ruby', ['-r', join(repository, 'runners/ruby/runtime.rb'), '-e', script], {
      cwd: project.path,
    });
    assert.equal(stdout, '[[5], [5, 6]]');
  });

  it('specs that load minitest through a plugin, and not RSpec', async () => {
    const project = new Project(undefined, {
      'lib/age.rb': adults('')['lib/age.rb'],
      'lib/minitest/plugin/autorun.rb': `${MINITEST}\n`,
      'spec/age_spec.rb':
        'require "minitest/plugin/autorun"\nrequire "age"\ndescribe "age" do\n  it("tells adults") { _([adult?(30), adult?(3)]).must_equal [true, false] }\nend\n',
    });
    assertOutcomes(await project.audit(['lib/age.rb']), ADULT);
  });

  it('hooks around a whole class, in a file named spec_*', () => {
    const { 'lib/age.rb': source } = adults('');
    const spec = `${MINITEST}\nrequire "minitest/hooks"\nrequire "age"
describe "ages" do
  include Minitest::Hooks
  before(:all) { raise "too young" unless adult?(30) }
  it("knows a child") { refute adult?(3) }
end\n`;
    const expected = { '>= → >': 'survived', 'age >= 18 → false': 'killed by crash', 'age >= 18 → true': 'killed by assertion' };
    return check(undefined, expected, { files: { 'lib/age.rb': source, 'test/spec_age.rb': spec } });
  });

  it('a minitest reporter plugin', () =>
    check(undefined, ADULT, {
      files: adults(`${MINITEST}\nrequire "minitest/reporters"\nMinitest::Reporters.use!`),
      cold: true,
    }));

  itInFull('test-unit', () =>
    check(undefined, ADULT, { files: adults('require "test/unit"', 'Test::Unit::TestCase'), cold: true }),
  );

  it('Bundler', async () => {
    const project = new Project(undefined, { ...adults(`${MINITEST}\nBundler.require`), Gemfile: 'gem "minitest"\n' });
    await check(await bundled(project), ADULT);
  });

  it('refuses when a gem is missing, with the fix', async () => {
    const project = new Project(undefined, adults(`${MINITEST}\nrequire "not_installed"`));
    assertRefused(await project.audit(), 'missing-dependency', /cannot load such file -- not_installed/, /bundle install/);
  });
});
