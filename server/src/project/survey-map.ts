/** Keeps the rate that each file had in its last survey, for an editor to show. */
import { join } from 'node:path';
import * as z from 'zod';
import { textOrNothing } from '../jail/paths.ts';
import { attempt, parseJson } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { type Survey, surveySchema } from '../verdict/survey.ts';
import { userFolders, writePrivateJson } from './user.ts';

const mapSchema = z.array(surveySchema.shape.files.element.extend({ time: z.string() }));
export type SurveyedFile = z.infer<typeof mapSchema>[number];

const fileFor = (root: string): string => join(userFolders().state, 'surveys', `${shortId(root)}.files.json`);

export function surveyMapOf(root: string): SurveyedFile[] {
  return mapSchema.safeParse(parseJson(textOrNothing(fileFor(root)))).data ?? [];
}

/** A file that this survey did not reach keeps the rate that it had. */
export function addToSurveyMap(root: string, files: Survey['files'], time: string): void {
  const rated = files.filter(({ killRate }) => killRate !== null).map((row) => ({ ...row, time }));
  const byPath = new Map([...surveyMapOf(root), ...rated].map((row) => [row.file, row]));
  attempt(() => writePrivateJson(fileFor(root), [...byPath.values()]));
}
