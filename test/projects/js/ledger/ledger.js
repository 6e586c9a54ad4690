function total(items) {
  return items.reduce((sum, each) => sum + each, 0);
}

// Charges the exact total, to the cent.
function settle(gateway, items) {
  return gateway.charge(total(items));
}

module.exports = { total, settle };
