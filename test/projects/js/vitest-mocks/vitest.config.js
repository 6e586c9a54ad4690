export default { test: { setupFiles: ['./setup.js'], globals: true } };
