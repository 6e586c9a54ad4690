// The agents' own commands, in the writer's seat and after `corral setup`. Each is a copy installed here, with an empty home, against a stand-in on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { CHANGE, committedFees } from '../support/fees.ts';
import { needsJail } from '../support/needs.ts';
import { Project, repository } from '../support/project.ts';
import { SETTLES } from '../support/vendors.ts';

const FOLDER = join(repository, '.tools/agents');
const REPLY = JSON.stringify(SETTLES);
const usage = { input_tokens: 1, output_tokens: 1 };

/** By a piece of the request's path: the events of a streamed answer. */
const EVENTS = {
  '/v1/messages': [
    { type: 'message_start', message: { id: 'm', type: 'message', role: 'assistant', model: 'stand-in', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: REPLY } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
    { type: 'message_stop' },
  ],
  '/responses': [
    {
      type: 'response.output_item.done',
      item: { type: 'message', id: 'm', role: 'assistant', content: [{ type: 'output_text', text: REPLY }] },
    },
    { type: 'response.completed', response: { id: 'r', usage: { ...usage, total_tokens: 2 } } },
  ],
  ':streamGenerateContent': [{ candidates: [{ content: { role: 'model', parts: [{ text: REPLY }] }, finishReason: 'STOP' }] }],
};

/** It is also the proxy, and refuses every tunnel, so that nothing else is reached. */
async function standIn() {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const [, events] = Object.entries(EVENTS).find(([piece]) => request.url.includes(piece)) ?? [];
    if (!events || request.method !== 'POST') return response.writeHead(404).end();
    bodies.push(JSON.parse(body));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((each) => `${each.type ? `event: ${each.type}\n` : ''}data: ${JSON.stringify(each)}\n\n`).join(''));
  }).listen(0, '127.0.0.1');
  server.on('connect', (_, socket) => socket.destroy());
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, bodies, close: () => server.close().closeAllConnections() };
}

const SETUPS = {
  'claude/sonnet': (url) => ({
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'none', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  'codex/stand-in': (url) => ({
    files: {
      '../home/.codex/config.toml': `model_provider = "local"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n[model_providers.local]\nname = "local"\nbase_url = "${url}/v1"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["../started"]\nrequired = true\n`,
    },
  }),
  'gemini/gemini-2.5-pro': (url) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'none' },
    files: {
      '../home/.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
  }),
};

/** One turn with no person at hand. Codex runs a new hook only once a person has trusted it. */
const ONE_TURN = {
  claude: (model) => ['-p', 'Go on.', '--model', model],
  codex: (model) => ['exec', '--dangerously-bypass-hook-trust', '--model', model, 'Go on.'],
  gemini: (model) => ['--skip-trust', '--approval-mode=yolo', '--model', model, '-p', 'Go on.'],
};

function withEmptyHome(project, url, env) {
  const PATH = [join(FOLDER, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  return { extendEnv: false, env: { ...env, HOME: join(project.base, 'home'), PATH, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' } };
}

describe("an agent's command", () => {
  needsJail();
  before(async () => {
    const packages = ['@anthropic-ai/claude-code', '@openai/codex', '@google/gemini-cli'];
    if (!existsSync(FOLDER)) await execa('npm', ['install', '--prefix', FOLDER, '--no-audit', ...packages]);
  });

  for (const [name, setUp] of Object.entries(SETUPS))
    it(`fills the writer's seat as ${name}, with no tools and no other file`, async () => {
      const server = await standIn();
      const { env = {}, files = {} } = setUp(server.url);
      const project = new Project('js/ledger', { ...files, '../home/private.txt': 'not-for-the-model' });
      const home = join(project.base, 'home');
      project.write({ 'ledger.js': `${project.read('ledger.js')}// See @${home}/private.txt and @~/private.txt\n` });
      const options = withEmptyHome(project, server.url, env);
      const { stdout, stderr } = await project
        .corral(['audit', '--json', '--writer-model', `agent:${name}`], options)
        .finally(server.close);

      const { proofs, producedBy } = JSON.parse(stdout || assert.fail(stderr));
      assert.deepEqual(producedBy['test-writer'].failures, []);
      assert.deepEqual(
        proofs.map(({ author }) => author),
        [`agent:${name}`],
      );
      const tools = server.bodies.flatMap((body) => body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? tool);
      assert.deepEqual(
        tools.map((tool) => tool.name ?? tool.type),
        [],
      );
      assert.match(JSON.stringify(server.bodies), /No test calls `settle`/);
      assert.doesNotMatch(JSON.stringify(server.bodies), /not-for-the-model/);
    });

  for (const [name, setUp] of Object.entries(SETUPS))
    it(`gets the tools, the skill and the gaps of its change as ${name}`, async () => {
      const server = await standIn();
      const [agent, model] = name.split('/');
      const { env = {}, files = {} } = setUp(server.url);
      const ownFiles = Object.entries(files).map(([path, text]) => [path, text.replace(/\[mcp_servers\.own\][^]*/, '')]);
      const project = committedFees({ ...Object.fromEntries(ownFiles), '../home/.keep': '' }).write(CHANGE);
      const options = withEmptyHome(project, server.url, { ...env, ...project.env });
      assert.equal((await project.corral(['setup', '--agent', agent, '--yes'], options)).exitCode, 0);
      const run = { ...options, cwd: project.path, stdin: 'ignore', all: true, reject: false };
      const { all } = await execa(agent, ONE_TURN[agent](model), run).finally(server.close);

      const sent = JSON.stringify(server.bodies);
      assert.ok(/corral_+gaps|mcp__corral/.test(sent), `no tools\n${all}`);
      assert.ok(/corral\/SKILL\.md|checks that new tests catch them/.test(sent), `no skill\n${all}`);
      assert.equal(JSON.stringify(server.bodies.at(-1)).includes('fees.js:6'), true, `no gaps\n${all}`);
    });
});
