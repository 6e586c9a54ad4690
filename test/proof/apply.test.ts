// A proof is written only if it holds for the project as it now stands.
import assert from 'node:assert/strict';
import { lstatSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { Client } from '../support/lsp.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project } from '../support/project.ts';
import { nodeTest } from '../support/tiny.ts';

const FILES = nodeTest(
  'exports.order = (count) => ({ count, total: count * 5 });\nexports.isAdult = (age) => age >= 18;\n',
  `test('orders', () => {
  const order = lib.order(3);
  assert.equal(order.count, 3);
});

test('admits', () => {
  assert.equal(lib.isAdult(30), true);
});`,
);

describe('applying proofs after an edit', () => {
  needsJail();
  let project;
  const edit = (from, to) => project.write({ 'lib.test.js': project.read('lib.test.js').replaceAll(from, to) });
  const suitePasses = async () => (await execa('node', ['--test'], { cwd: project.path, reject: false })).exitCode === 0;

  before(async () => {
    project = new Project(undefined, FILES);
    const { proofs } = await project.audit([], { prove: true });
    assert.ok(proofs.some(({ form }) => form === 'assertion') && proofs.some(({ form }) => form !== 'assertion'));
  });
  beforeEach(() => {
    rmSync(join(project.path, 'other.test.js'), { force: true });
    project.write(FILES);
  });

  const EDITS = {
    'the test file is renamed': () => renameSync(join(project.path, 'lib.test.js'), join(project.path, 'other.test.js')),
    'the test file is deleted': () => rmSync(join(project.path, 'lib.test.js')),
    '`it` is imported in place of `test`': () => edit(/\btest(?=\(| \})/g, 'it'),
    "a host's variable is renamed": () => edit(/(?<!\.)\border\b/g, 'made'),
    "a host's literal is changed": () => edit('3)', '4)'),
    'a test and its import are deleted': () =>
      project.write({
        'lib.test.js': "const { test } = require('node:test');\ntest('loads', () => void require('./lib.js'));\n",
      }),
  };
  for (const [name, change] of Object.entries(EDITS))
    it(`keeps the suite passing, and says what it left out, when ${name}`, async () => {
      change();
      const { exitCode, stderr } = await project.corral(['apply']);
      assert.ok(await suitePasses());
      assert.notEqual(exitCode, 0);
      assert.match(stderr, /no longer holds|could not be checked again/);
    });

  for (const [name, change] of Object.entries(EDITS))
    (name.includes('variable') ? it : itInFull)(`does the same in the editor's quick fix, when ${name}`, async () => {
      const client = await Client.start(project.path, project.env);
      try {
        client.open('lib.js');
        const shown = async () => (await client.standing('lib.js')).shown;
        const { proofs } = await shown();
        assert.ok(proofs.length > 0);
        change();
        const { refusal } = await client.execute('insertProofs', 'lib.js', proofs);
        assert.ok(await suitePasses());
        assert.match(refusal, /no longer holds|could not be checked again/);
        assert.ok((await shown()).shownGaps.length > 0);
      } finally {
        await client.stop();
      }
    });

  it('writes them all after an edit that does not matter, and none again once they are renamed', async () => {
    edit("test('admits'", "// Adults.\ntest('admits'");
    assert.equal((await project.corral(['apply'])).exitCode, 0);
    assert.ok(await suitePasses());
    edit(/test\('(?!orders|admits)/g, "test('my own name: ");
    const renamed = project.read('lib.test.js');
    assert.match(renamed, /my own name/);
    assert.match((await project.corral(['apply'])).stderr, /already in place/);
    assert.equal(project.read('lib.test.js'), renamed);
  });

  it('proves as much in a test file that is a link, which stays one', async () => {
    const { 'lib.test.js': test, ...rest } = FILES;
    const plain = await new Project(undefined, FILES).audit([], { prove: true });
    const linked = new Project(undefined, {
      ...rest,
      'shared/checks.js': test.replace('./lib', '../lib'),
      'lib.test.js': { link: 'shared/checks.js' },
    });
    const verdict = await linked.audit(['lib.js', '--', 'node', '--test', 'lib.test.js'], { prove: true });
    assert.equal(verdict.provenMissed, plain.provenMissed);
    assert.equal((await linked.corral(['apply'])).exitCode, 0);
    assert.ok(lstatSync(join(linked.path, 'lib.test.js')).isSymbolicLink());
    assert.match(linked.read('shared/checks.js'), /total/);
  });
});

describe('checking gaps on the cold path', () => {
  needsJail();

  itInFull("closes none by a test that reads the source's text, and one by a test that runs the code", async () => {
    const source = 'exports.isAdult = (age) => age >= 18;\n';
    const files = (more) => nodeTest(source, `test('admits', () => assert.ok(lib.isAdult(30) && !lib.isAdult(3)));\n${more}`);
    const project = new Project(undefined, files(''));
    const args = ['--', 'sh -c "node lib.test.js"'];
    assert.equal((await project.audit(args)).run.suites[0].path, 'cold');
    const checked = async (more) => JSON.parse((await project.write(files(more)).corral(['check', '--json'])).stdout);

    const read = "require('node:fs').readFileSync('lib.js', 'utf8')";
    for (const assertion of [
      `assert.ok(${read}.includes('age >= 18'))`,
      `assert.match(${read}, /^exports.isAdult = .age. => age >= 18;$/m)`,
    ]) {
      const result = await checked(`test('reads', () => ${assertion});`);
      assert.equal(result.closed, false, assertion);
      assert.deepEqual(
        result.notes.map(({ code }) => code),
        ['reads-text'],
      );
    }
    assert.equal((await checked("test('is 18', () => assert.ok(lib.isAdult(18) && !lib.isAdult(17)));")).closed, true);
  });
});
