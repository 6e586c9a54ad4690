test('doubles', () => expect(require('math').double(3)).toBe(6));
