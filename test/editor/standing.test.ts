// What holds of a file as its user works on: every view of it comes from the language server's one model.
import assert from 'node:assert/strict';
import { execa } from 'execa';
import { Client } from '../support/lsp.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project, until } from '../support/project.ts';
import { nodeTest } from '../support/tiny.ts';

const FILES = {
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'fees.js': `const FREE_FROM = 50;

exports.shipping = function shipping(total) {
  return total >= FREE_FROM ? 0 : 5;
};

exports.points = function points(total) {
  return total * 2;
};
`,
  'half.js': 'exports.half = (n) => n / 2;\n',
  'fees.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { points, shipping } = require('./fees');

test('ships', () => {
  assert.equal(shipping(10), 5);
  assert.equal(shipping(90), 0);
});

test('doubles', () => {
  assert.equal(points(3), 6);
});
`,
};
const AT_THE_LIMIT = "test('is free at the limit', () => assert.equal(shipping(50), 0));\n";

describe('the standing of a file', () => {
  needsJail();
  let client, project;
  const shown = async (path = 'fees.js') => (await client.standing(path)).shown;
  const squiggles = () => (client.diagnostics.get(client.uri('fees.js')) ?? []).length;
  async function start(options = { prove: false }, files = {}, initial = { canPrompt: true }) {
    project = new Project(undefined, { ...FILES, ...files });
    client = await Client.start(project.path, project.env, initial);
    client.open('fees.js');
    return client.audit('fees.js', options);
  }
  afterEach(() => client.stop());

  itInFull('takes in a proof, once, and gives its gap back when it is undone or the tests go', async () => {
    await start({});
    const first = await shown();
    const [preview] = await client.connection.sendRequest('corral/preview', { uri: client.uri('fees.js'), ids: first.proofs });
    await Promise.all([1, 2].map(() => client.execute('insertProofs', 'fees.js', first.proofs)));
    assert.equal(project.read('fees.test.js'), preview.after);
    const after = await shown();
    assert.deepEqual([after.gaps, after.stale, after.caughtSince], [0, 0, first.missed]);
    assert.match(after.records[0].title, /, for fees\.js$/);

    client.write('fees.test.js', FILES['fees.test.js']);
    assert.deepEqual(await shown(), first);
    client.write('fees.test.js', FILES['fees.test.js'].replace('  assert.equal(points(3), 6);\n', ''));
    assert.match((await client.lenses('fees.js')).at(-1), /^7: 0 of (\d) caught, \1 stale/);
    assert.doesNotMatch((await client.lenses('fees.js'))[0], /stale/);
    client.write('fees.test.js', undefined);
    const gone = await shown();
    assert.deepEqual([gone.caught, gone.stale, gone.changedTests], [0, first.caught, ['fees.test.js']]);
  });

  it('keeps a quick fix through other edits, and checks it again when it is used', async () => {
    await start({});
    const { proofs } = await shown();
    const edited = FILES['fees.js'].replace('  return total >=', '\n  return total >=').replace('total * 2', '2 * total');
    client.edit('fees.js', edited);
    const [fix] = await client.ask('codeAction', 'fees.js', {
      range: (await shown()).shownGaps[0].place.range,
      context: { diagnostics: [] },
    });
    assert.match(fix.title, /^Insert proving test/);
    client.edit(
      'fees.js',
      `${edited}exports.shipping = ((own) => (total) => (total === 50 ? 7 : own(total)))(exports.shipping);\n`,
    );
    assert.match((await client.execute('insertProofs', 'fees.js', proofs)).refusal, /no longer holds/);
    client.edit('fees.js', edited);
    assert.equal((await client.execute('insertProofs', 'fees.js', proofs)).refusal, undefined);
    assert.match(project.read('fees.test.js'), /shipping\(50\)/);
  });

  it('goes stale with a constant or a signature, and survives an audit of one function', async () => {
    await start();
    const [first, [, points]] = [await shown(), await client.lenses('fees.js')];
    client.edit('fees.js', FILES['fees.js'].replace('= 50', '= 60'));
    assert.match((await client.lenses('fees.js'))[0], /^3: Stale/);
    client.edit('fees.js', FILES['fees.js'].replace('? 0', '? 1'));
    assert.deepEqual(await client.lenses('fees.js'), ['3: Edited since its audit · Audit this function', points]);
    client.edit('fees.js', FILES['fees.js'].replace('points(total)', 'points(total, bonus)'));
    assert.equal((await client.lenses('fees.js'))[1], '7: Edited since its audit · Audit this function');

    client.edit('fees.js', FILES['fees.js']);
    await client.audit('fees.js', { prove: false, at: { line: 7, character: 2 } });
    const { caught, missed, records } = await shown();
    assert.deepEqual([caught, missed], [first.caught, first.missed]);
    assert.match(records[0].title, /^Certified, 100%, for only \S*points$/);
  });

  itInFull("lists each audited file, shows the wanted one, and takes in a terminal's audit", async () => {
    await start();
    await project.corral(['audit', '--no-prove', 'half.js']);
    await client.stop();
    client = await Client.start(project.path, project.env, { canPrompt: true });
    const { files, shown: last } = await client.standing('fees.test.js');
    assert.deepEqual(
      [files.map(({ label }) => label), last.label, (await shown()).label],
      [['fees.js', 'half.js'], 'half.js', 'fees.js'],
    );
    const record = await client.connection.sendRequest('corral/view', { uri: client.uri('.'), record: '1' });
    assert.match((await client.audit('half.js', { prove: false, files: record.files })).text, /fees\.js/);
  });

  itInFull('lets a new test kill only as it would after the others', async () => {
    const once = 'let calls = 0;\nexports.next = function next() {\n  return calls++ > 0 ? 1 : 2;\n};\n';
    const tests =
      "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { next } = require('./fees');\n" +
      "test('goes on', () => {\n  next();\n  assert.equal(next(), 1);\n});\n";
    await start(undefined, { 'fees.js': once, 'fees.test.js': tests });
    const { missed } = await shown();
    client.write('fees.test.js', `${tests}test('is small', () => assert.ok(next() <= 2));\n`);
    assert.equal((await client.execute('check', 'fees.test.js')).refusal, undefined);
    const { mutants } = await new Project(undefined, {
      ...FILES,
      'fees.js': once,
      'fees.test.js': project.read('fees.test.js'),
    }).audit(['fees.js']);
    assert.equal(mutants.find(({ original }) => original === '2').outcome, 'survived');
    assert.equal((await shown()).missed, missed);
  });

  it('closes a gap when its test is saved, but not by one that fails, and opens it when that test goes', async () => {
    await start(undefined, {}, {});
    await until('the gap is squiggled', () => squiggles() > 0);
    client.open('fees.test.js');
    client.save('fees.test.js', FILES['fees.test.js'] + AT_THE_LIMIT.replace('0));', '1));'));
    assert.match((await client.execute('check', 'fees.test.js')).refusal, /^A test fails with no fault planted/);
    assert.ok((await shown()).gaps > 0);

    client.save('fees.test.js', FILES['fees.test.js'] + AT_THE_LIMIT);
    await until('the squiggle has gone', () => squiggles() === 0);
    await client.execute('check', 'fees.test.js');
    await client.stop();
    client = await Client.start(project.path, project.env);
    assert.match((await shown()).settled[0].how, /^Caught by "is free at the limit"/);
    client.write('fees.test.js', FILES['fees.test.js']);
    assert.ok((await shown()).gaps > 0);
  });

  it('shows why a fault was dismissed, and takes that back', async () => {
    await start();
    const first = await shown();
    const [{ id, place }] = first.shownGaps[0].faults;
    await client.execute('dismiss', 'fees.js', id, 'no matter');
    assert.deepEqual(
      (await shown()).settled.map(({ how, dismissed }) => [how, dismissed]),
      [['Dismissed: no matter', [id]]],
    );
    assert.match(
      (await client.ask('hover', 'fees.js', { position: place.range.start })).contents.value,
      /Dismissed: .*no matter/,
    );
    await client.execute('restore', 'fees.js', id);
    assert.deepEqual(await shown(), first);
    await client.execute('dismiss', 'fees.js', first.shownGaps[0].id, 'none of it matters');
    const [{ dismissed }, ...others] = (await shown()).settled;
    assert.deepEqual([dismissed.length, others], [first.shownGaps[0].size, []]);
    await client.execute('restore', 'fees.js', ...dismissed);
    assert.deepEqual(await shown(), first);
  });

  it("leads a hover with its gap's own fault, and finds where the assertion belongs", async () => {
    await start();
    const [{ id, place, faults }] = (await shown()).shownGaps.filter(({ message }) => message.includes('total'));
    const { value } = (await client.ask('hover', 'fees.js', { position: place.range.start })).contents;
    assert.ok(value.split('\n\n')[1].startsWith(`\`\`\`diff\n- ${faults[0].before[0]}\n+ ${faults[0].after[0]}\n`), value);
    const onName = await client.ask('hover', 'fees.js', { position: { line: 6, character: 28 } });
    assert.match(onName.contents.value, /^The tests catch (\d) of the \1 faults planted in/);
    const nearest = await client.connection.sendRequest('corral/nearestTest', { uri: client.uri('fees.js'), id });
    assert.deepEqual([nearest.label, nearest.range.start.line], ['fees.test.js', 6]);
  });

  it('names a failing test and its place, with no word of flags', async () => {
    const { cause, failing } = await start(undefined, { 'fees.test.js': FILES['fees.test.js'].replace('(3), 6', '(3), 7') });
    assert.equal(cause, 'A test fails with no fault planted: fees.test.js::doubles.\nThe tests must pass first.');
    assert.deepEqual(
      failing.map(({ label, range }) => [label, range.start.line]),
      [['doubles', 9]],
    );
  });

  it('starts a first test for a whole project, with the script that runs it', async () => {
    project = new Project(undefined, { 'package.json': '{ "name": "half" }\n', 'half.js': FILES['half.js'] });
    client = await Client.start(project.path, project.env, { canPrompt: true });
    assert.equal((await client.execute('startTest', '.')).refusal, undefined);
    assert.equal(JSON.parse(project.read('package.json')).scripts.test, 'node --test');
    assert.match(project.read('half.test.js'), /half gives what it should/);
  });

  itInFull('starts a first test that the project then runs', async () => {
    project = new Project(undefined, { 'package.json': FILES['package.json'], 'half.js': FILES['half.js'] });
    client = await Client.start(project.path, project.env, { canPrompt: true });
    const { reason, cause } = await client.audit('half.js');
    assert.equal(reason.code, 'no-tests');
    assert.doesNotMatch(cause, /corral audit|In \./);
    await client.execute('startTest', 'half.js');
    assert.match(
      (await execa(process.execPath, ['--test'], { cwd: project.path, reject: false })).stdout,
      /ok 1 - half gives what it should/,
    );
  });

  it('adds a service to corral.json, and joins a second entry for it', async () => {
    project = new Project(undefined, { 'package.json': FILES['package.json'], 'half.js': FILES['half.js'] });
    client = await Client.start(project.path, project.env, { canPrompt: true });
    await client.execute('addService', 'half.js', { use: 'postgres', port: 5433 });
    await client.execute('addService', 'half.js', { use: 'postgres', database: 'shop' });
    assert.deepEqual(JSON.parse(project.read('corral.json')), { services: [{ use: 'postgres', port: 5433, database: 'shop' }] });
  });

  it('keeps the provisional gaps of an audit that is cancelled', async () => {
    const slow = "require('.');\nrequire('node:test')('waits', () => require('node:child_process').execSync('sleep 86395'));\n";
    const audit = start(undefined, { 'index.js': "require('./fees');\n", 'slow.test.js': slow });
    await until('a provisional gap shows', () => client?.folder === project.path && squiggles() > 0);
    await client.connection.sendRequest('workspace/executeCommand', { command: 'corral.server.cancel' });
    assert.equal((await audit).state, 'cancelled');
    const { isCancelled, shownGaps, records } = await shown();
    assert.deepEqual([isCancelled, shownGaps[0].isProvisional, records], [true, true, []]);
  });
});

describe('corral check', () => {
  needsJail();

  it('says which gaps are closed, and signs nothing', async () => {
    const project = new Project(undefined, FILES);
    const { gaps } = await project.audit(['fees.js']);
    const check = async (...args) => {
      const { stdout, exitCode } = await project.corral(['check', '--json', ...args]);
      return [exitCode, [...new Set(JSON.parse(stdout).gaps.map(({ state }) => state))]];
    };
    assert.deepEqual(await check(), [1, ['open']]);
    project.write({ 'fees.test.js': FILES['fees.test.js'] + AT_THE_LIMIT });
    assert.deepEqual(await check(gaps[0].id), [0, ['closed']]);
    assert.match((await project.corral(['check'])).stdout, /Caught by "is free at the limit"[^]*Nothing was signed/);
    project.write({ 'fees.js': FILES['fees.js'].replace('total >= FREE_FROM', 'FREE_FROM <= total').replace('50', '5e1') });
    assert.deepEqual(await check(), [1, ['changed']]);
    assert.match((await project.corral(['check', 'nonesuch'])).stderr, /no gap nonesuch/);
    assert.equal(JSON.parse((await project.corral(['show', '--json'])).stdout).provenance.sequence, 1);
  });

  it('is the next step once a test has changed, and says of a dismissed gap that it is', async () => {
    const project = new Project(undefined, FILES);
    const { gaps } = await project.audit(['fees.js']);
    const said = async (...args) => (await project.corral(args)).stdout;
    assert.match(await said('show'), /Next: write a test/);
    project.write({ 'fees.test.js': `${FILES['fees.test.js']}// More to come.\n` });
    assert.match(await said('show'), /Next: the tests have changed/);

    await said('dismiss', gaps[0].id, '--reason', 'no matter');
    assert.match(JSON.parse(project.read('corral.json')).dismissed[0].fault, /^fees.js, in \w+: `.+` becomes `.+`$/);
    assert.match(await said('check', gaps[0].id), /open, gap \w+\n {2}It is dismissed, not caught/);
  });

  it('judges a new test as it runs after the others in its file', async () => {
    const source = 'let kept;\nexports.size = (n) => {\n  kept ??= n * 2;\n  return kept;\n};\nexports.next = (n) => n + 1;\n';
    const old = "let seen;\ntest('first', () => {\n  lib.size(0);\n  seen = lib.next(1);\n});\n";
    const project = new Project(undefined, nodeTest(source, old));
    const { mutants } = await project.audit();
    const isCaught = async (replacement, test) => {
      const { gaps } = JSON.parse((await project.write(nodeTest(source, old + test)).corral(['check', '--json'])).stdout);
      const { id } = mutants.find((each) => each.replacement === replacement);
      return !gaps.some(({ open }) => open.includes(id));
    };
    // By itself this test would work the size out, and fail on a division.
    assert.equal(await isCaught('/', "test('size', () => assert.ok([0, 8].includes(lib.size(4))));"), false);
    assert.equal(await isCaught('-', "test('next', () => assert.equal(lib.next(seen), 3));"), true);
  });
});
