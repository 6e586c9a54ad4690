const assert = require('node:assert');
const settings = require('settings');
const { install, register } = require('./index.js');

it('installs the unit', () => {
  install(settings, 5);
  register();
  assert.equal([...settings.names, settings.unit].join(globalThis.separator), 'weight kg');
});
