// Real database servers, started by Corral in each jail.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { FULL, itInFull, needs, needsLinux, works } from '../support/needs.ts';
import { assertGraded, assertOutcomes, assertRefused, check, codesOf, Project } from '../support/project.ts';
import { withPytest } from '../support/python.ts';

const configured = (config) => ({ 'corral.json': JSON.stringify(config) });

/**
 * The test tidies up only if it passes, and fails on what an earlier run left. So any killed mutant would condemn the
 * next, unless the data is put back. No test reads a note, so `"new"` must survive.
 */
const stock = ({ connect, close, put, total, clear }) => ({
  'package.json': JSON.stringify({ scripts: { test: 'mocha' } }),
  'stock.js': `exports.restock = (put, count) => put(count * 2 + 1, 'new');\nexports.isLow = (count) => count < 3;\n`,
  'test/stock.js': `const assert = require('node:assert');
const { restock, isLow } = require('../stock');
let db;
before(async () => { ${connect} });
after(() => ${close});
it('restocks', async () => {
  await restock((count, note) => ${put}, 3);
  const total = Number(${total});
  assert.equal(isLow(total), false);
  assert.equal(total, 7);
  await ${clear};
});
`,
});
const STOCK = {
  '* → /': 'killed',
  '+ → -': 'killed',
  '2 → 3': 'killed',
  "'new' → ''": 'survived',
  '< → <=': 'survived',
  '3 → 4': 'survived',
};
const TABLE = 'CREATE TABLE stock (count float, note text)';
const ON_POSTGRES = stock({
  connect: `db = new (require('pg').Client)(process.env.DATABASE_URL ?? 'postgres://127.0.0.1/shop'); await db.connect();`,
  close: 'db.end()',
  put: `db.query('INSERT INTO stock VALUES ($1, $2)', [count, note])`,
  total: `(await db.query('SELECT sum(count) FROM stock')).rows[0].sum`,
  clear: `db.query('DELETE FROM stock')`,
});
const POSTGRES = { services: [{ use: 'postgres', env: 'DATABASE_URL' }], setup: `psql "$DATABASE_URL" -c '${TABLE}'` };
const ON_MYSQL = {
  ...stock({
    connect: `db = await require('mysql2/promise').createConnection(process.env.URL);`,
    close: 'db.end()',
    put: `db.query('INSERT INTO stock VALUES (?, ?)', [count, note])`,
    total: `(await db.query('SELECT sum(count) AS sum FROM stock'))[0][0].sum`,
    clear: `db.query('DELETE FROM stock')`,
  }),
  ...configured({ services: [{ use: 'mysql', env: 'URL' }], setup: `mysql -h 127.0.0.1 -u root test -e '${TABLE}'` }),
};

describe('private services', () => {
  needsLinux();
  needs(
    'PostgreSQL, MariaDB and Redis',
    () => existsSync('/usr/lib/postgresql') && works('mariadb-dump', '-V') && works('redis-server', '-v'),
  );

  it('PostgreSQL: bad data of one mutant does not meet the next', () =>
    check(undefined, STOCK, { files: { ...ON_POSTGRES, ...configured(POSTGRES) }, args: ['--jobs', '2'] }));

  itInFull('MariaDB', () => check(undefined, STOCK, { files: ON_MYSQL }));

  itInFull('Redis, by a flag', () => {
    const files = stock({
      connect: `db = await require('@redis/client').createClient().connect();`,
      close: 'db.close()',
      put: `db.incrByFloat('stock', count)`,
      total: `await db.get('stock')`,
      clear: `db.del('stock')`,
    });
    return check(undefined, STOCK, { files, args: ['--service', 'redis'] });
  });

  const SERVER = `let total = 0;
require('node:http').createServer(({ url }, reply) => reply.end(String(url === '/0' ? (total = 0) : (total += Number(url.slice(1)))))).listen(8123);`;
  const onHttp = (port) =>
    stock({
      connect: `db = async (path) => (await fetch('http://127.0.0.1:${port}/' + path)).text();`,
      close: 'undefined',
      put: 'db(count)',
      total: `await db('')`,
      clear: 'db(0)',
    });

  itInFull("the project's own, by its command", () => {
    const config = { services: [{ run: 'node server.cjs', port: 8123 }], exclude: ['server.cjs'] };
    return check(undefined, STOCK, { files: { ...onHttp(8123), 'server.cjs': SERVER, ...configured(config) } });
  });

  itInFull("Django's own runner stays warm on PostgreSQL", async () => {
    const project = new Project('python/django');
    const engine = '{"ENGINE": "django.db.backends.postgresql", "NAME": "test", "USER": "postgres"}';
    project.write({ 'settings.py': project.read('settings.py').replace(/\{"ENGINE.*?\}/, engine) });
    await check(
      project,
      { '-= → +=': 'killed', '< → <=': 'survived' },
      { ...withPytest, args: ['shop', '--service', 'postgres'] },
    );
  });

  it('are named, with their lines, when the tests find no server', async () => {
    const verdict = await new Project(undefined, ON_POSTGRES).audit();
    assertRefused(verdict, 'failing-tests', /The tests want PostgreSQL/, /"services": \[\{ "use": "postgres" \}\]/);
    assert.deepEqual(verdict.reasons[0].service, { use: 'postgres' });
  });

  it('are named at the first failure, though their client retries in silence', async () => {
    const test = `const { connect } = require('node:net');
require('../index.js');
const knock = () => new Promise((resolve) => connect(27017, '127.0.0.1').on('connect', resolve).on('error', () => undefined));
for (const name of ['saves', 'finds', 'removes']) it(name, knock).timeout(200);\n`;
    const verdict = await new Project('js/plain', { 'test/store.js': test }).audit();
    assertRefused(verdict, 'failing-tests', /^A test fails[^]*The tests want MongoDB/);
    assert.equal(verdict.reasons[0].service.port, 27017);
  });

  itInFull('take the name that the tests ask for, and say what would make its tables', async () => {
    const verdict = await new Project(undefined, { ...ON_POSTGRES, 'knexfile.js': '' }).audit([
      'stock.js',
      '--service',
      'postgres',
    ]);
    assertRefused(verdict, 'failing-tests', /"setup": "knex migrate:latest"[^]*relation "stock" does not exist/);
  });

  it("suggest the package's own script as the set-up", async () => {
    const scripts = { test: 'mocha', 'db:migrate:undo': 'false', 'db:migrate': 'true' };
    const verdict = await new Project(undefined, { ...ON_POSTGRES, 'package.json': JSON.stringify({ scripts }) }).audit();
    assertRefused(verdict, 'failing-tests', /"setup": "npm run db:migrate"/);
  });

  itInFull('suggest plain SQL migrations as the set-up', async () => {
    const verdict = await new Project(undefined, { ...ON_POSTGRES, 'migrations/1.up.sql': TABLE }).audit();
    const config = JSON.parse(`{${verdict.reasons[0].message.split(':\n').at(-1)}}`);
    await check(undefined, STOCK, {
      files: { ...ON_POSTGRES, 'migrations/1.up.sql': TABLE, ...configured(config) },
      cold: false,
    });
  });

  itInFull('take the name that their set-up asks for', () => {
    const config = { services: [{ use: 'postgres' }], setup: `psql shop -c '${TABLE}'` };
    return check(undefined, STOCK, { files: { ...ON_POSTGRES, ...configured(config) }, cold: false });
  });

  itInFull('keep a name that was given, and say which the tests lack', async () => {
    const project = new Project(undefined, {
      ...ON_POSTGRES,
      ...configured({ services: [{ use: 'postgres', database: 'other' }] }),
    });
    assertRefused(await project.audit(), 'failing-tests', /"database": "shop"/);
  });

  it('refuse with what a failed set-up said', async () => {
    const project = new Project('js/plain', configured({ setup: 'echo no such table; exit 1' }));
    assertRefused(await project.audit(), 'service-failed', /no such table/);
  });

  itInFull('a granted port is reached, and data that stays there kills no mutant', async () => {
    let total = 0;
    const server = createServer((socket) =>
      socket
        .on('error', () => undefined)
        .once('data', (data) => {
          const path = /GET \/(\S*)/.exec(String(data))[1];
          total = path === '0' ? 0 : total + Number(path);
          socket.end(`HTTP/1.0 200 OK\r\n\r\n${total}`);
        }),
    ).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address();
    try {
      const project = new Project(undefined, onHttp(port));
      assertRefused(await project.audit(), 'failing-tests', new RegExp(`--allow-port ${port}`));
      const verdict = await project.audit(['--allow-port', String(port)]);
      assert.deepEqual(verdict.run.grants.ports, [port]);
      assert.ok(codesOf(verdict.notes).includes('shared-server'));
      assert.deepEqual(
        verdict.mutants.filter(({ original, outcome }) => /^('new'|3)$/.test(original) && outcome === 'killed'),
        [],
      );
      total = 0;
      project.write({ 'test/stock.js': project.read('test/stock.js').replace('await restock', 'await db(0); await restock') });
      assertOutcomes(await project.audit(['--allow-port', String(port)]), STOCK);
    } finally {
      server.close();
    }
  });
});

if (FULL) {
  describe('servers that Debian lacks', () => {
    const programsOf = (name) => resolve(import.meta.dirname, '../../.tools', name, 'bin');
    const from = (name) => ({ env: { PATH: `${programsOf(name)}:${process.env.PATH}` } });
    needsLinux();
    needs('.tools/mysql and .tools/mongodb', () => ['mysql', 'mongodb'].map(programsOf).every(existsSync));

    it('MySQL, ahead of MariaDB on the PATH', () => {
      const test = `it('is MySQL', async () => assert.doesNotMatch((await db.query('SELECT version() AS v'))[0][0].v, /Maria/));`;
      const files = { ...ON_MYSQL, 'test/stock.js': ON_MYSQL['test/stock.js'] + test };
      return check(undefined, STOCK, { files, cold: false, ...from('mysql') });
    });

    it('MongoDB, by the lines that its refusal gives', async () => {
      const test = `const { connect } = require('node:net');
require('../index.js');
it('connects', (done) => { const socket = connect(27017, '127.0.0.1', () => socket.end(done)).on('error', done); });\n`;
      const project = new Project('js/plain', { 'test/store.js': test });
      const { reasons } = await project.audit([], from('mongodb'));
      project.write(configured({ services: [reasons[0].service] }));
      assertGraded(await project.audit([], from('mongodb')));
    });
  });
}
