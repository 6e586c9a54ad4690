/** The parts of the extension that its commands work with. */
import type * as vscode from 'vscode';
import type { Models } from './models.ts';
import type { Server } from './server.ts';
import type { Indicators } from './indicators.ts';
import type { VerdictView } from './view/provider.ts';

export interface Services {
  server: Server;
  output: vscode.OutputChannel;
  models: Models;
  indicators: Indicators;
  view: VerdictView;
}
