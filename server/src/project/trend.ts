/** Keeps the rates that a project's surveys have found, in the user's state folder. */
import { join } from 'node:path';
import * as z from 'zod';
import { textOrNothing } from '../jail/paths.ts';
import { parseJson, attempt } from '../support/attempt.ts';
import { shortId } from '../support/hash.ts';
import { trendPointSchema, type TrendPoint } from '../verdict/survey.ts';
import { userFolders, writePrivateJson } from './user.ts';

const MOST_POINTS = 100;
const storedSchema = z.array(trendPointSchema.extend({ code: z.string() }));

/** Adds a survey of these paths, and returns all, oldest first. It takes the place of the last one if `code`, a digest, is the same. */
export function addToTrend(root: string, paths: string[], code: string, point: TrendPoint): TrendPoint[] {
  const file = join(userFolders().state, 'surveys', `${shortId(root, ...paths)}.json`);
  const stored = storedSchema.safeParse(parseJson(textOrNothing(file))).data ?? [];
  const earlier = stored.at(-1)?.code === code ? stored.slice(0, -1) : stored;
  const points = point.killRate === null ? stored : [...earlier, { ...point, code }].slice(-MOST_POINTS);
  attempt(() => writePrivateJson(file, points));
  return z.array(trendPointSchema).parse(points);
}
