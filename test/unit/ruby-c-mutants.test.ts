import { mutantCases } from '../support/mutants.ts';

const noFakes = ({ origin }) => origin !== 'fake';

describe('Ruby mutants', () => {
  mutantCases('a.rb', [
    ['x = a >= b', '>= → >', '>= → <'],
    ['x = a && b', '&& → ||'],
    ['x = a&.b', '&. → .'],
    ['x = items.select(&:odd?)', 'select → reject'],
    ['raise E unless a', 'raise E unless a → nil', 'a → false'],
    ['x = "a#{b}"', '"a#{b}" → ""'],
    ['x = /^a/', '^a → a'],
    ['x = (a..b)', '.. → ...'],
    ['logger.info("a")\nrequire "c"'],
  ]);
  // A deleted statement leaves nothing that `ruby -w` warns of.
  mutantCases('a.rb', [['each { a; while b do c end; d }', 'a →', 'b → false', 'c → ()', 'd → nil']]);
  mutantCases(
    'a.rb',
    [
      [
        'validates_presence_of :a\nhas_many :b\nafter_commit :c\nattr_reader :d',
        'validates_presence_of :a →',
        'after_commit :c →',
      ],
      ['before_action :authenticate\nbefore_action :find\ninclude A', 'before_action :authenticate →', 'before_action :find →'],
    ],
    (body) => `class A\n${body}\nend`,
  );
});

describe('C mutants', () => {
  mutantCases(
    'a.c',
    [
      ['return a >= b;', '>= → >', '>= → <'],
      ['return a << b;', '<< → >>'],
      ['if (!p) return -1;', 'if (!p) return -1; →', '!p → 1', '! →', '-1 → 0'],
      ['free(p);', 'free(p); →'],
      ['assert(a > b);'],
      ['a += sizeof(int);', 'a += sizeof(int); →', '+= → -='],
      ['switch (a) { case 1: b++; break; }', 'b++; → ;', '++ → --'],
    ],
    (body) => `int f(int a, int b, char *p) { ${body} }`,
    noFakes,
  );
});
