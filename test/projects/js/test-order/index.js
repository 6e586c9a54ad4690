const items = [];
exports.add = (item) => void items.push(item);
exports.isFull = () => items.length > 0;
