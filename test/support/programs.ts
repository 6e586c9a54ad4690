// Random functions of two integers, written in each language with as few parentheses as it allows, and tests that pin them.
import fc from 'fast-check';

const BINDING = { '||': 1, '&&': 2, '==': 4, '!=': 4, '<': 4, '<=': 4, '>': 4, '>=': 4, '+': 5, '-': 5, '*': 6 };
const INPUTS = [
  [0, 0],
  [1, 2],
  [5, -3],
  [-2, -2],
  [7, 9],
];

const binary = (operators, operand) => fc.tuple(operand, fc.constantFrom(...operators), operand);
const { body } = fc.letrec((tie) => ({
  number: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('a', 'b', 'a', 'b', '1', '2', '7'),
    binary(['+', '-', '*'], tie('number')),
    fc.tuple(fc.constant('-'), fc.constantFrom('a', 'b')),
  ),
  condition: fc.oneof(
    { maxDepth: 2 },
    binary(['==', '!=', '<', '<=', '>', '>='], tie('number')),
    binary(['&&', '||'], tie('condition')),
    fc.tuple(fc.constant('!'), tie('condition')),
  ),
  statement: fc.oneof(
    { maxDepth: 2 },
    fc.record({ add: tie('number') }),
    fc.record({ guard: tie('condition'), result: tie('number') }),
    fc.record({ when: tie('condition'), then: tie('body'), otherwise: tie('body') }),
    fc.record({ upTo: fc.constantFrom('2', 'a'), each: tie('number') }),
  ),
  body: fc.array(tie('statement'), { minLength: 1, maxLength: 2 }),
}));

function expression(node, words, above = 0) {
  if (typeof node === 'string') return node;
  const isUnary = node.length === 2;
  const operator = node[isUnary ? 0 : 1];
  const [word, binding] = [words[operator] ?? operator, isUnary ? 7 : BINDING[operator]];
  const text = isUnary
    ? `${word}${node[1][0] === '!' ? `(${expression(node[1], words)})` : expression(node[1], words, binding)}`
    : `${expression(node[0], words, binding)} ${word} ${expression(node[2], words, binding + 1)}`;
  return binding < above ? `(${text})` : text;
}

const indented = (lines) => lines.map((line) => `    ${line}`);

function linesOf(statements, syntax) {
  const { words = {}, end = '', close = ['}'] } = syntax;
  const text = (node) => expression(node, words);
  return statements.flatMap(({ add, guard, result, when, then, otherwise, upTo, each }) => {
    if (add) return `r += ${text(add)}${end}`;
    if (guard) return [syntax.if(text(guard)), ...indented([`return ${text(result)}${end}`]), ...close];
    if (upTo) return [syntax.for(upTo), ...indented([`r -= i * (${text(each)})${end}`]), ...close];
    return [
      syntax.if(text(when)),
      ...indented(linesOf(then, syntax)),
      syntax.else,
      ...indented(linesOf(otherwise, syntax)),
      ...close,
    ];
  });
}

const LIKE_C = { if: (test) => `if (${test}) {`, else: '} else {', end: ';' };

/** `tests` takes the names of the functions, and for each its calls with their results. */
export const SYNTAXES = {
  JavaScript: {
    ...LIKE_C,
    path: 'things.js',
    open: (name) => [`exports.${name} = function (a, b) {`, '    let r = 0;'],
    for: (limit) => `for (let i = 0; i < ${limit}; i++) {`,
    tests: (cases) => ({
      'package.json': '{ "scripts": { "test": "mocha" } }',
      'test/things.js': `const { ok } = require('node:assert');\nconst things = require('../things.js');\n${cases
        .map(([call, result]) => `it('${call}', () => ok(things.${call} === ${result}));\n`)
        .join('')}`,
    }),
  },
  Python: {
    path: 'things.py',
    words: { '&&': 'and', '||': 'or', '!': 'not ' },
    open: (name) => [`def ${name}(a, b):`, '    r = 0'],
    if: (test) => `if ${test}:`,
    else: 'else:',
    for: (limit) => `for i in range(${limit}):`,
    close: [],
    tests: (cases) => ({
      'test_things.py': `import things\n${cases.map(([call, result], n) => `def test_${n}(): assert things.${call} == ${result}\n`).join('')}`,
    }),
  },
  Go: {
    path: 'things.go',
    head: ['package things'],
    open: (name) => [`func ${name}(a, b int) int {`, '    r := 0'],
    if: (test) => `if ${test} {`,
    else: '} else {',
    for: (limit) => `for i := 0; i < ${limit}; i++ {`,
    tests: (cases) => ({
      'go.mod': 'module things\n\ngo 1.21\n',
      'things_test.go': `package things\n\nimport "testing"\n${cases
        .map(([call, result], n) => `func Test${n}(t *testing.T) { if ${call} != ${result} { t.Error("wrong") } }\n`)
        .join('')}`,
    }),
  },
  Ruby: {
    path: 'lib/things.rb',
    open: (name) => [`def ${name}(a, b)`, '    r = 0'],
    if: (test) => `if ${test}`,
    else: 'else',
    for: (limit) => `${limit}.times do |i|`,
    close: ['end'],
    tests: (cases) => ({
      'test/things_test.rb': `require 'minitest/autorun'\nrequire 'things'\nclass ThingsTest < Minitest::Test\n${cases
        .map(([call, result], n) => `  def test_${n} = assert_equal(${result}, ${call})\n`)
        .join('')}end\n`,
    }),
  },
  C: {
    ...LIKE_C,
    path: 'things.c',
    open: (name) => [`int ${name}(int a, int b) {`, '    int r = 0;'],
    for: (limit) => `for (int i = 0; i < ${limit}; i++) {`,
    tests: (cases, names) => ({
      Makefile: 'test:\n\tcc -o run things.c test_things.c && ./run\n',
      'test_things.c': `#include <assert.h>\n${names.map((name) => `int ${name}(int, int);\n`).join('')}int main(void) {\n${cases
        .map(([call, result]) => `  assert(${call} == ${result});\n`)
        .join('')}}\n`,
    }),
  },
};

function sourceOf(functions, syntax) {
  const { head = [], open, end = '', close = ['}'] } = syntax;
  const lines = functions.flatMap(([name, statements]) => [
    ...open(name),
    ...indented([...linesOf(statements, syntax), `return r${end}`]),
    ...close,
  ]);
  return `${[...head, ...lines].join('\n')}\n`;
}

/** The files of a project. Its tests expect what the JavaScript form returns. */
export function randomProject(syntax, seed, count) {
  const functions = fc.sample(body, { seed, numRuns: count }).map((statements, n) => [`f${n}`, statements]);
  const reference = {};
  new Function('exports', sourceOf(functions, SYNTAXES.JavaScript))(reference);
  const names = Object.keys(reference);
  const cases = names.flatMap((name) => INPUTS.map(([a, b]) => [`${name}(${a}, ${b})`, reference[name](a, b) + 0]));
  return { [syntax.path]: sourceOf(functions, syntax), ...syntax.tests(cases, names) };
}
