beforeEach(() => void vi.useFakeTimers());
