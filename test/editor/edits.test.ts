// Ordinary edits, and what each does to the marks of a file that has been audited.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { Client } from '../support/lsp.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project, until } from '../support/project.ts';

const FILES = {
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'limits.js': 'exports.FREE_FROM = 50;\n',
  'unrelated.js': 'exports.answer = 42;\n',
  'fees.js': `const { FREE_FROM } = require('./limits');

exports.shipping = function shipping(total) {
  if (total < 0) {
    const floor = 'none';
    return floor;
  }
  return total >= FREE_FROM ? 0 : 5;
};

exports.bill = function bill(total) {
  return total + exports.shipping(total);
};
`,
  'fees.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { bill, shipping } = require('./fees');

test('ships', () => {
  assert.equal(shipping(10), 5);
  assert.equal(shipping(90), 0);
});

test('bills', () => {
  assert.ok(bill(10));
});
`,
};
const QUICKLY = { prove: false };
const EDITED = FILES['fees.js'].replace('? 0 : 5', '? 0 : 2 + 3');

describe('an edit after an audit', () => {
  needsJail();
  let client, project;
  const shown = async (path = 'fees.js') => (await client.standing(path)).shown;
  const tally = async (path) => {
    const { caught, missed, stale } = await shown(path);
    return { caught, missed, stale };
  };
  async function start(options = QUICKLY, files = FILES) {
    project = new Project(undefined, files);
    client = await Client.start(project.path, project.env, { canPrompt: true });
    client.open('fees.js');
    await client.audit('fees.js', options);
    return tally();
  }
  async function truthFor(files) {
    const { mutants } = await new Project(undefined, { ...FILES, ...files }).audit(['--no-prove', 'fees.js']);
    const caught = mutants.filter(({ outcome }) => outcome === 'killed').length;
    return { caught, missed: mutants.length - caught, stale: 0 };
  }
  afterEach(() => client.stop());

  it('is stale with an imported constant, but not with a comment, another file or a new test', async () => {
    const first = await start();
    client.write('limits.js', `// In euros.\n${FILES['limits.js']}`);
    client.write('unrelated.js', 'exports.answer = 43;\n');
    client.write('fees.test.js', `${FILES['fees.test.js']}test('skips what is pending', () => {});\n`);
    client.edit('fees.js', FILES['fees.js'].replace('0 : 5;', '0 : 5; // Flat.'));
    assert.deepEqual(await tally(), first);

    client.write('limits.js', 'exports.FREE_FROM = 10;\n');
    assert.deepEqual(await tally(), { caught: 0, missed: 0, stale: first.caught + first.missed });
    assert.deepEqual((await shown()).changedCode, ['limits.js']);
  });

  itInFull('is stale with the data that the code imports', async () => {
    const files = {
      ...FILES,
      'limits.js': "exports.FREE_FROM = require('./rates.json').free;\n",
      'rates.json': '{ "free": 50 }\n',
    };
    await start(QUICKLY, files);
    client.write('rates.json', '{ "free": 10 }\n');
    assert.deepEqual((await shown()).changedCode, ['rates.json']);
  });

  itInFull('is stale in Python with lines at the end of a function, or a decorator above it', async () => {
    const code = 'def shipping(total):\n    fee = 0 if total >= 50 else 5\n    print(end="")\n    FEES.append(fee)\n';
    const head = 'import functools\nFEES = []\n\n';
    const test =
      'import unittest, fees\n\nclass T(unittest.TestCase):\n    def test_fee(self):\n        fees.shipping(10)\n        self.assertEqual(fees.FEES[-1], 5)\n';
    project = new Project(undefined, { 'setup.cfg': '', 'fees.py': head + code, 'test_fees.py': test });
    client = await Client.start(project.path, project.env);
    client.open('fees.py');
    await client.audit('fees.py', QUICKLY);
    for (const text of [`${head}${code}    FEES.append(5)\n`, `${head}@functools.wraps(print)\n${code}`]) {
      client.edit('fees.py', text);
      assert.equal((await tally('fees.py')).caught, 0);
    }
    assert.equal((await client.audit('fees.py', { ...QUICKLY, edited: true })).state, 'done');
    assert.equal((await tally('fees.py')).stale, 0);
  });

  itInFull("takes in a terminal's audit of an open file, though another file was opened since", async () => {
    await start();
    await client.stop();
    client = await Client.start(project.path, project.env);
    client.open('fees.js');
    await tally();
    project.write({ 'fees.js': EDITED });
    client.edit('fees.js', EDITED);
    await project.audit(['fees.js']);
    client.open('limits.js');
    assert.equal((await tally()).stale, 0);
  });

  it("is audited on save with the function's callers, however quickly it is saved again", async () => {
    await start();
    client.save('fees.js', EDITED);
    assert.match((await client.lenses('fees.js')).join('\n'), /^3: Edited since.*\n11: Stale/);
    const saves = [1, 2].map(() => client.audit('fees.js', { ...QUICKLY, edited: true }));
    assert.equal((await saves[1]).state, 'done');
    assert.deepEqual(await tally(), await truthFor({ 'fees.js': EDITED }));
  });

  it('is not refused where it only adds a stub', async () => {
    const first = await start();
    client.save('fees.js', `${FILES['fees.js']}function later() {}\n`);
    assert.notEqual((await client.audit('fees.js', { ...QUICKLY, edited: true })).state, 'refused');
    assert.deepEqual(await tally(), first);
  });

  it('says so where it breaks a test, until it is undone', async () => {
    const first = await start();
    client.save('fees.js', FILES['fees.js'].replace('? 0 : 5', '? 0 : 6'));
    await client.audit('fees.js', { ...QUICKLY, edited: true });
    assert.match(
      (await client.lenses('fees.js'))[0],
      /^3: Not audited\. A test fails with no fault planted: fees\.test\.js::ships/,
    );
    client.save('fees.js', FILES['fees.js']);
    assert.deepEqual(await tally(), first);
  });

  it('stops quoting a deleted test, and takes its marks along when the file is renamed', async () => {
    await start();
    const messages = async (path) => (await shown(path)).shownGaps.map(({ message }) => message).join('\n');
    assert.match(await messages(), /"bills"/);
    client.write('fees.test.js', FILES['fees.test.js'].replace(/test\('bills[^]*/, ''));
    assert.doesNotMatch(await messages(), /"bills"/);

    const before = await messages();
    client.rename('fees.js', 'charges.js');
    assert.deepEqual(
      (await client.standing()).files.map(({ label }) => label),
      ['charges.js'],
    );
    assert.equal(await messages('charges.js'), before);
  });

  itInFull("keeps a function's other gaps when only its changed lines are audited", async () => {
    await start();
    const git = (...args) =>
      execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: project.path });
    await git('init', '-b', 'main');
    await git('add', '.');
    await git('commit', '-m', 'First');
    client.save('fees.js', EDITED);
    assert.equal((await client.audit('.', { ...QUICKLY, changed: true })).state, 'done');
    assert.deepEqual(await tally(), await truthFor({ 'fees.js': EDITED }));
  });

  itInFull('shows lines as run once a proof for them is in place', async () => {
    await start({});
    const tallies = [];
    client.connection.onNotification('corral/fileStanding', (each) => each.uri.endsWith('fees.js') && tallies.push(each));
    client.edit('fees.js', FILES['fees.js']);
    await until('the marks are published', () => tallies.length > 0);
    assert.deepEqual(tallies.at(-1).gutter.unrun, [4, 5]);
    await client.execute('insertProofs', 'fees.js', (await shown()).proofs);
    assert.deepEqual([tallies.at(-1).gutter.unrun, tallies.at(-1).stale], [[], 0]);
  });

  itInFull('goes on after the record on show is deleted', async () => {
    const first = await start();
    rmSync(join(project.env.CORRAL_HOME, 'ledger'), { recursive: true });
    assert.deepEqual(await tally(), first);
    client.save('fees.js', EDITED);
    assert.equal((await client.audit('fees.js', { ...QUICKLY, edited: true })).state, 'done');
    assert.equal((await tally()).stale, 0);
  });

  itInFull('lists the files of every project in a folder, after a reload too, with the grade and its reason', async () => {
    const inFolder = (folder) => Object.entries(FILES).map(([path, text]) => [`${folder}/${path}`, text]);
    project = new Project(undefined, Object.fromEntries([...inFolder('one'), ...inFolder('two')]));
    client = await Client.start(project.path, project.env, { canPrompt: true });
    for (const folder of ['one', 'two']) await client.audit(`${folder}/fees.js`, QUICKLY);
    await client.stop();
    client = await Client.start(project.path, project.env, { canPrompt: true });
    const { files, shown: last } = await client.standing();
    assert.deepEqual(
      files.map(({ label }) => label),
      ['one/fees.js', 'two/fees.js'],
    );
    assert.deepEqual([last.grade.status, last.grade.reasons.length], ['needs-review', 1]);
  });

  itInFull('gives each surveyed file a badge, and names a setting that is wrong', async () => {
    project = new Project(undefined, FILES);
    client = await Client.start(project.path, project.env, { canPrompt: true });
    assert.equal((await client.execute('survey', '.')).ok, true);
    const badges = await client.connection.sendRequest('corral/badges', { folders: [client.uri('.')] });
    const { caught, missed } = await truthFor({});
    assert.equal(badges.find(({ uri }) => uri === client.uri('fees.js')).killRate, caught / (caught + missed));

    const wrong = /The setting `corral\.jobs` has a wrong value/;
    assert.match(await client.connection.sendRequest('corral/checkSettings', { settings: { jobs: 0 } }), wrong);
    await assert.rejects(client.audit('fees.js', { settings: { jobs: 0 } }), wrong);
  });
});
