/** The commands that any LSP editor can execute. */
import pLimit from 'p-limit';
import { ErrorCodes, type ExecuteCommandParams, ResponseError, type WorkDoneProgressReporter } from 'vscode-languageserver';
import * as z from 'zod';
import type { Emit } from '../audit/events.ts';
import { type Check, doctor } from '../commands/doctor.ts';
import { pin } from '../commands/pin.ts';
import { serviceSchema } from '../jail/services.ts';
import { isHarmless } from '../report/gaps.ts';
import { renderCheck } from '../report/parts.ts';
import { count } from '../report/wording.ts';
import { UsageError } from '../verdict/refusal.ts';
import { gapMarksOf } from '../workspace/gap-marks.ts';
import { proveMarks } from '../workspace/model-proofs.ts';
import type { Standing } from '../workspace/standing.ts';
import { refusalFor, refused } from './answers.ts';
import type { Auditor } from './auditor.ts';
import type { Checker } from './checker.ts';
import { pathOf, type Editor } from './editor.ts';
import { dismissHarmless, addService, dismiss, insertProofs, restore, startTest } from './edits.ts';
import {
  SURVEY_COMMAND,
  DISMISS_HARMLESS_COMMAND,
  WRITE_PROGRESS,
  ADD_SERVICE_COMMAND,
  AUDIT_COMMAND,
  type AuditOptions,
  CANCEL_COMMAND,
  CHECK_COMMAND,
  FIRST_TEST_COMMAND,
  RESTORE_COMMAND,
  DISMISS_COMMAND,
  DOCTOR_COMMAND,
  type EditAnswer,
  INSERT_COMMAND,
  PIN_COMMAND,
  type Report,
  UNTRUSTED,
  WRITE_COMMAND,
  type WriteAnswer,
} from './messages.ts';
import { optionsSchema, wrongSettingIn } from './options.ts';
import { seatingFor } from './seating.ts';
import { runSurvey } from './surveying.ts';
import { inEditorWords } from './wording.ts';

export const COMMANDS = [
  AUDIT_COMMAND,
  CANCEL_COMMAND,
  INSERT_COMMAND,
  DISMISS_COMMAND,
  DISMISS_HARMLESS_COMMAND,
  RESTORE_COMMAND,
  FIRST_TEST_COMMAND,
  CHECK_COMMAND,
  WRITE_COMMAND,
  ADD_SERVICE_COMMAND,
  DOCTOR_COMMAND,
  PIN_COMMAND,
  SURVEY_COMMAND,
];

const withOptions = z.tuple([z.string().startsWith('file:'), optionsSchema]);

export interface Services {
  editor: Editor;
  auditor: Auditor;
  checker: Checker;
  isTrusted: boolean;
}

function parsed<Schema extends z.ZodType>(schema: Schema, { command, arguments: given }: ExecuteCommandParams): z.infer<Schema> {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  throw new ResponseError(
    ErrorCodes.InvalidParams,
    wrongSettingIn(result.error) ?? `${command}: ${z.prettifyError(result.error)}`,
  );
}

/** Edits take turns, so that a second click sees what the first one wrote. */
const oneAtATime = pLimit(1);

function edit(editor: Editor, make: () => Promise<EditAnswer>): Promise<EditAnswer> {
  return oneAtATime(async () => {
    try {
      return await make();
    } catch (error) {
      if (error instanceof UsageError) return { uris: [], refusal: inEditorWords(error.message) };
      throw error;
    } finally {
      await editor.publish();
    }
  });
}

function editFor(editor: Editor, uri: string, make: (standing: Standing) => Promise<EditAnswer>): Promise<EditAnswer> {
  return edit(editor, async () => {
    const standing = await editor.standingAt(uri);
    if (!standing) throw new UsageError('Corral does not audit this kind of file.');
    return make(standing).finally(() => editor.publishSoon(standing));
  });
}

async function writeTest(
  { editor, checker }: Services,
  uri: string,
  id: string | null,
  options: AuditOptions,
  signal: AbortSignal,
): Promise<WriteAnswer> {
  try {
    const standing = await editor.standingAt(uri);
    const gaps = (standing ? gapMarksOf(standing) : []).filter(({ gap }) => (id === null ? !isHarmless(gap) : gap.id === id));
    const marks = gaps.flatMap((each) => each.marks);
    if (!standing || marks.length === 0 || marks.some(({ layer }) => !layer.verdict))
      throw new UsageError('That gap is not from a finished audit of this code. Audit the file again.');
    const follow: Emit = (event) => {
      if (event.type === 'phase') void editor.connection.sendNotification(WRITE_PROGRESS, event.text);
    };
    const found = await proveMarks(standing, marks, { ...checker.running(options), signal }, seatingFor(editor, options), follow);
    editor.publishSoon(standing);
    if (!('proofs' in found)) return refused(found);
    if (found.proofs.length === 0) return refused({ code: 'unproven', message: found.summary });
    return { state: 'written', proofs: found.proofs.map((each) => each.id), summary: found.summary };
  } catch (error) {
    return signal.aborted ? { state: 'cancelled' } : refusalFor(error);
  }
}

async function runDoctor(
  editor: Editor,
  uri: string,
  { settings = {}, keys, hints }: AuditOptions,
  signal: AbortSignal,
): Promise<Report> {
  const checks: Check[] = [];
  await doctor({ cwd: pathOf(uri), paths: [], settings, ...seatingFor(editor, { keys }), hints, signal }, (check) =>
    checks.push(check),
  );
  const faults = checks.filter(({ state }) => state === 'fault');
  const headline = faults[0] ? `${faults[0].name}: ${faults[0].message}` : `All ${count(checks.length, 'check')} passed.`;
  return { ok: faults.length === 0, headline, text: `${checks.map((check) => renderCheck(check, false)).join('\n')}\n` };
}

function runPin(uri: string): Report {
  try {
    const { file, pins, changes } = pin(pathOf(uri), []);
    const headline = `Pinned ${count(Object.keys(pins).length, 'file')} in ${file}.`;
    return { ok: true, headline, text: [...changes.map(({ path, change }) => `  ${change} ${path}`), headline, ''].join('\n') };
  } catch (error) {
    if (error instanceof UsageError) return { ok: false, headline: error.message, text: `${error.message}\n` };
    throw error;
  }
}

export async function execute(
  services: Services,
  request: ExecuteCommandParams,
  cancel: AbortController,
  progress: WorkDoneProgressReporter,
): Promise<unknown> {
  const { editor, auditor, checker, isTrusted } = services;
  if (request.command === CANCEL_COMMAND) return auditor.cancel();
  if (request.command === INSERT_COMMAND) {
    const [uri, ids, options = {}] = parsed(z.tuple([z.string(), z.array(z.string()), optionsSchema]), request);
    return editFor(editor, uri, (standing) =>
      insertProofs(editor, standing, ids, () => {
        if (!isTrusted) throw new UsageError(UNTRUSTED);
        return checker.running(options);
      }),
    );
  }
  if (request.command === WRITE_COMMAND) {
    const [uri, id, options = {}] = parsed(z.tuple([z.string(), z.string().nullable(), optionsSchema]), request);
    return isTrusted ? writeTest(services, uri, id, options, cancel.signal) : refused({ code: 'untrusted', message: UNTRUSTED });
  }
  if (request.command === ADD_SERVICE_COMMAND) {
    const [uri, service] = parsed(z.tuple([z.string().startsWith('file:'), serviceSchema]), request);
    return oneAtATime(() => addService(editor, uri, service));
  }
  if (request.command === RESTORE_COMMAND) {
    const [uri, ...ids] = parsed(z.tuple([z.string(), z.string()], z.string()), request);
    return editFor(editor, uri, (standing) => restore(editor, standing, ids));
  }
  if (request.command === DISMISS_HARMLESS_COMMAND) {
    const [uri, id] = parsed(z.tuple([z.string(), z.string().nullable()]), request);
    return editFor(editor, uri, (standing) => dismissHarmless(editor, standing, id));
  }
  if (request.command === DISMISS_COMMAND) {
    const [uri, id, reason] = parsed(z.tuple([z.string(), z.string(), z.string().trim().min(1)]), request);
    return editFor(editor, uri, (standing) => dismiss(editor, standing, id, reason));
  }
  if (!COMMANDS.includes(request.command))
    throw new ResponseError(ErrorCodes.InvalidParams, `Corral has no command ${request.command}.`);
  const [uri, options = {}] = parsed(withOptions, request);
  if (request.command === FIRST_TEST_COMMAND) return edit(editor, () => startTest(editor, uri));
  if (request.command === CHECK_COMMAND)
    return isTrusted ? checker.checkTestFile(uri, options) : { tried: 0, refusal: UNTRUSTED };
  if (request.command === PIN_COMMAND) return runPin(uri);
  if (request.command === SURVEY_COMMAND)
    return isTrusted ? runSurvey(uri, options, cancel.signal) : { ok: false, headline: UNTRUSTED, text: '' };
  if (request.command === DOCTOR_COMMAND)
    return isTrusted ? runDoctor(editor, uri, options, cancel.signal) : { ok: false, headline: UNTRUSTED, text: '' };

  const answer = isTrusted
    ? await auditor.audit(uri, options, progress, cancel)
    : refused({ code: 'untrusted', message: UNTRUSTED });
  // A plain editor does nothing with a command's answer.
  const message = answer.state === 'done' ? answer.headline : answer.state === 'refused' && answer.reason.message;
  if (message && !editor.abilities.isRich)
    void editor.connection.sendNotification('window/showMessage', { type: answer.state === 'done' ? 3 : 1, message });
  return answer;
}
