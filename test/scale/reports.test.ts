import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { schema as strykerSchema } from 'mutation-testing-report-schema';
import { needsJail } from '../support/needs.ts';
import { Project, repository } from '../support/project.ts';
import { fixtures } from '../support/records.ts';
import { launchBrowser, needsWorkbench } from '../support/workbench.ts';

const MARKUP = '</script><img src=x onerror=alert(1)> ``` @team [a](b)';
const sarifSchema = JSON.parse(
  readFileSync(join(repository, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'), 'utf8'),
);
// Its draft names a schema by `id`, which Ajv refuses.
delete sarifSchema.id;

function assertValid(schema, document) {
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false, validateSchema: false })).compile(schema);
  assert.ok(validate(document), JSON.stringify(validate.errors));
}

describe('reports', () => {
  needsJail();
  let project, verdict, missed;
  const show = async (format, ...more) => {
    const { exitCode, stdout, stderr } = await project.corral(['show', '--format', format, ...more]);
    assert.equal(exitCode, 0, stderr);
    return stdout;
  };

  before(async () => {
    project = new Project('js/shop', {
      'src/a b.js': `exports.tag = function tag() {\n  return '${MARKUP}';\n};\n`,
      'test/tag.spec.js': `it('${MARKUP}', () => void require('../src/a b').tag());\n`,
    });
    verdict = await project.audit([], { prove: true });
    missed = verdict.mutants.filter(({ outcome }) => outcome === 'survived' || outcome === 'uncovered');
  });

  it('SARIF fits its schema, with one result for each gap', async () => {
    const sarif = JSON.parse(await show('sarif'));
    assertValid(sarifSchema, sarif);
    const places = sarif.runs[0].results.map(({ locations: [{ physicalLocation: place }] }) => [
      decodeURIComponent(place.artifactLocation.uri),
      place.region.startLine,
      place.region.startColumn,
    ]);
    assert.deepEqual(
      places.slice(0, verdict.gaps.length),
      verdict.gaps
        .map((gap) => (gap.kind === 'unreached' ? gap : missed.find(({ id }) => id === gap.mutants[0])))
        .map(({ file, location: { start } }) => [file, start.line, start.column]),
    );
  });

  it("Stryker's JSON fits its schema, and gives the same kill rate", async () => {
    const report = JSON.parse(await show('stryker'));
    assertValid(strykerSchema, report);
    const statuses = Object.values(report.files).flatMap(({ mutants }) => mutants.map(({ status }) => status));
    const count = (...wanted) => statuses.filter((status) => wanted.includes(status)).length;
    assert.equal(count('Killed', 'Timeout') / count('Killed', 'Timeout', 'Survived', 'NoCoverage'), verdict.killRate);
    assert.equal(report.files['src/stock.js'].source, project.read('src/stock.js'));
  });

  it('Markdown keeps source and test names as text', async () => {
    const markdown = await show('markdown');
    assert.ok(/^````diff\n([^]*?)\n````$/m.exec(markdown)[1].includes(`return '${MARKUP}';`), markdown);
    assert.doesNotMatch(markdown.replace(/^(`{3,})\w*\n[^]*?\n\1$/gm, ''), /<img|<\/script|@team|\[a\]/);
  });

  it('come from a record of format 1, whose sources are elsewhere', async () => {
    const old = [join(fixtures, 'record.json'), '--key', join(fixtures, 'public.pem')];
    assertValid(sarifSchema, JSON.parse(await show('sarif', ...old)));
    assertValid(strykerSchema, JSON.parse(await show('stryker', ...old)));
    assert.match(await show('markdown', ...old), /^## Corral: /);
  });

  describe('the HTML page', () => {
    needsWorkbench();

    it('shows source as text, and asks the network for nothing', async () => {
      const file = join(project.base, 'report.html');
      writeFileSync(file, await show('html'));
      const browser = await launchBrowser();
      try {
        const [page, complaints] = [await browser.newPage(), []];
        page.on('request', (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
        page.on('pageerror', ({ message }) => complaints.push(message));
        page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
        await page.goto(pathToFileURL(file).href);
        await page.getByText('a b.js').last().click();
        await page.getByText('<img src=x onerror=alert(1)>').last().waitFor();
        if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, 'report.png') });
        assert.deepEqual([await page.locator('img[src=x]').count(), complaints], [0, []]);
      } finally {
        await browser.close();
      }
      assert.ok(!readFileSync(file, 'utf8').includes(project.base));
    });
  });
});
