require('tape')('knows an adult', (t) => {
  t.equal(require('..').isAdult(30), true);
  t.end();
});
