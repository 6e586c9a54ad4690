export default { resolve: { alias: { '~': new URL('./src', import.meta.url).pathname } }, test: { environment: 'jsdom' } };
