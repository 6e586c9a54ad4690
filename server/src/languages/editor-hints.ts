/** What other editor extensions know about the user's toolchains. The extension imports this file alone. */
import { pythonHint } from './python/editor-hint.ts';

export interface Editor {
  /** The activated API of another extension, or undefined where it is not installed. */
  extension(id: string): Promise<unknown>;
  /** The editor's own object for the audited file. */
  resource: unknown;
}

export type Hints = Record<string, string | undefined>;

export async function editorHints(editor: Editor): Promise<Hints> {
  const hints = await Promise.all([pythonHint].map((ask) => ask(editor).catch(() => ({}))));
  return Object.assign({}, ...hints) as Hints;
}
