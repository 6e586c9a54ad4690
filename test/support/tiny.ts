// The smallest projects, for a test whose point is elsewhere.

/** `lib.js`, and a node:test file that has `test`, `assert` and `lib`. */
export const nodeTest = (source, tests, script = 'node --test') => ({
  'package.json': JSON.stringify({ scripts: { test: script } }),
  'lib.js': source,
  'lib.test.js': `const { test } = require('node:test');\nconst assert = require('node:assert/strict');\nconst lib = require('./lib.js');\n\n${tests}\n`,
});
