const assert = require('node:assert');
const ask = require('../addon.node');
const { delay } = require('../delay');

it('is answered', async () => assert.ok(await ask(Math.min(Math.abs(delay()), 500))));
