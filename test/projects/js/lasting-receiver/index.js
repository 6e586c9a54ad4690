exports.install = function install(target, weight) {
  target.unit = 'kg';
  if (weight > 0) target.names.add('weight');
  const own = { heavy: false };
  own.heavy = weight > 10;
  return own;
};

exports.register = function register() {
  globalThis.separator = ' ';
};
