import assert from 'node:assert/strict';
import { grade, percent, protectionOf } from '../../server/src/verdict/grading.ts';

const CAUSES = ['assertion', 'crash', 'timeout', 'unknown'];
const results = (counts) =>
  Object.entries(counts).flatMap(([name, n]) =>
    Array(n).fill(CAUSES.includes(name) ? { outcome: 'killed', cause: name } : { outcome: name }),
  );

describe('grading', () => {
  for (const [counts, status, killRate, ...codes] of [
    [{ assertion: 8, survived: 1, uncovered: 1 }, 'certified', 0.8],
    [{ assertion: 3, uncovered: 1, invalid: 9, ignored: 9 }, 'needs-review', 0.75, 'under-the-bar'],
    [{ crash: 4, timeout: 1 }, 'needs-review', 1, 'only-accidents'],
    [{ crash: 4, unknown: 1 }, 'certified', 1],
    [{ survived: 1 }, 'needs-review', 0, 'under-the-bar'],
    [{ assertion: 9, unmeasured: 1 }, 'certified', 1],
    [{ assertion: 8, unmeasured: 1 }, 'inconclusive', null, 'too-many-unmeasured'],
    [{ invalid: 2 }, 'inconclusive', null, 'nothing-planted'],
  ]) {
    it(`${JSON.stringify(counts)} is ${status}`, () => {
      const graded = grade(results(counts), 0.8, []);
      assert.deepEqual([graded.status, graded.killRate, ...graded.reasons.map(({ code }) => code)], [status, killRate, ...codes]);
    });
  }

  it('lets a refusal outweigh any rate', () =>
    assert.equal(grade(results({ assertion: 5 }), 0.8, [{ code: 'x', message: '' }]).status, 'inconclusive'));
  it('never rounds a rate up to the bar', () =>
    assert.deepEqual([percent(0.79999), percent(0.8), percent(0.57)], ['79.9%', '80%', '57%']));

  for (const [counts, uncoveredLines, protection] of [
    [{ assertion: 2 }, 0, 'protective-within-measured-scope'],
    [{ assertion: 2, survived: 1 }, undefined, 'weak'],
    [{ assertion: 2 }, 1, 'weak'],
    [{ assertion: 2 }, undefined, 'inconclusive'],
    [{ assertion: 2, unmeasured: 1 }, 0, 'inconclusive'],
    [{}, 0, 'inconclusive'],
  ]) {
    it(`${JSON.stringify(counts)} with ${uncoveredLines} lines uncovered is ${protection}`, () =>
      assert.equal(protectionOf({ results: results(counts), uncoveredLines }), protection));
  }
});
