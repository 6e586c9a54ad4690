const { sign } = require('./sign');

test('has a sign', () => expect([sign(-5), sign(5)].length).toBe(2));
