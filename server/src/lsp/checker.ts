/** Checks each test file that an editor saves against the open gaps. */
import { isTest } from '../project/test-files.ts';
import { userSettings } from '../project/user.ts';
import { WorkerCache } from '../runner/worker-cache.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import { checkAgainst, type Running } from '../workspace/checking.ts';
import type { Editor } from './editor.ts';
import type { AuditOptions, CheckAnswer } from './messages.ts';
import { inEditorWords } from './wording.ts';

export class Checker {
  private readonly workers = new WorkerCache();
  private readonly closing = new AbortController();
  private last: Promise<unknown> = Promise.resolve();
  /** By URI: the check that has been asked for and has not begun. */
  private readonly waiting = new Map<string, Promise<CheckAnswer>>();

  constructor(private readonly editor: Editor) {}

  /** Checks take turns, since cancelling one would lose its workers. Saves that come meanwhile share the next. */
  checkTestFile(uri: string, options: AuditOptions): Promise<CheckAnswer> {
    const answer = this.waiting.get(uri) ?? this.last.then(() => this.run(uri, options));
    this.waiting.set(uri, answer);
    this.last = answer.catch(() => undefined);
    return answer;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.last;
    await this.workers.release();
  }

  running({ settings = {}, hints }: AuditOptions): Running {
    return { settings: userSettings(settings), hints, signal: this.closing.signal, buffers: this.editor.buffers() };
  }

  private async run(uri: string, options: AuditOptions): Promise<CheckAnswer> {
    this.waiting.delete(uri);
    const { root, path } = this.editor.locate(uri);
    if (!isTest(root, path)) return { tried: 0 };
    try {
      const {
        tried,
        refusals: [refusal],
      } = await checkAgainst(this.editor.workspace, root, path, { ...this.running(options), workers: this.workers });
      return { tried, refusal: refusal && inEditorWords(refusal.message) };
    } catch (error) {
      if (error instanceof UsageError || error instanceof Refusal) return { tried: 0, refusal: inEditorWords(error.message) };
      if (this.closing.signal.aborted) return { tried: 0 };
      throw error;
    } finally {
      await this.editor.publish();
    }
  }
}
