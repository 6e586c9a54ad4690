// Makes keys and records without an audit, from the committed record of format 1.
import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { seal } from '../../server/src/record/envelope.ts';
import { signingKey } from '../../server/src/record/key.ts';
import { repository } from './project.ts';

export const fixtures = join(repository, 'test/fixtures/format-1');
export const statementIn = (file) => JSON.parse(Buffer.from(JSON.parse(readFileSync(file, 'utf8')).payload, 'base64').toString());
export const newPem = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

export function withVariables(variables, task) {
  const before = Object.keys(variables).map((name) => [name, process.env[name]]);
  Object.assign(process.env, variables);
  try {
    return task();
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}

export const keyFrom = (pem) => withVariables({ CORRAL_SIGNING_KEY: pem }, signingKey);

/** A truly signed envelope, whose statement `edit` may change first. */
export function signed(key, edit = () => undefined, statement = statementIn(join(fixtures, 'record.json'))) {
  edit(statement);
  return seal(Buffer.from(JSON.stringify(statement)), key);
}

export function append(ledger, key) {
  const tried = new Set();
  return ledger.append((link) => {
    assert.ok(tried.size < tried.add(link.sequence).size, 'a place in the ledger was tried twice');
    return signed(key, ({ predicate }) => Object.assign(predicate.provenance, link));
  });
}
