// A repository with one commit, and a change to it that its test does not guard well.
import { Shop } from './shop.ts';

const HEAD = "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst fees = require('./fees');\n";
const OLD_CODE = 'exports.points = function points(total) {\n  return total > 10 ? total * 2 : 0;\n};\n';
const OLD_TEST = "test('doubles', () => assert.equal(fees.points(30), 60));\n";

export const CHANGE = {
  'fees.js': `${OLD_CODE}\nexports.shipping = function shipping(total) {\n  return total >= 50 ? 0 : 5;\n};\n`,
  'fees.test.js': `${HEAD}${OLD_TEST}test('ships', () => assert.deepEqual([fees.shipping(10), fees.shipping(90)], [5, 0]));\n`,
};

export function committedFees(files = {}) {
  const manifest = '{ "scripts": { "test": "node --test" } }';
  return new Shop({ 'package.json': manifest, 'fees.js': OLD_CODE, 'fees.test.js': HEAD + OLD_TEST, ...files }, '.', null);
}
