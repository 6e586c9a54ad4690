const { rmSync } = require('node:fs');

exports.cleanUp = (temporary) => {
  rmSync(temporary ? `${__dirname}/scratch` : __dirname + '/test', { recursive: true, force: true });
};
