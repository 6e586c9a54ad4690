import assert from 'node:assert/strict';
import { inputOf } from '../../server/src/proof/titles.ts';
import { likeTitlesIn } from '../../server/src/support/words.ts';

describe("a proof's name", () => {
  for (const [text, cues, words] of [
    ['docs/', ['/'], 'a trailing slash'],
    ['#top', ['?', '#'], 'a leading hash'],
    ['?', ['?'], 'a lone question mark'],
    ['a%7Cb%7c', ['%7c'], 'more than one encoded pipe'],
    ['a=b', ['='], 'an equals sign'],
    ['caf\u00e9', [], 'text outside ASCII'],
    ['', ['/'], 'empty'],
  ])
    it(`calls ${JSON.stringify(text)} ${words}`, () =>
      assert.equal(inputOf({ file: '', steps: [{ name: 'f', args: [{ t: 'string', v: text }] }] }, cues), words));

  it('says "should" where most of its file does', () => {
    assert.equal(likeTitlesIn("it('should a'); it('should b'); it('c')", 'handles a dot'), 'should handle a dot');
    assert.equal(likeTitlesIn("it('should a'); it('c')", 'handles a dot'), 'handles a dot');
  });
});
