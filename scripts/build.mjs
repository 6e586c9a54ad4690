// Bundles the extension, the language server, the CLI and the runners into dist/.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

process.chdir(join(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  metafile: true,
  mainFields: ['module', 'main'],
};
const commonJs = { ...common, format: 'cjs', outExtension: { '.js': '.cjs' } };
// web-tree-sitter reads import.meta.url, which CommonJS lacks.
const withModuleUrl = (head = '') => ({
  define: { 'import.meta.url': '__moduleUrl' },
  banner: { js: `${head}'use strict';const __moduleUrl = require('node:url').pathToFileURL(__filename).href;` },
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 500,
});
const runners = (...names) => ({
  entryPoints: names.map((name) => `runners/javascript/${name}.ts`),
  outdir: 'dist/runners/javascript',
  target: 'node18',
});

const ENCODING_TABLES = 'iconv-lite/encodings';
// Large libraries that most runs never load. In files of their own they cost nothing at start-up, and both faces share them.
const APART = ['openai', '@anthropic-ai/sdk', 'undici', 'pkijs', 'asn1js', 'tap-parser', ENCODING_TABLES];
const LANGUAGE_CLIENT = 'vscode-languageclient/node';
const fileOf = (name) => `library-${name.replace(/\W+/g, '')}`;
const librariesApart = {
  name: 'libraries apart',
  setup(bundle) {
    const apart = (name) => ({ path: `./${fileOf(name)}.cjs`, external: true });
    bundle.onResolve({ filter: /^\.\.\/encodings$/ }, ({ importer }) =>
      importer.includes('iconv-lite') ? apart(ENCODING_TABLES) : undefined,
    );
    bundle.onResolve({ filter: new RegExp(`^(${[...APART, LANGUAGE_CLIENT].join('|')})$`) }, ({ path, kind }) =>
      kind === 'entry-point' ? undefined : apart(path),
    );
  },
};
const server = (entryPoints, head) => ({
  ...commonJs,
  ...withModuleUrl(head),
  entryPoints,
  outdir: 'dist/server',
  // Reached by both names, zod is not yet set up when the MCP library first calls it.
  alias: { 'zod/v4': 'zod' },
  plugins: [librariesApart],
});

const results = await Promise.all([
  build(server({ cli: 'server/src/cli/main.ts' }, '#!/usr/bin/env node\n')),
  build(server({ lsp: 'server/src/lsp/main.ts', mcp: 'server/src/mcp/main.ts' })),
  build(server(Object.fromEntries(APART.map((name) => [fileOf(name), name])))),
  build({
    ...commonJs,
    ...withModuleUrl(),
    entryPoints: { extension: 'client/src/extension.ts', [fileOf(LANGUAGE_CLIENT)]: LANGUAGE_CLIENT },
    outdir: 'dist/client',
    external: ['vscode'],
    plugins: [librariesApart],
    // Only `require` is sure to find the editor's own `vscode` module.
    supported: { 'dynamic-import': false },
  }),
  build({
    ...commonJs,
    ...runners(
      'runtime',
      'preload',
      'mocha',
      'vitest',
      'node-test',
      'node-test-hook',
      'node-test-kept',
      'plug-n-play',
      'processes',
      'processes-hook',
      'type-check',
      'type-errors',
    ),
  }),
  build({
    ...commonJs,
    ...runners(
      'jest',
      'jest-adapter',
      'jest-reporter',
      'jest-sequencer',
      'jest-typescript',
      'node-test-reporter',
      'eslint-lines',
    ),
    footer: { js: 'module.exports = module.exports.default;' },
  }),
  build({
    ...commonJs,
    entryPoints: readdirSync('runners')
      .flatMap((name) => [`runners/${name}/supervisor.ts`, `runners/${name}/probe.ts`])
      .filter(existsSync),
    outbase: 'runners',
    outdir: 'dist/runners',
  }),
  build({ ...common, ...runners('vitest-runner', 'reload-hooks'), format: 'esm', outExtension: { '.js': '.mjs' } }),
]);
chmodSync('dist/server/cli.cjs', 0o755);

for (const folder of readdirSync('runners').filter((name) => name !== 'javascript')) {
  cpSync(join('runners', folder), join('dist/runners', folder), {
    recursive: true,
    filter: (path) => !/\/(__pycache__|\.\w+_cache)|\.ts$/.test(path),
  });
}

const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const grammarPackages = Object.keys(devDependencies).filter((name) => name.includes('tree-sitter'));
mkdirSync('dist/grammars');
for (const name of grammarPackages) {
  for (const file of readdirSync(join('node_modules', name)).filter((each) => each.endsWith('.wasm'))) {
    cpSync(join('node_modules', name, file), join('dist/grammars', basename(file)));
  }
}
cpSync('node_modules/mutation-testing-elements/dist/mutation-test-elements.js', 'dist/report-viewer.js');
cpSync('node_modules/morphdom/dist/morphdom-umd.min.js', 'dist/client/morphdom.js');
const copied = [...grammarPackages, 'mutation-testing-elements', 'morphdom'];

const bundled = results.flatMap(({ metafile }) =>
  Object.keys(metafile.inputs).map((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]),
);
const notices = [...new Set([...bundled.filter(Boolean), ...copied.map((name) => `node_modules/${name}`)])]
  .sort()
  .map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}\n`;
  });
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
