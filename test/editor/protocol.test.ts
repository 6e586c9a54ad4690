import assert from 'node:assert/strict';
import iconv from 'iconv-lite';
import { Client } from '../support/lsp.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project, until } from '../support/project.ts';
import { Shop } from '../support/shop.ts';
import { ollama, stopVendors } from '../support/vendors.ts';

const quickly = { prove: false };

describe('the language server, without VS Code', () => {
  needsJail();
  let client, project;
  const start = async (files, options) => {
    project = new Project('js/strength', files);
    client = await Client.start(project.path, project.env, options);
    return client.open('shapes.js');
  };
  afterEach(() => client.stop());
  afterEach(stopVendors);

  it('follows edits, goes stale in the edited function alone, and brings its marks back after a restart', async () => {
    const text = await start();
    await client.audit('shapes.js', quickly);
    const lenses = await client.lenses('shapes.js');
    assert.equal(lenses[1], '5: 0 of 9 caught');
    const { contents } = await client.ask('hover', 'shapes.js', { position: { line: 6, character: 12 } });
    assert.match(
      contents.value,
      /```diff\n- return 'small';\n\+ return '';\n```\n- These run it and still pass: ` label > takes 1 `/,
    );
    assert.ok(client.diagnostics.get(client.uri('test/shapes.js')).some(({ code }) => code === 'tautological-or-weak'));

    client.edit('shapes.js', `\n\n${text.replace('width * height', 'height * width')}`);
    assert.deepEqual((await client.lenses('shapes.js')).slice(0, 2), [
      '3: Edited since its audit · Audit this function',
      '7: 0 of 9 caught',
    ]);

    await client.stop();
    client = await Client.start(project.path, project.env);
    client.open('shapes.js');
    assert.deepEqual(await client.lenses('shapes.js'), lenses);
    await until('the squiggles are back', () => client.diagnostics.get(client.uri('shapes.js'))?.length);
  });

  for (const test of ['mocha', "jest --testMatch '**/test/*.js'"]) {
    itInFull(`tries an edited function again on warm workers, as a new audit would, under ${test}`, async () => {
      const text = await start({ 'package.json': JSON.stringify({ scripts: { test } }) });
      await client.audit('shapes.js', quickly);
      assert.equal((await client.audit('shapes.js', { edited: true })).state, 'unchanged');
      const edited = text.replace('return width * height', 'return width > 100 ? 0 : width * height');
      client.edit('shapes.js', edited);
      assert.equal((await client.audit('shapes.js', { edited: true, ...quickly })).state, 'done');
      assert.match((await project.corral(['log'])).stdout, /area/);
      const again = await client.lenses('shapes.js');

      const { mutants } = await new Project('js/strength', { 'shapes.js': edited }).audit();
      const own = mutants.filter((mutant) => mutant.function === 'area');
      assert.deepEqual(again.slice(0, 2), [
        `1: ${own.filter(({ outcome }) => outcome === 'killed').length} of ${own.length} caught`,
        '5: 0 of 9 caught',
      ]);
    });
  }

  it('shows what the nearest test file misses as provisional, until a slower one catches it', async () => {
    project = new Project(undefined, {
      'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
      'half.js': 'exports.half = (n) => n / 2;\n',
      'index.js': "module.exports = require('./half');\n",
      'test/near.js': "const { half } = require('../half');\nrequire('node:test')('runs', () => void half(4));\n",
      'test/far.js': `const { half } = require('..');
        require('node:test')('checks', async () => {
          require('node:child_process').execSync('sleep 0.3');
          require('node:assert').equal(half(4), 2);
        });\n`,
    });
    client = await Client.start(project.path, project.env);
    client.open('half.js');
    const messages = () => (client.diagnostics.get(client.uri('half.js')) ?? []).map(({ message }) => message);
    const audit = client.audit('half.js', quickly);
    await until('a provisional mark shows', () => messages().some((each) => each.startsWith('Provisional: No test')));
    await audit;
    await until('the marks have gone', () => messages().length === 0);
  });

  it('audits the changed lines, unsaved ones included', async () => {
    const shop = new Shop();
    client = await Client.start(shop.path, shop.env);
    const text = client.open('src/price.js');
    assert.equal((await client.audit('.', { ...quickly, changed: true })).state, 'unchanged');
    client.edit('src/price.js', text.replace('total * rates.tax', 'Math.min(total * rates.tax, 1000)'));
    const { state, text: report } = await client.audit('.', { ...quickly, changed: true });
    assert.equal(state, 'done');
    assert.match(report, /`tax`/);
    assert.doesNotMatch(report, /discount/);
  });

  itInFull('audits a file in Windows-1252 as it is saved, and never makes up its unsaved bytes', async () => {
    project = new Project('js/strength');
    const text = project.read('shapes.js').replace('{', '{ // “5 €”');
    const save = (each) => project.write({ 'shapes.js': iconv.encode(each, 'windows-1252') });
    save(text);
    client = await Client.start(project.path, project.env);
    client.open('shapes.js', text);
    assert.equal((await client.audit('shapes.js', quickly)).state, 'done');
    assert.doesNotMatch((await client.lenses('shapes.js')).join(), /Edited/);

    const edited = text.replace('width * height', 'height * width');
    client.edit('shapes.js', edited);
    assert.match(
      (await client.audit('shapes.js', quickly)).reason.message,
      /^shapes\.js has unsaved changes and is not UTF-8.*Save it/,
    );
    save(edited);
    await client.connection.sendNotification('textDocument/didSave', { textDocument: { uri: client.uri('shapes.js') } });
    assert.equal((await client.audit('shapes.js', quickly)).state, 'done');
  });

  itInFull('makes no edit to a file whose bytes the editor could not read', async () => {
    await start({ 'corral.json': Buffer.from('// café\n{}', 'latin1') });
    await client.audit('shapes.js', quickly);
    const [{ id }] = JSON.parse((await project.corral(['show', '--json'])).stdout).mutants;
    client.open('corral.json');
    const request = { command: 'corral.server.dismiss', arguments: [client.uri('shapes.js'), id, 'no matter'] };
    assert.match(
      (await client.connection.sendRequest('workspace/executeCommand', request)).refusal,
      /^corral\.json is not UTF-8/,
    );
  });

  it('audits the code that a test file reaches', async () => {
    await start({ 'test/one.js': "it('is six', () => require('node:assert').equal(require('../shapes.js').area(2, 3), 6));" });
    assert.match((await client.audit('test/one.js', quickly)).text, /The audit took only area,/);
  });

  it('lets a newer audit cancel an older one', async () => {
    await start();
    const answers = await Promise.all([
      client.audit('shapes.js'),
      client.audit('shapes.js', { at: { line: 1, character: 2 }, ...quickly }),
    ]);
    assert.deepEqual(
      answers.map(({ state }) => state),
      ['cancelled', 'done'],
    );
  });

  it("lists Ollama's models, sends nothing to a cloud before consent, and marks the critic's advice", async () => {
    const findings = [{ test: 3, quote: 'assert.doesNotThrow', reason: 'It checks no result' }];
    const host = await ollama({ 'far:cloud': { weights: 'a' } }, () => ({ findings }));
    await start();
    const settings = { ollamaHosts: [host.url], criticModel: 'far:cloud' };
    const [{ name, isLocal }] = await client.connection.sendRequest('corral/models', { settings });
    assert.deepEqual([name, isLocal], ['far:cloud', false]);
    const { reason, models } = await client.audit('shapes.js', { settings, consented: [], ...quickly });
    assert.deepEqual([reason.code, host.prompts], ['needs-consent', []]);
    await client.audit('shapes.js', { settings, consented: models, ...quickly });
    const advice = client.diagnostics.get(client.uri('test/shapes.js')).find(({ code }) => code === 'advice');
    assert.match(advice.message, /^Advice from far:cloud: It checks no result .*measurements agree/);
  });

  it('runs nothing without trust', async () => {
    await start({}, { trusted: false });
    assert.equal((await client.audit('shapes.js')).reason.code, 'untrusted');
  });
});
