/** The extension's entry point. It only registers things: the server starts when one of them is used. */
import * as vscode from 'vscode';
import {
  ADD_SERVICE_COMMAND,
  DISMISS_PROMPT,
  OPEN_NEAREST_TEST,
  PREVIEW_PROOFS,
  SHOW_MUTANT,
  WRITE_WITH_MODEL,
} from '../../server/src/lsp/messages.ts';
import type { Place } from '../../server/src/lsp/view-model.ts';
import type { Grants } from '../../server/src/verdict/verdict.ts';
import { offerToAgents } from './agents.ts';
import { Auditing } from './audit.ts';
import { Badges } from './badges.ts';
import { checkSavedTest } from './checks.ts';
import { Documents } from './documents.ts';
import { promptToDismiss, reveal } from './fixes.ts';
import { Indicators } from './indicators.ts';
import { LiveAudits } from './live.ts';
import { Models } from './models.ts';
import { Server } from './server.ts';
import { runSurvey, exportKey, checkSettings, openProjectSettings, runDoctor, runPin } from './tasks.ts';
import { VerdictView } from './view/provider.ts';
import { writeWithModel } from './writing.ts';

/** The settings page stores a value as it is being typed. */
const SETTLED_MS = 1500;

let server: Server | undefined;

const uriIn = (given: unknown): vscode.Uri | undefined => (given instanceof vscode.Uri ? given : undefined);

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const output = vscode.window.createOutputChannel('Corral', 'corral-verdict');
  const [documents, models] = [new Documents(server), new Models(context, server)];
  const view = new VerdictView(context, server, documents);
  const indicators = new Indicators(context, server, () => view.refreshSoon());
  const services = { server, output, models, indicators, view };
  const auditing = new Auditing(context, services);
  server.onAudit = (uri, options) => auditing.run(uri, options);
  server.onEdit = () => void view.refresh();
  const live = new LiveAudits(auditing, indicators);
  const badges = new Badges(server);
  server.onStart = () => void badges.refresh();
  let settling: NodeJS.Timeout | undefined;

  const commands: Record<string, (...args: never[]) => unknown> = {
    'corral.auditFile': (uri: unknown) => auditing.file(uriIn(uri)),
    'corral.auditFunction': () => auditing.function(),
    'corral.auditFolder': (uri: unknown) => auditing.folder(uriIn(uri)),
    'corral.auditChanges': () => auditing.folder(undefined, { changed: true }),
    'corral.auditWorkspace': () => auditing.folder(undefined),
    'corral.auditAgain': () => auditing.again(),
    'corral.cancel': () => auditing.cancel(),
    'corral.doctor': (uri: unknown) => runDoctor(services, uriIn(uri)),
    'corral.pin': (uri: unknown) => runPin(services, uriIn(uri)),
    'corral.survey': () => runSurvey(services).finally(() => void badges.refresh()),
    'corral.exportKey': () => exportKey(services),
    'corral.verify': (uri: unknown) => view.openRecord(uriIn(uri)),
    'corral.openVerdictText': () => view.openText(),
    'corral.chooseModels': () => models.choose(),
    'corral.setKey': () => models.setKey(),
    'corral.pullModel': async (model: string) => (await models.pull(model)) && auditing.again(),
    'corral.runUnjailed': () => auditing.offerCopy(),
    'corral.openProjectSettings': () => openProjectSettings(auditing.last?.uri),
    'corral.showFile': () => view.showFile(),
    'corral.reveal': (place: Place) => reveal(place, false),
    'corral.addService': async (uri: string, service: object) => {
      await vscode.commands.executeCommand(ADD_SERVICE_COMMAND, uri, service);
      await auditing.again();
    },
    'corral.grant': (needs: Grants) => auditing.grant(needs),
    [OPEN_NEAREST_TEST]: (uri: string, id: string) => documents.openNearestTest(uri, id),
    [PREVIEW_PROOFS]: (uri: string, ids: string[]) => documents.previewProofs(uri, ids),
    [WRITE_WITH_MODEL]: (uri: string, gap: string | null) => writeWithModel(services, uri, gap),
    'corral.insertPreviewed': () => documents.insertPreviewed(),
    'corral.showOutput': () => output.show(true),
    [DISMISS_PROMPT]: promptToDismiss,
    [SHOW_MUTANT]: (uri: string, id: string) => documents.showMutant(uri, id),
  };
  context.subscriptions.push(
    output,
    documents,
    ...offerToAgents(context),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
    vscode.workspace.onDidSaveTextDocument((document) => {
      live.noteSave(document.uri);
      if (auditing.hasRunHere || view.shown) void checkSavedTest(services, document.uri);
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      live.noteOpen(editor?.document.uri);
      if (server?.isStarted) void badges.refresh();
    }),
    vscode.window.registerFileDecorationProvider(badges),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration('corral')) return;
      clearTimeout(settling);
      settling = setTimeout(() => void Promise.all([checkSettings(services), badges.refresh()]), SETTLED_MS);
    }),
  );
  live.noteOpen(vscode.window.activeTextEditor?.document.uri);
  // Marks come back after a reload, in a workspace that has any.
  if (auditing.hasRunHere) setTimeout(() => void server?.started());
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
