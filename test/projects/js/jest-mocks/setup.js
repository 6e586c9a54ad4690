beforeEach(() => jest.useFakeTimers());
