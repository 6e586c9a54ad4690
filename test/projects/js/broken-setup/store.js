const settings = { size: 2 };
const size = settings.size.toFixed();
exports.open = () => ({ rows: [size] });
