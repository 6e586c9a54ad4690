import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { itInFull, needsJail } from '../support/needs.ts';
import { codesOf, Project } from '../support/project.ts';
import { ollama, sensible, stopVendors } from '../support/vendors.ts';

const seated = ({ producedBy }) => Object.values(producedBy).map((seat) => seat?.model);

describe('the Ollama pool, against scripted hosts', () => {
  needsJail();
  afterEach(stopVendors);

  itInFull('gives each local model its chance, then seats the one that scored best', async () => {
    const models = {
      'junk:latest': { weights: 'a', size: 9 },
      'good:latest': { weights: 'b', family: 'qwen' },
      'far:cloud': { weights: 'c', size: 99 },
      'relay:latest': { weights: 'd', size: 99, remote_host: 'https://example.com' },
      'embed:latest': { weights: 'e', size: 99, capabilities: ['embedding'] },
    };
    const host = await ollama(models, (prompt) => (prompt.model === 'junk:latest' ? 'junk' : sensible(prompt)));
    const project = new Project('js/ledger');
    const audit = (...flags) => project.audit(['--no-cache', ...flags], { prove: true, env: { OLLAMA_HOST: host.url } });
    assert.deepEqual(seated(await audit('--models', 'auto')), ['junk:latest', 'junk:latest', 'good:latest']);
    assert.deepEqual(seated(await audit('--models', 'auto')), ['good:latest', 'good:latest', 'junk:latest']);
    for (const [flag, seat] of [
      ['--mutant-model', 'mutant-generator'],
      ['--writer-model', 'test-writer'],
      ['--critic-model', 'test-critic'],
    ]) {
      const { model, why } = (await audit(flag, 'auto')).producedBy[seat];
      assert.match(`${model} ${why}`, /^good:latest it scores .* the best of 2/);
    }
    assert.deepEqual(new Set(host.prompts.map(({ model }) => model)), new Set(['junk:latest', 'good:latest']));

    const scores = async () => JSON.parse((await project.corral(['scorecard', '--json'])).stdout).scores;
    const first = join(project.env.CORRAL_HOME, 'ledger/00000001.json');
    assert.equal((await scores()).length, 6);
    writeFileSync(first, readFileSync(first, 'utf8').replace('"payload":"e', '"payload":"f'));
    assert.equal((await scores()).length, 4);
  });

  it('does not score a seat with nothing to do, and leaves the critic out rather than share a model', async () => {
    const host = await ollama({ 'only:latest': { weights: 'a' }, 'copy:latest': { weights: 'a' } }, () => ({ faults: [] }));
    const [project, env] = [new Project('js/ledger'), { OLLAMA_HOST: host.url }];
    const verdict = await project.audit(['--models', 'auto'], { env });
    assert.deepEqual(
      [verdict.producedBy['test-critic'], verdict.critique.state, codesOf(verdict.notes)],
      [null, 'not-run', ['seat-empty']],
    );
    const { scores } = JSON.parse((await project.corral(['scorecard', '--json'])).stdout);
    assert.deepEqual(
      scores.map(({ seat }) => seat),
      ['mutant-generator'],
    );
    assert.equal((await project.corral(['audit', '--writer-model', 'only', '--critic-model', 'auto'], { env })).exitCode, 2);
  });

  it('asks one thing at a time, finishes with one model before the next, and forbids silent truncation', async () => {
    let [open, most] = [0, 0];
    const slowly = async (prompt) => {
      most = Math.max(most, ++open);
      await new Promise((resolve) => setTimeout(resolve, 700));
      open--;
      return sensible(prompt);
    };
    const host = await ollama({ 'a:latest': { weights: 'a' }, 'b:latest': { weights: 'b' } }, slowly);
    await new Project('js/ledger').audit(['--mutant-model', 'a', '--critic-model', 'b'], { env: { OLLAMA_HOST: host.url } });
    assert.deepEqual([most, host.prompts.map(({ model }) => model)], [1, ['a:latest', 'a:latest', 'b:latest']]);
    const { truncate, shift, options } = host.requests.find(({ url }) => url === '/api/chat').body;
    assert.deepEqual([truncate, shift, options.num_ctx], [false, false, 8192]);
  });

  it('moves on from a host that dies', async () => {
    const models = { 'a:latest': { weights: 'a' } };
    const hosts = [await ollama(models, ({ vendor }) => vendor.stop()), await ollama(models, sensible)];
    const project = new Project('js/ledger', {
      '../corral-home/config.json': JSON.stringify({ ollamaHosts: hosts.map(({ url }) => url) }),
    });
    const { notes, producedBy } = await project.audit(['--mutant-model', 'a']);
    assert.deepEqual([codesOf(notes), producedBy['mutant-generator'].failures, hosts[1].prompts.length], [['host-down'], [], 2]);
  });

  it('keeps standard output clean of an error that is not JSON, and sends no prompt that does not fit', async () => {
    const models = { 'a:latest': { weights: 'a' }, 'tiny:latest': { weights: 'b', context: 800 } };
    const host = await ollama(models, ({ response }) => void response.writeHead(400).end('<html>'));
    const { producedBy } = await new Project('js/ledger').audit(['--mutant-model', 'tiny', '--critic-model', 'a'], {
      env: { OLLAMA_HOST: host.url },
    });
    assert.match(producedBy['test-critic'].failures[0].problem, /answered 400 \(<html>\)/);
    assert.match(producedBy['mutant-generator'].failures[0].problem, /does not fit/);
    assert.equal(host.prompts.length, 1);
  });

  it('refuses a missing model with the fix, and pulls it when asked', async () => {
    const host = await ollama({}, sensible);
    const audit = (...flags) =>
      new Project('js/ledger').corral(['audit', '--critic-model', 'new:1b', ...flags], { env: { OLLAMA_HOST: host.url } });
    assert.match((await audit()).stderr, /test-critic seat.*Run: ollama pull new:1b/);
    const { stdout, stderr } = await audit('--pull');
    assert.match(stderr, /new:1b: pulling 50%/);
    assert.match(stdout, /Critic +ollama:new:1b/);
  });
});
