// Which existing tests an edit to a test file could change.
import assert from 'node:assert/strict';
import { languageOf } from '../../server/src/languages/registry.ts';
import { editedTests } from '../../server/src/project/edited-tests.ts';
import { Source } from '../../server/src/syntax/source.ts';

const FILES = {
  'a.test.js': `import { add } from './a';
const ROWS = [1, 2];
describe('add', () => {
  it('one', () => {
    expect(add(1)).toBe(2);
  });
  it('two', () => {
    expect(add(2)).toBe(3);
  });
});
`,
  'test_a.py': `from a import add


class TestAdd:
    def test_one(self):
        assert add(1) == 2

    def test_two(self):
        assert add(2) == 3
`,
  'a_test.go':
    'package a\n\nimport (\n\t"testing"\n)\n\nfunc TestOne(t *testing.T) {\n\tif Add(1) != 2 {\n\t\tt.Fail()\n\t}\n}\n',
  'a_spec.rb': "describe Adder do\n  it 'one' do\n    expect(add(1)).to eq 2\n  end\nend\n",
};

const CASES = [
  ['a.test.js', "  it('two'", "  it('new', () => {\n    expect(add(0)).toBe(1);\n  });\n  it('two'", []],
  ['a.test.js', 'describe(', "describe('sub', () => {\n  beforeEach(reset);\n  it('new', () => sub());\n});\ndescribe(", []],
  ['a.test.js', '{ add }', '{ add, sub }', []],
  ['a.test.js', 'const ROWS', '// Why.\nconst make = () => 1;\nconst ROWS', []],
  ['a.test.js', /\n/g, '\r\n', []],
  ['a.test.js', 'expect(add(1)).toBe(2)', 'expect(add(1))\n      .toBe(2)', []],
  ['a.test.js', 'toBe(3)', 'toBeDefined()', ['two']],
  ['a.test.js', '    expect(add(1))', '    return;\n    expect(add(1))', ['one']],
  ['a.test.js', "it('two'", "it.skip('two'", ['two']],
  ['a.test.js', / {2}it\('one[^]*?\}\);\n/, '', ['one']],
  ['a.test.js', "  it('two'", "  it.only('new', () => {});\n  it('two'", 'all'],
  ['a.test.js', "  it('one'", "  beforeEach(() => jest.spyOn(a, 'add'));\n  it('one'", 'all'],
  ['a.test.js', 'const ROWS', "jest.mock('./a');\nconst ROWS", 'all'],
  ['a.test.js', '[1, 2]', '[1]', 'all'],
  ['a.test.js', "'./a'", "'./fake'", 'all'],
  ['test_a.py', '    def test_one', '    def test_new(self):\n        assert add(0)\n\n    def test_one', []],
  ['test_a.py', /$/, '\n\n@pytest.fixture\ndef thing():\n    return 1\n\n\ndef test_new(thing):\n    assert thing\n', []],
  ['test_a.py', '    def test_two', '    @pytest.mark.skip\n    def test_two', ['test_two']],
  ['test_a.py', /$/, '\n    def test_one(self):\n        pass\n', ['test_one']],
  ['test_a.py', 'class', '@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    pass\n\n\nclass', 'all'],
  ['test_a.py', 'class', 'pytestmark = pytest.mark.skip\n\n\nclass', 'all'],
  ['a_test.go', /\t"testing"\n\)\n/, '\t"fmt"\n\t"testing"\n)\n\nfunc TestNew(t *testing.T) { fmt.Sprint() }\n', []],
  ['a_test.go', '\tif', '\tt.Skip()\n\tif', ['TestOne']],
  ['a_spec.rb', /end\n$/, "\n  it 'new' do\n    expect(add(0)).to eq 1\n  end\nend\n", []],
  ['a_spec.rb', "  it 'one'", "  before { allow(self).to receive(:add) }\n  it 'one'", 'all'],
];

describe('an edit to a test file', () => {
  for (const [path, from, to, expected] of CASES) {
    it(`${path}: ${JSON.stringify(to).slice(0, 70)} touches ${JSON.stringify(expected)}`, async () => {
      const [before, now] = [FILES[path], FILES[path].replace(from, to)].map((text) => new Source(path, Buffer.from(text)));
      assert.notEqual(now.text, before.text);
      const edited = await editedTests(before, now, languageOf(path));
      assert.deepEqual(
        edited === 'all' ? edited : edited.map(({ nameSpan }) => before.slice(nameSpan).replace(/'/g, '')),
        expected,
      );
    });
  }
});

const goTest = (body) => `package a\n\nfunc TestAdd(t *testing.T) {\n\trows := []row{{1}, §{2}}\n${body}\n}\n`;
const SUBTEST = 't.Run(tt.name, func(t *testing.T) { check(t, tt) })';

// § marks where the row is added.
const TABLES = [
  ['test_a.py', "@pytest.mark.parametrize('n', (1, §2))\ndef test_add(n):\n    assert add(n)\n", '3', true],
  ['test_a.py', "ROWS = [1, §2]\n@pytest.mark.parametrize('n', ROWS)\ndef test_add(n):\n    assert add(n)\n", '3', true],
  ['test_a.py', "@pytest.mark.parametrize('n', ([1, §2], [4]))\ndef test_add(n):\n    assert add(n)\n", '3', false],
  ['test_a.py', 'ALLOWED = [1, §2]\ndef test_add():\n    assert add(1) in ALLOWED\n', '3', false],
  ['test_a.py', "R = [1, §2]\n@pytest.mark.parametrize('n', R)\ndef test_add(n):\n    assert add(n) in R\n", '3', false],
  ['a.test.ts', "it.each([1, §2] as const)('adds %d', (n) => check(n));\n", '3', true],
  ['a.test.js', 'for (const n of [1, §2]) it(`adds ${n}`, () => check(n));\n', '3', true],
  ['a.test.js', 'const rows = [1, §2];\nrows.forEach((n) => {\n  it(`adds ${n}`, () => check(n));\n});\n', '3', true],
  ['a.test.js', 'for (const n of [1, §2]) test(`adds ${n}`, n, () => check(n));\n', '{ only: true }', false],
  ['a.test.js', "[1, §2].forEach((n) => allow(n));\nit('adds', () => check(1));\n", '3', false],
  ['a_test.go', goTest(`for _, tt := range rows {\ntt := tt\n${SUBTEST}\n}`), '{3}', true],
  ['a_test.go', goTest(`for _, tt := range rows {\nif tt.last { break }\n${SUBTEST}\n}`), '{3}', false],
  ['a_spec.rb', 'describe Adder do\n  [1, §2].each do |n|\n    it("adds #{n}") { check(n) }\n  end\nend\n', '3', true],
  ['a_spec.rb', "describe Adder do\n  it('adds') { expect([1, §2]).to include(add(1)) }\nend\n", '3', false],
];

describe('a new row in a list', () => {
  for (const [path, text, row, isNewTest] of TABLES) {
    it(`${isNewTest ? 'is only a new test' : 'may weaken an old test'} in ${JSON.stringify(text).slice(0, 120)}`, async () => {
      const [before, now] = ['', `${row}, `].map((added) => new Source(path, Buffer.from(text.replace('§', added))));
      assert.equal((await editedTests(before, now, languageOf(path), { sparesNewRows: true })).length === 0, isNewTest);
      assert.ok((await editedTests(now, before, languageOf(path), { sparesNewRows: true })).length > 0, 'its removal counts');
    });
  }
});
