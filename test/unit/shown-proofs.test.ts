import assert from 'node:assert/strict';
import { withItsImports } from '../../server/src/report/proofs.ts';

describe('a proof that is shown to be copied', () => {
  it("has Go's imports as statements", () => {
    const proof = { imports: ['package a', '"testing"'], source: 'func TestA(t *testing.T) {}' };
    assert.equal(withItsImports(proof), 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}');
  });

  it("has another language's imports as they are", () => {
    assert.equal(withItsImports({ imports: ['import a'], source: 'def test_a(): pass' }), 'import a\ndef test_a(): pass');
  });
});
