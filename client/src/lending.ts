/** Lends the editor's own language models to the server. The editor asks the user before the first request. */
import * as vscode from 'vscode';
import type { Asking } from '../../server/src/lsp/messages.ts';
import type { LentModel } from '../../server/src/models/editor.ts';

const JUSTIFICATION = 'Corral sends it a function and its nearest tests, and checks each reply by running it.';

const nameOf = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`;

/** One that routes to any of the others could be both the writer and the critic. */
async function chatModels(): Promise<vscode.LanguageModelChat[]> {
  return (await vscode.lm.selectChatModels()).filter(({ id }) => id !== 'auto');
}

export async function lentModels(): Promise<LentModel[]> {
  return (await chatModels()).map((each) => ({
    name: nameOf(each),
    title: each.name,
    family: each.family,
    maxInputTokens: each.maxInputTokens,
  }));
}

export async function askLentModel({ name, system, user }: Asking, cancellation: vscode.CancellationToken): Promise<string> {
  const model = (await chatModels()).find((each) => nameOf(each) === name);
  if (!model) throw new Error(`${name} is gone`);
  const messages = [system, user].map((text) => vscode.LanguageModelChatMessage.User(text));
  let reply = '';
  for await (const piece of (await model.sendRequest(messages, { justification: JUSTIFICATION }, cancellation)).text)
    reply += piece;
  return reply;
}
