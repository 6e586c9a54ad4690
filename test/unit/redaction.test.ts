import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Redactor } from '../../server/src/record/redaction.ts';
import { fixtures, statementIn, withVariables } from '../support/records.ts';

const VARIABLES = {
  HOME: '/home/me',
  GRANTED: 'hunter2-hunter2',
  MY_TOKEN: 'hunter2',
  DB_PASSWORD: 'sixsix',
  SHORT_KEY: 'fives',
  GIT_AUTHOR: 'somebody',
  SSH_AUTH_SOCK: 'a-socket',
  PUBLIC_KEY: 'in-the-source',
};

describe('redaction', () => {
  const verdict = statementIn(join(fixtures, 'record.json')).predicate;
  const redacted = (changes) =>
    withVariables(VARIABLES, () =>
      new Redactor('/srv/app', ['GRANTED'], ['other', 'x = "in-the-source"'], { API_KEY: 'from-the-editor' }).verdict({
        ...verdict,
        ...changes,
      }),
    );
  const [ABSOLUTE, NAMED, SPOKEN] = ['/opt/x/y /srv/app/a', '/opt/x/y ./a', '…/y ./a'];

  for (const [command, expected = command] of [
    ['node /srv/app/test/run.js ./... >/dev/null', 'node ../test/run.js ./... >/dev/null'],
    ['pytest tests/srv/app/unit'],
    ['ruby -I/srv/app/lib t.rb', 'ruby -I../lib t.rb'],
    ['/home/me/bin/t --config=/opt/x/y.json file:///opt/a/b', '~/bin/t --config=…/y.json file://…/b'],
    ['cd /srv/app', 'cd ./..'],
    ['API_TOKEN=abc MODE=ci t --password "a b" --jobs 2', 'API_TOKEN=[redacted] MODE=ci t --password [redacted] --jobs 2'],
    [
      `t --key='a b' -auth="c d" --token  'e f' --secret xyz`,
      't --key=[redacted] -auth=[redacted] --token [redacted] --secret [redacted]',
    ],
    ['t postgres://me:pw@db/x hunter2-hunter2', 't postgres://me:[redacted]@db/x [redacted]'],
    ['t hunter2 sixsix from-the-editor', 't [redacted] [redacted] [redacted]'],
    ['t fives somebody a-socket in-the-source --author me --no-auth --fast http://host/a/b'],
  ]) {
    it(command, () => {
      const { run } = redacted({
        run: { ...verdict.run, given: { folder: 'lib', command }, suites: [{ folder: 'lib', command }] },
      });
      assert.deepEqual([run.given, ...run.suites], Array(2).fill({ folder: 'lib', command: expected }));
    });
  }

  it('changes nothing in a verdict that holds nothing private', () =>
    assert.deepEqual(JSON.parse(JSON.stringify(redacted())), verdict));

  it('reaches reasons, notes, grants and what the models said', () => {
    const reason = (text) => ({ code: 'c', message: text, output: text });
    const parts = (name, prose) => ({
      reasons: [reason(prose)],
      notes: [reason(prose)],
      critique: { state: 'done', findings: [{ file: 'f', test: name, name, quote: name, reason: prose }] },
      producedBy: { ...verdict.producedBy, 'test-writer': { model: 'm', failures: [{ item: 'i', problem: prose }] } },
    });
    const { reasons, notes, critique, producedBy, run } = redacted({
      ...parts(ABSOLUTE, ABSOLUTE),
      run: { ...verdict.run, grants: { network: true, mounts: ['/home/me/data', '/srv/app/b', '/mnt/c'] } },
    });
    assert.deepEqual({ reasons, notes, critique, producedBy }, parts(NAMED, SPOKEN));
    assert.deepEqual(run.grants, { network: true, mounts: ['~/data', './b', '…/c'] });
  });

  it("reaches every part of a mutant but its code, and keeps the paths in a user's reason", () => {
    const mutant = (name, prose, outcome) => ({
      outcome,
      original: ABSOLUTE,
      killedBy: [name],
      coveredBy: [name],
      witness: { call: name, today: name, mutated: name },
      unproven: prose,
      reason: outcome === 'ignored' ? name : prose,
    });
    const both = (name, prose) => ['ignored', 'unmeasured'].map((outcome) => mutant(name, prose, outcome));
    const { mutants } = JSON.parse(JSON.stringify(redacted({ mutants: both(ABSOLUTE, ABSOLUTE) })));
    assert.deepEqual(mutants, both(NAMED, SPOKEN));
  });

  it("keeps a URL's path in a test's name", () => {
    const test = (name) => ({ id: name, name });
    const { tests } = redacted({ tests: [test('GET /users/1 reads /home/me/a and x/srv/app/a')] });
    assert.deepEqual(tests, [test('GET /users/1 reads ~/a and x/srv/app/a')]);
  });

  for (const change of [{ source: "equal(f(), 'hunter2-hunter2')" }, { imports: ["import '/srv/app/a.js'"] }]) {
    it(`drops a proof whose ${Object.keys(change)} is private`, () => {
      const [proof, ...others] = verdict.proofs;
      const { proofs, provenMissed, mutants } = redacted({ proofs: [{ ...proof, ...change }, ...others] });
      assert.deepEqual([proofs, provenMissed], [others, 11 - proof.kills.length]);
      const { witness, unproven } = mutants.find(({ id }) => id === proof.kills[0]);
      assert.deepEqual([witness, /granted value/.test(unproven)], [undefined, true]);
    });
  }
});
