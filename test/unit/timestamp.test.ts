import assert from 'node:assert/strict';
import { join } from 'node:path';
import { anchorOf, withTimestamp } from '../../server/src/record/anchor.ts';
import { open } from '../../server/src/record/envelope.ts';
import { timestampAuthority } from '../support/authority.ts';
import { keyFrom, newPem, signed } from '../support/records.ts';

describe('a timestamp', () => {
  const authority = timestampAuthority();
  const key = keyFrom(newPem());
  const envelope = signed(key);
  const stamping = (signal) => withTimestamp(envelope, authority.url, signal);
  const opened = (each) => open(each, [key.publicKey]);
  const anchor = (each, certificate) => anchorOf(each, certificate && join(authority.folder, certificate));

  it('holds under the authority or its issuer', async () => {
    const stamped = opened(await stamping());
    for (const certificate of ['ca.pem', 'tsa.pem']) {
      const { time, ...rest } = await anchor(stamped, certificate);
      assert.deepEqual(rest, { state: 'anchored', authority: 'O=Time, CN=Clock' });
      assert.ok(Math.abs(Date.parse(time) - Date.now()) < 600_000);
    }
    assert.deepEqual(
      [await anchor(stamped), await anchor(opened(envelope), 'ca.pem')],
      [{ state: 'unchecked' }, { state: 'local' }],
    );
    await assert.rejects(anchor(stamped, 'tsa.key'), /holds no certificate/);
  });

  it('does not hold under another root, for another signature, or once changed', async () => {
    const stamped = opened(await stamping());
    const problem = async (changes, certificate = 'tsa.pem') => {
      const { state, problem } = await anchor({ ...stamped, ...changes }, certificate);
      assert.equal(state, 'invalid');
      return problem;
    };
    const forged = Buffer.from(stamped.timestamp);
    forged[forged.length - 1] ^= 1;
    assert.match(await problem({}, 'other.pem'), /does not vouch/);
    assert.match(await problem({ timestamp: forged }), /signature does not hold/);
    assert.match(await problem({ timestamp: Buffer.alloc(2 ** 18 + 1) }), /too long/);
    await problem({ signature: Buffer.alloc(64) });
  });

  it('is not taken from a wrong answer', async () => {
    let earlier;
    authority.answer = (query) => (earlier = authority.stamp(query));
    await stamping();
    for (const [answer, problem] of [
      [() => earlier, /not for this record/],
      [() => authority.stamp(authority.openssl('ts -query -data tsa.cnf -sha1')), /declined/],
      [() => Buffer.alloc(2 ** 18 + 1), /too long/],
      [(_, response) => void (response.statusCode = 503), /status 503/],
    ]) {
      authority.answer = answer;
      await assert.rejects(stamping(), problem);
    }
    await assert.rejects(stamping(AbortSignal.abort()), { name: 'AbortError' });
  });
});
