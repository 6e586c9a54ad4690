// The test-writer, with scripted replies: what it is asked, and what the checker makes of its tests.
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { needsC } from '../support/c.ts';
import { vendors } from '../support/cloud.ts';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { mutantOf, Project, repository } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';
import { nodeTest } from '../support/tiny.ts';
import { SETTLES, stopVendors } from '../support/vendors.ts';

const WRITER = ['--writer-model', 'gpt-b'];
const byModel = ({ proofs }) => proofs.filter(({ author }) => author !== 'search');
const allGapsIn = (question) => [...question.matchAll(/^Gap (\d+) /gm)].map(([, number]) => Number(number));

/** Audits with a writer that gives these replies in turn. A test with no `gaps` claims all. */
async function auditWith(project, replies, args = []) {
  const { b, env } = await vendors(({ vendor, user }) => {
    const { tests = [], ...rest } = replies[vendor.prompts.length - 1] ?? {};
    return { tests: tests.map((test) => ({ gaps: allGapsIn(user), before: null, ...test })), ...rest };
  });
  const verdict = await project.audit([...WRITER, ...args], { prove: true, env: { ...env, ...withPytest.env } });
  return { verdict, questions: b.prompts.map(({ user }) => user) };
}

/** The model's tests catch this fault, and after `apply` the project's own tests do. */
async function assertCloses(project, change, tests, args = []) {
  const { verdict, questions } = await auditWith(project, [{ tests }], args);
  const { proof, unproven } = mutantOf(verdict, change);
  assert.ok(
    byModel(verdict).some(({ id }) => id === proof),
    `${unproven}\n${questions[1]?.split('Faults were planted')[1]}`,
  );
  assert.equal((await project.corral(['apply', mutantOf(verdict, change).id])).exitCode, 0);
  assert.equal(mutantOf(await project.audit(args, withPytest), change).outcome, 'killed');
  return { verdict, questions };
}

describe('the test-writer', () => {
  needsJail();
  afterEach(stopVendors);
  const inLedger = (...codes) => codes.map((code) => ({ tests: [{ ...SETTLES.tests[0], code }] }));
  const feedbackIn = (question) => /What came of it:\n```\n([^]*?)\n```/.exec(question)[1];

  it('is asked at most twice more, with what happened to its test', async () => {
    const replies = inLedger(
      "it('crashes', () => { missing(); });",
      "it('adds too', () => { total([7]); });",
      "it('calls', () => { settle({ charge() {} }, []); });",
    );
    const { verdict, questions } = await auditWith(new Project('js/ledger'), [...replies, SETTLES]);
    assert.equal(questions.length, 3);
    assert.match(feedbackIn(questions[1]), /does not pass on the unchanged code[^]*missing is not defined/);
    assert.match(feedbackIn(questions[2]), /never reaches the fault on line \d/);
    assert.match(
      verdict.mutants.find(({ unproven }) => unproven).unproven,
      /gpt-b tried, but the test written for it does not fail on it/,
    );
  });

  it("is told what the project's linter says of its test", async () => {
    const project = new Project('js/ledger', {
      'eslint.config.js': "module.exports = [{ rules: { 'no-var': 'error' } }];\n",
      'node_modules/.bin/eslint': { link: join(repository, 'node_modules/eslint/bin/eslint.js') },
    });
    const oldStyle = "it('charges', () => { var paid = settle({ charge: (x) => x }, [1]); assert.equal(paid, 1); });";
    const args = ['ledger.js', '--mount', join(repository, 'node_modules')];
    const { verdict, questions } = await auditWith(project, [...inLedger(oldStyle), SETTLES], args);
    assert.match(feedbackIn(questions[1]), /does not pass the project's linter[^]*no-var/);
    assert.ok(byModel(verdict).length > 0 && byModel(verdict).every(({ source }) => !source.includes('var ')));
  });

  it('gets nowhere by reading the source, silencing other tests or writing to another file', async () => {
    const reads =
      "it('reads', () => { settle({ charge() {} }, []); assert.match(require('fs').readFileSync('ledger.js', 'utf8'), /gateway.charge/); });";
    const only = "it.only('alone', () => { assert.equal(settle({ charge: (x) => x }, [1]), 1); });";
    const stray = { tests: [{ ...SETTLES.tests[0], file: 'package.json' }] };
    const { verdict, questions } = await auditWith(new Project('js/ledger'), [stray, ...inLedger(only, reads)]);
    assert.deepEqual(byModel(verdict), []);
    assert.match(feedbackIn(questions[1]), /a file that you were not shown/);
    assert.match(feedbackIn(questions[2]), /upsets the other tests[^]*adds no longer runs/);
  });

  it('keeps the sound tests of a reply in which one does not parse and one does not load', async () => {
    const [sound] = SETTLES.tests;
    const broken = ["it('is open', () => {", 'undefinedHelper(1);'].map((code) => ({ ...sound, gaps: [], code }));
    const { verdict } = await auditWith(new Project('js/ledger'), [{ tests: [...broken, sound] }]);
    assert.deepEqual(
      byModel(verdict).map(({ name, source }) => [name, source]),
      [['charges the exact total', sound.code]],
    );
  });

  it('is shown no credential', async () => {
    const project = new Project(
      undefined,
      nodeTest(
        "const API_KEY = 'sk_test_invented42';\nexports.sign = (id) => id + API_KEY;\n",
        "test('runs', () => void lib.sign(1));",
      ),
    );
    const { questions } = await auditWith(project, []);
    assert.match(questions[0], /API_KEY = '\*{18}'/);
    assert.ok(!questions.join().includes('invented42'));
  });

  it('gives opinions, which fold a harmless gap away, leave the grade alone, and can be made dismissals', async () => {
    const project = new Project('js/ledger');
    const plain = await project.audit();
    const { verdict, questions } = await auditWith(project, [{ harmless: [{ gap: 1, reason: 'Nothing calls `settle`.' }] }]);
    assert.equal(questions.length, 1);
    assert.deepEqual(verdict.gaps.at(-1).opinion, { by: 'openai:gpt-b', harmless: true, text: 'Nothing calls `settle`.' });
    assert.equal(verdict.killRate, plain.killRate);
    assert.match((await project.corral(['show'])).stdout, /1 gap is harmless in the opinion of openai:gpt-b/);
    assert.match((await project.corral(['show', '--format', 'markdown'])).stdout, /<summary>1 gap that a model thinks harmless/);
    assert.equal((await project.corral(['dismiss', '--harmless'])).exitCode, 0);
    const after = await project.audit();
    assert.equal(after.killRate, 1);
    assert.match(after.mutants.find(({ outcome }) => outcome === 'ignored').reason, /Nothing calls `settle`/);
  });

  it('works after the audit, in `corral prove`, which signs a record that replays', async () => {
    const project = new Project('js/ledger');
    const audited = await project.audit();
    const { env } = await vendors();
    const { exitCode, stdout, stderr } = await project.corral(['prove', '--json', ...WRITER], { env });
    assert.equal(exitCode, 0, stderr);
    const verdict = JSON.parse(stdout);
    assert.deepEqual([verdict.killRate, verdict.provenance.sequence, byModel(verdict).length], [audited.killRate, 2, 1]);
    assert.equal(verdict.gaps[0].opinion.text, SETTLES.risks[0].risk);
    assert.equal((await project.corral(['verify', '2', '--replay', '--current'])).exitCode, 0);
  });

  it("is suggested from what the machine offers, but never from the project's own programs", async () => {
    const project = new Project('js/ledger', {
      '../bin/claude': '#!/bin/sh\nexit 1\n',
      'bin/codex': '#!/bin/sh\nexit 1\n',
      '../only/node': { link: process.execPath },
    });
    for (const path of ['../bin/claude', 'bin/codex']) chmodSync(join(project.path, path), 0o755);
    const endOf = async (folder) => {
      const env = { PATH: [join(project.path, folder), join(project.base, 'only'), '/usr/bin', '/bin'].join(':') };
      return (await project.corral(['audit', 'ledger.js'], { env, extendEnv: false })).stdout.split('\n').at(-1);
    };
    assert.equal(await endOf('../bin'), '  corral prove --writer-model agent:claude');
    assert.doesNotMatch(await endOf('bin'), /corral prove/);
  });
});

describe("a model's test is proven", () => {
  needsJail();
  needsPytest();
  needsGo();
  needsRuby();
  needsC();
  afterEach(stopVendors);
  const ADULT = 'exports.isAdult = (age) => age >= 18;\n';

  itInFull('on the cold path', () =>
    assertCloses(
      new Project(undefined, nodeTest(ADULT, "test('admits', () => assert.ok(lib.isAdult(30) && !lib.isAdult(3)));")),
      '>= → >',
      [{ file: 'lib.test.js', code: "test('admits at 18', () => assert.ok(lib.isAdult(18)));" }],
      ['--', 'sh -c "node lib.test.js"'],
    ),
  );

  it('where the tests are in another language', () =>
    assertCloses(
      new Project(undefined, {
        'adult.py': 'import sys\n\nprint(int(sys.argv[1]) >= 18)\n',
        'tests/adult.sh': 'set -e\n[ "$(python3 adult.py 30)" = True ]\necho "1 passed"\n',
      }),
      '>= → >',
      [{ file: 'tests/adult.sh', before: 'echo "1 passed"', code: '[ "$(python3 adult.py 18)" = True ]' }],
      ['--', 'sh tests/adult.sh'],
    ));

  itInFull('where there is no test file yet', async () => {
    const project = new Project(undefined, {
      'tax.py': 'def gross(net):\n    return net * 2\n',
      'other.py': 'ONE = 1\n',
      'tests/test_other.py': 'import other\n\n\ndef test_one():\n    assert other.ONE == 1\n',
    });
    const test = {
      file: 'tests/test_tax.py',
      code: 'def test_doubles():\n    assert gross(3) == 6',
      imports: ['from tax import gross, net'],
    };
    await assertCloses(project, '* → /', [test], ['tax.py']);
    assert.equal(project.read(test.file), `from tax import gross\n\n\n${test.code}\n`);
  });

  itInFull('for a fault that acts as the code loads', () =>
    assertCloses(
      new Project(undefined, {
        'tax.py': 'def gross(net, rate=2):\n    return net * rate\n',
        'test_tax.py': 'from tax import gross\n\n\ndef test_scales():\n    assert gross(3, 5) == 15\n',
      }),
      '2 → 3',
      [{ file: 'test_tax.py', code: 'def test_doubles_by_default():\n    assert gross(3) == 6' }],
    ),
  );

  itInFull('in shared examples', () =>
    assertCloses(
      new Project(undefined, {
        '.rspec': '--require spec_helper\n',
        'lib/room.rb': 'class Room\n  def full?(guests)\n    guests >= 4\n  end\nend\n',
        'spec/spec_helper.rb': "require 'room'\nrequire_relative 'support/place'\n",
        'spec/room_spec.rb': "RSpec.describe(Room) { it_behaves_like 'a place' }\n",
        'spec/support/place.rb':
          "RSpec.shared_examples 'a place' do\n  it('fills up') { expect(subject.full?(9)).to be(true) }\nend\n",
      }),
      '>= → >',
      [
        {
          file: 'spec/support/place.rb',
          before: 'end',
          code: "  it('is full at four') { expect(subject.full?(4)).to be(true) }",
        },
      ],
    ),
  );

  it("as a row of a Go table or a suite's method, each credited with its own faults", async () => {
    const project = new Project(undefined, {
      'go.mod': 'module example.com/age\n\ngo 1.22\n',
      'age.go': 'package age\n\nfunc Adult(n int) bool {\n\treturn n >= 18\n}\n\nfunc Senior(n int) bool {\n\treturn n > 64\n}\n',
      'age_test.go': `package age

import (
	"reflect"
	"testing"
)

func TestAdult(t *testing.T) {
	for _, c := range []struct {
		name string
		n    int
		want bool
	}{
		{"child", 3, false},
		{"grown", 30, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if Adult(c.n) != c.want {
				t.Fail()
			}
		})
	}
}

type Suite struct{}

func (Suite) TestOld(t *testing.T) {
	if !Senior(90) || Senior(3) {
		t.Fail()
	}
}

func TestSuite(t *testing.T) {
	suite := reflect.ValueOf(Suite{})
	for i := range suite.NumMethod() {
		t.Run(suite.Type().Method(i).Name, suite.Method(i).Interface().(func(*testing.T)))
	}
}
`,
    });
    const method = 'func (Suite) TestNotYet(t *testing.T) {\n\tif Senior(64) {\n\t\tt.Fail()\n\t}\n}';
    const { verdict } = await assertCloses(project, '>= → >', [
      { gaps: [1], file: 'age_test.go', before: '\t\t{"grown", 30, true},', code: '\t\t{"just of age", 18, true},' },
      { gaps: [2], file: 'age_test.go', before: 'func TestSuite(t *testing.T) {', code: method },
    ]);
    assert.equal(verdict.proofs.find(({ id }) => id === mutantOf(verdict, '> → >=').proof).source, method);
    assert.doesNotMatch(project.read('age_test.go'), /TestNotYet/);
  });

  it('in C, with the line that registers it', () =>
    assertCloses(
      new Project(undefined, {
        Makefile: 'test:\n\tcc -o run age.c test_age.c && ./run\n',
        'age.c': 'int adult(int n) {\n  return n >= 18;\n}\n',
        'test_age.c': 'int adult(int);\n\nint main(void) {\n  int failures = !adult(30) + adult(3);\n  return failures;\n}\n',
      }),
      '>= → >',
      [
        { file: 'test_age.c', before: 'int main(void) {', code: 'static int test_of_age(void) {\n  return !adult(18);\n}' },
        { file: 'test_age.c', before: '  return failures;', code: '  failures += test_of_age();' },
      ],
    ));
});
