exports.area = function area(width, height) {
  return width * height;
};

exports.label = function label(size) {
  if (size > 10) return 'large';
  return 'small';
};

exports.find = function find(list, wanted) {
  return list.find((each) => each === wanted);
};

exports.safely = function safely(text) {
  return JSON.parse(text);
};

exports.LIMIT = 2 + 3;
