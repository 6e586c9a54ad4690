// What is left alone, and that leaving it alone moves no id.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { calleeMatcherOf } from '../../server/src/project/config.ts';
import { planted } from '../support/mutants.ts';

const WRAPPERS = {
  'a.js': (body) => `async function f(a) {\n  first(a);\n  ${body}\n  last(a);\n}\n`,
  'a.py': (body) => `def f(a):\n    first(a)\n    ${body}\n    last(a)\n`,
  'a.rb': (body) => `def f(a)\n  first(a)\n  ${body}\n  last(a)\nend\n`,
  'a.go': (body) => `package a\n\nfunc f(a int) {\n\tfirst(a)\n\t${body}\n\tlast(a)\n}\n`,
  'a.c': (body) => `void f(int a) {\n  first(a);\n  ${body}\n  last(a);\n}\n`,
};

/** Each statement, with the kind of noise that it holds, or with none. */
const CASES = {
  'a.js': {
    "console.log('a', 1);": 'logging',
    "debugLog('value:', a);": 'logging',
    "this.appLogger.setContext('A');": 'logging',
    'if (a > 1) this.log(a);': 'logging',
    "metrics.increment('hits', 1);": 'metrics',
    'await sleep(200);': 'waiting',
    'await new Promise((resolve) => setTimeout(resolve, 50));': 'waiting',
    "throw new RangeError('That is ' + a + ' too large');": 'wording',
    'if (cache.has(a)) return cache.get(a);': 'memo',
    'if (require.main === module) run(1);': 'entry-point',
    "if (import.meta.vitest) test('a', () => a + 1);": 'test',
    "if (process.versions.node < '18') patch(1);": 'version',
    "audit.track('a');": 'setting',
    'this.bus.emitMetric(1);': 'setting',
    "tracer.startActiveSpan('a', () => save(a + 1));": undefined,
    "login('a');": undefined,
    "blog.error('a');": undefined,
    'log.push(1);': undefined,
    "auditLogger.write('a');": undefined,
    "throw new HttpError(404, 'E_GONE');": undefined,
    'if (cache.expiresAt > a) return cache.value;': undefined,
    'setTimeout(expire, 3600);': undefined,
  },
  'a.py': {
    'self._logger.setLevel(10)': 'logging',
    'time.sleep(2 * a)': 'waiting',
    'assert a > 0': 'assertion',
    'raise ValueError("It is " + a + " too large")': 'wording',
    'if sys.version_info < (3, 9): patch(1)': 'version',
    'task.delay(1)': undefined,
    'abort(403)': undefined,
  },
  'a.rb': {
    'Rails.logger.tagged("a")': 'logging',
    'sleep 2': 'waiting',
    'patch(1) if RUBY_VERSION < "3"': 'version',
    'halt 401': undefined,
  },
  'a.go': {
    'slog.Info("a", 1)': 'logging',
    'time.Sleep(2 * time.Second)': 'waiting',
    'keep(make([]int, a, 8))': 'capacity',
    'w.WriteHeader(404)': undefined,
    'keep(func() (int, error) { return 1, ErrGone })': 'beside-error',
    'keep(func() (int, error) { return 1, err })': undefined,
  },
  'a.c': { 'fprintf(stderr, "a", 1);': 'logging', 'usleep(100);': 'waiting', 'send_code(404);': undefined },
};
const isNoise = calleeMatcherOf(['audit.track', '*.emitMetric']);

describe('noise', () => {
  for (const [path, cases] of Object.entries(CASES))
    for (const [text, kind] of Object.entries(cases))
      it(`${path}: ${text} holds ${kind ?? 'none'}`, async () => {
        const source = WRAPPERS[path](text);
        const [usual, all] = [
          await planted(path, source, { isNoise }),
          await planted(path, source, { isNoise, plantsNoise: true }),
        ];
        assert.deepEqual([...new Set(usual.noise)], kind ? [kind] : []);
        assert.equal(all.mutants.length, usual.mutants.length + usual.noise.length);
        const ids = new Map(all.mutants.map(({ id, location }) => [id, location]));
        for (const { id, location } of usual.mutants) assert.deepEqual(ids.get(id), location);
      });

  it('takes in the calls of a function whose body only logs', async () => {
    const text = (body) =>
      `package a\n\nfunc (c *C) f() {\n\tc.say("a")\n\tc.save()\n}\n\nfunc (c *C) say(a string) {\n\tif c.Log != nil {\n\t\t${body}\n\t}\n}\n`;
    const deletes = async (body) => (await planted('a.go', text(body))).mutants.some(({ original }) => original === 'c.say("a")');
    assert.deepEqual([await deletes('c.Log.Printf(a)'), await deletes('c.send(a)')], [false, true]);
  });

  for (const [path, text, expected] of [
    ['a.js', "throw new Gone('There is no ' + a + ' in the whole shop');", ["' in the whole shop'"]],
    ['a.js', "class Gone extends Error {}\nnext(new Gone('There is no ' + a + ' at all'));", ["'There is no '"]],
    ['a.js', "console.log(new Error('It is gone'));", []],
    ['a.py', 'warnings.warn("It is old")', ['"It is old"']],
    ['a.py', 'messages = {"a": _("It is gone"), "b": _("It is old")}', ['"It is gone"', '"It is old"']],
    ['a.rb', 'raise ArgumentError, "too large"', ['"too large"']],
    ['a.go', 'package a\n\nvar e = errors.New("too large")', ['"too large"']],
  ])
    it(`leaves one fault for each message that a user sees: ${text}`, async () => {
      const { mutants, outline } = await planted(path, `${text}\n`);
      const isWording = ({ fault }) => outline.noise.some(({ kind, start }) => kind === 'wording' && start === fault.start);
      assert.deepEqual(
        mutants.filter(isWording).map(({ original }) => original),
        expected,
      );
    });

  it('takes in a method that shows an object, which is then no function of the verdict', async () => {
    const { outline, mutants } = await planted('a.py', 'class A:\n    def __repr__(self):\n        return "A" + self.b\n');
    assert.deepEqual([outline.functions, mutants], [[], []]);
  });
});

describe('the ids that format 1 gave', () => {
  for (const [path, { text, mutants }] of Object.entries(JSON.parse(readFileSync('test/fixtures/ids-of-format-1.json', 'utf8'))))
    it(`stand at the same places in ${path}`, async () => {
      const now = new Map((await planted(path, text, { plantsNoise: true })).mutants.map(({ id, location }) => [id, location]));
      const placeOf = (id) => now.has(id) && `${now.get(id).start.line}:${now.get(id).start.column}`;
      assert.deepEqual(Object.fromEntries(Object.keys(mutants).map((id) => [id, placeOf(id)])), mutants);
    });
});
