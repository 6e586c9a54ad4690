import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { needs, needsJail, works } from '../support/needs.ts';
import { newFolder, Project } from '../support/project.ts';

const SETTINGS = `[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
[extensions]
extendedKeyUsage = critical, timeStamping
`;

describe('an outside anchor', () => {
  needsJail();
  needs('openssl', () => works('openssl', 'version'));
  const folder = newFolder();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
  const stamp = (query) => {
    writeFileSync(join(folder, 'query'), query);
    return openssl('ts -reply -config tsa.cnf -queryfile query');
  };
  let server, answer;

  before(async () => {
    writeFileSync(join(folder, 'tsa.cnf'), SETTINGS);
    writeFileSync(join(folder, 'serial'), '01\n');
    for (const name of ['ca', 'other'])
      openssl(`req -x509 -newkey rsa:2048 -nodes -keyout ${name}.key -out ${name}.pem -subj /CN=Root`);
    openssl('req -newkey rsa:2048 -nodes -keyout tsa.key -out tsa.csr -subj /CN=Clock');
    openssl(
      'x509 -req -in tsa.csr -CA ca.pem -CAkey ca.key -CAcreateserial -extfile tsa.cnf -extensions extensions -out tsa.pem',
    );
    server = createServer(async (request, response) => response.end(answer(await buffer(request)))).listen(0, '127.0.0.1');
    await once(server, 'listening');
  });
  after(() => server?.close());

  async function audited() {
    const timestampAuthority = `http://127.0.0.1:${server.address()?.port ?? audited.port}/`;
    const project = new Project('/examples/password-js', {
      '../corral-home/config.json': JSON.stringify({ timestampAuthority }),
    });
    const { exitCode, stderr } = await project.corral(['audit', '--no-prove', '--record', '../r.json']);
    assert.equal(exitCode, 1);
    const verify = async (record, certificate) => {
      const run = await project.corral([
        'verify',
        record,
        '--json',
        ...(certificate ? ['--tsa-cert', join(folder, certificate)] : []),
      ]);
      return [run.exitCode, JSON.parse(run.stdout).anchor.state];
    };
    return { project, stderr, verify, envelope: JSON.parse(project.read('../r.json')) };
  }

  it('is checked offline against the authority or its issuer, and against nothing else', async () => {
    answer = stamp;
    const [{ project, verify, envelope }, another] = [await audited(), await audited()];
    assert.deepEqual(await verify('../r.json', 'ca.pem'), [0, 'anchored']);
    assert.deepEqual(await verify('1', 'tsa.pem'), [0, 'anchored']);
    assert.deepEqual(await verify('../r.json'), [0, 'unchecked']);
    assert.deepEqual(await verify('../r.json', 'other.pem'), [1, 'invalid']);
    const { stdout } = await project.corral(['verify', '1', '--tsa-cert', join(folder, 'ca.pem')]);
    assert.match(stdout, /anchored by a third party: CN=Clock, at 20/);

    const [signature] = envelope.signatures;
    writeFileSync(join(folder, 'token'), Buffer.from(signature.timestamp, 'base64'));
    writeFileSync(join(folder, 'signature'), Buffer.from(signature.sig, 'base64'));
    assert.match(String(openssl('ts -verify -data signature -token_in -in token -CAfile ca.pem')), /Verification: OK/);

    const backdated = Buffer.from(readFileSync(join(folder, 'token'), 'latin1').replace(/20(?=\d{12}Z)/, '19'), 'latin1');
    for (const timestamp of [another.envelope.signatures[0].timestamp, backdated.toString('base64'), 'AAAA']) {
      project.write({ '../moved.json': JSON.stringify({ ...envelope, signatures: [{ ...signature, timestamp }] }) });
      assert.deepEqual(await verify('../moved.json', 'ca.pem'), [1, 'invalid']);
    }
  });

  for (const [what, arrange] of Object.entries({
    'answers with junk': () => (answer = () => '<html>'),
    'stamps something else': () => (answer = () => stamp(openssl('ts -query -data tsa.cnf -sha256 -cert'))),
    'is down': () => {
      audited.port = server.address().port;
      server.close();
    },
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
