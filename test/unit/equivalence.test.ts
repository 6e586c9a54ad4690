// Which faults are proven to change nothing. Each case that is left alone is a way in which a careless rule would be wrong.
import assert from 'node:assert/strict';
import { planted } from '../support/mutants.ts';

const go = (body, parameters = 'xs []int') =>
  `package a\n\ntype T struct {\n\ta, n int\n\tp *T\n\tv any\n}\n\nfunc f(${parameters}) bool {\n${body}\n\treturn false\n}\n`;
const js = (body) => `function f(a, b) {\n${body}\n}\n`;
const LOOP = 'for _, x := range xs {\nif x > 1 {\nreturn true\n}\n}';

/** A file, and the operators of its equivalent faults. */
const CASES = {
  'a.js': [
    [js('use(a.x);\nuse(a?.y);'), 'drop-optional'],
    [js('if (!a.ok()) return;\nif (b) use(a?.y);'), 'drop-optional'],
    [js('use(a?.y);\nuse(a.x);')],
    [js('if (b) use(a.x);\nuse(a?.y);')],
    [js('use(b && a.x);\nuse(a?.y);')],
    [js('b?.use(a.x);\nuse(a?.y);')],
    [js('try { use(a.x); } catch {}\nuse(a?.y);')],
    [js('use(a.x);\na = b;\nuse(a?.y);')],
    [js('use(a.x);\n[a] = b;\nuse(a?.y);')],
    [js('use(a.x);\nfor (const a of b) use(a?.y);')],
    [js('g();\nuse(a.x);\nfunction g() { use(a?.y); }')],
    [js('use(shared.x);\nreset();\nuse(shared?.y);')],
    [js('use(a.x);\nuse(a.x?.y);')],
    [js('  // Never.\n  return false'), 'fake-constant'],
    [js("return ' ';")],
    [js('use(b);\nif (!a) return null;\nreturn null;'), 'delete-guard', 'condition-true'],
    [js('use(b);\nif (!a()) return null;\nreturn null;')],
    [js('use(b);\nif (!a) return null;\nuse(a);\nreturn null;')],
    [js('for (const x of a) {\nif (x) {\nuse(x);\ncontinue;\n} else use(b);\n}'), 'delete-statement'],
    [js('for (const x of a) {\nif (x) {\nuse(x);\ncontinue;\n}\nuse(b);\n}')],
    [js('for (const x of a) {\nswitch (x) {\ncase 1:\nuse(x);\ncontinue;\ndefault:\nuse(b);\n}\n}')],
    [js('outer: for (const x of a) {\nfor (const y of x) {\nuse(y);\ncontinue outer;\n}\n}')],
  ],
  'a.py': [
    ['def f(a):\n    use(a)\n    if a is None:\n        return 1\n    return 1\n', 'delete-guard', 'condition-true'],
    ['def f(a):\n    use(a)\n    if a is None:\n        return 1\n    return 2\n'],
    [
      'def f(a):\n    for x in a:\n        if x:\n            continue\n        elif a:\n            use(x)\n',
      'delete-statement',
    ],
    [
      'def f(a):\n    for x in a:\n        for y in x:\n            use(y)\n        else:\n            continue\n        use(x)\n',
    ],
    [
      'def f(a):\n    for x in a:\n        try:\n            use(x)\n            continue\n        except E:\n            pass\n        else:\n            use(a)\n',
    ],
  ],
  'a.rb': [['def f\n  use\n  return 1 if save\n  return 1\nend\n']],
  'a.go': [
    [go('c := &T{a: 1}\nc.a = 2\nc.p = nil\nuse(c)'), 'delete-statement'],
    [go('c := T{}\nc.n = 0\nuse(c)'), 'delete-statement'],
    [go('c := &T{n: 1}\nc.n = 0\nuse(c)')],
    [go('c := &T{}\nuse(c)\nc.n = 0\nuse(c)')],
    [go('c := &T{}\nc.n = 1\nc.n = 0\nuse(c)')],
    [go('c := &T{}\nc.p = c\nc.n = 0\nuse(c)')],
    [go('c := &T{}\nc.v = 0\nuse(c)')],
    [go('c := &T{}\nfor range xs {\nc.n = 0\nuse(c)\n}')],
    [go(`if len(xs) == 0 {\nreturn false\n}\n${LOOP}`), 'delete-guard'],
    [go(`if len(xs) == 0 {\nreturn true\n}\n${LOOP}`)],
    [go(`if len(xs) == 0 {\nreturn false\n}\n${LOOP}`, 'xs chan int')],
    [go(`if len(xs) > 0 {\n${LOOP}\n}`), 'condition-true'],
    [go(`if len(xs) > 0 {\n${LOOP}\nuse(xs)\n}`)],
  ],
  'a.c': [
    ['void f(char *p) {\n  use(p);\n  if (p != NULL) free(p);\n}\n', 'condition-true'],
    ['void f(char *p) {\n  use(p);\n  if (p) fclose(p);\n}\n'],
    ['void f(char *p, char *q) {\n  use(p);\n  if (p) free(q);\n}\n'],
  ],
};

describe('a fault that changes nothing', () => {
  for (const [path, cases] of Object.entries(CASES))
    for (const [text, ...expected] of cases)
      it(`${expected.join(', ') || 'none'} in ${text.replace(/^[^]*\nfunc /, '').replace(/\s+/g, ' ')}`, async () => {
        const { mutants } = await planted(path, text);
        const found = mutants.filter(({ fault }) => fault.equivalent).map(({ operator }) => operator);
        assert.deepEqual(found.sort(), expected.sort());
      });
});
