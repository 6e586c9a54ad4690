exports.isLow = function isLow(count) {
  return count < 5;
};
