const cache = new Map();
let misses = 0;

exports.square = (n) => {
  if (!cache.has(n)) {
    misses++;
    cache.set(n, n * n);
  }
  return cache.get(n);
};
exports.misses = () => misses;
