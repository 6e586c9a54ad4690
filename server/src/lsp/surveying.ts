/** Runs a survey for an editor, and gives the rates of the last one as badges. */
import { DEFAULT_SURVEY_SECONDS, survey } from '../commands/survey/survey.ts';
import { type SurveyedFile, surveyMapOf } from '../project/survey-map.ts';
import { renderSurveyMarkdown } from '../report/survey/text.ts';
import { describeRange, describeRate, headlineOf } from '../report/survey/wording.ts';
import { unique } from '../support/collections.ts';
import { refusalFor } from './answers.ts';
import { type Editor, pathOf } from './editor.ts';
import type { AuditOptions, Badge, Report } from './messages.ts';
import { inEditorWords } from './wording.ts';

const WIDEST_RANGE = 0.6;

/** A badge has no room for a margin, and a tick that rests on one or two faults would mislead. */
function isTelling({ low, high }: Pick<SurveyedFile, 'low' | 'high'>): boolean {
  return high - low <= WIDEST_RANGE;
}

export async function runSurvey(uri: string, { settings = {} }: AuditOptions, signal: AbortSignal): Promise<Report> {
  const request = {
    cwd: pathOf(uri),
    paths: [],
    settings,
    seconds: DEFAULT_SURVEY_SECONDS,
    seed: undefined,
    refines: true,
    signal,
  };
  try {
    const found = await survey(request, () => undefined);
    const [refusal] = found.refusals;
    return {
      ok: !refusal,
      headline: refusal ? inEditorWords(refusal.message) : headlineOf(found),
      text: renderSurveyMarkdown(found),
    };
  } catch (error) {
    const { cause = '', text } = refusalFor(error);
    return { ok: false, headline: cause, text };
  }
}

export function badgesFor(editor: Editor, folders: string[]): Badge[] {
  const roots = unique(folders.filter((uri) => uri.startsWith('file:')).map((uri) => editor.locate(uri).root));
  return roots.flatMap((root) =>
    surveyMapOf(root)
      .filter(isTelling)
      .map((row) => ({
        uri: editor.uriOf(root, row.file),
        killRate: row.killRate ?? 0,
        tooltip: `Its tests catch ${describeRate(row)} of planted faults (${describeRange(row)}), by Corral's survey of ${row.time.slice(0, 10)}`,
      })),
  );
}
