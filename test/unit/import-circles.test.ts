import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Linter } from 'eslint';
import typescript from 'typescript-eslint';
import circles from '../../scripts/no-import-circles.mjs';
import { Project } from '../support/project.ts';

describe('the lint rule against import circles', () => {
  const project = new Project(undefined, {
    'a.ts': "import type { B } from './b.ts';",
    'b.ts': "export type { C as B } from './c.ts';",
    'c.ts': "import { type A } from './a.ts';",
    'outside.ts': "import type { A } from './a.ts';",
  });
  const config = {
    files: ['*.ts'],
    languageOptions: { parser: typescript.parser },
    plugins: { corral: { rules: { circles } } },
    rules: { 'corral/circles': 'error' },
  };
  const complaintsOf = (path) =>
    new Linter({ cwd: project.path }).verify(project.read(path), config, join(project.path, path)).map(({ message }) => message);

  it('finds one that is made of types alone', () =>
    assert.deepEqual(complaintsOf('a.ts'), ['This import leads back here: b.ts → c.ts → a.ts.']));

  it('passes a file that only imports from one', () => assert.deepEqual(complaintsOf('outside.ts'), []));
});
