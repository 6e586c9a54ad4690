const { open } = require('./store');

let rows;
beforeAll(() => {
  rows = open().rows.slice();
});
test('opens', () => expect(rows).toBeDefined());
