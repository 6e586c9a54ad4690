// Waits are skipped on a clock that jumps. Each outcome is still the plain command's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { itInFull, needsLinux } from '../support/needs.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';
import { assertOutcomes, Project } from '../support/project.ts';

/** The verdict, and the time of the quickest run in which a test that waits has failed. */
async function auditOf(files) {
  const env = { ...withPytest.env, NODE_DEBUG: 'corral' };
  const { stdout, stderr } = await new Project(undefined, files).corral(['audit', '--json', '--no-prove'], { env });
  return { verdict: JSON.parse(stdout), jumps: / ms try .* on the jumping clock .*, then passed, failed/.test(stderr) };
}

const EXPECTED = { '> → <=': 'killed', '> → >=': 'survived' };

describe('a test that waits', () => {
  needsLinux();

  const SOURCE = 'exports.isOld = (born) => new Date() - born > 100;\n';
  const test = (now) => `const { isOld } = require('../age.js');
    it('ages', async () => {
      const [born, began] = [Date.now(), ${now}];
      await new Promise((resolve) => setTimeout(resolve, 300));
      require('node:assert').ok(${now} - began > 200 && isOld(born));
    });`;
  for (const command of ['mocha', 'jest', 'vitest run --globals'])
    (command === 'mocha' ? it : itInFull)(`is spared that under ${command}, and every clock moves on`, async () => {
      const { verdict, jumps } = await auditOf({
        'package.json': JSON.stringify({ scripts: { test: command } }),
        'age.js': SOURCE,
        'test/age.test.js': test('performance.now()'),
      });
      assertOutcomes(verdict, EXPECTED);
      assert.ok(jumps);
    });

  for (const command of ['mocha --timeout 0 --import=tsx', 'node --import=tsx --test'])
    itInFull(`is not left to run into the deadline under ${command}, whose compiler has a thread`, async () => {
      const { stdout, stderr } = await new Project(undefined, {
        'package.json': JSON.stringify({ scripts: { test: `${command} wait.test.ts` } }),
        'delay.ts': 'export const delay = (): number => 50_000 - 49_999;\n',
        'wait.test.ts': `import { delay } from './delay';
          (globalThis.it ?? require('node:test'))('waits', () => new Promise((resolve) => setTimeout(resolve, delay())));\n`,
      }).corral(['audit', '--json', '--no-prove'], { env: { NODE_DEBUG: 'corral' } });
      assertOutcomes(JSON.parse(stdout), { '- → +': 'killed' });
      assert.doesNotMatch(stderr, /did not finish/);
    });

  itInFull('really waits if it reads a clock that cannot jump', async () => {
    const { verdict, jumps } = await auditOf({
      'package.json': '{ "scripts": { "test": "mocha" } }',
      'age.js': SOURCE,
      'test/age.test.js': test("require('node:os').uptime() * 1000"),
    });
    assertOutcomes(verdict, EXPECTED);
    assert.ok(!jumps);
  });

  const UNREFERENCE = 'socket.unref(); const guard = setTimeout(assert.fail, 4000); t.after(() => clearTimeout(guard));';
  const PORT = "{ port: 20000 + Math.floor(Math.random() * 10000), host: '127.0.0.1' }";
  for (const [kind, address, prepare] of [
    ['a connection', PORT, ''],
    ['an unreferenced connection', PORT, UNREFERENCE],
    ['an unreferenced Unix socket', '{ path: `/tmp/${process.pid}-${Math.random()}` }', UNREFERENCE],
  ])
    itInFull(`waits for a server that has yet to answer, and not for ${kind} that is idle`, async () => {
      const { mutants } = await new Project(undefined, {
        'package.json': '{ "scripts": { "test": "node --test ask.test.js" } }',
        'ask.js': `exports.ask = (socket) => new Promise((resolve) => {
        socket.once('data', resolve);
        socket.write(String(1000 - 990));
      });\n`,
        'server.cjs': `require('node:net').createServer((socket) => {
        socket.write('ready');
        socket.on('data', (ms) => setTimeout(() => socket.end('done'), Number(ms)));
        socket.on('close', () => process.exit());
      }).listen(JSON.parse(process.argv[2]));\n`,
        'ask.test.js': `const assert = require('node:assert');
        const { once } = require('node:events');
        require('node:test')('is answered', async (t) => {
          const address = ${address};
          // A child of this process would by itself keep any wait from being skipped.
          const detach = ['-c', '"$@" &', 'sh', process.execPath, 'server.cjs', JSON.stringify(address)];
          require('node:child_process').spawnSync('sh', detach, { stdio: 'ignore' });
          let socket;
          do socket = require('node:net').connect(address);
          while (!(await once(socket, 'data').catch(() => false)));
          ${prepare}
          assert.equal(String(await require('./ask').ask(socket)), 'done');
        });\n`,
      }).audit(['--no-prove', 'ask.js']);
      const outcomeOf = (isIt) => mutants.find(isIt).outcome;
      assert.equal(
        outcomeOf(({ original, replacement }) => original === '-' && replacement === '+'),
        'survived',
      );
      assert.equal(
        outcomeOf(({ original }) => original.startsWith('socket.write')),
        'killed',
      );
    });

  it('is not taken to hang while a native addon waits on a socket', async () => {
    const project = new Project('js/native-socket');
    execFileSync('cc', ['-shared', '-fPIC', '-o', 'addon.node', 'addon.c'], { cwd: project.path });
    assertOutcomes(await project.audit(['--no-prove', 'delay.js']), { '- → +': 'survived' });
  });

  it('is not taken to hang while it waits for a thread that is unreferenced', async () => {
    const verdict = await new Project(undefined, {
      'package.json': '{ "scripts": { "test": "mocha" } }',
      'delay.js': 'exports.delay = () => 200 - 199;\n',
      'test/thread.js': `const { once } = require('node:events');
        const script = "const port = require('node:worker_threads').parentPort; port.on('message', (ms) => setTimeout(() => port.postMessage(0), ms))";
        it('is answered', async () => {
          const thread = new (require('node:worker_threads').Worker)(script, { eval: true });
          const answer = once(thread, 'message');
          thread.unref();
          thread.postMessage(require('../delay').delay());
          await answer;
          await thread.terminate();
        });\n`,
    }).audit(['--no-prove', 'delay.js']);
    assertOutcomes(verdict, { '- → +': 'survived' });
  });

  it('is not taken to hang between two steps of a conversation, as in a TLS handshake', async () => {
    const verdict = await new Project(undefined, {
      'package.json': '{ "scripts": { "test": "mocha" } }',
      'talk.js': 'exports.rounds = () => 20 - 19;\n',
      'test/talk.js': `const net = require('node:net');
        const think = () => { for (const end = performance.now() + 3; performance.now() < end; ); };
        it('talks', (done) => {
          let left = Number(require('../talk').rounds()) || 1;
          const server = net.createServer((socket) => socket.on('data', () => (think(), socket.write('pong'))));
          server.listen(0, '127.0.0.1', () => {
            const client = net.connect(server.address().port, '127.0.0.1', () => client.write('ping'));
            client.on('data', () => (think(), --left > 0 ? client.write('ping') : (client.end(), server.close(done))));
          });
        });\n`,
    }).audit(['--no-prove', 'talk.js']);
    assertOutcomes(verdict, { '- → +': 'survived' });
  });

  for (const [between, begin] of [
    ['an immediate', 'setImmediate(resolve)'],
    ['a job of the thread pool', "require('node:crypto').randomBytes(8, resolve)"],
    ['a write to a zlib stream', "zipper.write('text', resolve)"],
  ])
    it(`is not taken to hang while it works in slices, with ${between} between them`, async () => {
      const verdict = await new Project(undefined, {
        'package.json': '{ "scripts": { "test": "mocha" } }',
        'slices.js': 'exports.count = () => 20 - 19;\n',
        'test/slices.js': `const think = () => { for (const end = performance.now() + 3; performance.now() < end; ); };
          it('works', async () => {
            const zipper = require('node:zlib').createGzip();
            for (let left = Number(require('../slices').count()); left > 0; left--) await new Promise((resolve) => (${begin}, think()));
          });\n`,
      }).audit(['--no-prove', 'slices.js']);
      assertOutcomes(verdict, { '- → +': 'survived' });
    });

  describe('in Python', () => {
    needsPytest();
    const files = (now, wait) => ({
      'age.py': `import datetime, time\n\ndef now():\n    return ${now}\n\ndef is_old(born):\n    return now() - born > 0.1\n`,
      'test_age.py': `import asyncio, time\nimport age\n\ndef test_ages():\n    born = age.now()\n    ${wait}\n    assert age.is_old(born)\n`,
    });
    for (const [now, wait, expected] of [
      ['time.monotonic()', 'time.sleep(0.2)', true],
      ['time.time()', 'asyncio.run(asyncio.sleep(0.2))', true],
      ['datetime.datetime.now().timestamp()', 'time.sleep(0.2)', false],
    ])
      (now === 'time.monotonic()' ? it : itInFull)(`${wait} is ${expected ? 'skipped' : 'real'} beside ${now}`, async () => {
        const { verdict, jumps } = await auditOf(files(now, wait));
        assertOutcomes(verdict, EXPECTED);
        assert.equal(jumps, expected);
      });
  });

  describe('in Ruby', () => {
    needsRuby();
    it('is spared its sleep', async () => {
      const { verdict, jumps } = await auditOf({
        'lib/age.rb': 'def old?(born)\n  Time.now - born > 0.1\nend\n',
        'test/age_test.rb':
          "require 'minitest/autorun'\nrequire 'age'\nclass AgeTest < Minitest::Test\n  def test_ages\n    born = Time.now\n    sleep 0.2\n    assert old?(born)\n  end\nend\n",
      });
      assertOutcomes(verdict, EXPECTED);
      assert.ok(jumps);
    });
  });
});
