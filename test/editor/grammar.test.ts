import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { Project, repository } from '../support/project.ts';
import { fixtures } from '../support/records.ts';

it('the grammar colours a real text verdict', async () => {
  await oniguruma.loadWASM(readFileSync(join(repository, 'node_modules/vscode-oniguruma/release/onig.wasm')));
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => JSON.parse(readFileSync(join(repository, 'syntaxes/verdict.tmLanguage.json'), 'utf8')),
  }).loadGrammar('text.corral-verdict');
  const { stdout } = await new Project('/examples/password-js').corral([
    'show',
    '--verbose',
    join(fixtures, 'record.json'),
    '--key',
    join(fixtures, 'public.pem'),
  ]);
  const tokens = stdout
    .split('\n')
    .flatMap((line) =>
      grammar
        .tokenizeLine(line, null)
        .tokens.map(({ startIndex, endIndex, scopes }) => [line.slice(startIndex, endIndex).trim(), scopes.at(-1)]),
    );
  const expected = {
    '3 gaps, worst first': 'markup.heading.corral',
    'password.js:3:23': 'string.other.link.corral',
    '- if (password.length < 8) return false;': 'markup.deleted.corral',
    '+ if (password.length <= 8) return false;': 'markup.inserted.corral',
    'Needs review': 'markup.changed.status.corral',
    'Kills by cause': 'keyword.other.label.corral',
    '42.1%': 'constant.numeric.corral',
  };
  assert.deepEqual(Object.fromEntries(tokens.filter(([text]) => Object.hasOwn(expected, text))), expected);
});
