exports.limit = () => (globalThis.cachedLimit ??= 2 * 5);
