// Whole audits, proofs included, of files in the forms that people save.
import assert from 'node:assert/strict';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { needsJail } from '../support/needs.ts';
import { randomProject, SYNTAXES } from '../support/programs.ts';
import { assertGraded, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';

const LANGUAGES = {
  JavaScript: [() => undefined, '//'],
  Python: [needsPytest, '#'],
  Go: [needsGo, '//'],
  Ruby: [needsRuby, '#'],
  C: [needsC, '//'],
};
const fromWindows = (text) => `\uFEFF${text.replaceAll('    ', '\t').trimEnd().replaceAll('\n', '\r\n')}`;

for (const [name, [needsLanguage, comment]] of Object.entries(LANGUAGES)) {
  describe(`${name} as people save it`, () => {
    needsJail();
    needsLanguage();
    const { path } = SYNTAXES[name];
    const files = randomProject(SYNTAXES[name], 2, 1);
    const outcomesWith = async (source) => {
      const verdict = await new Project(undefined, { ...files, [path]: source }).audit([], withPytest);
      assertGraded(verdict);
      return [
        verdict.run.suites[0].path,
        verdict.notes,
        ...verdict.mutants.map(({ id, outcome, cause }) => `${id} ${outcome} ${cause}`),
      ];
    };
    let clean;
    before(async () => (clean = await outcomesWith(files[path])));

    it('with a byte-order mark, CRLF, tabs, an emoji and no final newline', async () =>
      assert.deepEqual(await outcomesWith(fromWindows(`${comment} 🐎 馬\n${files[path]}${comment} the end`)), clean));

    // Go's compiler accepts only UTF-8.
    if (name !== 'Go') {
      it('in Latin-1', async () =>
        assert.deepEqual(
          await outcomesWith(Buffer.from(`${comment} coding: iso-8859-1\n${comment} café\n${files[path]}`, 'latin1')),
          clean,
        ));
    }
  });
}
