const { writeSync } = require('node:fs');
const { spin, hoard, flood, quit } = require('..');

it('spins', () => spin(3));
it('hoards', () => hoard(true));
it('floods', () => flood(true, () => writeSync(1, 'x'.repeat(60000))));
it('quits', () => quit(false, () => process.exit(1)));
