import assert from 'node:assert/strict';
import { mutantCases, planted } from '../support/mutants.ts';
import { changeOf } from '../support/project.ts';

const noFakes = ({ origin }) => origin !== 'fake';

describe('Python mutants', () => {
  mutantCases('a.py', [
    ['x = a is not b', 'is not → is'],
    ['x = a in b', 'in → not in'],
    ['x = a and b or c', 'a and b → (a or b)', 'a and b or c → (a and b) and c'],
    ['x = b if \\\n a else c', 'a → True', 'a → False'],
    ['x = f(a, key=b)', ', key=b →'],
    ['x = re.compile(r"^a")', 'r"^a" → ""', '^a → a'],
    ['x = f"{a + 1}"', 'f"{a + 1}" → ""'],
    ['if a:\n  raise E\n', 'if a: raise E → pass', 'a → True'],
    ['try:\n  pass\nexcept E:\n  raise\n', 'raise → pass'],
    ['def f(a=1) -> bool:\n  "Doc."\n  return a\n', '1 → 0', 'return a → return True', 'return a → return False', 'a → None'],
    ['logger.info("a", 1)\nif a > 1:\n  log.debug("b")\n'],
    ['__all__ = ["a"]\nT = TypeVar("T")\nx: Literal["a"]\nif TYPE_CHECKING:\n  y = 1\nz = cast("A", b)\n'],
  ]);
});

describe('Go mutants', () => {
  const inFunction = (body) => `package a\nimport "errors"\nfunc f(a, b int) (int, error) {\n${body}\n}\n`;
  mutantCases(
    'a.go',
    [
      [
        'n, err := g(); if err != nil { return n, err }; return n, nil',
        'err != nil → false',
        'err != nil → true',
        '!= → ==',
        'n → 0',
        'err → nil',
      ],
      ['if _, ok := m[a]; !ok { return }', '!ok → false && !ok', '!ok → true || !ok', '! →'],
      ['if a < b { panic(errors.New(s)) }', 'a < b → false', 'a < b → true', '< → <=', '< → >='],
      ['x = &T{}', 'x = &T{} →'],
      ['_ = "a" + s', '"a" → ""'],
      ['_ = a == b || a == c', '== → !=', '== → !=', 'a == b → false', 'a == c → false'],
      ['_ = fmt.Sprintf("%d", a)', '"%d" → "corral %d"'],
      ['log.Printf("a", 1); if a > 1 { slog.Info("b") }'],
    ],
    inFunction,
    noFakes,
  );
});

describe('syntax that is newer than its grammar', () => {
  for (const [path, text] of [
    ['a.go', 'package a\nfunc f(a, b int) (*int, *[]int) {\n\tlist := new([]int)\n\treturn new(a + b), list\n}\n'],
    ['a.py', 'class B[T = int, U: str = list[str], *V = *tuple[int]]:\n  def f[W = T](self, a, b=c[0]):\n    return a + b\n'],
  ])
    it(`is read in ${path}`, async () => {
      const { outline, mutants } = await planted(path, text);
      assert.deepEqual(outline.unparsed, []);
      assert.ok(mutants.map(changeOf).includes('+ → -'));
    });
});

describe('mutants of a Go pattern', () => {
  mutantCases('a.go', [
    [
      'package a\nimport "regexp"\nvar r = regexp.MustCompile("(?i)^a")',
      '"(?i)^a" → ""',
      '"(?i)^a" → "^a"',
      '"(?i)^a" → "(?i)a"',
    ],
    ['package a\nimport "regexp"\nvar r = regexp.MustCompile("^\\\\d")', '"^\\\\d" → ""'],
  ]);
});
