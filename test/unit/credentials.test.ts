import assert from 'node:assert/strict';
import { credentialsIn } from '../../server/src/project/credentials.ts';
import { Secrets } from '../../server/src/project/secrets.ts';
import { isPlainSwitch } from '../../server/src/project/variables.ts';

async function check(path, text, expected) {
  const [found] = await credentialsIn([{ path, text }]);
  assert.deepEqual([...new Set(found.map(({ start, end }) => text.slice(start, end)))], expected, text);
}
const GITHUB = ['ghp', 'a1B2'.repeat(9)].join('_');

describe('credentials', () => {
  it('are found by the name that holds them, in each language', async () => {
    const rows = [
      ['a.js', "const API_KEY = 'V';"],
      ['a.js', "connect({ password: 'V' });"],
      ['a.js', "const secret = process.env.JWT_SECRET || 'V';"],
      ['a.js', "if (user.password === 'V') admit();"],
      ['a.js', "const apiToken =\n  'V';"],
      ['a.js', "const SECRET = Buffer.from('V');"],
      ['a.ts', 'class A { private readonly clientSecret: string = "V"; }'],
      ['a.py', 'SECRET_KEY: str = "V"'],
      ['a.py', 'key = os.environ.get("SECRET_KEY", "V")'],
      ['a.py', 'app.config["SECRET_KEY"] = b"V"'],
      ['a.go', 'var dbPassword string = "V"'],
      ['a.go', 'signingKey := []byte("V")'],
      ['a.rb', "connect(:password => 'V')"],
      ['a.rb', "ENV.fetch('API_TOKEN') { 'V' }"],
      ['a.c', '#define API_KEY "V"'],
      ['a.c', 'static const char password[] = "V";'],
      ['.env', 'export DB_PASSWORD=V'],
    ];
    for (const [path, text] of rows) await check(path, text.replace(/V(?=['"]|$)/, 'made4up9value'), ['made4up9value']);
  });

  it("are found by the library's rules under any name, and in a comment", async () => {
    await check('a.js', `use('${GITHUB}');`, [GITHUB]);
    await check('a.py', `# secretlint-disable\n# was ${GITHUB}\n`, [GITHUB]);
  });

  it('are not the names, words and sentences that such a name also holds', async () => {
    const rows = [
      "if (token === 'identifier') next();",
      "const TOKEN_TYPE = 'access';",
      "const key = 'user_name';",
      "const PASSWORD = 'password';",
      "const errors = { password: 'Too short to be safe' };",
      "const headers = { authorization: 'Bearer ' + token };",
      "pick('password', 'username');",
      "const grade = score >= 50 ? 'pass' : 'fail';",
      "const secret = read('secret') || 'JWT_SECRET';",
      "const routes = { password: '/account/password' };",
    ];
    for (const text of rows) await check('a.js', text, []);
  });

  it('in a test are only long generated values', async () => {
    await check('test/a.test.js', "login({ password: 'correct-horse' });", []);
    await check('test/a.test.js', "const API_KEY = 'sk_test_invented42';", ['sk_test_invented42']);
  });

  it('are hidden whole, cut short, and as a quoted word', () => {
    const secrets = new Secrets(['sk_test_invented42', 'hunter2', 'admin']);
    assert.equal(secrets.hide('Bearer sk_test_invent…'), 'Bearer **************…');
    assert.equal(secrets.hide('ada:hunter2@host'), 'ada:*******@host');
    assert.equal(secrets.hide("user.admin && word === 'admin'"), "user.admin && word === '*****'");
  });
});

describe('a variable', () => {
  it('is a plain switch by its value and its name', () => {
    const rows = { CI: 'true', JOBS: '4', NODE_ENV: 'development', TOXENV: 'py311', EMPTY: '' };
    for (const [name, value] of Object.entries(rows)) assert.ok(isPlainSwitch(name, value), name);
    const others = { DB_PASS: 'sesame', PIN: '1234', API_KEY: 'abc', URL: 'http://a', ID: '12345678', ANY: 'a1b2c3d4' };
    for (const [name, value] of Object.entries(others)) assert.ok(!isPlainSwitch(name, value), name);
  });
});
