import assert from 'node:assert/strict';
import { languageOf } from '../../server/src/languages/registry.ts';
import { plantFile } from '../../server/src/mutation/plant.ts';
import { Source } from '../../server/src/syntax/source.ts';
import { changeOf } from './project.ts';

export const planted = (path, text, more) =>
  plantFile({ source: new Source(path, Buffer.from(text)), language: languageOf(path), ...more });

/** Each case is a source and the exact mutants that it gives. */
export function mutantCases(path, cases, wrap = (text) => text, keep = () => true) {
  for (const [text, ...expected] of cases) {
    it(text.replace(/\s+/g, ' '), async () => {
      assert.deepEqual((await planted(path, wrap(text))).mutants.filter(keep).map(changeOf).sort(), expected.sort());
    });
  }
}
