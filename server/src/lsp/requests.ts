/** The requests that only Corral's own extension makes. */
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver';
import { writersOnOffer } from '../models/offers.ts';
import { Router } from '../models/router.ts';
import { fillSeats } from '../models/seating.ts';
import { type UserSettings, userSettings } from '../project/user.ts';
import { pemOf, signingKey } from '../record/key.ts';
import { splice } from '../syntax/source.ts';
import { UsageError } from '../verdict/refusal.ts';
import { rangeOf } from '../workspace/drift.ts';
import { gapMarksOf } from '../workspace/gap-marks.ts';
import { lineOfTest, placeInTest } from '../workspace/tests.ts';
import type { Editor } from './editor.ts';
import { previewProofs, readerFor } from './edits.ts';
import {
  BADGES_REQUEST,
  SETTINGS_REQUEST,
  KEY_REQUEST,
  OFFERS_REQUEST,
  type AuditOptions,
  MODELS_REQUEST,
  MUTANT_REQUEST,
  type MutantTexts,
  NEAREST_TEST_REQUEST,
  type PoolModel,
  PREVIEW_REQUEST,
  STANDING_REQUEST,
  PULL_PROGRESS,
  PULL_REQUEST,
  VIEW_REQUEST,
} from './messages.ts';
import { optionsSchema, wrongSettingIn } from './options.ts';
import { seatingFor } from './seating.ts';
import { workspaceViewOf } from './standing-view.ts';
import { badgesFor } from './surveying.ts';
import type { Place, StandingOptions, ViewOptions } from './view-model.ts';
import { viewOf } from './view.ts';
import { inEditorWords } from './wording.ts';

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

/** It fills the seats as an audit would, and asks no model anything. */
async function problemWith(editor: Editor, options: AuditOptions): Promise<string | null> {
  const { error } = optionsSchema.safeParse(options);
  if (error) return wrongSettingIn(error) ?? null;
  try {
    const settings = userSettings(options.settings ?? {});
    const { keys, lender } = seatingFor(editor, options);
    await fillSeats(settings, new Router(settings, { ...process.env, ...keys }, undefined, lender), []);
    return null;
  } catch (refusal) {
    if (refusal instanceof UsageError) return inEditorWords(refusal.message);
    throw refusal;
  }
}

async function mutantTexts(editor: Editor, uri: string, id: string): Promise<MutantTexts | null> {
  const layer = (await editor.standingAt(uri))?.layers.find(({ mutants }) => mutants.has(id));
  const mutant = layer?.mutants.get(id);
  if (!layer || !mutant) return null;
  const { source } = layer;
  const { location, replacement } = mutant;
  const mutated = splice(source.text, {
    ...source.spanOf(location),
    replacement,
  });
  return { original: source.text, mutated, range: rangeOf({ start: location.start, end: location.start }) };
}

/** The test that a proof grows from, or else the nearest. */
async function nearestTest(editor: Editor, uri: string, id: string): Promise<Place | null> {
  const standing = await editor.standingAt(uri);
  const { gap, marks } = (standing && gapMarksOf(standing).find((each) => each.gap.id === id)) ?? {};
  const proof = marks?.[0].layer.proofs.find((each) => gap?.proofs.includes(each.id) && each.host);
  const test = proof?.host ?? gap?.tests[0];
  if (!standing || !marks || test === undefined) return null;
  const read = readerFor(editor, standing.root);
  const place = await placeInTest(test, read, { after: proof?.edit?.after ?? '', line: lineOfTest(marks[0].layer, test, read) });
  return place
    ? { uri: editor.uriOf(standing.root, place.path), label: place.path, range: place.location && rangeOf(place.location) }
    : null;
}

export function serveRequests(editor: Editor): void {
  const { connection } = editor;
  const routerFor = (settings: UserSettings, token: CancellationToken): Router =>
    new Router(userSettings(settings), process.env, abortedBy(token).signal);
  connection.onRequest(VIEW_REQUEST, ({ uri, ...options }: ViewOptions & { uri: string }) =>
    plainly(() => viewOf(editor, uri, options)),
  );
  connection.onRequest(STANDING_REQUEST, (options: StandingOptions) => workspaceViewOf(editor, options));
  connection.onRequest(NEAREST_TEST_REQUEST, ({ uri, id }: { uri: string; id: string }) =>
    plainly(() => nearestTest(editor, uri, id)),
  );
  connection.onRequest(PREVIEW_REQUEST, async ({ uri, ids }: { uri: string; ids: string[] }) => {
    const standing = await editor.standingAt(uri);
    return standing ? plainly(() => previewProofs(editor, standing, ids)) : [];
  });
  connection.onRequest(OFFERS_REQUEST, ({ settings = {}, keys }: AuditOptions) =>
    plainly(() => writersOnOffer(new Router(userSettings(settings), { ...process.env, ...keys }, undefined))),
  );
  connection.onRequest(BADGES_REQUEST, ({ folders }: { folders: string[] }) => badgesFor(editor, folders));
  connection.onRequest(SETTINGS_REQUEST, (options: AuditOptions) => problemWith(editor, options));
  connection.onRequest(KEY_REQUEST, () => pemOf(signingKey().publicKey));
  connection.onRequest(MUTANT_REQUEST, ({ uri, id }: { uri: string; id: string }) => mutantTexts(editor, uri, id));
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
