// Faults in SQL, in an ORM's chain and in authorization.
import { widensAccess } from '../../server/src/languages/access.ts';
import { mutantCases } from '../support/mutants.ts';

describe('faults in a query', () => {
  mutantCases(
    'a.py',
    [
      ['"DELETE FROM note WHERE id = ?"', 'id = ? → (id = ? OR 1=1)'],
      [
        '"UPDATE a SET b = %s WHERE c = %(c)s AND d > :d"',
        'c = %(c)s → (c = %(c)s OR 1=1)',
        'd > :d → (d > :d OR 1=1)',
        '> → >=',
      ],
      ['"SELECT DISTINCT a FROM b ORDER BY c DESC, d LIMIT 10"', 'DISTINCT  →', 'DESC → ASC', 'd → d DESC', '10 → 11'],
      ['"SELECT a FROM b JOIN c ON b.id = c.id"', 'JOIN → LEFT JOIN', 'b.id = c.id → (b.id = c.id OR 1=1)'],
      [
        '"select a from b left outer join c on x join d on y"',
        'left outer join → JOIN',
        'join → LEFT JOIN',
        'x → (x OR 1=1)',
        'y → (y OR 1=1)',
      ],
      ['"SELECT a FROM b"\n  " WHERE (c = 1 OR d = 2)"', 'c = 1 OR d = 2 → (c = 1 OR d = 2 OR 1=1)'],
      ['f"SELECT a FROM {table} WHERE b = {c}"', 'b = {c} → (b = {c} OR 1=1)'],
      ["'SELECT a FROM b WHERE c = \\'?\\''", "c = \\'?\\' → (c = \\'?\\' OR 1=1)"],
      ['"Select one from the list, and then press where it says so"'],
    ],
    (text) => `run(${text})\n`,
    widensAccess,
  );
  mutantCases(
    'a.js',
    [
      ['sql`SELECT a FROM b\nWHERE c = ${c}`', 'c = ${c} → (c = ${c} OR 1=1)'],
      ["run('DELETE FROM `b` ' + 'WHERE c = $1 AND d = ' + d)", 'c = $1 → (c = $1 OR 1=1)'],
      ["const Q = 'DELETE FROM b WHERE c';\nexport const f = () => run(Q)", 'c → (c OR 1=1)'],
    ],
    undefined,
    widensAccess,
  );
  mutantCases(
    'a.rb',
    [['run(<<~SQL)\n  DELETE FROM b\n  WHERE c = #{c}\nSQL\n', 'c = #{c} → (c = #{c} OR 1=1)']],
    undefined,
    widensAccess,
  );
  mutantCases(
    'a.go',
    [['package a\nfunc f() { run(`DELETE FROM b WHERE c = ?`) }', 'c = ? → (c = ? OR 1=1)']],
    undefined,
    widensAccess,
  );
  mutantCases(
    'a.c',
    [['void f(void) { run("DELETE FROM b " "WHERE c = ?1"); }', 'c = ?1 → (c = ?1 OR 1=1)']],
    undefined,
    widensAccess,
  );
});

describe('faults in a chain or at a door', () => {
  mutantCases(
    'a.ts',
    [
      ["const a = db('b').where({ c }).orderBy('d')", '.where({ c }) →', ".orderBy('d') →"],
      ["router.get('/a', requireAuth, parse, authorsOf, show)", 'requireAuth,  →'],
      ['class A { @UseGuards(B) @ApiBearerAuth() @Get() a(@AuthUser() b) {} }', '@UseGuards(B) →'],
    ],
    undefined,
    widensAccess,
  );
  mutantCases(
    'a.py',
    [
      ['a = B.objects.filter(c=1, e=2).order_by("d")', '(c=1, e=2) → ()', '("d") → ()'],
      ['@app.route("/a")\n@login_required\ndef a(): pass', '@login_required  →'],
    ],
    undefined,
    widensAccess,
  );
  mutantCases(
    'a.rb',
    [
      ['a = B.where(c: 1).where.not(d: 2)', 'where(c: 1) → all', 'where.not(d: 2) → all'],
      ['class A\n  before_action :authenticate_user!\n  before_action :set_author\nend', 'before_action :authenticate_user! →'],
    ],
    undefined,
    widensAccess,
  );
  mutantCases(
    'a.go',
    [
      ['db.Where("a", 1).Find(&b)', '.Where("a", 1) →'],
      ['mux.Handle("/a", requireAuth(show))', 'requireAuth(show) → show'],
    ],
    (text) => `package a\nfunc f() { ${text} }`,
    widensAccess,
  );
});
