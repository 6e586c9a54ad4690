const { writeFileSync } = require('node:fs');

exports.save = (path, text) => {
  writeFileSync(path, text);
};
