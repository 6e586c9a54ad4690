import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, assertRefused, check, mutantOf, Project } from '../support/project.ts';

describe('Go', () => {
  needsJail();
  needsGo();

  it('generics, constants, case conditions, labels, named results and recover', async () => {
    const verdict = await check('go/constructs', {
      '+ → -': 'invalid',
      '40 → 41': 'killed',
      '70 → 71': 'killed by assertion',
      '> → >=': 'survived',
      '+= → -=': 'killed by assertion',
      '0 → 1': 'killed by crash',
      '!= → ==': 'killed',
      'defer rescue(&failed) →': 'killed by crash',
    });
    assert.deepEqual(mutantOf(verdict, '0 → 1').killedBy, ['things_test.go::TestFirst']);
  });

  it('a workspace whose package is tested from another module, with embed, TestMain and testdata', async () => {
    const verdict = await check('go/workspace', {
      '* → /': 'killed by assertion',
      '-- → ++': 'killed by timeout',
      '< → <=': 'uncovered',
    });
    assert.deepEqual(verdict.skipped.find(({ path }) => path === 'lib/score_js.go').reason, 'built only for another system');
  });

  it('build tags in the given command', async () => {
    const verdict = await new Project('go/workspace').audit(['lib/tagged.go', '--', 'go', 'test', '-tags', 'extra', './app']);
    assertOutcomes(verdict, { '< → <=': 'survived', '< → >=': 'killed' });
    assert.equal(verdict.run.suites[0].path, 'warm');
  });

  itInFull('a test that runs a program and imports none of its code', () =>
    check('go/program', { '* → /': 'killed', '+ → -': 'killed' }, { args: ['price'], cold: false }),
  );

  itInFull('vendoring and an example', () => check('go/vendored', { '* → /': 'killed by assertion' }, { cold: true }));

  itInFull('a cold build cache, which no deadline counts, under --jail none', async () => {
    assertOutcomes(await new Project('/examples/divide-go').audit(['--jail', 'none']), {
      '/ → *': 'killed by assertion',
      '0 → 1': 'survived',
    });
  });

  it('refuses a module that is not in the cache, with the fix', async () => {
    const project = new Project('go/vendored');
    rmSync(join(project.path, 'vendor'), { recursive: true });
    assertRefused(await project.audit(), 'missing-dependency', /go mod download/, /example\.com\/two/);
  });

  it("finds that Divide's guard can be deleted", async () => {
    assertOutcomes(await new Project('/examples/divide-go').audit(), {
      'if b == 0 { return 0, ErrByZero } →': 'survived',
      'ErrByZero → nil': 'uncovered',
    });
  });
});
