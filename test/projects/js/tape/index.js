exports.isAdult = (age) => age >= 18;
exports.unused = () => 1;
