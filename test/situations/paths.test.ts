import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { itInFull, needsJail } from '../support/needs.ts';
import { copyNodeTo } from '../support/node.ts';
import { assertOutcomes, check, Project, repository } from '../support/project.ts';

const PLAIN = { '>= → >': 'survived', '>= → <': 'killed' };
const DOUBLED = { '* → /': 'killed' };

for (const jail of ['auto', 'none']) {
  describe(`paths and links, with --jail ${jail}`, () => {
    if (jail === 'auto') needsJail();
    const args = ['--jail', jail];

    it('odd characters in a path', async () => {
      const project = new Project('js/plain', {}, { name: `-my "pro'ject" $HOME, a:b` });
      project.write({ '-odd $name.js': project.read('index.js'), 'index.js': "module.exports = require('./-odd $name.js');\n" });
      await check(project, PLAIN, { args: [...args, './-odd $name.js'] });
    });

    it('a project reached through a link', async () => {
      const project = new Project('js/plain');
      symlinkSync(project.path, join(project.base, 'link'));
      assertOutcomes(await project.audit([...args, 'link/index.js'], { cwd: project.base }), PLAIN);
    });

    it('a project in a subfolder of its repository', async () => {
      const project = new Project(undefined);
      cpSync(join(repository, 'test/projects/js/plain'), join(project.path, 'apps/web'), { recursive: true });
      execFileSync('git', ['init', '-q'], { cwd: project.path });
      const verdict = await project.audit(args, { cwd: join(project.path, 'apps/web/test') });
      assertOutcomes(verdict, PLAIN);
      assert.deepEqual(
        verdict.files.map(({ path }) => path),
        ['apps/web/index.js'],
      );
    });

    for (const link of ['../packages/math', '$ROOT/packages/math']) {
      it(`a workspace package linked as ${link}`, () =>
        check('js/linked-package', DOUBLED, { args, files: { 'node_modules/math': { link } } }));
    }

    itInFull("pnpm's layout, with a link inside a nested node_modules", () => {
      const files = {
        'node_modules/.pnpm/face@1/node_modules/face/index.js': "module.exports = require('math');\n",
        'node_modules/.pnpm/face@1/node_modules/math': { link: '../../../../packages/math' },
        'node_modules/math': { link: '.pnpm/face@1/node_modules/face' },
      };
      return check('js/linked-package', DOUBLED, { args, files });
    });

    it('a mutant that deletes files', () =>
      check('js/destructive', { 'temporary → false': 'killed', 'temporary → true': 'survived' }, { args }));

    it('a toolchain under the home directory', async () => {
      const project = new Project('js/plain');
      const bin = join(project.base, 'home/.nvm/versions/node/v20/bin');
      copyNodeTo(bin);
      project.write({
        'test/which.js': `it('is that Node', () => require('..') && require('node:assert').equal(process.execPath, '${bin}/node'));\n`,
      });
      const verdict = await project.audit(args, {
        env: { HOME: join(project.base, 'home'), PATH: `${bin}:${process.env.PATH}` },
      });
      assertOutcomes(verdict, PLAIN);
    });

    it('a Latin-1 file with CRLF line ends', () => {
      const files = {
        'index.js': Buffer.from('// caf\xe9\r\nexports.isAdult = (age) => age >= 18;', 'latin1'),
      };
      return check('js/plain', PLAIN, { args, files });
    });
  });
}
