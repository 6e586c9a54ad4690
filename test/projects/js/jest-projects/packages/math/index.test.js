test('exists', () => expect(require('.').double).toBeDefined());
