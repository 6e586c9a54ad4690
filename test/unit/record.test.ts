import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkChain, payloadsIn } from '../../server/src/record/chain.ts';
import { open, parseEnvelope, seal, textOf } from '../../server/src/record/envelope.ts';
import { readPublicKey } from '../../server/src/record/key.ts';
import { Ledger } from '../../server/src/record/ledger.ts';
import { openRecord, verified } from '../../server/src/record/record.ts';
import { payloadOf } from '../../server/src/record/statement.ts';
import { auditedSources, compareSubjects, subjectsOf } from '../../server/src/record/subjects.ts';
import { sha256Hex } from '../../server/src/support/hash.ts';
import { BadRecord } from '../../server/src/verdict/refusal.ts';
import { newFolder } from '../support/project.ts';
import { append, fixtures, keyFrom, newPem, signed, statementIn } from '../support/records.ts';

const key = keyFrom(newPem());
const keys = [key.publicKey];

describe('an envelope', () => {
  const envelope = signed(key);

  it('verifies in either base64 alphabet', () => {
    const payload = Buffer.from(envelope.payload, 'base64').toString('base64url');
    const sig = Buffer.from(envelope.signatures[0].sig, 'base64').toString('base64url');
    assert.equal(verified({ ...envelope, payload, signatures: [{ sig }] }, keys).hash, verified(envelope, keys).hash);
  });

  it('does not verify with a stray character, which Node would skip', () =>
    assert.throws(() => open({ ...envelope, payload: `!${envelope.payload}` }, keys), { code: 'tampered' }));

  for (const [order, point] of [
    ['1', `01${'00'.repeat(31)}`],
    ['1, written past the prime', `ee${'ff'.repeat(30)}7f`],
    ['2', `ec${'ff'.repeat(30)}7f`],
    ['4', '00'.repeat(32)],
    ['4, with the other sign', `${'00'.repeat(31)}80`],
    ['8', '26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05'],
    ['8, with the other y', 'c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa'],
  ]) {
    it(`does not verify under a key of order ${order}, for which anyone can sign`, () => {
      const spki = Buffer.from(`302a300506032b6570032100${point}`, 'hex').toString('base64');
      const weak = readPublicKey(`-----BEGIN PUBLIC KEY-----\n${spki}\n-----END PUBLIC KEY-----`);
      const sig = Buffer.concat([Buffer.of(1), Buffer.alloc(63)]).toString('base64');
      // This signature fits one payload in every `order`.
      for (let payload = 0; payload < 64; payload++)
        assert.throws(() => open({ ...envelope, payload: btoa(String(payload)), signatures: [{ sig }] }, [weak]), BadRecord);
    });
  }

  it('tells a changed record from one by a stranger', () => {
    const forged = { ...signed(keyFrom(newPem())), payload: envelope.payload };
    assert.throws(() => open(forged, keys), { code: 'unknown-key' });
    assert.throws(() => open({ ...envelope, payload: 'e30=' }, keys), { code: 'tampered' });
  });

  it('is refused with the reason, whatever is wrong with it', () => {
    const opening = (edit) => () => verified(signed(key, edit), keys);
    const sealed = (text) => () => verified(seal(Buffer.from(text), key), keys);
    const sig = Buffer.from(key.sign(Buffer.from('DSSEv1 1 x 2 {}'))).toString('base64');
    for (const [attempt, code, message] of [
      [() => parseEnvelope(Buffer.from('{')), 'malformed', /not JSON/],
      [() => parseEnvelope(Buffer.from('{}')), 'malformed', /not a DSSE envelope/],
      [() => open({ payloadType: 'x', payload: 'e30=', signatures: [{ sig }] }, keys), 'malformed', /no in-toto statement/],
      [sealed('{'), 'malformed', /payload is not JSON/],
      [sealed('{}'), 'malformed', /no Corral verdict/],
      [opening(({ predicate }) => (predicate.schemaVersion = 2)), 'unknown-version', /is 2.*Upgrade/],
      [opening(({ predicate }) => (predicate.status = 'fine')), 'malformed', /"predicate\.status"/],
      [opening(({ subject }) => (subject[0].digest.sha256 += '0')), 'malformed', /sha256/],
      [() => openRecord(fixtures, keys), 'malformed', /format-1 is not verified: it is not a regular file/],
      [() => openRecord(join(fixtures, 'record.json'), keys), 'unknown-key', /record\.json is not verified: no trusted key/],
    ])
      assert.throws(attempt, { code, message });
  });

  it('gives back what was signed, fields of a later release included', () => {
    const { subject, predicate } = statementIn(join(fixtures, 'record.json'));
    const later = { ...predicate, later: 1 };
    const { subjects, verdict, signer } = verified(seal(payloadOf(subject, later), key), [keyFrom(newPem()).publicKey, ...keys]);
    assert.deepEqual([subjects, verdict, signer.id], [subject, later, key.publicKey.id]);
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
    "a suite's folder": ({ predicate }) => (predicate.run.suites[0].folder = ''),
    'a name with a null byte': ({ subject }) => (subject[0].name = 'a\0'),
    'a folder': ({ predicate }) => (predicate.run.given = { command: 'true', folder: '..' }),
  })) {
    it(`is refused, though signed, if ${what} leaves the project`, () =>
      assert.throws(() => verified(signed(key, edit), keys), /leaves the project/));
  }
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
    ['a record of something else', (ledger) => ledger.replace(2, seal(Buffer.from('{}'), key)), /^2 it holds no Corral verdict$/],
    ['a record of no JSON', (ledger) => ledger.replace(2, seal(Buffer.from('{'), key)), /^2 it holds no Corral verdict$/],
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

  it('lists each record, and gives the payloads of the newest that hold, once each', () => {
    const ledger = new Ledger(join(newFolder(), 'ledger'));
    assert.deepEqual(checkChain(ledger, keys), { entries: [], problems: [] });
    const envelopes = [1, 2, 3, 4].map(() => append(ledger, key).envelope);
    const payloads = envelopes.map(({ payload }) => Buffer.from(payload, 'base64'));
    const { status, killRate, provenance } = JSON.parse(payloads[1]).predicate;
    assert.deepEqual(checkChain(ledger, keys).entries[1], {
      ...{
        sequence: 2,
        path: ledger.pathOf(2),
        hash: sha256Hex(payloads[1]),
        previous: sha256Hex(payloads[0]),
        status,
        killRate,
      },
      ...{
        time: provenance.time,
        commit: provenance.commit,
        files: ['password.js'],
        scope: { files: [{ path: 'password.js' }], functions: [{ name: 'isStrong' }] },
        signer: key.publicKey.id,
        hasTimestamp: false,
      },
    });
    edit(ledger);
    ledger.replace(5, envelopes[3]);
    assert.deepEqual([...payloadsIn(ledger, keys, 4)], payloads.slice(2));
  });

  it('follows on from its last file where the head lags behind', () => {
    const folder = newFolder();
    const ledger = new Ledger(folder);
    append(ledger, key);
    const head = readFileSync(join(folder, 'head.json'));
    append(ledger, key);
    writeFileSync(join(folder, 'head.json'), head);
    assert.deepEqual([append(ledger, key).sequence, ledger.head().sequence, checkChain(ledger, keys).problems], [3, 3, []]);
    writeFileSync(ledger.pathOf(4), '{');
    assert.equal(append(ledger, key).previous, null);
  });

  it('clears what killed processes left long ago, and nothing else', () => {
    const folder = newFolder();
    const kept = ['.tmp-new', '00000007.json.old', 'x00000008.json'];
    for (const name of [...kept, '.tmp-old', 'head.json.123']) {
      writeFileSync(join(folder, name), '');
      if (name !== '.tmp-new') utimesSync(join(folder, name), 0, Date.now() / 1000 - 3700);
    }
    append(new Ledger(folder), key);
    assert.deepEqual(readdirSync(folder).sort(), [...kept, '00000001.json', 'head.json'].sort());
  });

  it('misses its head', () => {
    const folder = newFolder();
    append(new Ledger(folder), key);
    rmSync(join(folder, 'head.json'));
    assert.match(checkChain(new Ledger(folder), keys).problems[0].problem, /head\.json is missing/);
  });

  it('signs again when another writer takes its place', () => {
    const ledger = new Ledger(newFolder());
    let opposite;
    const { sequence } = ledger.append((link) => {
      opposite ??= append(ledger, key);
      return signed(key, ({ predicate }) => Object.assign(predicate.provenance, link));
    });
    assert.deepEqual([opposite.sequence, sequence, checkChain(ledger, keys).problems], [1, 2, []]);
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
  it('are the sources, and then each test that exists, as the audit met it', () => {
    const root = newFolder();
    for (const name of ['a', 'b', 'source', 'edited']) writeFileSync(join(root, name), name);
    const verdict = { files: ['source', 'edited', 'gone'].map((path) => ({ path, sha256: sha256Hex('source') })) };
    const project = { root, unsaved: new Map([['b', Buffer.from('unsaved')]]) };
    const subject = (name, text, role) => ({ name, digest: { sha256: sha256Hex(text) }, annotations: { role } });
    assert.deepEqual(subjectsOf(project, verdict, ['b', 'a', 'a', 'source', 'missing']), [
      ...verdict.files.map(({ path }) => subject(path, 'source', 'source')),
      subject('a', 'a', 'test'),
      subject('b', 'unsaved', 'test'),
    ]);
    assert.deepEqual(
      [...auditedSources(root, verdict)].map(([path, { text }]) => [path, text]),
      [['source', 'source']],
    );
  });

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
