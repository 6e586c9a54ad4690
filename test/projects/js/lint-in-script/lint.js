const text = require('node:fs').readFileSync('index.js', 'utf8');
process.exit(text === 'exports.isAdult = (age) => age >= 18;\n' ? 0 : 1);
