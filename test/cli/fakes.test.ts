import assert from 'node:assert/strict';
import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { itInFull, needsJail } from '../support/needs.ts';
import { codesOf, Project } from '../support/project.ts';

async function fakes(project, subject, command, ...flags) {
  const before = project.contents();
  const { exitCode, stdout, stderr } = await project.corral(['fakes', subject, '--json', ...flags, '--', command]);
  assert.notEqual(stdout, '', stderr);
  assert.deepEqual(project.contents(), before);
  return { exitCode, ...JSON.parse(stdout) };
}

const passedBy = (verdict) => Object.fromEntries(verdict.fakes.map(({ name, passedTests }) => [name, passedTests]));

describe('corral fakes', () => {
  needsJail();

  for (const flags of [[], ['--jail', 'none']]) {
    it(`certifies a strict suite ${flags.join(' ')}`, async () => {
      const { exitCode, status, calls, tests } = await fakes(new Project('shell/gate'), 'gate.sh', 'sh strict.sh', ...flags);
      assert.deepEqual([exitCode, status, calls, tests], [0, 'certified', 3, 3]);
    });
  }

  itInFull('names each test of a lazy suite that a fake passed, though the suite as a whole fails', async () => {
    const project = new Project('shell/gate');
    const verdict = await fakes(project, 'gate.sh', 'sh lazy.sh');
    assert.equal(verdict.exitCode, 1);
    assert.deepEqual(passedBy(verdict), {
      'always-succeeds': ['greets'],
      'always-fails': ['refuses root'],
      'says-everything': ['refuses root', 'says why'],
    });
    assert.match(
      (await project.corral(['fakes', 'gate.sh', '--', 'sh', 'lazy.sh'])).stdout,
      /passed 2 of 3 tests\n +refuses root/,
    );
  });

  it('prints a code that the subject holds and never gave', async () => {
    const { fakes: judged } = await fakes(
      new Project('shell/gate'),
      'gate.sh',
      'sh gate.sh root 2>&1 | grep -c E_[RN] | grep -x [13-9]',
    );
    assert.deepEqual(
      judged.map(({ suitePassed }) => suitePassed),
      [false, false, true],
    );
  });

  it('reads JUnit XML', async () => {
    const suite = `echo '<testsuite><testcase name="a &amp; b">'; sh gate.sh ada >/dev/null 2>&1 || echo '<failure/>'
      echo '</testcase><testcase name="off"><skipped/></testcase></testsuite>'`;
    const verdict = await fakes(new Project('shell/gate', { 'junit.sh': suite }), 'gate.sh', 'sh junit.sh');
    assert.deepEqual([verdict.tests, passedBy(verdict)['always-succeeds'], verdict.fakes[1].rejected], [1, ['a & b'], true]);
  });

  for (const [subject, content, run] of [
    ['tool.py', 'print("hi")', 'python3 tool.py'],
    ['tool.mjs', 'console.log("hi")', 'node tool.mjs'],
    ['tool.pl', 'print "hi\\n"', 'perl tool.pl'],
    ['tool', undefined, './tool hi'],
  ]) {
    it(`stands in for \`${run}\``, async () => {
      const project = new Project(undefined, { [subject]: content ?? '', 'corral.json': '{}' });
      if (!content) copyFileSync('/bin/echo', join(project.path, subject));
      chmodSync(join(project.path, subject), content ? 0o644 : 0o755);
      const verdict = await fakes(project, subject, run);
      assert.deepEqual(
        verdict.fakes.map(({ rejected }) => rejected),
        [false, true, false],
        JSON.stringify(verdict.reasons),
      );
    });
  }

  for (const [command, code] of [
    ['test -f gate.sh', 'never-ran'],
    ['sh gate.sh root', 'failing-tests'],
    ['grep -q E_NOBODY gate.sh', 'control-failed'],
  ]) {
    it(`is inconclusive for \`${command}\``, async () => {
      const { exitCode, reasons } = await fakes(new Project('shell/gate'), 'gate.sh', command);
      assert.deepEqual([exitCode, codesOf(reasons)], [3, [code]]);
    });
  }

  it('needs a subject that exists, and a command', async () => {
    for (const args of [['gate.sh'], ['gone.sh', '--', 'true']])
      assert.equal((await new Project('shell/gate').corral(['fakes', ...args])).exitCode, 2);
  });
});
