/** The parts of the extension that its commands work with. */
import type * as vscode from 'vscode';
import type { Models } from './models.ts';
import type { Server } from './server.ts';
import type { Standings } from './standings.ts';
import type { VerdictView } from './view/provider.ts';

export interface Services {
  server: Server;
  output: vscode.OutputChannel;
  models: Models;
  standings: Standings;
  view: VerdictView;
}
