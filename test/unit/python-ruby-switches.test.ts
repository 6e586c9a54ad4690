// With no mutant on, switched code must do what the source does. With one on, it must do what the splice does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { Switchboard } from '../../server/src/mutation/switchboard.ts';
import { splice } from '../../server/src/syntax/source.ts';
import { planted } from '../support/mutants.ts';
import { needs, works } from '../support/needs.ts';
import { changeOf } from '../support/project.ts';

const PYTHON = { path: 'a.py', command: ['python3', 'test/support/run_programs.py'] };
const RUBY = { path: 'a.rb', command: ['ruby', 'test/support/run_programs.rb'] };

function check({ path, command: [program, ...args] }, cases) {
  for (const [name, text] of Object.entries(cases)) {
    it(name, async () => {
      const file = await planted(path, text);
      const board = new Switchboard([file]);
      const switched = board.switchedFiles('/nowhere').get(path).toString();
      const mutants = file.mutants.slice(0, 40);
      const run = (programs) => JSON.parse(execFileSync(program, args, { input: JSON.stringify(programs) }).toString());
      const [original, ...spliced] = run([text, ...mutants.map(({ fault }) => splice(text, fault))].map((code) => [code, -2]));
      const [unchanged, ...active] = run([-2, ...mutants.map((each) => board.numberOf(each) ?? -2)].map((n) => [switched, n]));

      const [[traced, uninfected, , reached = []]] = run([[switched, 'trace']]);
      for (const [number, [signal]] of board.gates) if (!reached.includes(signal)) uninfected.push(number);

      assert.equal(traced, original);
      assert.doesNotMatch(original, /Error/);
      assert.equal(unchanged, original);
      assert.ok(mutants.length > 0);
      for (const [index, mutant] of mutants.entries()) {
        if (!mutant.fault.site) continue;
        assert.doesNotMatch(spliced[index], /SyntaxError/, changeOf(mutant));
        assert.equal(active[index], spliced[index], changeOf(mutant));
        if (uninfected.includes(board.numberOf(mutant))) assert.equal(spliced[index], original, `spared ${changeOf(mutant)}`);
      }
    });
  }
}

const terms = (count, write) => Array.from({ length: count }, (_, n) => write(n));

describe('Python switches', () => {
  needs('Python', () => works('python3', '-V'));
  check(PYTHON, {
    'a backslash in a condition': 'a, b = 1, None\nif a is not None and \\\n    (b is not None or a):\n  out(1)\nout(2)\n',
    'a backslash before a value': 'def f(a):\n  return \\\n    (a, 1)\nout([x for x in f(2) if \\\n  x > 1])\n',
    'a statement after a backslash': 'a = 1; \\\n  b = 2\nif a: \\\n  out(b)\nfor x in [1]: \\\n  out(x) # \\\nout(3)\n',
    'a decorator that authorizes': 'def login_required(f): return lambda: 1\n@login_required\ndef a(): return 2\nout(a())\n',
    'a list among targets': 'a = b = 1\ndel (a, [b])\nout("b" in globals())\n',
    'a star before a call or an operation': 'def f(a):\n  return *a.copy(), 2\nout([*f([1]) + (3,)])\nout(*[4] or [5])\n',
    'a docstring, a global and a narrow indent':
      'n = 0\ndef f(a):\n    """Says\n  this."""\n    for x in a: out(x + 1)  # why\n    # more\ndef g():\n    global n\n    n += 1\ndef h():\n return n > 0\nf([1]); g(); out([f.__doc__, g.__doc__, h()])\n',
    'a long chain of operations': `a = 3\nout(${terms(90, (n) => `a == ${n}`).join(' or ')})\nout(${terms(90, () => 'a').join(' + ')})\n`,
    'a long chain of calls': `out("a"${terms(90, () => '.upper()').join('')})\n`,
    'a property':
      'class A:\n  n = 0\n  @property\n  def x(s):\n    s.n += 1\n    return s.n\na = A()\nout(a.x > 0 and a.x < 9)\nout(a.n)\n',
    'operators and truth of its own':
      'class A:\n  def __gt__(s, o): out(7)\n  def __len__(s): out(8); return 1\n  def __getattr__(s, n): out(n)\na = A()\nout(bool(a > 0 or not a or a.b is None))\n',
    'a dictionary that fills itself':
      'from collections import defaultdict\nd = defaultdict(int)\nout(d[1] >= 0 or d[2] > 1)\nout(len(d))\n',
    'equal values of different kinds': 'def f(a, b):\n  return a * b\nout([f(0, -1.0), f(4, 1), f(True, 1)])\n',
    'a list that is shared': 'a, b = [1], [1]\nc = a if len(a) > 0 else b\nc.append(2)\nout(a)\n',
    'a variable that hides a global': 'x = 1\ndef f(a):\n  if a > 0 or x > 0:\n    return 1\n  x = 2\nout(f(1))\n',
    'a value that must die': 'class A:\n  def __del__(s): out(0)\ndef f(n):\n  a = A()\n  if n > 1:\n    del a\n  out(n)\nf(3)\n',
  });

  it('spare a boundary that no call meets, and keep the nearest operands', async () => {
    const text = 'class O:\n  total = 1200\ndef f(o):\n  return o is not None and o.total > 5000\nout(f(O()))\n';
    const file = await planted('a.py', text);
    const board = new Switchboard([file]);
    const input = JSON.stringify([[board.switchedFiles('/nowhere').get('a.py').toString(), 'trace']]);
    const [[, uninfected, nearest]] = JSON.parse(execFileSync('python3', PYTHON.command.slice(1), { input }).toString());
    const numberOf = (replacement) => board.numberOf(file.mutants.find(({ fault }) => fault.replacement === replacement));
    assert.deepEqual([uninfected.includes(numberOf('>=')), uninfected.includes(numberOf('<='))], [true, false]);
    assert.deepEqual(nearest.find(([number]) => number === numberOf('>=')).slice(1), [1200, 5000]);
  });
});

describe('Ruby switches', () => {
  needs('Ruby', () => works('ruby', '-v'));
  check(RUBY, {
    'a call among targets': 'o = Struct.new(:min, :max).new\no.min, *o.max = 1, 2\nout(o.to_a)\n',
    'an argument that touches its method': 'def f(*a) = out(a)\nf"a", 1\nf"b".size\n',
    'an operator that looks like the start of an argument': 'def f(a)\n  a -1\nend\nout(f(3))\n',
    'a flip-flop': '(1..5).each { |i| out(i) if (i == 2)..(i == 4) }\n',
    'a pattern as a condition': '$_ = "a"\nout(1) if /b/\nout(!/b/)\nout(3) if $_ && /b/\n',
    'a method that a later variable hides': 'def size = 5\nout(size > (size = 1))\n',
    'a method that a later line hides': 'def size = 5\ndef f\n  out(size + 1)\n  size = 1\n  out(size)\nend\nf\n',
    'a variable of a block that a later line takes':
      'def f\n  all = [1, 2].map { |n| x = n + 1; -> { x } }\n  x = 7\n  out(all.map(&:call) << x)\nend\nf\n',
    'a body with a heredoc, a comment and a rescue':
      'def f a # why\n  b = <<~T\n    t\n  T\n  raise b if a > 1 # why\n  a\nrescue\n  b\nend\nout([f(1), f(2)])\n',
    'operators and truth of its own':
      'class Odd\n  def initialize(log) = @log = log\n  def >(o) = @log.(7)\n  def ! = @log.(8)\n  def size = @log.(9).size\nend\na = Odd.new(method(:out))\nout(1) if a > 0 && !a && a.size > 0\n',
    'a stub on a plain value': 'a = [1]\nlog = method(:out)\na.define_singleton_method(:size) { log.(7); 1 }\nout(a.size > 0)\n',
    'a variable of an earlier block': 'def n = out(7).size\n[1].each { |n| n }\nout(n > 0)\n',
    'a clause that guards the next':
      'def f(a, b)\n  return 0 unless a && b != 0\n  a / b > 1 || @c\nend\nout([f(nil, 0), f(4, 2), f(1, 1)])\n',
    'a bare argument': 'a = 1\nout a + 1\nout a > 0 || a < 5\n',
    'a question mark that touches its condition': 'a = 1\nout((a == 1)? 2 : 3)\n',
  });
});
