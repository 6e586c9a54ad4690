const { discount, tax } = require('../src/price');
const { same } = require('./helper');

it('takes off a rebate', () => same(discount(200) < 200, true));
it('leaves a small total', () => same(discount(100), 100));
it('taxes', () => same(tax(3) >= 3, true));
