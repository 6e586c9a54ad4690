const { send } = require('./send');

exports.remind = (text) => setTimeout(send, 1000, text);
exports.label = (n) => n + 1;
