import assert from 'node:assert/strict';
import { join } from 'node:path';
import { needsJail } from '../support/needs.ts';
import { processesMatching, Project, repository, until } from '../support/project.ts';
import { needsWorkbench, Workbench } from '../support/workbench.ts';

const SLOW_TEST = { 'slow.test.js': "import { execSync } from 'node:child_process';\nexecSync('sleep 86396');\n" };

describe('the extension in a real workbench', () => {
  needsJail();
  needsWorkbench();
  let bench;
  afterEach(async function () {
    if (this.currentTest.state === 'failed') await bench?.screenshot('failure');
    await bench?.stop();
  });

  async function auditPassword(options, files) {
    const project = new Project('/examples/password-js', files);
    bench = await Workbench.start(options);
    await bench.openFolder(project.path);
    await bench.openFile('password.js');
    await bench.command('Corral: audit this file');
    return project;
  }

  it('goes from the palette to the squiggle', async () => {
    await auditPassword();
    const { page } = bench;
    await bench.notification('Needs review').waitFor();
    await page.waitForSelector('.squiggly-warning');
    await page.locator('.view-line').first().click();
    await page.keyboard.press('F8');
    assert.match(await page.locator('.marker-widget .message').innerText(), /11 of 19 planted faults in `isStrong` went unnoticed/);
    await bench.screenshot('squiggle');
  });

  it('cancels an audit, and its processes', async () => {
    await auditPassword({}, SLOW_TEST);
    await until('the tests run', () => processesMatching('86396').length > 0);
    await bench.screenshot('running');
    await bench.notification('Auditing password.js').getByRole('button', { name: 'Cancel' }).click();
    await until('the tests have ended', () => processesMatching('86396').length === 0);
  });

  it('runs no test in an untrusted workspace', async () => {
    await auditPassword({ trusted: false }, SLOW_TEST);
    await bench.notification('trust the workspace').waitFor();
    await bench.screenshot('untrusted');
    assert.deepEqual(processesMatching('86396'), []);
  });

  it('passes the in-host suite', async () => {
    bench = await Workbench.start({ install: false });
    const log = [];
    let exit;
    const exited = new Promise((resolve) => (exit = resolve));
    await bench.page.exposeFunction('codeAutomationExit', exit);
    await bench.page.exposeFunction('codeAutomationLog', (_type, words) => log.push(words.join(' ')));
    const remote = (path) => `vscode-remote://${bench.host}${path}`;
    const payload = [['extensionDevelopmentPath', remote(repository)], ['extensionTestsPath', remote(join(import.meta.dirname, 'in-host.cjs'))]];
    await bench.openFolder(new Project('/examples/password-js').path, `&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    assert.equal(await exited, 0, log.join('\n'));
  });
});
