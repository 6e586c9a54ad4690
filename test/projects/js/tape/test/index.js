const test = require('tape');
const { isAdult } = require('..');

test('knows an adult', (t) => {
  t.equal(isAdult(30), true);
  t.end();
});
