import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { itInFull, FULL, needsLinux } from '../support/needs.ts';
import { assertOutcomes, check, codesOf, processesMatching, Project, until } from '../support/project.ts';

const PAGE = 'let shown = [];\nexports.show = (text) => (shown = [...shown, text]);\n';

describe('state and side effects', () => {
  needsLinux();

  it('a test that needs the one before it', () => check('js/test-order', { '> → >=': 'survived', '> → <=': 'killed' }));
  it('a cache that one test fills and another reads', () =>
    check('js/memo-cache', { '* → /': 'killed', 'misses++; →': 'killed' }));
  it('a cache that outlives a reload', () => check('js/global-cache', { '* → /': 'killed' }));
  for (const test of ['mocha label.test.js', 'vitest --globals']) {
    (test.startsWith('mocha') ? it : itInFull)(
      `a change to a dependency or a global, which outlives a reload, under ${test}`,
      () => {
        const files = {
          'package.json': JSON.stringify({ type: 'module', scripts: { test } }),
          'node_modules/settings/index.js': 'module.exports = {};\n',
        };
        const expected = { "settings.unit = 'kg'; →": 'killed', 'weight > 0 → false': 'killed', '> → >=': 'survived' };
        return check('js/lasting-effect', expected, { files, cold: FULL && test.startsWith('mocha') });
      },
    );

    it(`a hook that a dependency adds as it loads, under ${test}`, async () => {
      const files = {
        'package.json': JSON.stringify({ type: 'module', scripts: { test: test.replace('label', 'banner') } }),
        'node_modules/page/index.js': `${PAGE}afterEach(() => void (shown = []));\n`,
      };
      const expected = { '> → >=': 'survived', '> → <=': 'killed' };
      assert.deepEqual((await check('js/dependency-hook', expected, { files, cold: false })).notes, []);
    });
  }

  for (const test of ['mocha install.test.js', 'jest']) {
    (test === 'jest' ? itInFull : it)(
      `a change that outlives a reload, made through a parameter or to a global, under ${test}`,
      () => {
        const files = {
          'package.json': JSON.stringify({ scripts: { test } }),
          'node_modules/settings/index.js': 'exports.names = new Set();\n',
        };
        const expected = {
          "target.unit = 'kg'; →": 'killed',
          'weight > 0 → false': 'killed',
          "globalThis.separator = ' '; →": 'killed',
          'own.heavy = weight > 10; →': 'survived',
        };
        return check('js/lasting-receiver', expected, { files, cold: FULL && test !== 'jest' });
      },
    );
  }

  it('a dependency that wears out after some reloads, which makes no test flaky', async () => {
    const files = {
      'package.json': '{ "type": "module", "scripts": { "test": "mocha banner.test.js" } }',
      'node_modules/page/index.js': 'let uses = 0;\nexports.show = (text) => (++uses > 12 ? [] : [text]);\n',
    };
    const { notes } = await check('js/dependency-hook', { '> → >=': 'survived', '> → <=': 'killed' }, { files });
    assert.ok(!codesOf(notes).includes('flaky-test'));
  });

  it('code that runs as the module loads', () => check('js/load-time', { '* → /': 'killed by assertion' }));
  it('a mutant that breaks loading or a beforeAll', () =>
    check('js/broken-setup', {
      '{ size: 2 } → {}': 'killed by crash',
      '({ rows: [size] }) → ({})': 'killed by crash',
      '2 → 3': 'survived',
    }));
  it('code that only a child process reaches', () => check('js/child-process', { '* → /': 'killed by assertion' }));
  it('a file that an earlier run left behind', () => check('js/leftover-file', { 'writeFileSync(path, text); →': 'killed' }));
  it('a fixed port and a fixed path', () => check('js/fixed-port', { '>= → >': 'survived' }, { args: ['--jobs', '3'] }));

  it('mutants that loop, hoard, flood and exit', () =>
    check('js/runaways', {
      '-- → ++': 'killed by timeout',
      '!hungry → hungry': 'killed',
      '!quiet → quiet': 'killed',
      'leave → true': 'killed by crash',
      'leave → false': 'survived',
    }));

  it("a mutant that deletes the project's files", () =>
    check('js/destructive', { 'temporary → false': 'killed', 'temporary → true': 'survived' }));

  for (const args of [[], ['--jail', 'none']]) {
    it(`a child that holds stdout ${args.join(' ')}`, async () => {
      await check('js/lingering-child', { '* → /': 'killed' }, { args });
      assert.deepEqual(processesMatching('86397'), []);
    });

    for (const signal of ['SIGINT', 'SIGKILL']) {
      it(`an audit ended by ${signal} ${args.join(' ')}`, async () => {
        const project = new Project('js/plain', {
          'test/slow.js': "it('waits', () => void require('child_process').execSync('sleep 86398'));\n",
        });
        const run = project.corral(['audit', '--json', ...args]);
        await until('the test runs', () => processesMatching('86398').length > 0);
        run.kill(signal);
        const { exitCode, stdout } = await run;
        const said = stdout && codesOf(JSON.parse(stdout).reasons).join();
        assert.deepEqual([exitCode, said], signal === 'SIGINT' ? [130, 'interrupted'] : [undefined, '']);
        await until('all is cleared up', () => processesMatching('86398').length + readdirSync(project.temporary).length === 0);
      });
    }
  }

  async function editedMidway(files) {
    const project = new Project('js/plain', {
      'test/slow.js': "it('waits', () => void require('child_process').execSync('sleep 0.3911'));\n",
    });
    const run = project.corral(['audit', '--json', '--no-prove']);
    await until('the tests run', () => processesMatching('0.3911').length > 0);
    project.write(files);
    return JSON.parse((await run).stdout);
  }

  it('a source saved in mid-audit keeps its first content', async () => {
    assertOutcomes(await editedMidway({ 'index.js': 'throw new Error();\n' }), { '>= → >': 'survived', '>= → <': 'killed' });
  });

  it('so does a test', async () => {
    const stricter = "it('is exact', () => require('node:assert').ok(require('..').isAdult(18)));\n";
    assertOutcomes(await editedMidway({ 'test/unrelated-name.js': stricter }), {
      '>= → >': 'survived',
      'age >= 18 → true': 'killed',
    });
  });
});
