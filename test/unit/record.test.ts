import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { checkChain } from '../../server/src/record/chain.ts';
import { open, parseEnvelope, textOf } from '../../server/src/record/envelope.ts';
import { pemOf, readPublicKey } from '../../server/src/record/key.ts';
import { Ledger } from '../../server/src/record/ledger.ts';
import { openRecord, verified } from '../../server/src/record/record.ts';
import { Redactor } from '../../server/src/record/redaction.ts';
import { compareSubjects } from '../../server/src/record/subjects.ts';
import { sha256Hex } from '../../server/src/verdict/hash.ts';
import { BadRecord } from '../../server/src/verdict/refusal.ts';
import { newFolder } from '../support/project.ts';
import { append, fixtures, keyFrom, newPem, signed, statementIn } from '../support/records.ts';

const pem = newPem();
const key = keyFrom(pem);
const keys = [key.publicKey];

describe('an envelope', () => {
  const envelope = signed(key);
  const withField = (field, text) =>
    field === 'sig' ? { ...envelope, signatures: [{ sig: text }] } : { ...envelope, [field]: text };
  const textOfField = (field) => (field === 'sig' ? envelope.signatures[0].sig : envelope[field]);
  const fields = fc.constantFrom('payload', 'payloadType', 'sig');

  it('verifies in either base64 alphabet', () => {
    const payload = Buffer.from(envelope.payload, 'base64').toString('base64url');
    const sig = Buffer.from(envelope.signatures[0].sig, 'base64').toString('base64url');
    assert.equal(verified({ ...envelope, payload, signatures: [{ sig }] }, keys).hash, verified(envelope, keys).hash);
  });

  it('does not verify with any bit changed', () => {
    const flips = fc.property(fields, fc.nat(), fc.nat(7), (field, at, bit) => {
      const encoding = field === 'payloadType' ? 'latin1' : 'base64';
      const bytes = Buffer.from(textOfField(field), encoding);
      bytes[at % bytes.length] ^= 1 << bit;
      assert.throws(() => open(withField(field, bytes.toString(encoding)), keys), BadRecord);
    });
    fc.assert(flips, { seed: 1, numRuns: 400 });
  });

  it('does not verify with any of its text replaced, added or cut', () => {
    const meaning = (text) => text.replaceAll('-', '+').replaceAll('_', '/').replace(/=+$/, '');
    const edits = fc.property(
      fields,
      fc.nat(),
      fc.boolean(),
      fc.nat(3),
      fc.string({ maxLength: 3 }),
      (field, n, atEnd, cut, added) => {
        const text = textOfField(field);
        const at = atEnd ? text.length - (n % 4) : n % text.length;
        const edited = text.slice(0, at) + added + text.slice(at + cut);
        fc.pre(meaning(edited) !== meaning(text));
        assert.throws(() => open(withField(field, edited), keys), BadRecord);
      },
    );
    fc.assert(edits, { seed: 1, numRuns: 600 });
  });

  it('does not verify under a small-order key, which would accept anything', () => {
    const identity = Buffer.concat([Buffer.of(1), Buffer.alloc(31)]);
    const sig = Buffer.concat([identity, Buffer.alloc(32)]).toString('base64');
    assert.throws(() => open(withField('sig', sig), [{ ...key.publicKey, bytes: identity }]), BadRecord);
  });

  it('tells a changed record from one by a stranger', () => {
    const forged = { ...signed(keyFrom(newPem())), payload: envelope.payload };
    assert.throws(() => open(forged, keys), { code: 'unknown-key' });
    assert.throws(() => open({ ...envelope, payload: 'e30=' }, keys), { code: 'tampered' });
  });

  it('is read as people save it', () => {
    const text = JSON.stringify(envelope, null, 2).replaceAll('\n', '\r\n');
    for (const encoding of ['utf8', 'utf16le']) assert.deepEqual(parseEnvelope(Buffer.from(`\uFEFF${text}`, encoding)), envelope);
  });

  for (const [what, edit] of Object.entries({
    'a subject': ({ subject }) => (subject[0].name = '../secret'),
    'a file': ({ predicate }) => (predicate.files[0].path = '/etc/passwd'),
    'a mutant': ({ predicate }) => (predicate.mutants[0].file = 'a/../../b.js'),
    'a proof': ({ predicate }) => (predicate.proofs[0].file = '..\\b.test.js'),
    'a folder': ({ predicate }) => (predicate.run.given = { command: 'true', folder: '..' }),
  })) {
    it(`is refused, though signed, if ${what} leaves the project`, () =>
      assert.throws(() => verified(signed(key, edit), keys), /leaves the project/));
  }
});

describe('a key', () => {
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

  it('must be the right half of an Ed25519 pair', () => {
    assert.throws(() => keyFrom(pemOf(key.publicKey)), /CORRAL_SIGNING_KEY is not an Ed25519 key/);
    assert.throws(() => readPublicKey(pem), /That key is not an Ed25519 public key/);
  });
});

describe('the ledger', () => {
  const swap = (ledger) => {
    renameSync(ledger.pathOf(2), ledger.pathOf(9));
    renameSync(ledger.pathOf(3), ledger.pathOf(2));
    renameSync(ledger.pathOf(9), ledger.pathOf(3));
  };
  const resign = (sequence) => (ledger) => {
    const envelope = signed(key, ({ predicate }) => (predicate.killRate = 1), statementIn(ledger.pathOf(sequence)));
    writeFileSync(ledger.pathOf(sequence), textOf(envelope));
  };
  const edit = (ledger) => {
    const envelope = JSON.parse(readFileSync(ledger.pathOf(2), 'utf8'));
    writeFileSync(ledger.pathOf(2), JSON.stringify({ ...envelope, payload: envelope.payload.replace('e', 'f') }));
  };

  for (const [what, damage, expected] of [
    ['nothing wrong', () => undefined, /^$/],
    ['an edited record', edit, /^2 its signature does not hold/],
    ['a record cut short', (ledger) => writeFileSync(ledger.pathOf(4), '{"pay'), /^4 it is not JSON/],
    ['a record signed anew', resign(2), /^3 it does not follow/],
    ['the last record signed anew', resign(4), /^(4 it was replaced|5 it does not follow)/],
    ['the first record removed', (ledger) => rmSync(ledger.pathOf(1)), /^1 it was removed$/],
    [
      'the last two removed',
      (ledger) => [3, 4].forEach((each) => rmSync(ledger.pathOf(each))),
      /^3 it was removed, with all up to record 4$/,
    ],
    ['two records swapped', swap, /^2 it is out of order.*\n3 it is out of order/],
  ]) {
    it(`finds ${what}, also after another record is added`, () => {
      const ledger = new Ledger(newFolder());
      const problems = () =>
        checkChain(ledger, keys)
          .problems.map(({ sequence, problem }) => `${sequence} ${problem}`)
          .join('\n');
      for (let n = 0; n < 4; n++) append(ledger, key);
      damage(ledger);
      assert.match(problems(), expected);
      assert.equal(append(ledger, key).sequence, 5);
      assert.match(problems(), expected);
    });
  }

  it('misses its head', () => {
    const folder = newFolder();
    append(new Ledger(folder), key);
    rmSync(join(folder, 'head.json'));
    assert.match(checkChain(new Ledger(folder), keys).problems[0].problem, /head\.json is missing/);
  });

  it('signs again when another writer takes its place', () => {
    const ledger = new Ledger(newFolder());
    let rival;
    const { sequence } = ledger.append((link) => {
      rival ??= append(ledger, key);
      return signed(key, ({ predicate }) => Object.assign(predicate.provenance, link));
    });
    assert.deepEqual([rival.sequence, sequence, checkChain(ledger, keys).problems], [1, 2, []]);
  });
});

describe('format 1', () => {
  const fixed = [readPublicKey(join(fixtures, 'public.pem'))];

  it('opens its record whole', () => {
    const { verdict } = openRecord(join(fixtures, 'record.json'), fixed);
    assert.deepEqual(verdict, statementIn(join(fixtures, 'record.json')).predicate);
    assert.deepEqual([verdict.status, verdict.mutants.length, verdict.provenMissed], ['needs-review', 19, 11]);
  });

  it('verifies its ledger', () => {
    const { entries, problems } = checkChain(new Ledger(join(fixtures, 'ledger')), fixed);
    assert.deepEqual([entries.map(({ status }) => status), problems], [['needs-review', 'certified'], []]);
  });
});

describe("a record's subjects", () => {
  it('are compared with the files here, but not through a link that leaves the project', () => {
    const [base, files] = [newFolder(), { same: 'a\n', crlf: 'a\r\n', edited: 'b\n' }];
    const root = join(base, 'root');
    mkdirSync(root);
    for (const [name, text] of Object.entries({ ...files, '../outside': 'a\n' })) writeFileSync(join(root, name), text);
    symlinkSync('../outside', join(root, 'link'));
    const subjects = [...Object.keys(files), 'link', 'gone'].map((name) => ({
      name,
      digest: { sha256: sha256Hex('a\n') },
      annotations: { role: 'test' },
    }));
    assert.deepEqual(
      compareSubjects(root, subjects).map(({ state }) => state),
      ['unchanged', 'line-ends-changed', 'changed', 'missing', 'missing'],
    );
  });
});

describe('redaction', () => {
  const verdict = statementIn(join(fixtures, 'record.json')).predicate;
  const redacted = (changes) => {
    process.env.GRANTED = 'hunter2-hunter2';
    try {
      return new Redactor('/srv/app', ['GRANTED'], []).verdict({ ...verdict, ...changes });
    } finally {
      delete process.env.GRANTED;
    }
  };

  for (const [command, expected] of [
    ['node /srv/app/test/run.js ./... >/dev/null', 'node ../test/run.js ./... >/dev/null'],
    [`${homedir()}/bin/t --config=/opt/x/y.json`, '~/bin/t --config=…/y.json'],
    ['API_TOKEN=abc MODE=ci t --password "a b" --jobs 2', 'API_TOKEN=[redacted] MODE=ci t --password [redacted] --jobs 2'],
    ['t postgres://me:pw@db/x hunter2-hunter2', 't postgres://me:[redacted]@db/x [redacted]'],
  ]) {
    it(command, () =>
      assert.equal(redacted({ run: { ...verdict.run, given: { folder: 'lib', command } } }).run.given.command, expected),
    );
  }

  it("keeps a URL's path in a test's name, and drops a proof that holds a granted value", () => {
    const [proof, ...others] = verdict.proofs;
    const { tests, proofs, provenMissed } = redacted({
      tests: [{ ...verdict.tests[0], name: 'GET /users/1 reads /srv/app/a.txt' }],
      proofs: [{ ...proof, source: "equal(f(), 'hunter2-hunter2')" }, ...others],
    });
    assert.deepEqual([tests[0].name, proofs, provenMissed], ['GET /users/1 reads ./a.txt', others, 11 - proof.kills.length]);
  });
});
