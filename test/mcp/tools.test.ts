// The SDK's own client against `corral mcp`.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CHANGE, committedFees } from '../support/fees.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { processesMatching, Project, repository, until } from '../support/project.ts';

const HEAD =
  "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { points, shipping } = require('./fees');\n";
const SHIPS = "test('ships', () => {\n  assert.equal(shipping(10), 5);\n  assert.equal(shipping(90), 0);\n});\n";
const DOUBLES = "test('doubles', () => assert.equal(points(3), 6));\n";
const AT_THE_LIMIT = "test('is free at the limit', () => assert.deepEqual([shipping(49), shipping(50)], [5, 0]));\n";
const FILES = {
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'fees.js':
    'exports.shipping = function shipping(total) {\n  return total >= 50 ? 0 : 5;\n};\n\nexports.points = (total) => total * 2;\n',
  'fees.test.js': HEAD + SHIPS + DOUBLES,
};

describe('corral mcp', () => {
  needsJail();
  let client, project;
  async function connect({ cwd = project.path, flags = [], roots, ...options } = {}) {
    client = new Client({ name: 'test', version: '1' }, { ...options, ...(roots && { capabilities: { roots: {} } }) });
    if (roots)
      client.setRequestHandler('roots/list', () => ({ roots: roots.map((path) => ({ uri: pathToFileURL(path).href })) }));
    const args = [join(repository, 'dist/server/cli.cjs'), 'mcp', ...flags];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...process.env, ...project.env } }),
    );
  }
  function start(template, files) {
    project = new Project(template, files);
    return connect();
  }
  async function call(name, given = {}, options = {}) {
    const { content, structuredContent, isError } = await client.callTool(
      { name, arguments: given },
      { timeout: 120_000, ...options },
    );
    const [{ text }] = content;
    assert.ok(text.length < (name === 'gaps' ? 21_000 : 6500), 'a reply is short');
    if (!isError) assert.deepEqual(JSON.parse(text), structuredContent);
    return { ...structuredContent, text, isError };
  }
  const checkWith = (...tests) => {
    project.write({ 'fees.test.js': HEAD + tests.join('') });
    return call('check');
  };
  afterEach(() => client.close());

  it('audits with progress, shows each gap, applies its proof, and sees it closed', async () => {
    await start('/examples/signup-js');
    assert.deepEqual(
      (await client.listTools()).tools.map(({ name }) => name),
      ['audit', 'gaps', 'check', 'apply'],
    );
    const reports = [];
    const audited = await call('audit', {}, { onprogress: ({ message }) => reports.push(message) });
    assert.deepEqual([audited.status, audited.total], ['needs-review', 6]);
    assert.ok(reports.some((message) => /\d+ of 33 decided/.test(message)));

    const { gaps, code, testFiles } = await call('gaps');
    const ids = gaps.map(({ id }) => id);
    assert.deepEqual(code.map(({ source }) => /\w+(?=\()/.exec(source)[0]).sort(), ['isStrong', 'register']);
    assert.deepEqual(testFiles.map(({ file }) => file).sort(), ['password.test.js', 'signup.test.js']);
    for (const { source } of testFiles) assert.match(source, /^import [^]*…$/);
    const { mutants } = JSON.parse((await project.corral(['show', '--json'])).stdout);
    assert.equal(
      gaps.flatMap(({ diff, otherFaults = [] }) => [diff, ...otherFaults]).length,
      mutants.filter(({ context }) => context).length,
    );
    assert.deepEqual(
      ids,
      audited.gaps.map(({ id }) => id),
    );
    const { diff, nearestTest, proof } = gaps.find(({ line }) => line === 13);
    assert.equal(diff, "- await this.mail.send(email, 'welcome');");
    const sources = gaps.flatMap((gap) => (gap.nearestTest?.id === nearestTest.id && gap.nearestTest.source) || []);
    assert.equal(sources.length, 1);
    assert.match(sources[0], /^test\('registers a new user'/);
    assert.match(proof, /mail\.send\.mock\.calls/);
    assert.equal((await call('gaps', { path: 'signup.js' })).total, 3);

    assert.equal((await call('check')).total, 6);
    assert.deepEqual((await call('apply', { gaps: ids })).written.sort(), ['password.test.js', 'signup.test.js']);
    assert.deepEqual((await call('apply', { gaps: ids })).written, []);
    const checked = await call('check');
    assert.deepEqual([checked.closed, checked.gaps], [true, []]);
    assert.match(checked.summary, /^6 of 6 gaps closed/);
  });

  it("lists only the change's gaps after an audit of a change", async () => {
    project = committedFees({ 'old.js': 'exports.twice = function twice(n) {\n  return n * 2;\n};\n' });
    await connect();
    await call('audit');
    project.write(CHANGE);
    await call('audit', { since: 'HEAD' });
    for (const name of ['gaps', 'check'])
      assert.deepEqual(
        (await call(name)).gaps.map(({ line }) => line),
        [6],
      );
    assert.equal((await call('gaps', { path: 'old.js' })).total, 1);
  });

  for (const [how, optionsFor] of Object.entries({
    '--root, before any roots': ({ path, base }) => ({ flags: ['--root', path], roots: [base] }),
    "the client's roots": ({ path }) => ({ roots: [path] }),
    "the client's roots, in the protocol of 2026": ({ path }) => ({
      roots: [path],
      versionNegotiation: { mode: { pin: '2026-07-28' } },
    }),
  }))
    it(`finds the project by ${how}`, async () => {
      project = new Project(undefined, FILES);
      await connect({ cwd: project.temporary, ...optionsFor(project) });
      assert.ok((await call('audit', { paths: ['..'] })).text.endsWith(`which is ${project.path}.`));
    });

  it('calls a tool that runs tests read-only only while they cannot reach outside the jail', async () => {
    project = new Project(undefined, FILES);
    const readOnly = async (flags) => {
      await connect({ flags });
      const { tools } = await client.listTools();
      await client.close();
      return tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
    };
    assert.deepEqual(await readOnly(['--jail', 'bubblewrap']), ['audit', 'gaps', 'check']);
    assert.deepEqual(await readOnly(['--allow-port', '5432']), ['gaps']);
  });

  itInFull('closes gaps in a public project, with its own tests', async () => {
    await start('/test/frameworks/node_modules/sprintf-js');
    const audited = await call('audit', { paths: ['src/sprintf.js'] });
    const pages = [await call('gaps')];
    while (pages.at(-1).cursor) pages.push(await call('gaps', { cursor: pages.at(-1).cursor }));
    const gaps = pages.flatMap((page) => page.gaps);
    assert.equal(new Set(gaps.map(({ id }) => id)).size, audited.total);
    const mixing = gaps.find(({ line }) => line === 158);
    assert.ok(mixing && gaps.every(({ diff }) => diff), audited.text);
    assert.equal((await call('check', { gaps: [mixing.id] })).closed, false);
    const test =
      "it('refuses a mix', function () { assert.throws(function () { sprintf('%(a)s %s', { a: 1 }); }, /mixing/); });\n";
    project.write({ 'test/test.js': project.read('test/test.js') + test });
    const after = await call('check', { gaps: [mixing.id] });
    assert.ok(after.closed, after.text);
  });

  itInFull('closes nothing by a test that fails, flakes or reads the source', async () => {
    await start(undefined, FILES);
    await call('audit', { paths: ['fees.js'] });
    const flaky = "test('flakes', () => { shipping(50); shipping(49); assert.ok(Math.random() < 0.5); });\n";
    const text = "require('fs').readFileSync(__dirname + '/fees.js', 'utf8')";
    for (const [test, why] of [
      [AT_THE_LIMIT.replace('[5, 0]', '[5, 1]'), /fails on the unchanged code/],
      [`test('reads', () => assert.ok(${text}.includes('total >= 50')));\n`, /read the text of fees\.js|pins the code's text/],
      [
        `test('pins', () => assert.equal(shipping.toString().length, ${FILES['fees.js'].indexOf('};') + 1 - 'exports.shipping = '.length}));\n`,
        /text/,
      ],
      [flaky, /./],
    ]) {
      const { closed, text: said, gaps } = await checkWith(SHIPS, DOUBLES, test);
      assert.deepEqual([closed, gaps.length], [false, 1], said);
      assert.match(said, why);
    }
    assert.equal((await checkWith(SHIPS, DOUBLES, AT_THE_LIMIT)).closed, true);
  });

  it('says that a change needs review for its dismissal, and that tests have changed since', async () => {
    project = await committedFees();
    await connect();
    project.write({ ...CHANGE, 'corral.json': '{ "dismissed": [{ "id": "a", "reason": "no matter" }] }' });
    const { status, problems } = await call('audit', { since: 'HEAD' });
    assert.equal(status, 'needs-review');
    assert.match(problems.join(), /dismisses 1 fault in corral.json, as `no matter`/);

    assert.doesNotMatch((await call('gaps')).summary, /have changed/);
    project.write({ 'more.test.js': "require('node:test')('passes', () => {});" });
    assert.match((await call('gaps')).summary, /Tests have changed since the audit/);
  });

  itInFull('names a removed test, a dismissal and a changed source as that', async () => {
    await start(undefined, FILES);
    await call('audit', { paths: ['fees.js'] });
    const removed = await checkWith(SHIPS, AT_THE_LIMIT);
    assert.deepEqual([removed.closed, removed.gaps], [false, []]);
    assert.match(removed.problems[0], /removed or weakened[^]*doubles/);

    const { mutants } = JSON.parse((await project.corral(['show', '--json'])).stdout);
    const dismissed = mutants.filter(({ outcome }) => outcome === 'survived').map(({ id }) => ({ id, reason: 'no matter' }));
    project.write({ 'corral.json': JSON.stringify({ dismissed }) });
    const waved = await checkWith(SHIPS, DOUBLES);
    assert.deepEqual([waved.closed, waved.gaps[0].state], [false, 'dismissed']);

    project.write({ 'corral.json': '{}', 'fees.js': FILES['fees.js'].replace('total >= 50', '!(total < 50)') });
    const edited = await call('check');
    assert.deepEqual([edited.closed, edited.gaps[0].state], [false, 'changed']);
    assert.match(edited.problems[0], /source has changed/);
  });

  itInFull("keeps a terminal's proofs through its own audit, and the other way round", async () => {
    await start('/examples/signup-js');
    const { gaps } = await project.audit(['password.js'], { prove: true });
    await call('audit', { paths: ['signup.js'] });
    assert.equal((await project.corral(['apply', gaps[0].id])).exitCode, 0);
    assert.equal((await project.corral(['check', gaps[0].id])).exitCode, 0);
    assert.deepEqual((await call('apply', { gaps: [gaps[1].id] })).written, ['password.test.js']);
  });

  it('says what is wrong with an argument, and takes no command', async () => {
    await start(undefined, FILES);
    for (const [name, given, words] of [
      ['gaps', {}, /Nothing in this project has been audited/],
      ['audit', { paths: ['nonesuch.js'] }, /nonesuch\.js/],
      ['audit', { paths: ['..'] }, /outside the project/],
      ['audit', { command: 'true' }, /command/],
      ['audit', { budgetSeconds: -1 }, /budgetSeconds/],
      ['apply', { gaps: [] }, /gaps/],
    ]) {
      const { isError, text } = await call(name, given);
      assert.equal(isError, true, text);
      assert.match(text, words);
    }
  });

  it('ends the tests of a call that is cancelled, and goes on serving', async () => {
    const sleeps = "test('sleeps', () => require('child_process').execSync('sleep 86391'));\n";
    await start(undefined, { ...FILES, 'fees.test.js': HEAD + SHIPS + sleeps });
    const cancel = new AbortController();
    const audit = call('audit', {}, { signal: cancel.signal });
    await until('the test runs', () => processesMatching('86391').length > 0);
    assert.match((await call('gaps')).text, /Nothing in this project has been audited/, 'it does not wait behind the audit');
    cancel.abort();
    await assert.rejects(audit);
    await until('the test has ended', () => processesMatching('86391').length === 0);
    project.write(FILES);
    assert.equal((await call('audit')).total, 1);
  });
});
