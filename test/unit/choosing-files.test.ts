import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fingerprintOf } from '../../server/src/project/fingerprint.ts';
import { currentPins, pinChanges, pinReasons } from '../../server/src/project/pins.ts';
import { openProject } from '../../server/src/project/project.ts';
import { Project } from '../support/project.ts';
import { withVariables } from '../support/records.ts';

const CODE = 'exports.next = (n) => n + 1;\n';
const projectWith = (paths, others = {}) =>
  new Project(undefined, { 'package.json': '{}', ...Object.fromEntries(paths.map((path) => [path, CODE])), ...others });
const chosen = ({ path }, ...asked) => openProject(path, asked).subjects.map(({ source }) => source.path);
const withConfig = (config) => ({ 'corral.json': JSON.stringify(config) });

describe('choosing the files to audit', () => {
  it('leaves out a build folder only at the top of a project', () => {
    const project = projectWith(['build/a.js', 'src/build/b.js', 'src/vendor/c.js']);
    assert.deepEqual([chosen(project), chosen(project, 'src')], [['src/build/b.js'], ['src/build/b.js']]);
    assert.deepEqual([chosen(project, 'build'), chosen(project, 'src/vendor/c.js')], [['build/a.js'], ['src/vendor/c.js']]);
  });

  it('takes a folder that `include` names, but not one that a wildcard happens to match', () => {
    const paths = ['scripts/a.js', 'src/b.js', 'vendor/c.js'];
    assert.deepEqual(chosen(projectWith(paths, withConfig({ include: ['scripts'] }))), ['scripts/a.js']);
    assert.deepEqual(chosen(projectWith(paths, withConfig({ include: ['**/*.js'] }))), ['src/b.js']);
  });

  it('reads a glob that starts with ! as an exception', () => {
    const paths = ['gen/a.js', 'gen/keep.js', 'src/b.js'];
    assert.deepEqual(chosen(projectWith(paths, withConfig({ exclude: ['gen', '!gen/keep.js'] }))), ['gen/keep.js', 'src/b.js']);
    assert.deepEqual(chosen(projectWith(paths, withConfig({ include: ['gen', '!gen/a.js'] }))), ['gen/keep.js']);
  });

  it('ignores what git does: by exact case, and never a tracked file', () => {
    const project = projectWith(['manifest/a.js', 'lib/kept.js', 'lib/built.js'], { '.gitignore': 'MANIFEST\nlib/\n' });
    assert.deepEqual(chosen(project), ['manifest/a.js']);
    for (const args of [['init'], ['add', '--force', 'lib/kept.js']])
      execFileSync('git', args, { cwd: project.path, stdio: 'pipe' });
    assert.deepEqual(chosen(project), ['lib/kept.js', 'manifest/a.js']);
  });

  it("uses a package's own corral.json for several of its files", () => {
    const { path } = projectWith(['pkg/a.js', 'pkg/deep/b.js'], { 'pkg/corral.json': '{ "minKillRate": 0.95 }' });
    assert.equal(openProject(path, ['pkg/a.js', 'pkg/deep/b.js']).config.minKillRate, 0.95);
  });

  it('sets aside a language with no tests, and a header beside other sources, each with its reason', () => {
    const reasons = (files) => openProject(new Project(undefined, files).path, []).skipped;
    const SOURCE = 'int one(void) { return 1; }\n';
    assert.deepEqual(reasons({ 'package.json': '{}', 'a.js': CODE, 'native.c': SOURCE }), [
      { path: 'native.c', reason: 'no C tests were found for it' },
    ]);
    assert.deepEqual(reasons({ 'a.c': SOURCE, 'a.h': SOURCE }), [
      { path: 'a.h', reason: 'a header, which is audited only if it is named' },
    ]);
    assert.deepEqual(reasons({ 'a.h': SOURCE }), []);
  });

  it('refuses to take the home directory for a project', () => {
    const { path } = new Project(undefined, { 'a.js': CODE });
    withVariables({ HOME: path }, () => assert.throws(() => openProject(path, ['a.js']), /your home directory/));
  });

  it("does not pin product code for lying in another language's test folder, but holds it to a pin that it has", () => {
    const project = projectWith(['features/cart.js', 'features/cart.feature']);
    const pinned = currentPins(project.path, { folder: '.', alsoPin: ['features'] });
    assert.deepEqual(Object.keys(currentPins(project.path, { folder: '.' })), ['features/cart.feature', 'package.json']);
    assert.deepEqual(pinReasons(project.path, { folder: '.', pins: pinned }), []);
    project.write({ [join('features', 'cart.js')]: '' });
    assert.match(pinReasons(project.path, { folder: '.', pins: pinned })[0].message, /features\/cart\.js was changed/);
  });
});

describe('noticing changes', () => {
  it('tells an added, a changed and a removed pin apart', () =>
    assert.deepEqual(pinChanges({ b: '1', c: '1', d: '1' }, { a: '1', b: '2', d: '1' }), [
      { path: 'a', change: 'added' },
      { path: 'b', change: 'changed' },
      { path: 'c', change: 'removed' },
    ]));

  it("fingerprints a data file, but not Corral's own output", async () => {
    const project = projectWith(['a.js']);
    const printWith = (files) => fingerprintOf(openProject(project.write(files).path, []), []);
    const first = await printWith({ 'data.json': '[1]' });
    assert.deepEqual(await printWith({ 'record.json': '{"payloadType":"application/vnd.in-toto+json"}' }), first);
    assert.notDeepEqual(await printWith({ 'data.json': '[2]' }), first);
  });
});
