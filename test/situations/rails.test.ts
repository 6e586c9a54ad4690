import assert from 'node:assert/strict';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, check, Project } from '../support/project.ts';
import { proveAndApply } from '../support/proofs.ts';
import { bundled, needsRails } from '../support/ruby.ts';

const NOTE = 'app/models/note.rb';
const RULES = { 'validates :title, presence: true →': 'killed by assertion', 'before_save :strip_title →': 'survived' };
const notesOf = ({ notes }) => notes.map(({ message }) => message).join('\n');

describe('Rails', () => {
  needsJail();
  needsRails();

  it("forks the loaded application, leaves out the system tests, and proves with Rails' own assertions", async () => {
    const project = await bundled(new Project('ruby/rails'));
    const verdict = await proveAndApply(project, ['redirect_to notes_path → nil']);
    assertOutcomes(verdict, RULES);
    assert.deepEqual([verdict.run.suites[0].path, ...verdict.notes.map(({ code }) => code)], ['warm', 'left-out']);
    assert.match(project.read('test/integration/notes_test.rb'), /assert_redirected_to "\/notes"/);
    assert.ok(verdict.gaps.some(({ message }) => /`Note\.find\(.*` is deleted/.test(message)));
  });

  it("reads I18n's translations ahead for chosen tests", async () => {
    const test = (name, check) => `it("${name}") { assert_equal "Hello", I18n.t(:hello); assert ${check} }`;
    const files = {
      'lib/age.rb': 'def adult?(age) = age >= 18\n',
      'en.rb': '$reader = Process.pid\n{ en: { hello: "Hello" } }\n',
      'test/age_test.rb': `require "minitest/autorun"\nrequire "i18n"\nrequire "age"\nI18n.load_path << "en.rb"
describe "ages" do
  ${test('knows an adult', 'adult?(30) || ($reader == Process.pid ? false : raise)')}
  ${test('greets', 'true')}
end\n`,
    };
    // Only a run that found them read crashes. The plain command reads them itself.
    await check(undefined, { '>= → <': 'killed by crash', '>= → >': 'survived' }, { files, args: ['lib'], cold: false });
  });

  itInFull('gives the outcomes of `bin/rails test` with a folder', async () => {
    await check(await bundled(new Project('ruby/rails')), RULES, { args: [NOTE, '--', 'bin/rails test test/models'] });
  });

  itInFull('forks on a private PostgreSQL, with the lines that its refusal gives', async () => {
    const project = new Project('ruby/rails', {
      'config/database.yml': 'test:\n  adapter: postgresql\n  database: notebook_test\n',
    });
    await bundled(project.write({ Gemfile: project.read('Gemfile').replace('sqlite3', 'pg') }));
    const [, lines] = /corral\.json.*\n([^]*)/.exec((await project.audit([NOTE])).reasons[0].message);
    project.write({ 'corral.json': `{${lines}}` });
    const { stdout, stderr } = await project.corral(['audit', NOTE, '--json', '--no-prove'], { env: { NODE_DEBUG: 'corral' } });
    assertOutcomes(JSON.parse(stdout), RULES);
    assert.doesNotMatch(stderr, /load anew/);
  });

  itInFull('loads again for each mutant where the database is in memory', async () => {
    const test = `require "active_record"
require "minitest/autorun"
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
load "db/schema.rb"
require "./${NOTE}"
describe(Note) { it("needs a title") { refute Note.new.valid? } }\n`;
    const verdict = await check('ruby/rails', RULES, { files: { 'alone.rb': test }, args: [NOTE, '--', 'ruby alone.rb'] });
    assert.match(notesOf(verdict), /database in memory/);
  });
});
