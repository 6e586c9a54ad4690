// Proofs that grow from the tests that exist, through real frameworks. Each is applied, and must then kill its mutants.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { mutantOf, Project, repository } from '../support/project.ts';
import { proveAndApply } from '../support/proofs.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';

const proofOf = (verdict, change) => verdict.proofs.find(({ id }) => id === mutantOf(verdict, change).proof);

describe('a proof grown in JavaScript', () => {
  needsJail();

  it("asserts on a mock's arguments, changes what a mock gives, and adds a row", async () => {
    const project = new Project('js/orders');
    const verdict = await proveAndApply(project, []);
    const [sent, refused, fee] = ["await this.mail.send(order.email, 'cancelled'); →", "'shipped' → ''", '>= → >'].map((each) =>
      proofOf(verdict, each),
    );
    assert.deepEqual([sent.form, sent.host], ['assertion', 'orders.test.js::Orders > cancels an open order']);
    assert.match(
      sent.source,
      /\/\/ The state is what callers read\.\n {2}expect\(order\.state\)\.toBe\('cancelled'\);\n {2}expect\(mail\.send\)\.toHaveBeenCalledWith\('ada@example\.com', 'cancelled'\);/,
    );
    assert.equal(refused.form, 'variant');
    assert.match(
      refused.source,
      /^it\('throws RangeError when state is shipped', async \(\) => \{\n.*state: 'shipped'.*\n {2}await expect\(orders\.cancel\(1\)\)\.rejects\.toThrow\(\/It has been shipped\/\);\n\}\);$/,
    );
    assert.deepEqual([fee.form, fee.edit.text], ['row', '[{ total: 5000 }, 0]']);
  });

  for (const [test, head] of [
    ['mocha --exit --timeout 600000', 'setInterval(() => undefined, 20);'],
    [
      'node --test',
      "const { it, after } = require('node:test');\nconst tick = setInterval(() => undefined, 20);\nafter(() => clearInterval(tick));",
    ],
  ])
    itInFull(`is not held up by a copy that waits while a timer ticks, under ${test}`, async () => {
      const project = new Project(undefined, {
        'package.json': JSON.stringify({ scripts: { test } }),
        'index.js': `exports.ask = (n) => new Promise((resolve) => (n === 0 ? undefined : resolve(n > 10 ? 'big' : 'small')));\n`,
        'test/ask.js': `const assert = require('node:assert');
const { ask } = require('../index.js');
${head}
it('is small', async () => {
  assert.equal(await ask(3), 'small');
});\n`,
      });
      const { stderr } = await project.corral(['audit', '--json'], { env: { NODE_DEBUG: 'corral' } });
      // A run that is stopped at its deadline reports only the test that it was in.
      assert.match(stderr, /trace .* (?!1 )\d+ tests: timeout in .*corral copy/);
    });

  itInFull('holds where the test counts its assertions', async () => {
    const project = new Project(undefined, {
      'package.json': JSON.stringify({ scripts: { test: 'tape test/*.js' } }),
      'index.js': `exports.fee = (rates, total) => (total >= 50 ? 0 : rates());\n`,
      'test/fee.js': `const test = require('tape');
const { fee } = require('../index.js');
test('charges', async (t) => {
  t.plan(1);
  const result = fee(() => 5, 10);
  t.equal(result, 5);
});\n`,
    });
    const { source } = proofOf(await proveAndApply(project, ['>= → >']), '>= → >');
    assert.match(source, /, 50\)/);
  });

  itInFull("gets behind a guard that asks a mock, and does not merely count the mock's calls", async () => {
    const verdict = await proveAndApply(new Project('/examples/signup-js'), []);
    assert.deepEqual(
      verdict.gaps.filter(({ proofs }) => proofs.length === 0),
      [],
    );
    assert.match(
      proofOf(verdict, "if (await this.users.exists(email)) throw new Error('That address is taken'); →").source,
      /exists: mock\.fn\(async \(\) => true\)[^]*await assert\.rejects\(new Signup/,
    );
  });

  itInFull('is not sought once the time for that is up, unless the audit is thorough', async () => {
    const options = { prove: true, env: { CORRAL_SEARCH_SECONDS: '0.000001' } };
    const hurried = await new Project('js/orders').audit([], options);
    assert.deepEqual(hurried.proofs, []);
    assert.match(mutantOf(hurried, '>= → >').unproven, /ran out of time, and --thorough gives it more/);
    assert.ok(mutantOf(await new Project('js/orders').audit(['--thorough'], options), '>= → >').proof);
  });

  it('puts a call that the search found into the table that makes such calls', async () => {
    const project = new Project(undefined, {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'slug.js': "exports.slug = (title) => title.replace(/&/g, 'and');\n",
      'slug.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { slug } = require('./slug');

for (const [title, expected] of [
  ['salt&pepper', 'saltandpepper'],
  ['tea', 'tea'],
]) {
  test(title, () => {
    assert.equal(slug(title), expected);
  });
}
`,
    });
    const { form, edit } = proofOf(await proveAndApply(project, ['/&/g → /&/']), '/&/g → /&/');
    assert.equal(form, 'row');
    assert.match(edit.text, /^\['.*&.*&.*', '.*and.*and.*'\]$/);
  });

  itInFull('goes in with the others in any order, once each, and is carried by a replay', async () => {
    const [one, other] = [new Project('js/orders'), new Project('js/orders')];
    const { gaps } = await one.audit(['--record', '../record.json'], { prove: true });
    const replay = await one.corral(['verify', '../record.json', '--replay']);
    assert.equal(replay.exitCode, 0, replay.stdout + replay.stderr);
    await other.audit([], { prove: true });
    const ids = gaps.filter(({ proofs }) => proofs.length > 0).map(({ id }) => id);
    for (const id of [...ids, ...ids]) assert.equal((await one.corral(['apply', id])).exitCode, 0);
    for (const id of ids.toReversed()) assert.equal((await other.corral(['apply', id])).exitCode, 0);
    const linesOf = (project) => project.read('orders.test.js').split('\n').sort();
    assert.deepEqual(linesOf(one), linesOf(other));
    const added = linesOf(one);
    for (const line of new Project('js/orders').read('orders.test.js').split('\n')) assert.ok(added.includes(line), line);
  });

  itInFull('says so when its host is gone, and is left out', async () => {
    const project = new Project('js/orders');
    await project.audit([], { prove: true });
    const renamed = project.read('orders.test.js').replace('cancels an open order', 'cancels');
    project.write({ 'orders.test.js': renamed });
    assert.match(
      (await project.corral(['apply'])).stderr,
      /"cancels an open order" for orders\.test\.js no longer holds: .* adds to a test that has changed/,
    );
    assert.doesNotMatch(project.read('orders.test.js'), /toHaveBeenCalledWith/);
  });

  itInFull('is only an assertion without a jail, and keeps CRLF', async () => {
    const project = new Project('js/orders');
    project.write({ 'orders.test.js': project.read('orders.test.js').replaceAll('\n', '\r\n') });
    const verdict = await proveAndApply(project, ["await this.mail.send(order.email, 'cancelled'); →"], {
      args: ['--jail', 'none'],
    });
    assert.deepEqual([...new Set(verdict.proofs.map(({ form }) => form))], ['assertion']);
    assert.doesNotMatch(project.read('orders.test.js'), /[^\r]\n/);
  });

  itInFull("is laid out by the project's formatter", async () => {
    const project = new Project('js/orders', {
      '.prettierrc': '{ "singleQuote": true, "printWidth": 60 }',
      'node_modules/.bin/prettier': { link: '../prettier/bin/prettier.cjs' },
    });
    await execa('cp', ['-r', `${repository}/node_modules/prettier`, 'node_modules'], { cwd: project.path });
    const prettier = (flag) => execa('node_modules/.bin/prettier', [flag, 'orders.test.js'], { cwd: project.path });
    await prettier('--write');
    await proveAndApply(project, ["'shipped' → ''"]);
    await prettier('--check');
  });

  itInFull('goes into the source of a test that is compiled before it runs', async () => {
    const project = new Project(undefined, {
      'package.json': '{ "jest": { "testMatch": ["**/dist/*.test.js"] } }',
      'tsconfig.json': '{ "compilerOptions": { "module": "commonjs", "types": [], "outDir": "dist", "rootDir": "src" } }',
      'src/fee.ts': 'export const fee = (total: number): number => (total >= 50 ? 0 : 5);\n',
      'src/fee.test.ts':
        "import { fee } from './fee';\ndeclare const test: any, expect: any;\n\ntest('is 5', () => {\n  expect(fee(10)).toBe(5);\n});\n",
    });
    await proveAndApply(project, ['>= → >'], { args: ['--', 'tsc; jest'] });
    assert.match(project.read('src/fee.test.ts'), /expect\(fee\(50\)\)\.toBe\(0\);/);
  });
});

describe('a proof grown in Python', () => {
  needsJail();
  needsPytest();

  it('looks at mocks and errors, and adds a row', async () => {
    const project = new Project('python/orders');
    await proveAndApply(project, ['mail.send(order["email"], subject="cancelled") → pass', '>= → >'], withPytest);
    const text = project.read('test_orders.py');
    assert.match(text, / {4}mail\.send\.assert_called_once_with\("ada@example\.com", subject="cancelled"\)\n/);
    assert.match(text, / {4}assert caught\.value\.state == "shipped"\n/);
    assert.match(text, / {8}\(\{"total": 5000\}, 0\),\n/);
  });
});

describe('a proof grown in Go', () => {
  needsJail();
  needsGo();

  it('checks a response, adds a row, and reaches what is not exported', async () => {
    const project = new Project('go/orders');
    await proveAndApply(project, ['w.Header().Set("Cache-Control", "no-store") →', '> → >=', '* → /']);
    const text = project.read('orders_test.go');
    assert.match(text, /if got := w\.Header\(\)\.Get\("Cache-Control"\); got != "no-store" \{/);
    assert.match(text, /\t\t\{name: "[^"]+", user: "\w{9}", bad: true\},\n/);
    assert.equal((await execa('gofmt', ['-l', '.'], { cwd: project.path })).stdout, '');
    await execa('go', ['vet', './...'], { cwd: project.path });
  });
});

describe('a proof grown in Ruby', () => {
  needsJail();
  needsRuby();

  itInFull("checks a double's calls, changes what it gives, and calls a mixin", async () => {
    const project = new Project('ruby/orders');
    await proveAndApply(project, ['@mail.deliver(order[:email]) →', '"shipped" → ""', '/ → *']);
    const text = project.read('spec/orders_spec.rb');
    assert.match(text, /expect\(mail\)\.to have_received\(:deliver\)\.with\("ada@example\.com"\)/);
    assert.match(text, /expect \{ orders\.cancel\(1\) \}\.to raise_error\(RangeError\)/);
    assert.match(text, /Object\.new\.extend\(Halving\)/);
  });

  it('calls a plain class whose specs are one-liners on a subject', async () => {
    const project = new Project(undefined, {
      'lib/account.rb':
        'class Account\n  def initialize(balance)\n    @balance = balance\n  end\n\n  def overdrawn?\n    @balance < 0\n  end\nend\n',
      'spec/account_spec.rb':
        "require 'account'\n\nRSpec.describe Account do\n  subject { described_class.new(50) }\n\n  it { is_expected.not_to be_overdrawn }\nend\n",
    });
    await proveAndApply(project, ['< → <=']);
    assert.match(project.read('spec/account_spec.rb'), /Account\.new\(0\)\n +expect\(account\.overdrawn\?\)\.to be\(false\)/);
  });
});
