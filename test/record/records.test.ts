import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { textOf } from '../../server/src/record/envelope.ts';
import { itInFull, needsLinux } from '../support/needs.ts';
import { assertGraded, codesOf, Project, repository } from '../support/project.ts';
import { fixtures, keyFrom, newPem, signed, statementIn } from '../support/records.ts';

const json = async (run) => JSON.parse((await run).stdout);

describe('a signed record', () => {
  needsLinux();
  const pem = newPem();
  let project, verdict, record;
  const copy = (files) => Object.assign(new Project('/examples/password-js', files), { env: project.env });

  before(async () => {
    project = new Project('/examples/password-js');
    project.env.CORRAL_SIGNING_KEY = pem;
    await execa('git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a', {
      cwd: project.path,
      shell: true,
    });
    record = join(project.base, 'record.json');
    verdict = await project.audit(['--record', record], { prove: true });
    project.write({ '../public.pem': `${(await project.corral(['key'])).stdout}\n` });
  });

  it("is not shown as another project's", async () => {
    const { exitCode, stdout, stderr } = await copy().corral(['show']);
    assert.deepEqual([exitCode, stdout, stderr], [2, '', 'corral: This project has no record yet. Run: corral audit']);
  });

  it('holds the verdict, its sources and tests, and how it was made', async () => {
    const { _type, subject, predicate } = statementIn(record);
    assert.equal(_type, 'https://in-toto.io/Statement/v1');
    assert.deepEqual(predicate, verdict);
    const { stdout } = await execa('sha256sum', ['password.js', 'password.test.js'], { cwd: project.path });
    assert.equal(subject.map(({ name, digest }) => `${digest.sha256}  ${name}`).join('\n'), stdout);
    assert.equal(predicate.provenance.commit, (await execa('git', ['rev-parse', 'HEAD'], { cwd: project.path })).stdout);
    assert.equal(predicate.run.suites[0].toolchain, `node ${process.versions.node}`);
    assert.deepEqual(await json(project.corral(['show', '--format', 'json'])), verdict);
    assert.match(
      (await project.corral(['show', record, '--verbose'])).stdout,
      /- if \(!\/\\d\/\.test\(password\)\) return false;[^]*as record 1/,
    );
  });

  it("verifies with openssl alone, by the manual's recipe", async () => {
    const [, recipe] = /```sh\n(field\(\)[^`]*)```/.exec(readFileSync(join(repository, 'docs/records.md'), 'utf8'));
    assert.match((await execa('sh', ['-ec', recipe], { cwd: project.base })).stdout, /Signature Verified Successfully/);
  });

  it('verifies for a stranger who has the key and not the project', async () => {
    const stranger = new Project();
    const { exitCode, stdout } = await stranger.corral(['verify', record, '--key', join(project.base, 'public.pem')]);
    assert.equal(exitCode, 0);
    assert.match(
      stdout,
      /^Verified: signed by the given key, SHA256:[^]*only chained locally[^]*none of its 2 files is here\nNeeds review/,
    );
    assert.equal((await stranger.corral(['verify', record])).exitCode, 1);
    assert.ok(!existsSync(stranger.env.CORRAL_HOME));
  });

  it('names a file that has changed since', async () => {
    const edited = copy({ 'password.test.js': '// Nothing.' });
    assert.match((await edited.corral(['verify', record])).stdout, /stale: password\.test\.js has changed/);
    assert.equal((await edited.corral(['verify', record, '--current'])).exitCode, 1);
    assert.equal((await project.corral(['verify', '1', '--current'])).exitCode, 0);
  });

  it('replays its mutants and proofs in another checkout', async () => {
    const { verified, replay } = await json(copy().corral(['verify', record, '--replay', '--json']));
    assert.deepEqual([verified, replay], [true, { mutants: 19, proofs: verdict.proofs.length, differences: [], refusals: [] }]);
  });

  it('reports each outcome and proof that the replay does not bear out', async () => {
    const lie = ({ predicate: { mutants, proofs } }) => {
      mutants.find(({ id }) => id === proofs[1].kills[0]).outcome = 'killed';
      proofs[0].source = proofs[0].source.replace(/assert.*;/, '');
    };
    project.write({ '../lie.json': textOf(signed(keyFrom(pem), lie, statementIn(record))) });
    const run = await project.corral(['verify', '../lie.json', '--replay', '--json']);
    assert.equal(run.exitCode, 1);
    assert.deepEqual(
      JSON.parse(run.stdout)
        .replay.differences.map(({ mutant, recorded, replayed }) => `${mutant} ${recorded} ${replayed}`)
        .sort(),
      [`${verdict.proofs[1].kills[0]} killed survived`, ...verdict.proofs[0].kills.map((id) => `${id} proven unproven`)].sort(),
    );
  });

  it('does not replay a source that has changed', async () => {
    const { exitCode, stdout } = await copy({ 'password.js': 'export const isStrong = () => true;' }).corral([
      'verify',
      record,
      '--replay',
    ]);
    assert.equal(exitCode, 1);
    assert.match(stdout, /password\.js is not the file that was audited/);
  });

  for (const [what, make, message] of [
    ['a truncated file', () => readFileSync(record, 'utf8').slice(0, 500), /cut short/],
    ['a file that is not JSON', () => '\0\x1b[31m', /not JSON/],
    ['a verdict that is not signed', () => JSON.stringify(verdict), /not a DSSE envelope/],
    ['an oversized file', () => '', /larger than 128 MiB/],
    ['a wrong key', () => textOf(signed(keyFrom(newPem()))), /no trusted key signed it/],
    [
      'an unknown version',
      () => textOf(signed(keyFrom(pem), ({ predicate }) => (predicate.schemaVersion = 2))),
      /schemaVersion is 2/,
    ],
  ]) {
    it(`gives one line for ${what}, and shows nothing of it`, async () => {
      project.write({ '../bad.json': make() });
      if (what.includes('oversized')) truncateSync(join(project.base, 'bad.json'), 2 ** 30);
      for (const args of [['verify'], ['verify', '--replay'], ['show']]) {
        const { exitCode, stdout, stderr } = await project.corral([...args, '../bad.json']);
        assert.deepEqual([exitCode, stdout, stderr.split('\n').length], [1, '', 1]);
        assert.match(stderr, message);
      }
    });
  }

  it('of format 1 still shows and replays', async () => {
    const args = [join(fixtures, 'record.json'), '--key', join(fixtures, 'public.pem')];
    assert.match((await project.corral(['show', ...args])).stdout, /caught 8 of 19/);
    assert.equal((await project.corral(['verify', ...args, '--replay'])).exitCode, 0);
  });
});

describe('signing', () => {
  needsLinux();

  it('makes a key for its owner alone, which tests cannot see even inside the project', async () => {
    const peek = `require('node:assert').deepEqual([require('node:fs').readdirSync('state'), process.env.CORRAL_SIGNING_KEY], [[], undefined]);`;
    const project = new Project('/examples/password-js', { 'peek.test.cjs': peek });
    const audit = (env) =>
      json(project.corral(['audit', '--json', '--no-prove'], { env: { CORRAL_HOME: join(project.path, 'state'), ...env } }));
    assertGraded(await audit());
    assertGraded(await audit({ CORRAL_SIGNING_KEY: newPem() }));
    assert.equal(statSync(join(project.path, 'state/signing-key.pem')).mode & 0o777, 0o600);
  });

  it('leaves out secrets and absolute paths', async () => {
    const noisy = "require('node:test')('fails', () => { throw new Error(process.env.DB + __filename); });";
    const project = new Project('/examples/password-js', { 'noisy.test.cjs': noisy, '../data/a': '' });
    const flags = ['--record', '../r.json', '--pass-env', 'DB', '--mount', join(project.base, 'data')];
    const { notes } = await project.audit(flags, { env: { DB: 'very-private' } });
    assert.match(notes[0].output, /\[redacted\]\.\/noisy\.test\.cjs/);
    const payload = JSON.stringify(statementIn(join(project.base, 'r.json')));
    for (const text of ['very-private', project.base, `${homedir()}/`, repository]) assert.ok(!payload.includes(text), text);
  });

  it('does not sign an inconclusive audit', async () => {
    const project = new Project('/examples/password-js', { 'password.test.js': "import './password.js';\nthrow new Error();" });
    const verdict = await project.audit(['--record', '../r.json']);
    assert.deepEqual(
      [verdict.status, verdict.provenance, existsSync(join(project.base, 'r.json'))],
      ['inconclusive', undefined, false],
    );
    assert.equal((await json(project.corral(['log', '--json']))).total, 0);
  });

  it('refuses a wrong key before it starts', async () => {
    const { exitCode, stderr } = await new Project('/examples/password-js').corral(['audit'], {
      env: { CORRAL_SIGNING_KEY: 'oops' },
    });
    assert.deepEqual([exitCode, /^corral: CORRAL_SIGNING_KEY is not.*$/.test(stderr)], [2, true]);
  });

  itInFull('keeps the verdict and every earlier record on a full disk', async () => {
    const project = new Project('/examples/password-js');
    const corral = `'${process.execPath}' '${join(repository, 'dist/server/cli.cjs')}'`;
    const script = `mkdir "$CORRAL_HOME" && mount -t tmpfs -o size=256k none "$CORRAL_HOME" && ${corral} audit --no-prove >/dev/null
      cat /dev/zero >"$CORRAL_HOME/ballast"; ${corral} audit --no-prove --record ../r.json
      ${corral} log --verify && ${corral} verify ../r.json && ls -A "$CORRAL_HOME/ledger"`;
    const { stdout, stderr } = await execa('unshare', ['-Urm', 'sh', '-c', script], { cwd: project.path, env: project.env });
    assert.match(stderr, /signed but not in the ledger.*no space left/);
    assert.match(stdout, /Needs review[^]*Verified: 1 record,[^]*outside any ledger[^]*\n00000001\.json\nhead\.json$/);
  });

  itInFull('leaves a ledger that verifies after twenty audits at once, some of them killed', async () => {
    const project = new Project(undefined, {
      'one.js': 'exports.one = 1;',
      'package.json': '{}',
      't.cjs': "process.exitCode = require('./one.js').one - 1;",
    });
    const runs = Array.from({ length: 20 }, () => project.corral(['audit', '--jobs', '1', '--no-cache', '--', 'node', 't.cjs']));
    // The first to finish shows that the others are about to sign.
    for (const run of runs.slice(0, 2)) run.kill('SIGKILL');
    await Promise.race(runs.slice(2));
    for (const run of runs.slice(2, 9)) run.kill('SIGKILL');
    const finished = (await Promise.all(runs)).filter(({ exitCode }) => exitCode === 0 || exitCode === 1).length;
    const { verified, total, records } = await json(project.corral(['log', '--verify', '--json']));
    assert.ok(finished >= 11 && total >= finished, `${finished} finished, ${total} recorded`);
    assert.deepEqual([verified, new Set(records.map(({ signer }) => signer)).size], [true, 1]);

    rmSync(records[3].path);
    const { exitCode, stdout } = await project.corral(['log', '--verify']);
    assert.deepEqual([exitCode, stdout.split('\n').at(-1)], [1, '  Record 4: it was removed.']);
  });
});

describe('corral pin', () => {
  needsLinux();

  itInFull('makes a changed, removed or added test need review, until it is pinned again', async () => {
    const files = { 'corral.json': '{\n\t// Mine.\n\t"minKillRate": 0\n}\n', 'test/data.txt': 'a\n', '.mocharc.json': '{}' };
    const project = new Project('/examples/password-js', files);
    const { pins } = await json(project.corral(['pin', '--json']));
    assert.deepEqual(Object.keys(pins), ['.mocharc.json', 'package.json', 'password.test.js', 'test/data.txt']);
    assert.match(project.read('corral.json'), /^\{\n\t\/\/ Mine\.\n\t"minKillRate": 0,\n\t"pins"/);

    project.write({ 'password.test.js': project.read('password.test.js').replaceAll('\n', '\r\n') });
    assert.equal((await project.audit()).status, 'certified');
    project.write({ 'test/data.txt': 'b\n', 'more.test.js': '' });
    rmSync(join(project.path, '.mocharc.json'));
    const { status, reasons } = await project.audit();
    assert.equal(status, 'needs-review');
    assert.match(reasons[0].message, /\.mocharc\.json was removed, more\.test\.js was added, test\/data\.txt was changed/);
    await project.corral(['pin']);
    assert.equal((await project.audit()).status, 'certified');
  });

  it('holds corral fakes to a file that the user names', async () => {
    const project = new Project('shell/gate');
    assert.equal((await project.corral(['pin'])).exitCode, 2);
    await project.corral(['pin', 'strict.sh']);
    project.write({ 'strict.sh': `# Edited.\n${project.read('strict.sh')}` });
    const { status, reasons } = await json(project.corral(['fakes', 'gate.sh', '--json', '--', 'sh', 'strict.sh']));
    assert.deepEqual([status, codesOf(reasons)], ['needs-review', ['pins-changed']]);
  });
});
