// The project's own way of building and running its tests. toolchains.full.ts has those that need a package manager.
import assert from 'node:assert/strict';
import { needsGo } from '../support/go.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { check, codesOf, mutantOf, Project } from '../support/project.ts';
import { makeVenv, needsPytest, venv } from '../support/python.ts';

const MODULE = { 'go.mod': 'module example.com/rooms\n\ngo 1.22\n' };
const ROOMS =
  'package rooms\n\nfunc Free(taken int) int {\n\treturn 10 - taken\n}\n\nfunc Price(nights int) int {\n\treturn nights * 80\n}\n';
const testFile = (body, head = '') => `${head}package rooms\n\nimport "testing"\n\n${body}\n`;
const expects = (call, value) => `if ${call} != ${value} { t.Fatal("wrong") }`;

describe("Go's toolchain", () => {
  needsJail();
  needsGo();
  const TAGGED = {
    ...MODULE,
    'rooms.go': ROOMS,
    'free_test.go': testFile(`func TestFree(t *testing.T) { ${expects('Free(3)', 7)} }`),
    'price_test.go': testFile(`func TestPrice(t *testing.T) { ${expects('Price(2)', 160)} }`, '//go:build slow\n\n'),
  };

  it("takes a makefile's tags", async () => {
    const verdict = await check(
      undefined,
      { '* → /': 'killed' },
      { files: { ...TAGGED, Makefile: 'test:\n\tgo test -tags slow ./...\n' } },
    );
    assert.deepEqual(verdict.notes, []);
  });

  itInFull('names a test file that a tag leaves out', async () => {
    const { notes } = await check(undefined, { '* → /': 'uncovered' }, { files: TAGGED });
    assert.match(notes[0].message, /^price_test\.go is built only for `slow` and was not run/);
  });

  it('tells subtests apart, where their names are written', async () => {
    const body = `var warm bool

func TestRooms(t *testing.T) {
	t.Run("some are free", func(t *testing.T) { warm = true; ${expects('Free(3)', 7)} })
	t.Run("after the first", func(t *testing.T) { if !warm { t.Fatal("cold") }; ${expects('Price(2)', 160)} })
	t.Run(t.Name(), func(t *testing.T) { Free(1) })
}`;
    const files = { ...MODULE, 'rooms.go': ROOMS, 'rooms_test.go': testFile(body) };
    const verdict = await check(undefined, { '- → +': 'killed', '* → /': 'killed' }, { files });
    assert.deepEqual(mutantOf(verdict, '- → +').killedBy, ['rooms_test.go::TestRooms/some_are_free']);
    assert.deepEqual(verdict.tests.map(({ name }) => name).sort(), [
      'TestRooms',
      'TestRooms/after_the_first',
      'TestRooms/some_are_free',
    ]);
  });

  itInFull('finds a kill that only the test around its subtests makes, and one in parallel subtests', async () => {
    const body = `func TestSum(t *testing.T) {
	sum := 0
	t.Run("one", func(t *testing.T) { sum += Free(1) })
	t.Run("two", func(t *testing.T) { sum += 1 })
	${expects('sum', 10)}
}

func TestParallel(t *testing.T) {
	t.Run("idle", func(t *testing.T) { t.Parallel() })
	t.Run("price", func(t *testing.T) { t.Parallel(); ${expects('Price(2)', 160)} })
}`;
    await check(
      undefined,
      { '- → +': 'killed', '* → /': 'killed' },
      { files: { ...MODULE, 'rooms.go': ROOMS, 'rooms_test.go': testFile(body) } },
    );
  });

  itInFull('audits C under cgo', async () => {
    const files = {
      ...MODULE,
      'beds.c': 'int beds(int guests) {\n  return guests > 4 ? 4 : guests;\n}\n',
      'rooms.go':
        'package rooms\n\n// int beds(int guests);\nimport "C"\n\nfunc Beds(guests int) int { return int(C.beds(C.int(guests))) }\n',
      'rooms_test.go': testFile(`func TestBeds(t *testing.T) { ${expects('Beds(9)', 4)}; ${expects('Beds(1)', 1)} }`),
    };
    await check(undefined, { '> → >=': 'survived', '> → <=': 'killed' }, { files, args: ['beds.c'] });
  });
});

describe("unittest's files", () => {
  needsJail();

  itInFull('are found where their names end in _tests', async () => {
    const project = new Project(undefined, {
      'setup.cfg': '',
      'shop/__init__.py': '',
      'shop/half.py': 'def half(n):\n    return n / 2\n',
      'shop/tests/__init__.py': '',
      'shop/tests/half_tests.py':
        'import unittest\nfrom shop.half import half\n\nclass Half(unittest.TestCase):\n    def test_half(self):\n        self.assertEqual(half(4), 2)\n',
    });
    makeVenv(project);
    await check(project, { '/ → *': 'killed' }, { args: ['shop/half.py'], env: { VIRTUAL_ENV: '' } });
  });
});

describe('a slow path', () => {
  needsJail();
  needsPytest();
  const env = { VIRTUAL_ENV: venv };

  it("is not needed to rename a temporary file into pytest's folder", async () => {
    const files = {
      'store.py':
        'import os, tempfile\n\ndef put(path, n):\n    handle, name = tempfile.mkstemp()\n    os.write(handle, b"x" * n)\n    os.rename(name, path)\n',
      'test_store.py':
        'from store import put\n\ndef test_put(tmp_path):\n    put(tmp_path / "a", 2)\n    assert (tmp_path / "a").read_text() == "xx"\n',
    };
    assert.deepEqual((await check(undefined, { 'os.rename(name, path) → pass': 'killed' }, { files, env })).notes, []);
  });

  it('is announced with its cause and its time, and doctor says the same', async () => {
    const project = new Project(undefined, {
      'half.py': 'def half(n):\n    return n / 2\n',
      'test_half.py':
        'import sys\nfrom half import half\n\ndef test_runs():\n    half(1)\n\ndef test_half():\n    if "corral_pytest" in sys.modules:\n        raise OSError("no room")\n    assert half(4) == 2\n',
    });
    const { stdout, stderr } = await project.corral(['audit', '--json', '--no-prove'], { env });
    assert.match(
      stderr,
      /test_half passes only outside Corral's runner \(OSError: no room\)\. So the whole command runs for up to \d+ faults, at [\d.]+ s a run/,
    );
    assert.deepEqual(codesOf(JSON.parse(stdout).notes), ['stepped-down']);
    const { checks } = JSON.parse((await project.corral(['doctor', '--json'], { env })).stdout);
    assert.deepEqual([checks.at(-1).state, checks.at(-1).message], ['warning', JSON.parse(stdout).notes[0].message]);
  });
});
