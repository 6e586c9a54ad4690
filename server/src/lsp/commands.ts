/** The commands that any LSP editor can execute. */
import { ErrorCodes, type ExecuteCommandParams, ResponseError, type WorkDoneProgressReporter } from 'vscode-languageserver';
import * as z from 'zod';
import { type Check, doctor } from '../commands/doctor.ts';
import { pin } from '../commands/pin.ts';
import { userSettingsSchema } from '../project/user.ts';
import { renderCheck } from '../report/parts.ts';
import { count } from '../report/wording.ts';
import { UsageError } from '../verdict/refusal.ts';
import { refused } from './answers.ts';
import type { Auditor } from './auditor.ts';
import { dismiss, insertProofs } from './edits.ts';
import type { Marks } from './marks.ts';
import {
  AUDIT_COMMAND,
  type AuditOptions,
  CANCEL_COMMAND,
  DISMISS_COMMAND,
  DOCTOR_COMMAND,
  type EditAnswer,
  INSERT_COMMAND,
  PIN_COMMAND,
  type Report,
  UNTRUSTED,
} from './messages.ts';
import { pathOf, type Workspace } from './workspace.ts';

export const COMMANDS = [AUDIT_COMMAND, CANCEL_COMMAND, INSERT_COMMAND, DISMISS_COMMAND, DOCTOR_COMMAND, PIN_COMMAND];

const variables = z.record(z.string(), z.string());
const flag = z.boolean().optional();
const withOptions = z.tuple([
  z.string().startsWith('file:'),
  z
    .object({
      settings: userSettingsSchema.optional(),
      hints: variables.optional(),
      keys: variables.optional(),
      consented: z.array(z.string()).optional(),
      at: z.object({ line: z.int().min(0), character: z.int().min(0) }).optional(),
      edited: flag,
      changed: flag,
      gentle: flag,
      prove: flag,
    } satisfies Record<keyof AuditOptions, z.ZodType>)
    .optional(),
]);

export interface Services {
  workspace: Workspace;
  auditor: Auditor;
  isTrusted: boolean;
}

function parsed<Schema extends z.ZodType>(schema: Schema, { command, arguments: given }: ExecuteCommandParams): z.infer<Schema> {
  const result = schema.safeParse(given);
  if (!result.success) throw new ResponseError(ErrorCodes.InvalidParams, `${command}: ${z.prettifyError(result.error)}`);
  return result.data;
}

async function edit(workspace: Workspace, uri: string, make: (marks: Marks) => Promise<EditAnswer>): Promise<EditAnswer> {
  const marks = workspace.marksAt(uri);
  try {
    if (!marks?.layers.length) throw new UsageError('This file has no audit. Audit it first.');
    return await make(marks);
  } catch (error) {
    if (error instanceof UsageError) return { uris: [], refusal: error.message };
    throw error;
  } finally {
    if (marks) workspace.publishSoon(marks);
    workspace.publish();
  }
}

async function runDoctor(uri: string, { settings = {}, keys, hints }: AuditOptions, signal: AbortSignal): Promise<Report> {
  const checks: Check[] = [];
  await doctor({ cwd: pathOf(uri), paths: [], settings, keys, hints, signal }, (check) => checks.push(check));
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
  const { workspace, auditor, isTrusted } = services;
  if (request.command === CANCEL_COMMAND) return auditor.cancel();
  if (request.command === INSERT_COMMAND) {
    const [uri, ids] = parsed(z.tuple([z.string(), z.array(z.string())]), request);
    return edit(workspace, uri, (marks) => insertProofs(workspace, marks, ids));
  }
  if (request.command === DISMISS_COMMAND) {
    const [uri, id, reason] = parsed(z.tuple([z.string(), z.string(), z.string().trim().min(1)]), request);
    return edit(workspace, uri, (marks) => dismiss(workspace, marks, id, reason));
  }
  if (!COMMANDS.includes(request.command))
    throw new ResponseError(ErrorCodes.InvalidParams, `Corral has no command ${request.command}.`);
  const [uri, options = {}] = parsed(withOptions, request);
  if (request.command === PIN_COMMAND) return runPin(uri);
  if (request.command === DOCTOR_COMMAND)
    return isTrusted ? runDoctor(uri, options, cancel.signal) : { ok: false, headline: UNTRUSTED, text: '' };

  const answer = isTrusted
    ? await auditor.audit(uri, options, progress, cancel)
    : refused({ code: 'untrusted', message: UNTRUSTED });
  // A plain editor does nothing with a command's answer.
  const message = answer.state === 'done' ? answer.headline : answer.state === 'refused' && answer.reason.message;
  if (message && !workspace.abilities.isRich)
    void workspace.connection.sendNotification('window/showMessage', { type: answer.state === 'done' ? 3 : 1, message });
  return answer;
}
