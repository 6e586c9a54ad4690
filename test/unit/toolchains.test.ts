// What is read from a project's own tools, without running any.
import assert from 'node:assert/strict';
import { flagsOfTaskFiles } from '../../server/src/languages/go/task-flags.ts';
import { withoutLauncher } from '../../server/src/languages/python/launchers.ts';
import { withCause } from '../../server/src/trial/command-output.ts';
import { Project } from '../support/project.ts';

describe("the flags that a project gives to Go's tests", () => {
  for (const [name, text, flags] of [
    ['Makefile', 'test:\n\tgo test -v -tags integration -cover ./...\n', '-tags=integration'],
    [
      'Makefile',
      '\uFEFFTAGS ?= a,b\r\nGO := go\r\n\r\ntest: lint ## Tests\r\n\t@$(GO) test -race \\\r\n\t\t-tags=$(TAGS) ./...\r\n',
      '-race -tags=a,b',
    ],
    [
      'Makefile',
      'F = -short\nF += -gcflags=all=-l\ntest: unit\nunit:\n\tgo test $(F) ./... | tee -race\n',
      '-short -gcflags=all=-l',
    ],
    ['Makefile', "test:\n\tgo test -gcflags '-N -l' -tags '$(UNSET)' -tags $(shell ls) $$(go list ./...)\n", "-gcflags='-N -l'"],
    ['Makefile', 'test:\n\techo go test -race\n\tgo test ./...\n\nslow:\n\tgo test -tags slow ./...\n', ''],
    ['Makefile', 'test:\n\tgotestsum --format dots -- -tags db ./...\n', '-tags=db'],
    ['justfile', 'tags := "sqlite"\n\ntest *args:\n    go test -tags {{ tags }} {{args}} ./...\n', '-tags=sqlite'],
    [
      'Taskfile.yml',
      'vars: { T: fts }\ntasks:\n  test:\n    cmds:\n      - task: go\n  go:\n    cmds: ["go test -tags {{.T}} ./..."]\n',
      '-tags=fts',
    ],
    ['Taskfile.yml', 'tasks: [', ''],
  ])
    it(`${name}: ${flags || 'none'}`, () =>
      assert.equal(flagsOfTaskFiles(new Project(undefined, { [name]: text }).path).join(' '), flags));
});

describe('a command that enters a Python environment', () => {
  const files = {
    'pyproject.toml':
      '[tool.pdm.scripts]\ntest = { cmd = "pytest -q" }\n[tool.hatch.envs.ci.scripts]\nrun = "pytest {args:tests}"\n',
    Pipfile: '[scripts]\nunit = "python -m unittest"\n',
    'tox.ini':
      '[testenv]\ndeps = pytest\ncommands =\n    pytest {posargs:tests}\n\n[testenv:odd]\ncommands = pytest {env:WHERE}\n',
  };
  for (const [given, ...expected] of [
    ['pytest -x', 'pytest -x', undefined, undefined],
    ['A=1 poetry run pytest -k "a b"', 'A=1 pytest -k "a b"', 'poetry', undefined],
    ['uv run --group test --frozen pytest', 'pytest', 'uv', undefined],
    ['pdm run test tests/a.py', 'pytest -q tests/a.py', 'pdm', undefined],
    ['pipenv run unit', 'python -m unittest', 'pipenv', undefined],
    ['hatch run ci:run', 'pytest tests', 'hatch', 'ci'],
    ['hatch test', 'pytest', 'hatch', 'hatch-test'],
    ['micromamba run -n shop pytest', 'pytest', 'conda', 'shop'],
    ['tox -e py311 -- -x', 'pytest -x', 'tox', 'py311'],
    ['tox -e odd', 'tox -e odd', undefined, undefined],
  ])
    it(given, () => {
      const { line, manager, environment } = withoutLauncher(given, new Project(undefined, files).path);
      assert.deepEqual([line, manager, environment], expected);
    });
});

describe('the cause in some output', () => {
  for (const [output, said] of [
    [
      't.py::test_save\n    os.rename(a, b)\nE   OSError: [Errno 18] Invalid cross-device link',
      'It fails (OSError: [Errno 18] Invalid cross-device link)',
    ],
    ['Error: these tests run in a browser\n    at start (x.js:1:1)', 'It fails (these tests run in a browser)'],
    ['\n', 'It fails'],
  ])
    it(said, () => assert.equal(withCause('It fails', output), said));
});
