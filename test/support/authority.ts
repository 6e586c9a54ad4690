// A timestamp authority on loopback: `openssl ts`, with a certificate from a root that is made here.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { needs, works } from './needs.ts';
import { newFolder } from './project.ts';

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
const NEW_KEY = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';

/** Runs for the length of the suite that calls this. `answer` may be replaced, and is set back before each test. */
export function timestampAuthority(newKey = NEW_KEY) {
  needs('openssl', () => works('openssl', 'version'));
  let folder;
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
  const stamp = (query) => {
    writeFileSync(join(folder, 'query'), query);
    return openssl('ts -reply -config tsa.cnf -queryfile query');
  };
  const server = createServer(async (request, response) => response.end(authority.answer(await buffer(request), response)));
  const authority = { openssl, stamp, server };

  before(async () => {
    authority.folder = folder = newFolder();
    writeFileSync(join(folder, 'tsa.cnf'), SETTINGS);
    writeFileSync(join(folder, 'serial'), '01\n');
    for (const name of ['ca', 'other']) openssl(`req -x509 ${newKey} -keyout ${name}.key -out ${name}.pem -subj /CN=Root`);
    openssl(`req ${newKey} -keyout tsa.key -out tsa.csr -subj /O=Time/CN=Clock`);
    openssl(
      'x509 -req -in tsa.csr -CA ca.pem -CAkey ca.key -CAcreateserial -extfile tsa.cnf -extensions extensions -out tsa.pem',
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    authority.url = `http://127.0.0.1:${server.address().port}/`;
  });
  beforeEach(() => (authority.answer = stamp));
  after(() => void server.close());
  return authority;
}
