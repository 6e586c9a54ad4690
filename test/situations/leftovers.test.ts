// What one run or one test leaves for the next. Each expected value is the plain command's.
import assert from 'node:assert/strict';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { itInFull, FULL, needsJail } from '../support/needs.ts';
import { assertOutcomes, check, processesMatching, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';

const expect = (expected, files, options) => check(undefined, expected, { files, cold: false, ...options });
const mocha = (source, test, script = 'mocha') => ({
  'package.json': JSON.stringify({ scripts: { test: script } }),
  'index.js': source,
  'test/index.js': `const assert = require('node:assert');\nconst lib = require('..');\n${test}\n`,
});

describe('what a run leaves behind', () => {
  needsJail();

  describe('under mocha', () => {
    it('a folder that the code makes once', () =>
      expect(
        { "fs.mkdirSync('out', { recursive: true }); →": 'killed', '> → >=': 'survived' },
        mocha(
          `const fs = require('node:fs');
          exports.prepare = (size) => {
            fs.mkdirSync('out', { recursive: true });
            return size > 1;
          };`,
          "it('prepares', () => assert.ok(lib.prepare(5) && require('node:fs').existsSync('out')));",
        ),
      ));

    it("a compiler's cache, which a late import fills, costs no new jail", async () => {
      const files = {
        'package.json': '{ "type": "module", "scripts": { "test": "mocha --import=tsx test/*.ts" } }',
        'index.ts': "export const weigh = async (): Promise<number> => (await import('./unit.ts')).GRAMS * 2;\n",
        'unit.ts': 'export const GRAMS: number = 1000;\n',
        'test/index.ts': [
          "import assert from 'node:assert';",
          "import { weigh } from '../index.ts';",
          "it('weighs', async () => assert.equal(await weigh(), 2000));\n",
        ].join('\n'),
      };
      assert.deepEqual((await expect({ '* → /': 'killed', '1000 → 1001': 'killed' }, files)).notes, []);
    });

    it('the state of a module that a setup file holds', () =>
      expect(
        { 'ready = true; →': 'killed' },
        {
          'package.json': '{ "scripts": { "test": "mocha --require ./test/support/hold.js" } }',
          'index.js': 'let ready = false;\nexports.start = () => {\n  ready = true;\n};\nexports.isReady = () => ready;\n',
          'test/index.js': "it('starts', () => {\n  held.start();\n  require('node:assert').ok(held.isReady());\n});\n",
          'test/support/hold.js': "globalThis.held = require('../..');\n",
        },
      ));

    it('a change to the environment, made through a member', () =>
      expect(
        { 'this.vars[name] = value; →': 'killed' },
        mocha(
          `exports.Settings = class {
            constructor(vars) { this.vars = vars; }
            set(name, value) { this.vars[name] = value; }
          };`,
          "it('sets', () => {\n  new lib.Settings(process.env).set('UNIT', 'kg');\n  assert.equal(process.env.UNIT, 'kg');\n});",
        ),
      ));

    const TICKER = `exports.tick = (value) => {
      const timer = setInterval(Date.now, 1000);
      clearInterval(timer);
      return value;
    };`;
    for (const [script, outcome] of Object.entries({ mocha: 'killed by timeout', 'mocha --exit': 'survived' }))
      itInFull(`a timer that keeps the process alive, with ${script}`, () =>
        expect({ 'clearInterval(timer); →': outcome }, mocha(TICKER, "it('ticks', () => assert.ok(lib.tick(1)));", script)),
      );
  });

  describe('in Python', () => {
    needsPytest();
    const python = (expected, source, tests) => expect(expected, { 'lib.py': source, ...tests }, withPytest);

    it('a folder that the code makes once', () =>
      python(
        { 'os.makedirs("out", exist_ok=True) → pass': 'killed' },
        'import os\n\ndef prepare():\n    os.makedirs("out", exist_ok=True)\n    return 1\n',
        { 'test_lib.py': 'import os, lib\n\ndef test_prepare():\n    assert lib.prepare() == 1 and os.path.isdir("out")\n' },
      ));

    it('state that fails a test in another file, which never reaches the mutant', () =>
      python(
        { 'del os.environ["UNIT"] → pass': 'killed' },
        'import os\n\ndef weigh():\n    os.environ["UNIT"] = "kg"\n    del os.environ["UNIT"]\n    return 1\n',
        {
          'test_a.py': 'import lib\n\ndef test_weigh():\n    assert lib.weigh() == 1\n',
          'test_b.py': 'import os\n\ndef test_clean():\n    assert "UNIT" not in os.environ\n',
        },
      ));

    it('a test that fails only by itself, where it has to fill a cache', () =>
      python(
        { 'load_first → False': 'survived' },
        [
          'names = []\n',
          'def load():\n    names.append("kg")\n',
          'def first(load_first):\n    if load_first:\n        ensure()\n    return names[0]\n',
          'def ensure():\n    if not names:\n        load()\n',
        ].join('\n'),
        {
          'test_lib.py':
            'import lib\n\ndef test_load():\n    lib.load()\n\ndef test_first():\n    assert lib.first(True) == "kg"\n',
        },
      ));

    // It waits out several deadlines.
    if (FULL)
      it('a thread that keeps the process alive', () =>
        python(
          { 'stop.set() → pass': 'killed by timeout' },
          'from threading import Event, Thread\n\ndef work():\n    stop = Event()\n    Thread(target=stop.wait).start()\n    stop.set()\n    return 1\n',
          { 'test_lib.py': 'import lib\n\ndef test_work():\n    assert lib.work() == 1\n' },
        ));
  });

  describe('in Go', () => {
    needsGo();

    it('state that fails a test in another file, which never reaches the mutant', () =>
      expect(
        { 'Open-- →': 'killed' },
        {
          'go.mod': 'module example.test/lib\n\ngo 1.21\n',
          'lib.go':
            'package lib\n\nvar Open int\n\nfunc Use() bool {\n\tOpen++\n\tused := Open > 0\n\tOpen--\n\treturn used\n}\n',
          'a_test.go':
            'package lib\n\nimport "testing"\n\nfunc TestUse(t *testing.T) {\n\tif !Use() {\n\t\tt.Error("unused")\n\t}\n}\n',
          'b_test.go':
            'package lib\n\nimport "testing"\n\nfunc TestClosed(t *testing.T) {\n\tif Open != 0 {\n\t\tt.Error("open")\n\t}\n}\n',
        },
      ));
  });

  describe('in C', () => {
    needsC();
    const TWICE = 'int twice(int n) { return n * 2; }\n';

    it('a table that the build generates with the audited code', () =>
      expect(
        { '+ → -': 'killed', '* → /': 'killed' },
        {
          'lib.c': `${TWICE}int next(int n) { return n + 1; }\n`,
          'tools/table.c': '#include <stdio.h>\nint next(int);\nint main(void) { printf("#define NEXT %d\\n", next(4)); }\n',
          'test.c':
            '#include <assert.h>\n#include "table.h"\nint twice(int);\nint main(void) { assert(NEXT == 5 && twice(3) == 6); }\n',
          Makefile: [
            'test: run\n\t./run',
            'run: test.c lib.c table.h\n\t$(CC) -o run test.c lib.c',
            'table.h: tools/table.c lib.c\n\t$(CC) -o table tools/table.c lib.c && ./table > table.h\n',
          ].join('\n'),
        },
        { args: ['lib.c'] },
      ));

    it('a daemon that holds the output open', async () => {
      const files = {
        'lib.c': TWICE,
        'test.c': '#include <assert.h>\nint twice(int);\nint main(void) { assert(twice(3) == 6); }\n',
        Makefile: 'test: run\n\tsetsid sleep 86396 &\n\t./run\nrun: test.c lib.c\n\t$(CC) -o run test.c lib.c\n',
      };
      assertOutcomes(await new Project(undefined, files).audit(['lib.c']), { '* → /': 'killed by assertion' });
      assert.deepEqual(processesMatching('86396'), []);
    });
  });
});
