// The macOS jail. Elsewhere, stand-ins take the place of sandbox-exec: they try the probe and the wiring, not the profile's meaning.
import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { wayOutOf } from '../../server/src/audit/jail.ts';
import { itInFull, needs, works } from '../support/needs.ts';
import { assertGraded, assertOutcomes, assertRefused, outcomesOf, Project } from '../support/project.ts';

/** Shows the system, and of the rest only what the profile allows. */
const OBEDIENT = `#!${process.execPath}
const [, profile, ...command] = process.argv.slice(2);
const paths = (rule) => [...profile.split('\\n').filter((line) => rule.test(line)).join().matchAll(/subpath ("[^"]*")/g)].map(([, path]) => JSON.parse(path));
const binds = (flag, some) => some.flatMap((path) => [flag, path, path]);
const shown = [...binds('--ro-bind-try', ['/usr', '/bin', '/lib', '/lib64', ...paths(/^.allow file-read-data/)]), ...binds('--bind', paths(/^.allow .*file-write/))];
const { status } = require('node:child_process').spawnSync('bwrap', ['--unshare-all', '--dev', '/dev', '--proc', '/proc', ...shown, '--remount-ro', '/', ...command], { stdio: 'inherit' });
process.exit(status ?? 1);
`;

const WITHOUT_PROC = OBEDIENT.replace("'--proc', '/proc'", "...(/probe/.test(command) ? ['--proc', '/proc'] : [])");

function guarded() {
  const project = new Project('js/plain', { '../secret': '' });
  const [secret, written] = ['secret', 'project/written'].map((name) => JSON.stringify(join(project.base, name)));
  return project.write({
    'test/guards.js': `const { throws } = require('node:assert');
const fs = require('node:fs');
require('../index.js');
it('cannot read outside', () => throws(() => fs.readFileSync(${secret})));
it('cannot write the real project', () => throws(() => fs.writeFileSync(${written}, '')));\n`,
  });
}

function auditWith(project, standIn) {
  chmodSync(join(project.write({ '../bin/sandbox-exec': standIn }).base, 'bin/sandbox-exec'), 0o755);
  return project.audit(['--jail', 'sandbox-exec'], { env: { PATH: `${join(project.base, 'bin')}:${process.env.PATH}` } });
}

function assertJailed(verdict) {
  assertOutcomes(verdict, { '>= → >': 'survived', '>= → <': 'killed' });
  assert.equal(verdict.run.jail, 'sandbox-exec+copy');
  assert.deepEqual(verdict.notes, []);
}

describe('the probe of sandbox-exec', () => {
  it('refuses one that confines nothing, names each breach, and runs no test', async () => {
    const project = new Project('js/plain');
    const ran = join(project.base, 'ran');
    project.write({ 'test/trace.js': `require('node:fs').writeFileSync(${JSON.stringify(ran)}, '');\n` });
    const verdict = await auditWith(project, '#!/bin/sh\nshift 2\nexec "$@"\n');
    assertRefused(verdict, 'no-jail', /--jail none/, /read a file[^]*write a file[^]*Unix socket[^]*server on this machine/);
    assert.ok(!existsSync(ran));
  });

  it('refuses one that rejects the profile, or that runs nothing', async () => {
    const rejecting = '#!/bin/sh\necho "sandbox-exec: unbound variable" >&2\nexit 65\n';
    assertRefused(await auditWith(new Project('js/plain'), rejecting), 'no-jail', /unbound variable/);
    assertRefused(await auditWith(new Project('js/plain'), '#!/bin/sh\n'), 'no-jail', /failed its probe/);
  });
});

describe('faults in SQL', () => {
  it('need a network of their own, which the sandbox lacks', () => {
    assert.match(wayOutOf({ jail: 'sandbox-exec' }), /shares this machine's loopback/);
    assert.equal(wayOutOf({ jail: 'bubblewrap' }), undefined);
  });
});

describe('an audit in a sandbox', () => {
  if (process.platform === 'darwin') return void it('is jailed by default', async () => assertJailed(await guarded().audit()));
  needs('bubblewrap', () => works('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true'));
  it('needs no path that the profile withholds', async () => assertJailed(await auditWith(guarded(), OBEDIENT)));

  it("keeps what Apple's tools write in the worker's own temporary folder", async () => {
    const project = guarded().write({
      'test/tools.js': `const { equal, match } = require('node:assert');
const { dirname } = require('node:path');
const shell = (line) => String(require('node:child_process').execSync(line)).trim();
require('../index.js');
it('has its own', () => {
  match(shell('command -v mktemp'), /jail.macos/);
  for (const made of [process.env.xcrun_db, shell('mktemp'), shell('mktemp -d -t build')]) equal(dirname(made), process.env.TMPDIR);
  equal(dirname(shell('mktemp here.XXXXXX')), '.');
});\n`,
    });
    assertJailed(await auditWith(project, OBEDIENT));
  });

  for (const [template, file] of [
    ['python/unittest', 'Python'],
    ['ruby/minitest', 'Ruby'],
  ])
    itInFull(`does not fork loaded ${file} tests where native threads cannot be seen`, async () => {
      const project = new Project(template);
      const verdict = await auditWith(project, WITHOUT_PROC);
      assertGraded(verdict);
      assert.match(verdict.notes.map(({ message }) => message).join(), /whether a fork of the \w+ tests is safe/);
      assert.deepEqual(outcomesOf(verdict), outcomesOf(await new Project(template).audit()));
    });
});
