/** Choosing models, keeping API keys in the editor's secret storage, and asking before code goes to a cloud. */
import * as vscode from 'vscode';
import { OFFERS_REQUEST, MODELS_REQUEST, type PoolModel, PULL_PROGRESS, PULL_REQUEST } from '../../server/src/lsp/messages.ts';
import type { Offer } from '../../server/src/models/offers.ts';
import { lentModels } from './lending.ts';
import { plain } from './remedies.ts';
import type { Server } from './server.ts';
import { storeSetting, userSettings } from './settings.ts';

const CONSENTED = 'consentedModels';
const QUICK_FIX_WRITER = 'quickFixWriter';
const KEYS = {
  Anthropic: 'ANTHROPIC_API_KEY',
  OpenAI: 'OPENAI_API_KEY',
  Gemini: 'GEMINI_API_KEY',
  OpenRouter: 'OPENROUTER_API_KEY',
};
const SEATS = [
  { setting: 'mutantModel', label: 'mutant-generator', detail: 'Plants faults that need an understanding of the code' },
  { setting: 'writerModel', label: 'test-writer', detail: 'Writes the missing tests, in every audit' },
  { setting: 'criticModel', label: 'test-critic', detail: "Reads your tests and gives advice. Never the writer's model" },
] as const;

type Item = vscode.QuickPickItem & { value?: string };

export class Models {
  private readonly context: vscode.ExtensionContext;
  private readonly server: Server;

  constructor(context: vscode.ExtensionContext, server: Server) {
    this.context = context;
    this.server = server;
  }

  get consented(): string[] {
    return this.context.globalState.get<string[]>(CONSENTED, []);
  }

  async keys(): Promise<Record<string, string>> {
    const stored = await Promise.all(
      Object.values(KEYS).map(async (name) => [name, await this.context.secrets.get(name)] as const),
    );
    return Object.fromEntries(stored.flatMap(([name, key]) => (key ? [[name, key]] : [])));
  }

  async askConsent(models: string[]): Promise<boolean> {
    const detail =
      'The audited files, the tests that reach them, and the output of failed test runs may leave this machine. You are asked once for each model.';
    if (!(await vscode.window.showWarningMessage(`Send code to ${models.join(' and ')}?`, { modal: true, detail }, 'Send')))
      return false;
    await this.context.globalState.update(CONSENTED, [...this.consented, ...models]);
    return true;
  }

  async setKey(): Promise<void> {
    const vendor = await vscode.window.showQuickPick(
      Object.entries(KEYS).map(([label, description]) => ({ label, description })),
      { title: 'Whose API key?' },
    );
    const prompt = "It is kept in the editor's secret storage. Leave it empty to remove the key.";
    const key =
      vendor &&
      (await vscode.window.showInputBox({ title: `${vendor.label} API key`, prompt, password: true, ignoreFocusOut: true }));
    if (!vendor || key === undefined) return;
    await (key.trim()
      ? this.context.secrets.store(vendor.description, key.trim())
      : this.context.secrets.delete(vendor.description));
  }

  /** Goes on offering the seats until the user leaves. */
  async choose(): Promise<void> {
    const pool = this.poolItems();
    for (;;) {
      const settings = userSettings();
      const seats = SEATS.map((each) => ({ ...each, description: settings[each.setting] ?? settings.models ?? 'off' }));
      const seat = await vscode.window.showQuickPick(seats, {
        title: 'Corral: choose models',
        placeHolder: 'Pick a seat, or press Escape when done',
      });
      const name = seat && (await this.pick(pool, `The ${seat.label} seat`));
      if (!seat || !name) return;
      await storeSetting(seat.setting, name);
      if (seat.setting === 'writerModel') await this.forgetWriter();
    }
  }

  /** The one in the test-writer's seat. If that is empty, the user picks one for the quick fix, once. No audit starts to use it. */
  async writer(): Promise<string | undefined> {
    const { models = 'off', writerModel = models } = userSettings();
    if (writerModel !== 'off') return writerModel;
    const chosen =
      this.context.globalState.get<string>(QUICK_FIX_WRITER) ??
      (await this.pick(this.writerItems(), 'Which model should write tests?'));
    await this.context.globalState.update(QUICK_FIX_WRITER, chosen);
    return chosen;
  }

  /** The quick fix then asks again. */
  async forgetWriter(): Promise<void> {
    await this.context.globalState.update(QUICK_FIX_WRITER, undefined);
  }

  private async writerItems(): Promise<Item[]> {
    const items = (await this.poolItems()).filter(({ value }) => value !== 'auto' && value !== 'off');
    return [...items, { label: 'No model', value: 'off', description: "Corral's own search, which finds only simple tests" }];
  }

  private async pick(pool: Promise<Item[]>, title: string): Promise<string | undefined> {
    const model = await vscode.window.showQuickPick(pool, { title });
    const prompt =
      'Such as claude-…, gpt-…, gemini-…, provider:model, or an Ollama model to pull. Keys go in "Corral: set an API key".';
    return model && (model.value ?? (await vscode.window.showInputBox({ title, prompt }))?.trim());
  }

  async pull(model: string): Promise<boolean> {
    const look = { location: vscode.ProgressLocation.Notification, title: `Pulling ${plain(model)}`, cancellable: true };
    return vscode.window.withProgress(look, async (progress, cancellation) => {
      let shown = 0;
      const listener = (await this.server.started()).onNotification(
        PULL_PROGRESS,
        ({ status, share = shown }: { status: string; share?: number }) => {
          progress.report({ message: plain(status), increment: 100 * (share - shown) });
          shown = share;
        },
      );
      try {
        await this.server.request(PULL_REQUEST, { settings: userSettings(), model }, cancellation);
        return true;
      } catch (error) {
        if (!cancellation.isCancellationRequested) void vscode.window.showErrorMessage(plain((error as Error).message));
        return false;
      } finally {
        listener.dispose();
      }
    });
  }

  private async poolItems(): Promise<Item[]> {
    const found = await this.server
      .request<PoolModel[]>(MODELS_REQUEST, { settings: userSettings() })
      .catch((error: unknown) => error as Error);
    const pool = found instanceof Error ? [] : found;
    const offers = await this.server.request<Offer[]>(OFFERS_REQUEST, { settings: userSettings(), keys: await this.keys() });
    return [
      ...(await lentModels()).map(({ name, title }) => ({
        label: title,
        value: `editor:${name}`,
        description: `${name}, from the editor`,
      })),
      ...offers
        .filter(({ isLocal }) => !isLocal)
        .map(({ name, title }) => ({ label: title.replace(/,$/, ''), value: name, description: name })),
      {
        label: 'auto',
        value: 'auto',
        description: 'The local model with the best scorecard',
        ...(found instanceof Error && { detail: found.message }),
      },
      { label: 'off', value: 'off', description: 'No model' },
      ...pool.map(({ name, family, bytes, isLocal }) => ({
        label: name,
        value: `ollama:${name}`,
        description: isLocal ? `${family}, ${(bytes / 1e9).toFixed(1)} GB` : 'forwards your code to a cloud',
      })),
      { label: 'Another model…', description: 'Type a name' },
    ];
  }
}
