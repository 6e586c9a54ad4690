exports.send = () => require('node:assert').fail();
