import assert from 'node:assert/strict';
import { needsC } from '../support/c.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { Project } from '../support/project.ts';
import { proveAndApply } from '../support/proofs.ts';
import { needsRuby } from '../support/ruby.ts';

describe('proofs for Ruby', () => {
  needsJail();
  needsRuby();

  itInFull('are minitest methods in a minitest suite', async () => {
    const project = new Project('ruby/minitest');
    await proveAndApply(project, ['>= → >', 'return 0 unless total > 100 →']);
    assert.match(project.read('test/shop_test.rb'), /assert_raises\(ArgumentError\)/);
  });

  it('are examples in an RSpec suite', async () => {
    const project = new Project('ruby/rspec');
    await proveAndApply(project, ['>= → >']);
    assert.match(project.read('spec/grade_spec.rb'), /expect\(Grade\.letter\(50\)\)\.to eq\("pass"\)/);
  });
});

describe('proofs for C', () => {
  needsJail();
  needsC();

  it('use assert where the tests do, and never rest on undefined behaviour', async () => {
    const project = new Project('c/make');
    const verdict = await proveAndApply(project, ['if (value < 0) return 0; →', '"small" → ""']);
    assert.match(project.read('test_ring.c'), /assert\(ring_clamp\(-\d+, -?\d+\) == 0\);/);
    const overflowing = verdict.mutants.filter(({ function: name, outcome }) => name === 'ring_twice' && outcome === 'uncovered');
    assert.ok(overflowing.length > 0);
    assert.deepEqual(
      overflowing.filter(({ proof }) => proof),
      [],
    );
  });

  itInFull('pass a struct by its pointer', async () => {
    const project = new Project(undefined, {
      'parcel.h': 'struct parcel { int grams; int is_fragile; };\nint postage(const struct parcel *parcel);\n',
      'parcel.c': '#include "parcel.h"\n\nint postage(const struct parcel *parcel) {\n  return parcel->grams > 500 ? 9 : 4;\n}\n',
      'test_parcel.c':
        '#include <assert.h>\n#include "parcel.h"\n\nint main(void) {\n  struct parcel letter = {20, 0};\n  assert(postage(&letter) == 4);\n  return 0;\n}\n',
      Makefile: 'test: parcel.c test_parcel.c\n\t$(CC) -o test_parcel parcel.c test_parcel.c\n\t./test_parcel\n',
    });
    await proveAndApply(project, ['> → >=']);
    assert.match(
      project.read('test_parcel.c'),
      /assert\(postage\(&\(struct parcel\)\{\.grams = 500, \.is_fragile = \d+\}\) == 4\);/,
    );
  });

  itInFull("use the test file's own macro", async () => {
    const project = new Project('c/cmake');
    await proveAndApply(project, ['< → <=']);
    assert.match(project.read('tests/strict.c'), /CHECK\(sign\(0\) == 0\);/);
  });
});
