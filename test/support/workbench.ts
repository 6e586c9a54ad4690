// A real VS Code workbench: code-server with the packaged extension, driven through Chromium.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import which from 'which';
import { needs } from './needs.ts';
import { newFolder, repository, until, UNHURRIED } from './project.ts';

const prefix = process.env.CODE_SERVER_PREFIX ?? join(repository, '.tools/code-server');
const [node, entry] = [join(prefix, 'bin/node'), join(prefix, 'share/code-server/out/node/entry.js')];
const browserPath = which.sync('chromium', { nothrow: true });
const SETTINGS = {
  'workbench.startupEditor': 'none',
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'git.enabled': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'security.workspace.trust.startupPrompt': 'never',
};
const BROWSER_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export const needsWorkbench = () => needs('code-server and Chromium', () => browserPath && existsSync(entry));

export const launchBrowser = () => chromium.launch({ executablePath: browserPath, args: BROWSER_FLAGS });

let packaged;
export async function vsix(folder = repository) {
  const file = join(newFolder(), 'corral.vsix');
  const readme = folder === repository ? ['--readme-path', 'client/README.md'] : [];
  const flags = ['--no-dependencies', '--allow-missing-repository', '--skip-license', ...readme];
  await execa('vsce', ['package', ...flags, '--out', file], { cwd: folder, preferLocal: true });
  return file;
}

export class Workbench {
  /** `others` are the folders of more extensions. */
  static async start({ trusted = true, install = true, others = [], settings = {}, env = {} } = {}) {
    const bench = new Workbench();
    const home = newFolder();
    // A remote workbench ignores a machine's setting, such as a seat, in the user's file, as soon as it knows that setting's scope.
    for (const folder of ['data/User', 'data/Machine']) {
      mkdirSync(join(home, folder), { recursive: true });
      writeFileSync(join(home, folder, 'settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
    }
    const common = [
      entry,
      '--config',
      join(home, 'config.yaml'),
      '--user-data-dir',
      join(home, 'data'),
      '--extensions-dir',
      join(home, 'extensions'),
    ];
    bench.home = join(home, 'corral');
    bench.extensions = join(home, 'extensions');
    const variables = { ...process.env, EXTENSIONS_GALLERY: '{}', CORRAL_HOME: bench.home, ...UNHURRIED, ...env };
    const files = install ? await Promise.all([(packaged ??= vsix()), ...others.map((each) => vsix(each))]) : [];
    if (install) await execa(node, [...common, ...files.flatMap((file) => ['--install-extension', file])], { env: variables });

    const flags =
      '--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-getting-started-override --disable-proxy --ignore-last-opened';
    bench.server = spawn(node, [...common, ...flags.split(' '), ...(trusted ? ['--disable-workspace-trust'] : [])], {
      env: variables,
      detached: true,
    });
    let log = '';
    for (const stream of [bench.server.stdout, bench.server.stderr]) stream.on('data', (text) => (log += text));
    await until('code-server listens', () => (bench.host = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(log)?.[1]));
    bench.browser = await launchBrowser();
    bench.page = await bench.browser.newPage({ viewport: { width: 1280, height: 760 } });
    bench.page.setDefaultTimeout(90_000);
    return bench;
  }

  async openFolder(folder, query = '') {
    await this.page.goto(`http://${this.host}/?folder=${encodeURIComponent(folder)}${query}`);
    if (!query) await this.page.waitForSelector('.explorer-folders-view .monaco-list-row');
  }

  async openFile(name) {
    await this.page.locator('.explorer-folders-view .monaco-list-row').getByText(name, { exact: true }).click();
    await this.page.waitForSelector(`.tab.active[aria-label^="${name}"]`);
  }

  async command(title) {
    const { page } = this;
    const row = page.locator('.quick-input-list .monaco-list-row', { hasText: title }).first();
    // Extensions register their commands a moment after the workbench shows.
    await until(`the palette offers ${title}`, async () => {
      await page.keyboard.press('Escape');
      await page.keyboard.press('F1');
      await page.locator('.quick-input-box input').fill(`>${title}`);
      return row.waitFor({ timeout: 2000 }).then(
        () => true,
        () => false,
      );
    });
    await row.click();
  }

  /** Opens the sidebar, and returns the frame of its page. */
  async sidebar() {
    const icon = this.page.locator('.activitybar .action-item', { has: this.page.locator('a[aria-label^="Corral"]') });
    if ((await icon.getAttribute('aria-selected')) !== 'true') await icon.click();
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  }

  /** Answers the workbench's own file dialog. */
  async pickFile(path) {
    const input = this.page.locator('.quick-input-box input');
    await until('the dialog shows a folder', async () => (await input.inputValue()).startsWith('/'));
    await until('the dialog closes', async () => {
      // The dialog resets its text once it has listed the folder.
      await input.fill(path, { timeout: 1000 }).catch(() => undefined);
      await this.page.waitForTimeout(300);
      await input.press('Enter', { timeout: 1000 }).catch(() => undefined);
      return input.waitFor({ state: 'hidden', timeout: 1000 }).then(
        () => true,
        () => false,
      );
    });
  }

  lens(text) {
    return this.page.locator('.codelens-decoration a', { hasText: text }).first();
  }

  notification(text) {
    return this.page.locator('.notification-toast', { hasText: text }).first();
  }

  async screenshot(name) {
    if (process.env.SCREENSHOTS) await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  async stop() {
    await this.browser?.close();
    process.kill(-this.server.pid, 'SIGKILL');
  }
}
