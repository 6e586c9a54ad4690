import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';
import noImportCircles from './scripts/no-import-circles.mjs';

// A layer may import only the layers after it.
const LAYERS = [
  'cli',
  'lsp',
  'mcp',
  'workspace',
  'commands',
  'audit',
  'report',
  'models',
  'record',
  'proof',
  'trial',
  'runner',
  'mutation',
  'project',
  'languages',
  'jail',
  'syntax',
  'verdict',
  'support',
];
const SOURCE = ['client/src/**/*.ts', 'server/src/**/*.ts', 'runners/**/*.ts', 'scripts/*.ts'];

const layerRules = LAYERS.map((layer, index) => {
  const patterns = [
    index > 0 && {
      regex: `\\.\\./(${LAYERS.slice(0, index).join('|')})/`,
      message: 'Imports run down the layers: see docs/architecture.md.',
    },
    layer !== 'languages' && { regex: '/languages/[^/]+/', message: 'Only languages/ knows a language by name.' },
    layer !== 'lsp' && { regex: '^vscode', message: 'Only lsp/ knows the protocol.' },
    layer !== 'jail' && { regex: '^(node:child_process|execa)$', message: 'Only jail/ starts processes.' },
  ];
  return {
    files: [`server/src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
});

export default typescript.config(
  // The tiny projects are inputs, several of them wrong on purpose.
  { ignores: ['dist', '.tools', '.vscode-test', 'test/projects', 'test/frameworks'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['media/*.js'],
    languageOptions: { globals: { ...globals.browser, acquireVsCodeApi: 'readonly', morphdom: 'readonly' } },
  },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  { files: ['test/**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: SOURCE,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      '@typescript-eslint/unbound-method': 'off',
    },
  },
  {
    files: SOURCE,
    plugins: { corral: { rules: { 'no-import-circles': noImportCircles } } },
    rules: { 'corral/no-import-circles': 'error' },
  },
  layerRules,
);
