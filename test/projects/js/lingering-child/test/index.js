const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');

it('leaves a child', () => {
  spawn('sleep', ['86397'], { stdio: 'inherit' }).unref();
  assert.equal(require('..').double(3), 6);
});
