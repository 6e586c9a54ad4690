// Photographs each state of the extension in a real workbench: `npm run screenshots -- [FOLDER] [THEME…]`.
// With no folder it renews the README's picture and the extension's icon.
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder, Project, repository } from '../test/support/project.ts';
import { Workbench } from '../test/support/workbench.ts';

const THEMES = { dark: 'Default Dark Modern', light: 'Default Light Modern', contrast: 'Default High Contrast' };
const WEAK_TEST =
  "import { test } from 'node:test';\nimport { isStrong } from './password.js';\n\ntest('copes with a short one', () => {\n  isStrong('abc');\n});\n";
const [given, ...chosen] = process.argv.slice(2);
const folder = given ?? newFolder();
mkdirSync(folder, { recursive: true });

async function tour(theme, bench) {
  const { page } = bench;
  const project = new Project('/examples/signup-js', { 'smoke.test.js': WEAK_TEST }, { name: 'signup' });
  const shoot = async (name) => {
    await page.waitForTimeout(700);
    await page.screenshot({ path: join(folder, `${name}-${theme}.png`) });
  };
  await bench.openFolder(project.path);
  await bench.openFile('password.js');
  const view = await bench.sidebar();
  await view.getByText('Would your tests').waitFor();
  await shoot('empty');
  await view.getByRole('button', { name: 'Audit the workspace' }).click();
  await view.getByText('decided').waitFor();
  await shoot('running');
  await view.getByText('Signed record').waitFor();
  await shoot('verdict');
  await page.locator('.view-line').getByText('length').first().hover({ force: true });
  await page.locator('.monaco-hover', { hasText: 'With this fault' }).waitFor();
  await shoot('hover');
  await view.locator('.gap > details > summary').first().click();
  await view.getByRole('button', { name: 'Diff' }).first().click();
  await view.locator('.gap > details > summary').first().click();
  await view.getByRole('button', { name: /^Needs review/ }).click();
  await view.getByText('Signature').click();
  await view.getByText('Hash', { exact: true }).scrollIntoViewIfNeeded();
  await shoot('record');
  await bench.command('Corral: open verdict as text');
  await shoot('text');

  await view.getByRole('button', { name: 'What holds now' }).click();
  await view
    .getByRole('button', { name: /^Insert/ })
    .nth(1)
    .click();
  await view.getByText('Closed or dismissed').scrollIntoViewIfNeeded();
  await shoot('inserted');
  project.write({ 'password.test.js': WEAK_TEST.replace("isStrong('abc')", 'isStrong(null)') });
  await view.getByText('Stale', { exact: true }).scrollIntoViewIfNeeded();
  await shoot('stale');
  await view.getByRole('button', { name: 'Audit again' }).click();
  await view.getByText('Nothing was graded').waitFor();
  await shoot('refused');

  project.write({
    'record.json': readFileSync(join(bench.home, 'ledger/00000001.json'), 'utf8').replace('"payload":"e', '"payload":"f'),
  });
  await bench.command('Corral: verify a record');
  await bench.pickFile(join(project.path, 'record.json'));
  await view.getByText('Tampered').waitFor();
  await shoot('tampered');
}

async function drawIcon({ browser }) {
  const page = await browser.newPage({ viewport: { width: 128, height: 128 } });
  const style = 'margin:0;box-sizing:border-box;height:128px;padding:18px;border-radius:24px;background:#23483a;color:#f3d9a4';
  await page.setContent(
    `<body style="margin:0"><div style="${style}">${readFileSync(join(repository, 'media/activity.svg'), 'utf8')}</div>`,
  );
  await page.screenshot({ path: join(repository, 'media/icon.png'), omitBackground: true });
}

for (const theme of chosen.length > 0 ? chosen : ['dark', 'light']) {
  const bench = await Workbench.start({ settings: { 'workbench.colorTheme': THEMES[theme] } });
  try {
    if (!given) await drawIcon(bench);
    await tour(theme, bench);
  } catch (error) {
    await bench.page.screenshot({ path: join(folder, 'failure.png') });
    throw error;
  } finally {
    await bench.stop();
  }
}
if (!given) cpSync(join(folder, 'verdict-dark.png'), join(repository, 'media/screenshots/verdict-dark.png'));
