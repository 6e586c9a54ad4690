// A survey's sample and its statistics, on made-up projects whose true rate is known.
import assert from 'node:assert/strict';
import { inSampleOrder } from '../../server/src/mutation/sampling.ts';
import { Budget } from '../../server/src/trial/budget.ts';
import { drawOf, estimateOf, needOf, sampleSizeOf } from '../../server/src/verdict/estimate.ts';

const times = (count, draw) => new Array(count).fill(draw);
const file = (mutants, uncovered, draws, isJudged = true) => ({ mutants, uncovered, draws, isJudged });
const sizeInOneFile = (draws) => sampleSizeOf(draws.map((draw) => ({ file: 'a', population: 500, draw })));

/** Many small files that are well tested, and a few large ones that are not. */
const SIZES = [...times(30, 10), 150, 250, 300];
const MUTANTS = SIZES.flatMap((size, index) =>
  times(size).map((_, at) => ({
    id: `${index}.${at}`,
    file: `f${index}`,
    draw: at < size * (size > 10 ? 0.4 : 0.9) ? 'caught' : 'missed',
  })),
);
const TRUE_RATE = MUTANTS.filter(({ draw }) => draw === 'caught').length / MUTANTS.length;
const estimateFrom = (sample) =>
  estimateOf(
    SIZES.map((size, index) =>
      file(
        size,
        0,
        sample.filter((each) => each.file === `f${index}`).map(({ draw }) => draw),
      ),
    ),
  );
const SEEDS = times(200).map((_, seed) => inSampleOrder(MUTANTS, seed));

describe("a survey's estimate", () => {
  it('gives every file a turn before any gets a second', () => {
    assert.equal(new Set(SEEDS[0].slice(0, SIZES.length).map((each) => each.file)).size, SIZES.length);
    assert.notDeepEqual(SEEDS[0], SEEDS[1]);
  });

  for (const size of [40, 100, 400]) {
    it(`is unbiased, and its range holds the truth, when it stops after ${size}`, () => {
      const estimates = SEEDS.map((order) => estimateFrom(order.slice(0, size)));
      const mean = estimates.reduce((sum, { killRate }) => sum + killRate, 0) / estimates.length;
      assert.ok(Math.abs(mean - TRUE_RATE) < 0.025, `${mean} against ${TRUE_RATE}`);
      assert.ok(estimates.filter(({ low, high }) => low <= TRUE_RATE && TRUE_RATE <= high).length >= 0.93 * estimates.length);
    });
  }

  it('sorts each outcome', () => {
    const outcomes = ['killed', 'survived', 'uncovered', 'unmeasured', 'ignored', 'invalid'].map((outcome) => ({ outcome }));
    assert.deepEqual([undefined, ...outcomes].map(drawOf), [
      'unknown',
      'caught',
      'missed',
      'missed',
      'unknown',
      'uncounted',
      'uncounted',
    ]);
  });

  it("gives Wilson's interval for a sample of a large file", () => {
    const { low, high } = estimateOf([file(1e9, 0, [...times(8, 'caught'), ...times(2, 'missed')])]);
    assert.deepEqual([low.toFixed(3), high.toFixed(3)], ['0.490', '0.943']);
  });

  it("expects a file's misses from its own sample and the project's rate", () => {
    const own = file(12, 2, ['caught', 'missed', 'missed', 'missed']);
    // Five are known. The other six are missed three times in four, and six commits count threefold.
    assert.equal(needOf(own, 6, [own]), (5 + 6 * 0.75) * 3);
  });

  it('is exact once all have been tried', () => {
    const { killRate, low, high } = estimateFrom(MUTANTS);
    assert.deepEqual(
      [killRate, low, high].map((rate) => rate.toFixed(9)),
      times(3, TRUE_RATE.toFixed(9)),
    );
  });

  it('leaves out the quick kills that came after the survivors had run out of time', () => {
    const finished = times(25).flatMap(() => ['caught', 'missed']);
    assert.equal(sizeInOneFile([...finished, ...times(100).flatMap(() => ['unknown', 'caught'])]), 50);
    assert.equal(sizeInOneFile([...finished, 'unknown', ...finished]), 101);
    assert.equal(sizeInOneFile(times(9, 'unknown')), 0);
  });

  it('goes on past unknown draws from small files, but not past those from large ones', () => {
    const turns = (known, unknown) =>
      times(40).flatMap((_, n) => [
        { file: `known${n}`, population: known, draw: 'caught' },
        { file: `unknown${n}`, population: unknown, draw: 'unknown' },
      ]);
    assert.equal(sampleSizeOf(turns(50, 1)), 79);
    assert.equal(sampleSizeOf(turns(1, 50)), 1);
  });

  it('weighs the later draws of a file against its earlier ones', () => {
    const rounds = (...draws) =>
      draws.flatMap((draw) => [30, 60].map((population) => ({ file: `${population}`, population, draw })));
    assert.equal(sampleSizeOf(rounds('caught', 'missed', 'unknown', 'unknown')), 4);
    assert.equal(sampleSizeOf(rounds('unknown', 'caught', 'missed', 'caught')), 8);
    assert.equal(sampleSizeOf(rounds('unknown', 'caught')), 0);
  });

  it('counts code that no test runs exactly, and ignored faults not at all', () => {
    assert.deepEqual(estimateOf([file(10, 10, [])]), { killRate: 0, low: 0, high: 0, mutants: 10, tried: 10, uncovered: 10 });
    assert.equal(estimateOf([file(8, 2, [...times(2, 'caught'), ...times(4, 'uncounted')])]).killRate, 0.5);
  });

  it('claims nothing of a file that was not tried, or whose tests could not be run', () => {
    assert.equal(estimateOf([file(10, 2, [])]).killRate, null);
    const { killRate, low, high } = estimateOf([file(2, 0, ['caught', 'missed']), file(2, 0, [], false)]);
    assert.deepEqual([killRate, low, high], [0.5, 0.25, 0.75]);
  });

  it('ranks by what is missed, and by how often it changes', () => {
    const project = [file(50, 0, times(5, 'missed')), file(50, 0, times(5, 'caught'))];
    const [weak, strong] = project;
    assert.ok(needOf(weak, 9, project) > needOf(weak, 1, project) && needOf(weak, 1, project) > needOf(strong, 1, project));
  });
});

describe('a budget', () => {
  it('takes one mutant of each line first, in a wave of its own', () => {
    const mutants = [1, 1, 2, 2].map((line, id) => ({ id, file: 'a', location: { start: { line } } }));
    const wavesUnder = (budget) =>
      [
        ...budget.wavesOf(
          budget.inOrder(mutants, (each) => each),
          2,
        ),
      ].map((wave) => wave.map(({ id }) => id));
    assert.deepEqual(wavesUnder(new Budget(600)), [
      [0, 2],
      [1, 3],
    ]);
    assert.deepEqual(wavesUnder(new Budget()), [[0, 1, 2, 3]]);
  });
});
