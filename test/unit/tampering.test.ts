import assert from 'node:assert/strict';
import fc from 'fast-check';
import { open } from '../../server/src/record/envelope.ts';
import { BadRecord } from '../../server/src/verdict/refusal.ts';
import { keyFrom, newPem, signed } from '../support/records.ts';

describe('a signed envelope', () => {
  const key = keyFrom(newPem());
  const [keys, envelope] = [[key.publicKey], signed(key)];
  const withField = (field, text) =>
    field === 'sig' ? { ...envelope, signatures: [{ sig: text }] } : { ...envelope, [field]: text };
  const textOfField = (field) => (field === 'sig' ? envelope.signatures[0].sig : envelope[field]);
  const fields = fc.constantFrom('payload', 'payloadType', 'sig');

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
});
