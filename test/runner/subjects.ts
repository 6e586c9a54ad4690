// One tiny project in each framework. Each has the tests "doubles", "adds", "counts" and "saves", in that order.
// `save` leaves a file, and fails if that is already there.
const JS_LIBRARY = `const fs = require('node:fs');
exports.double = (n) => n * 2;
exports.add = (a, b) => a + b;
exports.count = (n) => { let turns = 0; while (n > 0) { n -= 1; turns++; } return turns; };
exports.save = () => { fs.mkdirSync('saved'); return true; };
`;
const JS_TESTS = `it('doubles', () => assert.equal(lib.double(3), 6));
it('adds', () => assert.equal(lib.add(3, 1), 4));
it('counts', () => assert.equal(lib.count(3), 3));
it('saves', () => assert.ok(lib.save()));
`;
const COMMON_JS = "const assert = require('node:assert');\nconst lib = require('./lib.js');\n";
const javascript = (test, head, lib = JS_LIBRARY) => ({
  'package.json': JSON.stringify({ scripts: { test } }),
  'lib.js': lib,
  'lib.test.js': head + JS_TESTS,
});

const PYTHON = {
  'lib.py': `import os
def double(n): return n * 2
def add(a, b): return a + b
def count(n):
    turns = 0
    while n > 0:
        n -= 1
        turns = turns + 1
    return turns
def save():
    os.mkdir("saved")
    return True
`,
  'test_lib.py': `import unittest, lib
class Lib(unittest.TestCase):
    def test_1_doubles(self): self.assertEqual(lib.double(3), 6)
    def test_2_adds(self): self.assertEqual(lib.add(3, 1), 4)
    def test_3_counts(self): self.assertEqual(lib.count(3), 3)
    def test_4_saves(self): self.assertTrue(lib.save())
`,
};

const RUBY = `def double(n) = n * 2
def add(a, b) = a + b
def count(n)
  turns = 0
  while n > 0
    n -= 1
    turns = turns.succ
  end
  turns
end
def save = Dir.mkdir("saved").zero?
`;
const RUBY_CHECKS = { doubles: 'Lib.double(3) == 6', adds: 'Lib.add(3, 1) == 4', counts: 'Lib.count(3) == 3', saves: 'Lib.save' };
const ruby = (write) => Object.entries(RUBY_CHECKS).map(write).join('\n');
const RUBY_LIBRARY = { 'lib/lib.rb': `module Lib\nextend self\n${RUBY}end\n` };

const COMPILED_CHECKS = { doubles: 'twice(3) == 6', adds: 'add(3, 1) == 4', counts: 'count(3) == 3', saves: 'save()' };
const compiled = (write) => Object.entries(COMPILED_CHECKS).map(write).join('\n');

export const SUBJECTS = {
  mocha: { state: 'shared', files: javascript('mocha lib.test.js', COMMON_JS) },
  jest: { state: 'shared', files: javascript('jest', COMMON_JS) },
  vitest: {
    state: 'shared',
    files: javascript(
      'vitest',
      "import assert from 'node:assert';\nimport { it } from 'vitest';\nimport * as lib from './lib.js';\n",
      JS_LIBRARY.replace("const fs = require('node:fs')", "import fs from 'node:fs'").replaceAll('exports.', 'export const '),
    ),
  },
  'node:test': { state: 'shared', files: javascript('node --test', `${COMMON_JS}const { it } = require('node:test');\n`) },
  tape: {
    state: 'new',
    files: javascript('tape lib.test.js', `${COMMON_JS}const it = (name, body) => require('tape')(name, async () => body());\n`),
  },
  ava: {
    state: 'new',
    files: javascript('ava', `${COMMON_JS}const it = (name, body) => require('ava').serial(name, (t) => t.notThrows(body));\n`),
  },
  pytest: { state: 'forked', needs: 'python', files: PYTHON },
  unittest: { state: 'forked', needs: 'python', files: PYTHON, command: 'python -m unittest' },
  django: {
    state: 'forked',
    needs: 'python',
    command: 'python manage.py test',
    files: {
      ...PYTHON,
      'manage.py':
        'import sys\nfrom django.conf import settings\nfrom django.core import management\nsettings.configure()\nmanagement.execute_from_command_line(sys.argv)\n',
    },
  },
  minitest: {
    state: 'forked',
    needs: 'ruby',
    files: {
      ...RUBY_LIBRARY,
      'test/lib_test.rb': `require "minitest/autorun"\nrequire "lib"\nclass LibTest < Minitest::Test\ni_suck_and_my_tests_are_order_dependent!\n${ruby(([name, check], index) => `def test_${index}_${name} = assert(${check})`)}\nend\n`,
    },
  },
  'test-unit': {
    state: 'forked',
    needs: 'ruby',
    files: {
      ...RUBY_LIBRARY,
      'test/lib_test.rb': `require "test/unit"\nrequire "lib"\nclass LibTest < Test::Unit::TestCase\n${ruby(([name, check], index) => `def test_${index}_${name} = assert(${check})`)}\nend\n`,
    },
  },
  rspec: {
    state: 'forked',
    needs: 'ruby',
    files: {
      ...RUBY_LIBRARY,
      'spec/lib_spec.rb': `require "lib"\nRSpec.describe Lib do\n${ruby(([name, check]) => `it("${name}") { expect(${check}).to be true }`)}\nend\n`,
    },
  },
  'go test': {
    state: 'new',
    needs: 'go',
    files: {
      'go.mod': 'module example.test/lib\n\ngo 1.21\n',
      'lib.go': `package lib
import "os"
func twice(n int) int { return n * 2 }
func add(a, b int) int { return a + b }
func count(n int) int { turns := 0; for n > 0 { n -= 1; turns++ }; return turns }
func save() bool { return os.Mkdir("saved", 0o755) == nil }
`,
      'lib_test.go': `package lib\nimport "testing"\n${compiled(([name, check]) => `func Test_${name}(t *testing.T) { if !(${check}) { t.Fail() } }`)}\n`,
    },
  },
  CTest: {
    state: 'new',
    needs: 'c',
    files: {
      'lib.c': `#include <sys/stat.h>
int twice(int n) { return n * 2; }
int add(int a, int b) { return a + b; }
int count(long n) { int turns = 0; while (n > 0) { n -= 1; turns++; } return turns; }
int save(void) { return !mkdir("../saved", 0755); }
`,
      'test.c': `#include <string.h>\nint twice(int), add(int, int), count(long), save(void);\nint main(int argc, char **argv) {\n${compiled(([name, check]) => `if (!strcmp(argv[1], "${name}")) return !(${check});`)}\n}\n`,
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)\nproject(lib C)\nenable_testing()\nadd_executable(run test.c lib.c)\n${compiled(([name]) => `add_test(${name} run ${name})`)}\n`,
    },
  },
};
