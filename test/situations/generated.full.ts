// Seeded properties of mutants and switches, on random programs in each language. SEED chooses others.
import assert from 'node:assert/strict';
import { extname } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { Source, splice } from '../../server/src/syntax/source.ts';
import { needsC } from '../support/c.ts';
import { needsGo } from '../support/go.ts';
import { needsJail } from '../support/needs.ts';
import { randomProject, SYNTAXES } from '../support/programs.ts';
import { assertGraded, outcomesOf, Project } from '../support/project.ts';
import { needsPytest, withPytest } from '../support/python.ts';
import { needsRuby } from '../support/ruby.ts';

const SEED = Number(process.env.SEED ?? 1);

/** Each language's own parser, on all the files that follow. */
const LANGUAGES = {
  JavaScript: [
    () => undefined,
    process.execPath,
    '-e',
    'for (const f of process.argv.slice(1)) new vm.Script(fs.readFileSync(f, "utf8"), f)',
  ],
  Python: [needsPytest, 'python3', '-c', 'import sys\nfor f in sys.argv[1:]: compile(open(f).read(), f, "exec")'],
  Go: [needsGo, 'gofmt', '-e'],
  Ruby: [needsRuby, 'ruby', '-e', 'ARGV.each { |f| RubyVM::InstructionSequence.compile_file(f) }'],
  C: [needsC, 'gcc', '-fsyntax-only'],
};

for (const [name, [needsLanguage, parser, ...flags]] of Object.entries(LANGUAGES)) {
  describe(`random programs in ${name}, seed ${SEED}`, () => {
    needsJail();
    needsLanguage();
    const syntax = SYNTAXES[name];
    const files = randomProject(syntax, SEED, 8);
    let project, verdict;
    before(async () => (verdict = await (project = new Project(undefined, files)).audit([], withPytest)));

    it('pass their tests with the switches in', () => {
      assertGraded(verdict);
      assert.deepEqual(
        verdict.run.suites.map(({ path }) => path),
        ['warm'],
      );
      assert.ok(verdict.mutants.length > 100);
    });

    it('give mutants that stand where they say, and that parse unless they are invalid', async () => {
      const source = new Source(syntax.path, Buffer.from(files[syntax.path]));
      const spliced = verdict.mutants
        .filter(({ outcome }) => outcome !== 'invalid')
        .map(({ id, location, original, replacement }) => {
          const span = { start: source.offsetAt(location.start), end: source.offsetAt(location.end) };
          assert.equal(source.slice(span), original);
          return [`m${id}${extname(syntax.path)}`, splice(source.text, { ...span, replacement })];
        });
      const folder = new Project(undefined, Object.fromEntries(spliced));
      await execa(parser, [...flags, ...spliced.map(([path]) => path)], { cwd: folder.path });
    });

    it('get the same outcomes from the cache as cold, after random edits that the tests pass', async () => {
      let last = verdict;
      for (const round of [1, 2]) {
        const source = new Source(syntax.path, Buffer.from(project.read(syntax.path)));
        const harmless = last.mutants.filter((mutant) => mutant.function && ['survived', 'uncovered'].includes(mutant.outcome));
        const [{ location, replacement }] = fc.sample(fc.constantFrom(...harmless), { seed: SEED + round, numRuns: 1 });
        const span = { start: source.offsetAt(location.start), end: source.offsetAt(location.end) };
        project.write({ [syntax.path]: splice(source.text, { ...span, replacement }) });
        last = await project.audit([], { ...withPytest, cache: true });
        assertGraded(last);
      }
      // The one test program of C runs every function, so any edit costs all.
      assert.equal(
        last.mutants.some(({ cached }) => cached),
        name !== 'C',
      );
      const { stdout } = await project.corral(['audit', '--json', '--no-prove', '--no-cache', '--cold'], withPytest);
      assert.deepEqual(outcomesOf(last), outcomesOf(JSON.parse(stdout)));
    });
  });
}
