exports.add = function add(a, b) {
  return a + b;
};

exports.negate = function negate(a) {
  return -a;
};
