class Stack {
  #items = [];

  push(item) {
    this.#items.push(item);
  }

  get size() {
    return this.#items.length;
  }
}

function clamp(n) {
  return n > 99 ? 99 : n;
}

exports.Stack = Stack;
exports.percent = (n) => clamp(n);
exports.later = async (n) => n * 2;
exports.twice = function* (word) {
  yield word;
  yield word;
};
exports.mark = (record) => {
  record.seen = true;
};
exports.need = (name) => {
  if (name === '') throw new RangeError('A name is needed');
};
/** @param {string} word */
exports.shout = (word) => word.toUpperCase();
exports.age = (born) => Date.now() - born;
