import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { itInFull, needsLinux } from '../support/needs.ts';
import { assertOutcomes, processesMatching, Project, repository, until } from '../support/project.ts';
import { needsWorkbench, Workbench } from '../support/workbench.ts';

const SLOW_TEST = { 'slow.test.js': "import { execSync } from 'node:child_process';\nexecSync('sleep 86396');\n" };

describe('the extension in a real workbench', function () {
  // On a busy machine the workbench can lose a click or a key.
  this.retries(1);
  needsLinux();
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

  async function quickFix(title) {
    const { page } = bench;
    await page.waitForSelector('.lightBulbWidget, .codicon-gutter-lightbulb, [class*="gutter-lightbulb"]');
    await page.keyboard.press('Control+.');
    const row = page.locator('.action-widget .monaco-list-row', { hasText: title }).first();
    await row.waitFor();
    await bench.screenshot('quick-fix');
    while (!(await row.getAttribute('class')).includes('focused')) await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
  }

  it('goes from the palette to the squiggle, and through the quick fix to a green suite', async () => {
    const project = await auditPassword();
    const { page } = bench;
    await bench.notification('Needs review').waitFor();
    await page.waitForSelector('.squiggly-warning');
    await page.locator('.view-line').first().click();
    await page.keyboard.press('F8');
    assert.match(await page.locator('.marker-widget .message').innerText(), /^No test makes `password.length < 8` true/);
    await bench.screenshot('squiggle');

    await page.keyboard.press('Escape');
    await quickFix('Insert all proving tests');
    await page.waitForSelector('.tab.active[aria-label^="password.test.js"]');
    await until('the test file is saved', () => project.read('password.test.js').includes('isStrong returns false'));
    await until('no squiggle is left', async () => (await page.locator('.squiggly-warning, .squiggly-info').count()) === 0);
    await bench.screenshot('inserted');
    await execa(process.execPath, ['--test'], { cwd: project.path });
    assert.equal((await project.audit()).killRate, 1);
  });

  itInFull('shows the witness in a hover, and dismisses a fault with a reason', async () => {
    const project = await auditPassword();
    const { page } = bench;
    await bench.notification('Needs review').waitFor();
    await page.locator('.view-line').getByText('length').first().hover({ force: true });
    await page.locator('.monaco-hover', { hasText: 'With this fault' }).waitFor();
    await bench.screenshot('hover');
    await page.locator('.view-line').getByText('length').first().click({ force: true });
    await quickFix('Dismiss with a reason: `<` becomes');
    await page.locator('.quick-input-box input').fill('Eight or nine, who minds');
    await page.keyboard.press('Enter');
    await until(
      'corral.json is saved',
      () => existsSync(join(project.path, 'corral.json')) && project.read('corral.json').includes('who minds'),
    );
    assertOutcomes(await project.audit(), { '< → <=': 'ignored' });
  });

  itInFull('marks a weak test on its name', async () => {
    const weak =
      "import { test } from 'node:test';\nimport { isStrong } from './password.js';\n\ntest('runs', () => void isStrong('x'));\n";
    await auditPassword({}, { 'weak.test.js': weak });
    await bench.notification('Needs review').waitFor();
    await bench.openFile('weak.test.js');
    await bench.page.waitForSelector('.squiggly-warning');
    await bench.page.locator('.view-line').first().click();
    await bench.page.keyboard.press('F8');
    assert.match(
      await bench.page.locator('.marker-widget .message').innerText(),
      /None of its assertions fails on the \d+ planted/,
    );
    await bench.screenshot('weak-test');
  });

  itInFull('audits from the sidebar, keeps markup as text, inserts a test, and shows a tampered record as tampered', async () => {
    const weak =
      "import { test } from 'node:test';\nimport { isStrong } from './password.js';\ntest('<img src=x> & <b>', () => void isStrong('x'));\n";
    const project = new Project('/examples/password-js', { 'weak.test.js': weak });
    bench = await Workbench.start();
    await bench.openFolder(project.path);
    await bench.openFile('password.js');
    const view = await bench.sidebar();
    await view.getByRole('button', { name: 'Audit this file' }).click();
    await view.getByText('<img src=x> & <b>', { exact: true }).waitFor();
    assert.equal(await view.locator('img, b').count(), 0);
    await bench.lens('8 of 19 caught').waitFor();
    await view.getByRole('button', { name: 'Insert test' }).first().press('Enter');
    await until('the test file is saved', () =>
      Object.values(project.contents()).some((text) => text.includes('isStrong returns false')),
    );

    const record = readFileSync(join(bench.home, 'ledger/00000001.json'), 'utf8');
    project.write({ 'record.json': record.replace('"payload":"e', '"payload":"f') });
    await bench.command('Corral: verify a record');
    await bench.pickFile(join(project.path, 'record.json'));
    await view.getByText('Tampered').waitFor();
    await bench.screenshot('tampered');
    assert.equal(await view.getByText('Needs review').count(), 0);
  });

  itInFull('follows the active editor, takes a double click once, sees an undo, and closes a gap on save', async () => {
    const project = new Project('/examples/signup-js');
    bench = await Workbench.start();
    const { page } = bench;
    await bench.openFolder(project.path);
    await bench.openFile('signup.js');
    await bench.command('Corral: audit the workspace');
    await bench.notification('Needs review').waitFor();
    await page.locator('.statusbar-item', { hasText: 'caught' }).click();
    await page.waitForSelector('iframe.webview.ready');
    const view = await bench.sidebar();
    await view.getByRole('heading', { name: 'signup.js' }).waitFor();
    await page.getByRole('tree', { name: 'Audited files' }).getByText('password.js', { exact: true }).click();
    await view.getByRole('heading', { name: 'password.js' }).waitFor();

    const before = project.read('password.test.js');
    await view.getByRole('button', { name: 'Preview' }).first().click();
    await page.waitForSelector('.tab.active[aria-label*="with its proof"]');
    assert.equal(project.read('password.test.js'), before);
    await view.getByRole('button', { name: 'Insert test' }).first().dblclick();
    await view.getByText('Its proving test is in place').first().waitFor();
    await until('every test is in place', async () => {
      const insert = view.getByRole('button', { name: /^Insert/ }).first();
      await insert.click({ timeout: 2000 }).catch(() => undefined);
      return view.getByText('19 of 19 faults caught').isVisible();
    });
    const titles = project.read('password.test.js').match(/^test\(.*/gm);
    assert.equal(new Set(titles).size, titles.length);
    assert.equal(await page.locator('.editor-group-container').count(), 2);

    await page.locator('.tab[aria-label^="password.test.js"]:not([aria-label*="proof"])').click();
    await page.keyboard.press('Control+z');
    await view.getByText('Gaps, worst first').waitFor();
    await page.keyboard.press('Control+z');
    await page.keyboard.press('Control+End');
    await page.keyboard.insertText("test('wants a digit', () => assert.ok(!isStrong('Marigolds')));\n");
    await page.keyboard.press('Control+s');
    await view.getByText('Caught by "wants a digit"').waitFor();
    await bench.screenshot('checked');
  });

  async function auditLedger(settings) {
    const project = new Project('js/ledger');
    const others = [join(import.meta.dirname, 'model-provider')];
    bench = await Workbench.start({ others, settings: { 'chat.disableAIFeatures': false, ...settings } });
    await bench.openFolder(project.path);
    await bench.openFile('ledger.js');
    await bench.command('Corral: audit this file');
    return project;
  }

  itInFull("has the editor's own model write a test, with consent, and shows it once it is proven", async () => {
    const project = await auditLedger();
    const { page } = bench;
    await bench.notification('Needs review').waitFor();
    await page.locator('.view-line').getByText('settle').first().click({ force: true });
    await quickFix('Write and prove a test for this gap');
    await page.locator('.quick-input-list-entry', { hasText: 'scripted/one' }).click();
    await page
      .locator('.monaco-dialog-box', { hasText: 'Send code to editor:scripted/one?' })
      .getByRole('button', { name: 'Send' })
      .click();
    await page.waitForSelector('.tab.active[aria-label*="with its proof"]');
    assert.doesNotMatch(project.read('test/ledger.js'), /settle/);
    await bench.notification('passes today').waitFor();
    await page.locator('.view-line').getByText('charges').first().waitFor();
    await bench.screenshot('model-test');
    await page.locator('.editor-actions').getByRole('button', { name: 'Insert' }).click();
    await until('the test is saved', () => project.read('test/ledger.js').includes("it('charges the exact total'"));
    assert.deepEqual((await project.audit()).gaps, []);
  });

  itInFull("does not seat one of the editor's models as both writer and critic", async () => {
    await auditLedger({ 'corral.writerModel': 'editor:scripted/one', 'corral.criticModel': 'editor:scripted/twin' });
    await bench.notification('are one model').waitFor();
  });

  itInFull("offers its tools to the editor's agent", async () => {
    bench = await Workbench.start({ settings: { 'chat.disableAIFeatures': false } });
    const { page } = bench;
    await bench.openFolder(new Project('/examples/signup-js').path);
    await bench.command('MCP: List Servers');
    await page.locator('.quick-input-list-entry', { hasText: /Corral.*Stopped/ }).click();
    await page.locator('.quick-input-list-entry', { hasText: 'Start Server' }).click();
    await page.getByText('Discovered 4 tools').waitFor();
  });

  itInFull('audits on save, recovers from a killed server, and runs doctor and pin', async () => {
    const project = await auditPassword();
    const { page } = bench;
    await bench.lens('Insert proving tests').waitFor();
    await page.locator('.view-line', { hasText: 'return true' }).click();
    await page.keyboard.press('End');
    await page.keyboard.press('ArrowLeft');
    await page.keyboard.insertText(' && 1 > 0');
    await bench.lens('Edited since its audit').waitFor();
    await page.keyboard.press('Control+s');
    await bench.lens('Insert proving tests').waitFor();

    const servers = () => processesMatching(bench.extensions).filter((pid) => processesMatching('lsp.cjs').includes(pid));
    const [server] = servers();
    process.kill(Number(server), 'SIGKILL');
    await until('the server is back', () => servers().some((pid) => pid !== server));
    await bench.command('Corral: pin the tests');
    await until('the tests are pinned', () => existsSync(join(project.path, 'corral.json')));
    await bench.lens(/of 2\d caught$/).waitFor();
    await bench.command('Corral: doctor');
    await bench.notification('checks passed').waitFor();
  });

  itInFull('audits a file as it is opened, where that is asked for', async () => {
    bench = await Workbench.start({ settings: { 'corral.auditOnOpen': true } });
    await bench.openFolder(new Project('/examples/password-js').path);
    await bench.openFile('password.js');
    await bench.lens(/of \d+ caught$/).waitFor();
  });

  itInFull('cancels an audit, and its processes', async () => {
    await auditPassword({}, SLOW_TEST);
    await until('the tests run', () => processesMatching('86396').length > 0);
    await bench.screenshot('running');
    await bench.notification('Auditing password.js').getByRole('button', { name: 'Cancel' }).click();
    await until('the tests have ended', () => processesMatching('86396').length === 0);
  });

  itInFull('leads a project with no tests to its first, and shows a refusal only until it is closed', async () => {
    const project = new Project(undefined, { 'package.json': '{}\n', 'half.js': 'exports.half = (n) => n / 2;\n' });
    bench = await Workbench.start();
    await bench.openFolder(project.path);
    const view = await bench.sidebar();
    await view.getByRole('button', { name: 'Audit the workspace' }).click();
    await bench.notification('Start a first test').waitFor();
    await view.getByRole('button', { name: 'Close' }).click();
    await view.getByRole('button', { name: 'Audit the workspace' }).click();
    await view.getByRole('button', { name: 'Start a first test' }).click();
    await until('the script is saved', () => project.read('package.json').includes('node --test'));
    await view.getByText('Would your tests notice').waitFor();

    await bench.command('Corral: export the public key');
    await bench.pickFile(join(project.path, 'corral-key.pem'));
    await until(
      'the key is there',
      () => existsSync(join(project.path, 'corral-key.pem')) && project.read('corral-key.pem').includes('PUBLIC KEY'),
    );
  });

  itInFull('runs no test in an untrusted workspace', async () => {
    await auditPassword({ trusted: false }, SLOW_TEST);
    await bench.notification('trust the workspace').waitFor();
    await bench.screenshot('untrusted');
    assert.deepEqual(processesMatching('86396'), []);
  });

  itInFull('passes the in-host suite', async () => {
    bench = await Workbench.start({ install: false });
    const log = [];
    let exit;
    const exited = new Promise((resolve) => (exit = resolve));
    await bench.page.exposeFunction('codeAutomationExit', exit);
    await bench.page.exposeFunction('codeAutomationLog', (_type, words) => log.push(words.join(' ')));
    const remote = (path) => `vscode-remote://${bench.host}${path}`;
    const payload = [
      ['extensionDevelopmentPath', remote(repository)],
      ['extensionTestsPath', remote(join(import.meta.dirname, 'in-host.cjs'))],
    ];
    await bench.openFolder(new Project('/examples/password-js').path, `&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    assert.equal(await exited, 0, log.join('\n'));
  });
});
