export default { test: { projects: [{ test: { name: 'unit', include: ['*.check.js'] } }, { test: { name: 'again', include: ['*.check.js'] } }] } };
