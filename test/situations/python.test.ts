import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { audit } from '../../server/src/audit/audit.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, assertRefused, check, codesOf, mutantOf, Project } from '../support/project.ts';
import { basePython, makeVenv, needsPytest, sitePackagesOf, venv, withPytest } from '../support/python.ts';

const ADULT = { '>= → >': 'survived', '>= → <': 'killed by assertion' };
const NO_ENVIRONMENT = { VIRTUAL_ENV: '', CONDA_PREFIX: '' };

describe('Python', () => {
  needsJail();
  needsPytest();

  it('dataclasses, properties, caches, closures, generators, async, defaults and enums', () =>
    check(
      'python/constructs',
      { '3 → 4': 'killed', '+ → -': 'killed', '7 → 8': 'killed', '<< → >>': 'killed', '20 → 21': 'survived' },
      withPytest,
    ));

  it('sets no NO_COLOR of its own', () =>
    check(undefined, ADULT, {
      files: {
        'age.py': 'def adult(age):\n    return age >= 18\n',
        'test_age.py':
          'import os\nfrom age import adult\n\ndef test_ages():\n    assert "NO_COLOR" not in os.environ\n    assert adult(30) and not adult(3)\n',
      },
      env: { ...withPytest.env, NO_COLOR: undefined },
    }));

  for (const jail of ['auto', 'none']) {
    it(`an editable install, with coverage, xdist, random order and doctests, under --jail ${jail}`, async () => {
      const project = new Project('python/src-layout');
      makeVenv(project, [join(project.path, 'src'), sitePackagesOf(venv)]);
      for (const plugin of ['pytest', 'pytest_cov', 'xdist', 'pytest_randomly']) {
        project.write({
          [join(sitePackagesOf(join(project.path, '.venv')), plugin).slice(project.path.length)]: {
            link: join(sitePackagesOf(venv), plugin),
          },
        });
      }
      const verdict = await project.audit(['--jail', jail, '--mount', venv, '--mount', sitePackagesOf(venv)], {
        env: NO_ENVIRONMENT,
      });
      assertOutcomes(verdict, { '* → /': 'killed by assertion', '/ → *': 'killed by assertion' });
      assert.equal(verdict.run.suites[0].path, 'warm');
      assert.deepEqual(mutantOf(verdict, '/ → *').killedBy, ['src/shop/price.py::shop.price.half']);
    });
  }

  it('unittest with no pytest installed, and a warm .pyc', async () => {
    const project = new Project('python/unittest');
    makeVenv(project);
    execFileSync(basePython(), ['-m', 'compileall', '-q', 'age.py'], { cwd: project.path });
    const verdict = await check(project, { ...ADULT, '18 → 19': 'survived' }, { env: NO_ENVIRONMENT });
    assert.deepEqual(mutantOf(verdict, '>= → <').killedBy, ['tests/test_age.py::AgeTest.test_ages']);
  });

  for (const [name, source, test, more] of [
    [
      'inside a package that has optional parts',
      'shop/age.py',
      'shop/tests',
      { 'shop/__init__.py': '', 'shop/tests/__init__.py': '', 'shop/web/__init__.py': 'import not_installed\n' },
    ],
    [
      'beside a src folder that has a setup.py',
      'src/shop/age.py',
      'tests',
      { 'src/setup.py': '', 'src/shop/__init__.py': '', 'tests/__init__.py': 'import sys\nsys.path.append("src")\n' },
    ],
  ])
    it(`unittest, with the tests ${name}`, () => {
      const sample = new Project('python/unittest');
      const tests = sample.read('tests/test_age.py').replace('from age ', 'from shop.age ');
      const project = new Project(undefined, { ...more, [source]: sample.read('age.py'), [`${test}/test_age.py`]: tests });
      execFileSync('git', ['init', '-q'], { cwd: project.path });
      makeVenv(project);
      return check(project, ADULT, { env: NO_ENVIRONMENT, args: [source] });
    });

  itInFull('unittest under pytest', () => check('python/unittest', ADULT, { ...withPytest, cold: true }));
  it('any other command, cold', () =>
    check('python/unittest', ADULT, {
      ...withPytest,
      path: 'cold',
      args: ['--', 'sh', '-c', 'python -m unittest discover -s tests'],
    }));

  itInFull('a runaway loop, a session fixture and a child process', () =>
    check(
      'python/side-effects',
      { '-= → +=': 'killed by timeout', '"rows" → ""': 'killed by crash', '* → /': 'killed by assertion' },
      { ...withPytest, args: ['--all-faults'] },
    ),
  );

  it('a thread that starts before the fork', async () => {
    assert.deepEqual(codesOf((await check('python/threads', { '>= → >': 'survived', '>= → <': 'killed' }, withPytest)).notes), [
      'stepped-down',
    ]);
  });

  it('an environment made by uv', async () => {
    const project = new Project('python/unittest');
    execFileSync(join(venv, 'bin/uv'), ['venv', '-q', '--offline', '--no-cache', '--python', basePython()], {
      cwd: project.path,
    });
    assertOutcomes(await project.audit([], { env: NO_ENVIRONMENT }), ADULT);
  });

  it('a dependency from pip install --user', async () => {
    const project = new Project('python/unittest');
    const env = { ...NO_ENVIRONMENT, HOME: join(project.base, 'home'), PATH: `${dirname(basePython())}:${process.env.PATH}` };
    const site = execFileSync(basePython(), ['-c', 'import site; print(site.getusersitepackages())'], {
      env,
      encoding: 'utf8',
    }).trim();
    project.write({
      [`../${site.slice(project.base.length)}/helper.py`]: '',
      'age.py': `import helper\n${project.read('age.py')}`,
    });
    assertOutcomes(await project.audit([], { env }), ADULT);
  });

  it("the editor's interpreter, where the project has none", async () => {
    const project = new Project('python/unittest');
    const { verdict } = await audit(
      { cwd: project.path, paths: [], settings: {}, isDemo: true, prove: false, hints: { python: join(venv, 'bin/python') } },
      () => {},
    );
    assert.match(verdict.run.suites[0].command, /-m pytest/);
  });

  itInFull('freezegun, which is started once for all forks, still freezes a name that the code has imported', () => {
    const project = new Project(undefined, {
      'expiry.py': 'from datetime import date\ndef is_expired(year):\n    return date.today().year > year\n',
      'test_expiry.py': `from freezegun import freeze_time
from expiry import is_expired
@freeze_time("2001-06-01")
def test_expiry():
    assert is_expired(1999) and not is_expired(2005)\n`,
    });
    return check(project, { '> → >=': 'survived', '> → <=': 'killed by assertion' }, withPytest);
  });

  itInFull('shows code that never runs before any kill, and names an inherited test that asserts nothing', async () => {
    const project = new Project(undefined, {
      'fees.py': 'def fee(n):\n    return n + 1\ndef unused(n):\n    return n - 1\n',
      'test_base.py': `from fees import fee
class TestBase:
    def test_checks(self):
        assert fee(1) == 2
    def test_runs(self):
        fee(1)\n`,
      'test_heir.py': 'import fees, test_base\nclass TestHeir(test_base.TestBase):\n    pass\n',
    });
    const outcomes = [];
    const { verdict } = await audit(
      {
        cwd: project.path,
        paths: [],
        settings: { jobs: 1 },
        cache: false,
        prove: false,
        isDemo: true,
        thorough: false,
        hints: { python: join(venv, 'bin/python') },
      },
      (event) => event.type === 'outcome' && outcomes.push(event.result.outcome),
    );
    assert.deepEqual([outcomes[0], outcomes.includes('killed')], ['uncovered', true]);
    assert.deepEqual(
      verdict.tests.filter(({ strength }) => strength === 'tautological-or-weak').map(({ name }) => name),
      ['TestBase::test_runs', 'TestHeir::test_runs'],
    );
  });

  itInFull('refuses an uninstalled dependency, with the fix', async () => {
    const project = new Project('python/unittest');
    project.write({ 'age.py': `import not_installed\n${project.read('age.py')}` });
    assertRefused(
      await project.audit([], withPytest),
      'missing-dependency',
      /No module named 'not_installed'/,
      /Install the project/,
    );
  });

  it('refuses pytest tests where there is no pytest, and a machine with no Python', async () => {
    const project = new Project('python/threads');
    assertRefused(
      await project.audit(['--jail', 'none'], { env: { ...NO_ENVIRONMENT, PATH: '/nowhere' } }),
      'no-toolchain',
      /Install Python/,
    );
    makeVenv(project);
    assertRefused(await project.audit([], { env: NO_ENVIRONMENT }), 'missing-dependency', /pip install pytest/);
  });

  it('names an installed copy that the tests load', async () => {
    const project = new Project('python/unittest', { 'src/age.py': 'def is_adult(age):\n    return age >= 18\n' });
    execFileSync('mv', ['age.py', makeVenv(project)], { cwd: project.path });
    assertRefused(await project.audit([], { env: NO_ENVIRONMENT }), 'other-copy', /site-packages\/age\.py/);
  });

  it('the password example needs review', async () => {
    assert.equal((await new Project('/examples/password-py').audit([], withPytest)).status, 'needs-review');
  });

  it('a test that asserts nothing covers every line, and kills nothing by assertion', async () => {
    const verdict = await new Project('/examples/no-assertions-py').audit([], withPytest);
    assert.deepEqual([verdict.files[0].uncoveredLines, verdict.protection], [[], 'weak']);
    assert.ok(verdict.mutants.length > 5 && verdict.mutants.every(({ cause }) => cause !== 'assertion'));
  });

  it('shares one verdict with another language', async () => {
    const project = new Project('js/plain');
    cpSync(new Project('python/threads').path, project.path, { recursive: true });
    const verdict = await project.audit([], withPytest);
    assert.deepEqual(
      verdict.files.map(({ path }) => path),
      ['age.py', 'index.js'],
    );
    assert.deepEqual(
      [...new Set(verdict.mutants.filter(({ outcome }) => outcome === 'killed').map(({ file }) => file))],
      ['age.py', 'index.js'],
    );
  });

  const SHOP = { '7 → 8': 'killed by assertion', 'self.save() → pass': 'killed by assertion', '< → <=': 'survived' };
  it("Django's own runner, with its database in memory", () => check('python/django', SHOP, { ...withPytest, args: ['shop'] }));

  it('a Django app with settings for its tests and no manage.py', () => {
    const project = new Project('python/django');
    rmSync(join(project.path, 'manage.py'));
    return check(project, SHOP, { ...withPytest, args: ['shop'] });
  });

  it('a Django site whose tests need settings of their own', () => {
    const project = new Project('python/django');
    project.write({
      'site_config/settings/test.py': 'from settings import *\nIS_OPEN = True\n',
      'shop/tests.py': `from django.conf import settings\nassert settings.IS_OPEN\n${project.read('shop/tests.py')}`,
    });
    return check(project, SHOP, { ...withPytest, args: ['shop'] });
  });

  itInFull('a Django site whose settings named test are for a deployment', () => {
    const files = { 'site_config/settings/test.py': 'from settings import *\nimport os\nos.environ["VAULT"]\n' };
    return check('python/django', SHOP, { ...withPytest, files, args: ['shop'] });
  });

  it('Django with its test database in a file, where a test leaves a row', () => {
    const project = new Project('python/django');
    project.write({
      'settings.py': `${project.read('settings.py')}DATABASES["default"]["TEST"] = {"NAME": "test.db"}\n`,
      'shop/test_rows.py': `import unittest
from shop.models import Item
class Rows(unittest.TestCase):
    def test_first(self):
        self.assertFalse(Item.objects.create().is_scarce())
        self.assertEqual(Item.objects.count(), 1)\n`,
    });
    return check(project, SHOP, { ...withPytest, args: ['shop'] });
  });
});
