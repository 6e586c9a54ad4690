import assert from 'node:assert/strict';
import { execa } from 'execa';
import { needsC } from '../support/c.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertRefused, check, mutantOf, Project } from '../support/project.ts';

const RING = {
  'if (items == NULL) return -1; →': 'killed by crash',
  '% → *': 'killed by assertion',
  '- → +': 'invalid',
  '"small" → ""': 'survived',
  'if (value < 0) return 0; →': 'survived',
};
const SIGN = { '< → <=': 'survived', '< → >=': 'killed' };

describe('C', () => {
  needsJail();
  needsC();

  it('Make with gcc and -Werror, macros, stale objects, a segfault and a failed assert', async () => {
    const project = new Project('c/make');
    await execa('make', ['test'], { cwd: project.path });
    await check(project, RING, { cold: true });
  });

  it('a given command, with clang', () =>
    check('c/make', RING, { args: ['src/ring.c', '--', 'make', 'CC=clang', 'test'], cold: false }));

  it('a library that is one header, included twice and from two files, and compiled on each run', async () => {
    assert.deepEqual((await check('c/header', SIGN)).notes, []);
  });

  it('CMake, where each test of CTest is judged by name', async () => {
    const verdict = await check('c/cmake', SIGN);
    assert.deepEqual(verdict.tests.map(({ name, strength }) => `${name}: ${strength}`).sort(), [
      'lazy: tautological-or-weak',
      'strict: discriminating',
    ]);
    assert.deepEqual(mutantOf(verdict, '< → >=').killedBy, ['tests/strict.c::strict']);
  });

  it('a rule that runs what it has built', async () => {
    const files = { 'CMakeLists.txt': '', Makefile: 'smoke: sign.c tests/strict.c\n\t$(CC) -I. -o $@ $^\n\t./$@\n' };
    const verdict = await check('c/cmake', SIGN, { files, cold: false });
    assert.deepEqual(mutantOf(verdict, '< → >=').killedBy, ['Makefile::make -B smoke']);
  });

  it('CMake, with its tests behind an option', () => {
    const lists = `cmake_minimum_required(VERSION 3.10)
project(sign C)
if(SIGN_TESTS)
  enable_testing()
  add_executable(strict sign.c tests/strict.c)
  target_include_directories(strict PRIVATE .)
  add_test(NAME strict COMMAND strict)
endif()\n`;
    return check('c/cmake', SIGN, { files: { 'CMakeLists.txt': lists }, cold: false });
  });

  itInFull('Meson', () => {
    const build = "project('sign', 'c')\ntest('strict', executable('strict', 'sign.c', 'tests/strict.c'))\n";
    return check('c/cmake', SIGN, { files: { 'CMakeLists.txt': '', 'meson.build': build }, cold: false });
  });

  it('takes a pointer to an array for a declaration', async () => {
    const project = new Project('c/cmake');
    const rows = 'typedef int cell;\nint first(void *all) {\n  cell (*rows)[4];\n  rows = all;\n  return rows[0][0];\n}\n';
    project.write({ 'sign.c': project.read('sign.c') + rows });
    const { mutants, notes } = await check(project, SIGN, { cold: false });
    assert.deepEqual([notes, mutants.filter(({ original }) => original.startsWith('cell'))], [[], []]);
  });

  itInFull('skips and reports a region that a macro keeps from parsing', async () => {
    const project = new Project('c/cmake');
    const odd = '#define BEGIN {\n#define END }\nint odd(int n) BEGIN return n + 41; END\n';
    project.write({ 'sign.c': project.read('sign.c') + odd });
    const verdict = await check(project, SIGN, { cold: false });
    assert.match(JSON.stringify([verdict.skipped, verdict.notes]), /sign\.c[^]*pars/);
  });

  it('refuses when the unchanged code does not build', async () => {
    const project = new Project('c/cmake');
    project.write({ 'sign.c': `#include <not-installed.h>\n${project.read('sign.c')}` });
    assertRefused(await project.audit(), 'missing-dependency', /not-installed\.h/, /development package/);
  });
});
