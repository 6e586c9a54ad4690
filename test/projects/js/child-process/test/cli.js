const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');

it('prints', () => assert.equal(execFileSync(process.execPath, ['cli.js', '4'], { env: {}, encoding: 'utf8' }), '8\n'));
