exports.sign = (n) => (n < 0 ? 'minus' : 'plus');
