// Trouble on the machine, in mid-audit.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { Client } from '../support/lsp.ts';
import { needsLinux } from '../support/needs.ts';
import { cli, outcomesOf, processesMatching, Project, until } from '../support/project.ts';

/** The runners and test commands below a process. */
function testProcessesOf(pid) {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    const isTest = /^[^\0]*node\0[^\0]*mocha/.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
    return [...(isTest ? [Number(pid)] : []), ...children.flatMap(testProcessesOf)];
  } catch {
    return [];
  }
}

/** Runs a shell script with mounts of its own, in which `corral` is a function. */
function withOwnMounts(project, script) {
  const corral = `corral() { '${process.execPath}' '${cli}' "$@"; }`;
  return execa('unshare', ['-Urm', 'sh', '-ec', `${corral}\n${script}`], { cwd: project.path, env: project.env, reject: false });
}

describe('a fault in mid-audit', () => {
  needsLinux();

  for (const flags of [[], ['--cold']]) {
    it(`a killed worker changes no outcome ${flags}`, async () => {
      // A survivor's run is the slowest, so the kill is likely to land in one.
      const pause = "require('../index.js');\nit('takes a moment', (done) => void setTimeout(done, 300));\n";
      const project = new Project('js/plain', { 'test/z.js': pause });
      const expected = outcomesOf(await project.audit());
      for (const delay of [100, 1500]) {
        const run = project.corral(['audit', '--json', '--no-prove', '--no-cache', '--jobs', '1', ...flags]);
        await until('a test runs', () => testProcessesOf(run.pid).length > 0);
        await setTimeout(delay);
        let victim;
        await until('another runs', () => ([victim] = testProcessesOf(run.pid)).length > 0 || run.exitCode !== null);
        if (victim) await execa('kill', ['-KILL', String(victim)], { reject: false });
        const verdict = JSON.parse((await run).stdout);
        assert.deepEqual([outcomesOf(verdict), verdict.reasons.map(({ code }) => code)], [expected, ['under-the-bar']]);
        assert.deepEqual(readdirSync(project.temporary), []);
      }
    });
  }

  it('a killed language server leaves no process, and its records come back', async () => {
    const project = new Project('js/plain');
    let client = await Client.start(project.path, project.env);
    client.open('index.js');
    await client.audit('index.js', { prove: false });
    const lenses = await client.lenses('index.js');
    project.write({ 'test/slow.js': "it('waits', () => void require('child_process').execSync('sleep 86395'));\n" });
    client.audit('index.js').catch(() => undefined);
    await until('the test runs', () => processesMatching('86395').length > 0);
    client.child.kill('SIGKILL');
    client.connection.dispose();
    await until('all is cleared up', () => processesMatching('86395').length + readdirSync(project.temporary).length === 0);

    client = await Client.start(project.path, project.env);
    client.open('index.js');
    assert.deepEqual(await client.lenses('index.js'), lenses);
    await client.stop();
    assert.match((await project.corral(['log', '--verify'])).stdout, /Verified: 1 record/);
  });

  it('a full temporary folder gives the true outcomes or a clear refusal', async () => {
    const project = new Project('js/plain');
    const expected = outcomesOf(await project.audit());
    const codes = new Set();
    for (const pages of [1, 2, 4, 8, 12, 16, 24, 64, 512, 16384]) {
      const script = `mount -t tmpfs -o size=${4 * pages}k none "$TMPDIR"\ncorral audit --json --no-prove --no-cache`;
      const { exitCode, stdout, stderr } = await withOwnMounts(project, script);
      codes.add(exitCode);
      if (exitCode === 3) assert.match(stdout + stderr, /The disk is full/, `with ${pages} pages`);
      else assert.deepEqual(outcomesOf(JSON.parse(stdout || '{}')), expected, `with ${pages} pages`);
    }
    assert.deepEqual([...codes].sort(), [1, 3]);
  });

  it('a read-only state folder costs the ledger entry, and neither the verdict nor the record', async () => {
    const project = new Project('js/plain');
    const readOnly = 'mount --bind "$CORRAL_HOME" "$CORRAL_HOME" && mount -o remount,bind,ro "$CORRAL_HOME"';
    mkdirSync(project.env.CORRAL_HOME);
    const keyless = await withOwnMounts(project, `${readOnly}\ncorral audit --no-prove`);
    assert.match(keyless.stderr, /not signed, since no key could be stored.*CORRAL_HOME/);
    assert.deepEqual([keyless.exitCode, /Needs review/.test(keyless.stdout)], [1, true]);

    await project.audit();
    const { stderr } = await withOwnMounts(project, `${readOnly}\ncorral audit --record ../record.json`);
    assert.match(stderr, /signed but not in the ledger.*read-only/);
    assert.equal((await project.corral(['verify', '../record.json'])).exitCode, 0);
    assert.match((await project.corral(['log', '--verify'])).stdout, /Verified: 1 record/);
  });
});
