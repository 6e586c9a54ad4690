const assert = require('node:assert/strict');
const { once } = require('node:events');
const { rmSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:net');
const { setTimeout } = require('node:timers/promises');

it('holds a port and a path', async () => {
  const server = createServer().listen(4173, 'localhost');
  await once(server, 'listening');
  writeFileSync('/tmp/corral-fixed.lock', '', { flag: 'wx' });
  await setTimeout(30);
  rmSync('/tmp/corral-fixed.lock');
  await once(server.close(), 'close');
  assert.equal(require('..').isAdult(30), true);
});
