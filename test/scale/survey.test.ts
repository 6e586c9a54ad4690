// `corral survey`, on a project that is small enough to be tried whole.
import assert from 'node:assert/strict';
import { surveySchema } from '../../server/src/verdict/survey.ts';
import { needsJail } from '../support/needs.ts';
import { Shop } from '../support/shop.ts';

const UNTESTED = 'exports.fee = function fee(days) {\n  if (days > 30) return 2 * days;\n  return days + 1;\n};\n';
const MARKUP = 'src/late/<img src=x>.js';

async function surveyOf(shop, ...args) {
  const { exitCode, stdout, stderr } = await shop.corral(['survey', '--json', ...args]);
  assert.equal(exitCode, 0, stderr);
  return surveySchema.parse(JSON.parse(stdout));
}

describe('corral survey', () => {
  needsJail();

  it('gives the rate of a full audit when it has the time, ranks by need, keeps a trend, and signs nothing', async () => {
    const shop = new Shop({ [MARKUP]: UNTESTED, 'src/late/busy.js': UNTESTED });
    shop.edit('src/late/busy.js', '30', '31').commit();
    const first = await surveyOf(shop);
    assert.equal(JSON.parse((await shop.corral(['log', '--json'])).stdout).total, 0);
    const { killRate, gaps } = await shop.audit([], { cache: true });
    for (const rate of ['killRate', 'low', 'high']) assert.equal(first.estimate[rate].toFixed(6), killRate.toFixed(6));
    assert.deepEqual(first.gaps.map(({ file }) => file).sort(), gaps.map(({ file }) => file).sort());
    assert.deepEqual(
      first.files.slice(0, 2).map((each) => [each.file, each.killRate, each.commits]),
      [
        ['src/late/busy.js', 0, 2],
        [MARKUP, 0, 1],
      ],
    );
    assert.equal(first.folders.find(({ folder }) => folder === 'src/late').high, 0);

    const again = await shop.corral(['survey', '--json'], { env: { NODE_DEBUG: 'corral' } });
    assert.doesNotMatch(again.stderr, /: search at/, 'it goes on from the last');
    assert.deepEqual([JSON.parse(again.stdout).estimate, JSON.parse(again.stdout).trend.length], [first.estimate, 1]);

    shop.write({
      'test/late.spec.js': "it('charges', () => require('./helper').same(require('../src/late/busy').fee(40), 80));\n",
    });
    const { stdout: page } = await shop.corral(['survey', '--format', 'html']);
    assert.equal(page.match(/<circle/g).length, 2);
    assert.match(page, /Where to start[^]*&#60;img src=x&#62;/);
    assert.doesNotMatch(page, /<img|<script|https?:/);
  });

  it('names the failing test, and gives no rate', async () => {
    const { estimate, refusals } = await surveyOf(new Shop().edit('src/stock.js', '5', '2'));
    assert.deepEqual([estimate.killRate, refusals[0].code], [null, 'failing-tests']);
  });
});
