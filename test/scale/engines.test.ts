// Runs the shell lines of the Action and of the examples, as each CI engine would.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { parse, parseAllDocuments } from 'yaml';
import { itInFull, needs, needsJail, works } from '../support/needs.ts';
import { cli, newFolder, repository } from '../support/project.ts';
import { newPem } from '../support/records.ts';
import { Shop } from '../support/shop.ts';

const read = (path) => readFileSync(join(repository, path), 'utf8');
const action = parse(read('action.yml'));

/** A stand-in for GitHub's API, with the comments of one pull request. */
async function startGitHub(comments) {
  const server = createServer(async (request, response) => {
    const { body } = request.method === 'GET' ? {} : await json(request);
    const [, id] = /^\/repos\/o\/r\/issues\/comments\/(\d+)$/.exec(request.url) ?? [];
    if (request.headers.authorization !== 'Bearer writes') response.statusCode = 403;
    else if (request.method === 'PATCH') comments.find((each) => each.id === Number(id)).body = body;
    else if (request.method === 'POST' && request.url === '/repos/o/r/issues/7/comments')
      comments.push({ id: comments.length + 1, body });
    response.end(JSON.stringify(request.method === 'GET' ? comments : {}));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`, GITHUB_REPOSITORY: 'o/r' };
}

async function runAction(cwd, inputs, github = {}) {
  const folder = newFolder();
  const files = { GITHUB_STEP_SUMMARY: join(folder, 'summary'), GITHUB_OUTPUT: join(folder, 'output') };
  for (const file of Object.values(files)) writeFileSync(file, '');
  const machine = { ...files, ...github, GITHUB_ACTION_PATH: repository, RUNNER_TEMP: folder, CORRAL_HOME: join(folder, 'home') };
  let run;
  for (const step of action.runs.steps) {
    const env = Object.entries(step.env ?? {}).map(([name, value]) => [name, inputs[/inputs\.([\w-]+)/.exec(value)[1]] ?? '']);
    run = await execa('bash', ['-eo', 'pipefail', '-c', step.run], {
      cwd,
      reject: false,
      env: { ...machine, ...Object.fromEntries(env) },
    });
    if (run.failed) break;
  }
  const [summary, output] = Object.values(files).map((file) => readFileSync(file, 'utf8'));
  return { ...run, summary, outputs: Object.fromEntries(output.split('\n').map((line) => line.split('='))) };
}

describe('the GitHub Action', () => {
  needsJail();

  itInFull("audits a pull request's change from a shallow checkout, and writes the summary", async () => {
    const shop = new Shop();
    const since = shop.git('rev-parse', 'HEAD').trim();
    shop.git('checkout', '-b', 'work');
    shop.edit('src/price.js', 'total * rates.tax', 'Math.min(total * rates.tax, 1000)').commit();
    shop.git('clone', '--depth', '1', `file://${shop.path}`, '../checkout');
    const { exitCode, summary, outputs, stdout } = await runAction(join(shop.base, 'checkout'), { since, 'min-kill-rate': '1' });
    assert.deepEqual([exitCode, outputs.status], [1, 'needs-review'], stdout);
    assert.match(summary, /^## Corral: Needs review[^]*<code>src\/price.js:9<\/code>/);
    assert.doesNotMatch(summary, /discount/);
    assert.equal(JSON.parse(readFileSync(outputs.sarif, 'utf8')).version, '2.1.0');
    assert.deepEqual(Object.keys(outputs).filter(Boolean), Object.keys(action.outputs));
  });

  it("judges GitHub's merge commit by its first parent, marks the lines, and keeps one comment", async () => {
    const shop = new Shop();
    const sha = () => ({ sha: shop.git('rev-parse', 'HEAD').trim() });
    const base = sha();
    shop.git('checkout', '-b', 'work');
    shop.edit('src/price.js', 'total * rates.tax', 'Math.min(total * rates.tax, 1000)').commit();
    const head = sha();
    shop.git('checkout', 'main');
    shop.write({ 'src/others.js': 'exports.half = (n) => n / 2;\n' }).commit();
    shop.git('merge', '--no-ff', '--message', 'Merge', 'work');
    const GITHUB_EVENT_PATH = join(shop.base, 'event.json');
    writeFileSync(GITHUB_EVENT_PATH, JSON.stringify({ pull_request: { number: 7, base, head } }));
    const comments = [{ id: 1, body: 'Looks good.' }];
    const github = { ...(await startGitHub(comments)), GITHUB_EVENT_PATH };
    const run = (token, bar) =>
      runAction(shop.path, { since: base.sha, token, 'min-kill-rate': bar, flags: '--no-prove' }, github);

    const { stdout, summary } = await run('writes', '1');
    assert.match(stdout, /^::warning file=src\/price.js,line=9,/m);
    assert.doesNotMatch(summary, /others/);
    assert.match(comments[1].body, /## Corral: Needs review/);
    await run('writes', '0');
    assert.deepEqual(
      comments.map(({ body }) => /Looks good|Certified/.test(body)),
      [true, true],
    );
    const fromFork = await run('reads', '0');
    assert.deepEqual([fromFork.exitCode, /::notice::.*403/.test(fromFork.stdout)], [0, true]);
  });

  itInFull('passes a change with nothing to audit, and fails one that cannot be graded', async () => {
    const shop = new Shop();
    assert.equal((await runAction(shop.path, { since: 'main' })).exitCode, 0);
    shop.edit('src/stock.js', '5', '2');
    const { exitCode, summary, outputs } = await runAction(shop.path, { since: 'main' });
    assert.deepEqual([exitCode, outputs.status], [3, 'inconclusive']);
    assert.match(summary, /^ {4}.*warns of few/m);
  });

  itInFull('merges the shards of a matrix', async () => {
    const [shop, shards, common] = [new Shop(), newFolder(), { 'signing-key': newPem() }];
    for (const shard of ['1/2', '2/2']) {
      const { exitCode, outputs } = await runAction(shop.path, {
        ...common,
        shard,
        paths: 'src/stock.js\n',
        flags: '--no-prove',
      });
      assert.equal(exitCode, 0);
      cpSync(outputs.record, join(shards, basename(outputs.record)));
    }
    const { exitCode, outputs } = await runAction(shop.path, { ...common, merge: shards });
    assert.deepEqual([exitCode, outputs.status, outputs['kill-rate']], [0, 'certified', '1']);
  });
});

describe('the CI examples', () => {
  const actionlint = join(repository, '.tools/actionlint/bin/actionlint');
  needs('actionlint', () => works(actionlint, '-version'));

  /** Each call is a new machine, with the project, the key and `corral` on its PATH. */
  function machines() {
    const [shop, bin, key] = [new Shop(), newFolder(), newPem()];
    symlinkSync(cli, join(bin, 'corral'));
    const env = { PATH: `${bin}:${process.env.PATH}`, CORRAL_SIGNING_KEY: key };
    const run = (script, more) =>
      execa('sh', ['-ec', script], { cwd: shop.path, reject: false, env: { ...env, CORRAL_HOME: newFolder(), ...more } });
    return { shop, run };
  }

  it("pass actionlint, which also holds them to the Action's inputs and outputs", async () => {
    const cwd = newFolder();
    await execa('git', ['init'], { cwd });
    mkdirSync(join(cwd, '.github/workflows'), { recursive: true });
    cpSync(join(repository, 'action.yml'), join(cwd, 'action.yml'));
    for (const name of readdirSync(join(repository, 'examples/ci')).filter((each) => each.startsWith('github-')))
      writeFileSync(join(cwd, '.github/workflows', name), read(`examples/ci/${name}`).replaceAll('OWNER/corral@main', './'));
    cpSync(join(repository, '.github'), join(cwd, '.github'), { recursive: true });
    await execa(actionlint, { cwd });
  });

  itInFull('GitLab: four jobs and a merge', async () => {
    const [{ shard, merge }, { shop, run }] = [parse(read('examples/ci/gitlab-ci.yml')), machines()];
    for (let index = 1; index <= shard.parallel; index++) {
      const job = await run(shard.script.at(-1), { CI_NODE_INDEX: String(index), CI_NODE_TOTAL: String(shard.parallel) });
      assert.equal(job.exitCode, 0, job.stderr);
    }
    const { exitCode, stdout } = await run(merge.script.join('\n'));
    assert.equal(exitCode, /Certified/.test(stdout) ? 0 : 1);
    assert.match(shop.read('corral.html'), /^<!doctype html>/);
  });

  itInFull('Kubernetes: an Indexed Job and a merge', async () => {
    const [shards, merge] = parseAllDocuments(read('examples/ci/kubernetes-job.yml')).map((document) => document.toJS().spec);
    const [{ run }, RECORDS] = [machines(), newFolder()];
    const pod = ({ template }, more) => run(template.spec.containers[0].args[0], { RECORDS, ...more });
    for (let index = 0; index < shards.completions; index++)
      assert.equal((await pod(shards, { JOB_COMPLETION_INDEX: String(index) })).exitCode, 0);
    await pod(merge);
    assert.equal((await run('corral verify "$RECORDS/corral-record.json"', { RECORDS })).exitCode, 0);
  });
});
