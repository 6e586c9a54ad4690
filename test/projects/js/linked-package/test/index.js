const assert = require('node:assert/strict');

it('doubles', () => {
  require('node:fs').writeFileSync('node_modules/.cache-of-the-runner', '');
  assert.equal(require('math').double(3), 6);
});
