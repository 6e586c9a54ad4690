import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { timestampAuthority } from '../support/authority.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project } from '../support/project.ts';

describe('an outside anchor', () => {
  needsJail();
  const authority = timestampAuthority('-newkey rsa:2048 -nodes');
  const { openssl, stamp } = authority;

  async function audited() {
    const project = new Project('/examples/password-js', {
      '../corral-home/config.json': JSON.stringify({ timestampAuthority: authority.url }),
    });
    const { exitCode, stderr } = await project.corral(['audit', '--no-prove', '--record', '../r.json']);
    assert.equal(exitCode, 1);
    const verify = async (record, certificate) => {
      const run = await project.corral([
        'verify',
        record,
        '--json',
        ...(certificate ? ['--tsa-cert', join(authority.folder, certificate)] : []),
      ]);
      return [run.exitCode, JSON.parse(run.stdout).anchor.state];
    };
    return { project, stderr, verify, envelope: JSON.parse(project.read('../r.json')) };
  }

  itInFull('is checked offline against the authority or its issuer, and against nothing else', async () => {
    const [{ project, verify, envelope }, another] = [await audited(), await audited()];
    assert.deepEqual(await verify('../r.json', 'ca.pem'), [0, 'anchored']);
    assert.deepEqual(await verify('1', 'tsa.pem'), [0, 'anchored']);
    assert.deepEqual(await verify('../r.json'), [0, 'unchecked']);
    assert.deepEqual(await verify('../r.json', 'other.pem'), [1, 'invalid']);
    const { stdout } = await project.corral(['verify', '1', '--tsa-cert', join(authority.folder, 'ca.pem')]);
    assert.match(stdout, /anchored by a third party: O=Time, CN=Clock, at 20/);

    const [signature] = envelope.signatures;
    writeFileSync(join(authority.folder, 'token'), Buffer.from(signature.timestamp, 'base64'));
    writeFileSync(join(authority.folder, 'signature'), Buffer.from(signature.sig, 'base64'));
    assert.match(String(openssl('ts -verify -data signature -token_in -in token -CAfile ca.pem')), /Verification: OK/);

    const backdated = Buffer.from(
      readFileSync(join(authority.folder, 'token'), 'latin1').replace(/20(?=\d{12}Z)/, '19'),
      'latin1',
    );
    for (const timestamp of [another.envelope.signatures[0].timestamp, backdated.toString('base64'), 'AAAA']) {
      project.write({ '../moved.json': JSON.stringify({ ...envelope, signatures: [{ ...signature, timestamp }] }) });
      assert.deepEqual(await verify('../moved.json', 'ca.pem'), [1, 'invalid']);
    }
  });

  for (const [what, arrange] of Object.entries({
    'answers with junk': () => (authority.answer = () => '<html>'),
    'stamps something else': () => (authority.answer = () => stamp(openssl('ts -query -data tsa.cnf -sha256 -cert'))),
    'is down': () => authority.server.close(),
  })) {
    it(`gives an unanchored record and a warning when the authority ${what}`, async () => {
      arrange();
      const { stderr, verify } = await audited();
      assert.match(stderr, /warning: The record is not anchored/);
      assert.deepEqual(await verify('../r.json'), [0, 'local']);
      assert.deepEqual(await verify('../r.json', 'ca.pem'), [1, 'local']);
    });
  }
});
