/** The requests that only Corral's own extension makes. */
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver';
import { Router } from '../models/router.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { splice } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { rangeOf } from './drift.ts';
import {
  MODELS_REQUEST,
  MUTANT_REQUEST,
  type MutantTexts,
  type PoolModel,
  PULL_PROGRESS,
  PULL_REQUEST,
  VIEW_REQUEST,
} from './messages.ts';
import type { ViewOptions } from './view-model.ts';
import { viewOf } from './view.ts';
import type { Workspace } from './workspace.ts';

export function abortedBy(token: CancellationToken): AbortController {
  const cancel = new AbortController();
  token.onCancellationRequested(() => cancel.abort());
  return cancel;
}

/** A refusal reaches the extension in its own words. */
async function plainly<Value>(work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof UsageError ? new ResponseError(ErrorCodes.InvalidParams, error.message) : error;
  }
}

function mutantTexts(workspace: Workspace, uri: string, id: string): MutantTexts | null {
  const layer = workspace.marksAt(uri)?.layers.find(({ mutants }) => mutants.has(id));
  const mutant = layer?.mutants.get(id);
  if (!layer || !mutant) return null;
  const { source } = layer;
  const { location, replacement } = mutant;
  const mutated = splice(source.text, {
    start: source.offsetAt(location.start),
    end: source.offsetAt(location.end),
    replacement,
  });
  return { original: source.text, mutated, range: rangeOf({ start: location.start, end: location.start }) };
}

export function serveRequests(workspace: Workspace): void {
  const { connection } = workspace;
  const routerFor = (settings: UserSettings, token: CancellationToken): Router =>
    new Router(userSettings(settings), process.env, abortedBy(token).signal);
  connection.onRequest(VIEW_REQUEST, ({ uri, ...options }: ViewOptions & { uri: string }) =>
    plainly(() => viewOf(workspace, uri, options)),
  );
  connection.onRequest(MUTANT_REQUEST, ({ uri, id }: { uri: string; id: string }) => mutantTexts(workspace, uri, id));
  connection.onRequest(MODELS_REQUEST, ({ settings }: { settings: UserSettings }, token: CancellationToken) =>
    plainly(async () => {
      const pool = await routerFor(settings, token).pool();
      return pool.models().map(({ name, family, bytes, isLocal }): PoolModel => ({ name, family, bytes, isLocal }));
    }),
  );
  connection.onRequest(PULL_REQUEST, ({ settings, model }: { settings: UserSettings; model: string }, token: CancellationToken) =>
    plainly(() =>
      routerFor(settings, token).pull(
        model,
        (status, share) => void connection.sendNotification(PULL_PROGRESS, { status, share }),
      ),
    ),
  );
}
