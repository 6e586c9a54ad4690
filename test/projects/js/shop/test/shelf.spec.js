const { isLow } = require('../src/stock');
const { same } = require('./helper');

it('warns of few', () => same(isLow(4), true));
it('is content with five', () => same(isLow(5), false));
