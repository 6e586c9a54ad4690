import assert from 'node:assert/strict';
import { generateKeyPairSync, verify } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createExclusively } from '../../server/src/record/files.ts';
import { ownKeys, pemOf, readPublicKey, signingKey } from '../../server/src/record/key.ts';
import { newFolder } from '../support/project.ts';
import { fixtures, keyFrom, newPem, withVariables } from '../support/records.ts';

const idsOf = (keys) => keys.map(({ id }) => id);

describe('a key', () => {
  const pem = newPem();
  const key = keyFrom(pem);

  for (const [form, save] of Object.entries({
    'with a byte-order mark and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    'on one line': (text) => text.replaceAll('\n', ' '),
    'with escaped line breaks': (text) => text.replaceAll('\n', '\\n'),
  })) {
    it(`is read ${form}`, () => {
      assert.equal(keyFrom(save(pem)).publicKey.id, key.publicKey.id);
      assert.equal(readPublicKey(save(pemOf(key.publicKey))).id, key.publicKey.id);
    });
  }

  it('is read from a file in UTF-16', () => {
    const file = join(newFolder(), 'key.pem');
    writeFileSync(file, `\uFEFF${pemOf(key.publicKey)}`, 'utf16le');
    assert.equal(readPublicKey(file).id, key.publicKey.id);
  });

  it('must be the right half of an Ed25519 pair', () => {
    const other = generateKeyPairSync('ed448').privateKey.export({ type: 'pkcs8', format: 'pem' });
    for (const wrong of [pemOf(key.publicKey), other])
      assert.throws(() => keyFrom(wrong), /CORRAL_SIGNING_KEY is not an Ed25519 key/);
    assert.throws(() => readPublicKey(pem), /That key is not an Ed25519 public key/);
    assert.throws(() => readPublicKey(join(fixtures, 'record.json')), /record\.json is not an Ed25519 public key/);
    assert.throws(() => readPublicKey(fixtures), /cannot be read: it is not a regular file/);
  });

  it('signs what OpenSSL verifies', () => assert.ok(verify(null, Buffer.from('a'), pem, key.sign(Buffer.from('a')))));

  it('has the id that released records name', () => {
    const { signatures } = JSON.parse(readFileSync(join(fixtures, 'record.json'), 'utf8'));
    assert.equal(readPublicKey(join(fixtures, 'public.pem')).id, signatures[0].keyid);
  });

  it('is made once, for its owner alone, and only to sign', () => {
    const CORRAL_HOME = newFolder();
    const file = join(CORRAL_HOME, 'signing-key.pem');
    withVariables({ CORRAL_HOME }, () => {
      assert.deepEqual(ownKeys(), []);
      const { id } = signingKey().publicKey;
      chmodSync(file, 0o644);
      assert.deepEqual([signingKey().publicKey.id, statSync(file).mode & 0o777], [id, 0o600]);
      assert.deepEqual(
        withVariables({ CORRAL_SIGNING_KEY: pem }, () => idsOf(ownKeys())),
        [key.publicKey.id, id],
      );
    });
  });
});

describe('a file that is created exclusively', () => {
  it('belongs to the first writer, is private, and leaves nothing beside it', () => {
    const folder = join(newFolder(), 'a/b');
    const file = join(folder, 'file');
    assert.deepEqual([createExclusively(file, 'first'), createExclusively(file, 'second')], [true, false]);
    assert.deepEqual([readFileSync(file, 'utf8'), readdirSync(folder)], ['first', ['file']]);
    assert.deepEqual([statSync(folder).mode & 0o777, statSync(file).mode & 0o777], [0o700, 0o600]);
    assert.throws(() => createExclusively(join(folder, 'x'.repeat(300)), ''), { code: 'ENAMETOOLONG' });
  });
});
