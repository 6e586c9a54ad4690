const rates = require('./rates.json');

exports.discount = function discount(total) {
  if (total > 100) return total - rates.rebate;
  return total;
};

exports.tax = function tax(total) {
  return total * rates.tax;
};
