/** What an editor is told once an audit is over. */
import type { Audit } from '../audit/audit.ts';
import { MissingModel, SeatRefusal } from '../models/model.ts';
import { renderText } from '../report/text.ts';
import { describeCatch, STATUS_WORDS } from '../report/wording.ts';
import { Refusal, UsageError } from '../verdict/refusal.ts';
import type { Reason } from '../verdict/verdict.ts';
import type { AuditAnswer } from './messages.ts';
import { inEditorWords } from './wording.ts';

type Refused = Extract<AuditAnswer, { state: 'refused' }>;

export class NeedsConsent extends Error {
  constructor(readonly models: string[]) {
    super();
  }
}

export function refused(reason: Reason, models?: string[]): Refused {
  return { state: 'refused', reason, cause: inEditorWords(reason.message), models, text: `${reason.message}\n` };
}

export function refusalFor(error: unknown): Refused {
  if (error instanceof NeedsConsent)
    return refused(
      { code: 'needs-consent', message: `This audit would send code to ${error.models.join(' and ')}.` },
      error.models,
    );
  if (error instanceof MissingModel) return refused({ code: 'missing-model', message: error.message }, [error.model]);
  if (error instanceof UsageError)
    return refused({ code: error instanceof SeatRefusal ? 'seat' : 'usage', message: error.message });
  if (error instanceof Refusal) return refused(error.reason);
  throw error;
}

export function answerFor({ verdict, files, settings, warnings }: Audit): AuditAnswer {
  const text = renderText(verdict, {
    colour: false,
    tone: settings.tone,
    sources: new Map(files.map(({ source }) => [source.path, source])),
  });
  const [reason] = verdict.reasons;
  if (verdict.status === 'inconclusive' && reason)
    return { state: 'refused', reason, cause: inEditorWords(reason.message), text };
  const proven = verdict.provenMissed > 0 ? [`Quick fixes insert tests for ${verdict.provenMissed} of the rest.`] : [];
  const headline = [`${STATUS_WORDS[verdict.status]}: ${describeCatch(verdict.mutants)}.`, ...proven, ...warnings];
  return {
    state: 'done',
    status: verdict.status,
    headline: headline.join(' '),
    text,
    sequence: verdict.provenance?.sequence ?? undefined,
  };
}
