// Copies a tiny project to a temporary folder and drives the real CLI in it.
import assert from 'node:assert/strict';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { FULL } from './needs.ts';

export const repository = join(import.meta.dirname, '../..');
export const cli = join(repository, 'dist/server/cli.cjs');
const folders = [];
process.on('exit', () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** So that no proof depends on how busy the machine is. */
export const UNHURRIED = { CORRAL_SEARCH_SECONDS: '600' };

export function newFolder() {
  folders.push(realpathSync(mkdtempSync(join(tmpdir(), 'corral-case-'))));
  return folders.at(-1);
}

export class Project {
  /** `template` is a folder of test/projects, or of the repository if it starts with "/". */
  constructor(template, files = {}, { name = 'project', modules = join(repository, 'test/frameworks/node_modules') } = {}) {
    this.base = newFolder();
    this.path = join(this.base, name);
    this.temporary = join(this.base, 'tmp');
    this.env = { CORRAL_HOME: join(this.base, 'corral-home'), TMPDIR: this.temporary, ...UNHURRIED };
    for (const folder of [this.path, this.temporary]) mkdirSync(folder);
    symlinkSync(modules, join(this.base, 'node_modules'));
    if (template)
      cpSync(join(repository, template.startsWith('/') ? '' : 'test/projects', template), this.path, { recursive: true });
    this.write(files);
  }

  write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, path)), { recursive: true });
      if (typeof content.link === 'string') symlinkSync(content.link.replace('$ROOT', this.path), join(this.path, path));
      else writeFileSync(join(this.path, path), content);
    }
    return this;
  }

  read(path) {
    return readFileSync(join(this.path, path), 'utf8');
  }

  contents() {
    // Newer Node follows links to folders.
    const isOwn = (folder) => realpathSync(folder).startsWith(realpathSync(this.path));
    const files = readdirSync(this.path, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile() && isOwn(entry.parentPath),
    );
    return Object.fromEntries(
      files.map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), 'latin1')]),
    );
  }

  corral(args, options = {}) {
    return execa(process.execPath, [cli, ...args], {
      cwd: this.path,
      reject: false,
      ...options,
      env: { ...this.env, ...options.env },
    });
  }

  /** Every audit must leave the project, and the temporary folder, as it found them. */
  async audit(args = [], { prove = false, cache = false, ...options } = {}) {
    if (!cache) rmSync(join(this.env.CORRAL_HOME, 'cache/outcomes'), { recursive: true, force: true });
    const before = this.contents();
    const run = await this.corral(['audit', '--json', ...(prove ? [] : ['--no-prove']), ...args], options);
    assert.ok([0, 1, 3].includes(run.exitCode), run.stderr);
    const verdict = JSON.parse(run.stdout);
    assert.equal(run.exitCode, { certified: 0, 'needs-review': 1, inconclusive: 3 }[verdict.status]);
    assert.deepEqual(this.contents(), before);
    assert.deepEqual(readdirSync(this.temporary), []);
    return verdict;
  }
}

export const changeOf = ({ original, replacement }) => `${original.replace(/\s+/g, ' ')} → ${replacement}`.trim();
export const outcomesOf = (verdict) => verdict.mutants.map((mutant) => `${mutant.id} ${changeOf(mutant)}: ${mutant.outcome}`);
/** The time of signing and the place in the ledger are all that may differ between two audits of one input. */
export const measured = (verdict) => ({ ...verdict, provenance: undefined });
export const codesOf = (list) => list.map(({ code }) => code);

export function mutantOf(verdict, change) {
  const found = verdict.mutants.find((mutant) => changeOf(mutant) === change);
  assert.ok(found, `no mutant "${change}" among:\n${verdict.mutants.map(changeOf).join('\n')}`);
  return found;
}

export function assertGraded(verdict) {
  assert.notEqual(verdict.status, 'inconclusive', JSON.stringify(verdict.reasons, null, 2));
}

/** `expected` maps a change to its outcome, such as "survived", "killed" or "killed by crash". */
export function assertOutcomes(verdict, expected) {
  assertGraded(verdict);
  const actual = Object.entries(expected).map(([change, outcome]) => {
    const mutant = mutantOf(verdict, change);
    return [change, outcome.includes(' by ') ? `${mutant.outcome} by ${mutant.cause}` : mutant.outcome];
  });
  assert.deepEqual(Object.fromEntries(actual), expected);
}

export function assertRefused(verdict, code, ...patterns) {
  assert.equal(verdict.status, 'inconclusive');
  assert.equal(verdict.killRate, null);
  assert.equal(verdict.reasons[0].code, code, JSON.stringify(verdict.reasons));
  for (const pattern of patterns) assert.match(`${verdict.reasons[0].message}\n${verdict.reasons[0].output}`, pattern);
  assert.ok(!verdict.mutants.some(({ outcome }) => outcome === 'survived'));
}

/** Audits, and compares with `expected`. With `cold`, as in the full run, the cold path must agree on every mutant. */
export async function check(
  template,
  expected,
  { files, args = [], path = 'warm', cold = FULL && path === 'warm', ...options } = {},
) {
  const project = template instanceof Project ? template : new Project(template, files, options);
  const warm = await project.audit(args, options);
  assertOutcomes(warm, expected);
  assert.deepEqual([...new Set(warm.run.suites.map((suite) => suite.path))], [path], JSON.stringify(warm.notes));
  if (cold) assert.deepEqual(outcomesOf(await project.audit(['--cold', ...args], options)), outcomesOf(warm));
  return warm;
}

export function processesMatching(text) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text);
    } catch {
      return false;
    }
  });
}

export async function until(what, isSo) {
  for (const deadline = Date.now() + 120_000; !(await isSo());) {
    assert.ok(Date.now() < deadline, `waited in vain until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
