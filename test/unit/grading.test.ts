import assert from 'node:assert/strict';
import {
  asSoFar,
  countCauses,
  decidedIn,
  isKnownSoFar,
  isOutOfTime,
  OUT_OF_TIME,
  outOfTime,
  withoutOldKills,
  grade,
  gradeShard,
  hasNoChange,
  isMissed,
  isPseudoTested,
  isSuspect,
  isUnexercisedProperty,
  percent,
  protectionOf,
} from '../../server/src/verdict/grading.ts';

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
  it('says why', () => {
    const messageOf = (some) => grade(some, 0.8, []).reasons[0].message;
    assert.equal(messageOf(results({ assertion: 1, survived: 1 })), 'The kill rate, 50%, is under the bar of 80%.');
    assert.equal(messageOf(results({ assertion: 2, unmeasured: 1 })), '1 of 3 mutants could not be measured.');
    assert.match(messageOf([{ outcome: 'killed' }, { outcome: 'unmeasured', reason: 'no disk' }]), /measured: no disk$/);
  });

  const objections = [{ code: 'pins-changed', message: '' }];
  it('lets an objection outweigh a perfect rate', () =>
    assert.deepEqual(grade(results({ assertion: 1 }), 0.8, [], objections), {
      status: 'needs-review',
      killRate: 1,
      reasons: objections,
    }));

  it('passes a change with nothing to grade, unless there is an objection', () => {
    assert.deepEqual([grade([], 0.8, [], [], true), grade([], 0.8, []), { reasons: [] }].map(hasNoChange), [true, false, false]);
    assert.deepEqual(grade([], 0.8, [], objections, true), { status: 'needs-review', killRate: null, reasons: objections });
    assert.equal(grade(results({ assertion: 1 }), 0.8, [], [], true).status, 'certified');
  });

  it('never certifies a shard', () => {
    const shard = { index: 1, count: 2 };
    const { status, killRate, reasons } = gradeShard(results({ assertion: 1 }), shard, [], objections);
    assert.deepEqual([status, killRate, reasons.map(({ code }) => code)], ['needs-review', 1, ['one-shard', 'pins-changed']]);
    assert.match(reasons[0].message, /shard 1 of 2/);
    assert.equal(gradeShard([], shard, objections, []).status, 'inconclusive');
  });

  it('counts misses, and kills by cause', () => {
    const some = results({ assertion: 2, timeout: 1, survived: 1, uncovered: 1, invalid: 1 });
    assert.deepEqual([some.filter(isMissed).length, countCauses(some)], [2, { assertion: 2, crash: 0, timeout: 1, unknown: 0 }]);
  });

  it('calls a function pseudo-tested only if all its fakes that count survive', () => {
    const withFakes = (...outcomes) =>
      isPseudoTested([{ origin: 'operator', outcome: 'killed' }, ...outcomes.map((outcome) => ({ origin: 'fake', outcome }))]);
    assert.deepEqual(
      [withFakes('survived', 'invalid', 'ignored'), withFakes('survived', 'killed'), withFakes('uncovered'), withFakes()],
      [true, false, false, false],
    );
  });

  for (const [kind, strength, passesWithFakes, ...expected] of [
    ['example', 'discriminating', false, false, false],
    ['example', 'discriminating', true, true, false],
    ['example', 'tautological-or-weak', false, true, false],
    ['example', 'unexercised', false, true, false],
    ['property', 'unexercised', false, true, true],
    ['property', 'not-measured', false, false, false],
  ]) {
    it(`judges a ${strength} ${kind}${passesWithFakes ? ' that passes with fakes' : ''}`, () =>
      assert.deepEqual(
        [isSuspect, isUnexercisedProperty].map((judge) => judge({ kind, strength, passesWithFakes })),
        expected,
      ));
  }

  it('is weak where a property is unexercised', () =>
    assert.equal(protectionOf({ results: results({ assertion: 1 }), uncoveredLines: 0, unexercisedProperties: 1 }), 'weak'));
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

describe('a partial audit', () => {
  const killed = { outcome: 'killed' };
  const untried = { outcome: 'unmeasured', reason: `${OUT_OF_TIME} before its turn` };
  const provisional = { outcome: 'unmeasured', reason: 'stopped', provisional: 'survived' };

  it('reads a provisional miss as a miss', () =>
    assert.deepEqual([provisional, untried].map(asSoFar), [{ ...provisional, outcome: 'survived', reason: undefined }, untried]));

  it('tells what is known, what is decided, and what the budget left out', () => {
    const all = [killed, untried, provisional, { outcome: 'unmeasured' }, { outcome: 'ignored', reason: OUT_OF_TIME }];
    assert.deepEqual(all.map(isKnownSoFar), [true, false, true, false, true]);
    assert.deepEqual(all.map(isOutOfTime), [false, true, false, false, false]);
    assert.equal(decidedIn(all), 2);
  });

  it('says how far it got, and where it was cut off', () =>
    assert.deepEqual(
      [outOfTime(90, 100), outOfTime(89, 100, 'Running the tests')],
      [
        { code: 'out-of-time', message: 'The time budget ran out, with 90 of 100 faults decided.' },
        {
          code: 'too-many-unmeasured',
          message: 'The time budget ran out, with 89 of 100 faults decided. It stopped this step: Running the tests.',
        },
      ],
    ));
});

describe('the verdict on a change', () => {
  it('leaves out the old faults that are still caught, and the files that were there only for those', () => {
    const kept = [
      { file: 'changed.js', outcome: 'killed' },
      { file: 'weakened.js', outcome: 'survived', outsideChange: true },
    ];
    const files = [
      { path: 'changed.js', lines: [[1, 2]] },
      { path: 'weakened.js', lines: [] },
      { path: 'comment.js', lines: [[3, 3]] },
      { path: 'deletion.js', lines: [] },
      { path: 'whole.js' },
    ];
    const old = ['changed.js', 'weakened.js', 'comment.js', 'whole.js', 'old.js'].map((file) => ({
      file,
      outcome: 'killed',
      outsideChange: true,
    }));
    const verdict = { status: 'certified', mutants: [...kept, ...old], files: [...files, { path: 'old.js', lines: [] }] };
    assert.deepEqual(withoutOldKills(verdict), { status: 'certified', mutants: kept, files });
  });
});
