/** The test-critic: reads tests with no measurement in sight. A finding counts only if it quotes the test that it names. */
import type { DeclaredTest } from '../languages/declared-test.ts';
import type { Source } from '../syntax/source.ts';
import { isSuspect } from '../verdict/grading.ts';
import type { Finding, JudgedTest } from '../verdict/verdict.ts';
import { critiqueQuestion } from './prompts.ts';
import type { Seat } from './seat.ts';

/** A small model keeps track of a few tests at a time. A large one is asked less often. */
const LEAST_IN_A_BATCH = 8;
const ROOM_FOR_A_TEST = 1200;
const ROOM_FOR_WORDS = 1000;
const LEAST_QUOTE = 6;

export interface TestToReview extends DeclaredTest {
  source: Source;
  /** What was measured of it: one test, or a table's rows. The critic is never shown these. */
  measured: JudgedTest[];
}

export interface Review {
  findings: Finding[];
  /** How many findings quoted no test. */
  discarded: number;
}

/** Tests of one file, as many at a time as fit. */
export function batchesOf(readings: TestToReview[], room: number): TestToReview[][] {
  const batches: TestToReview[][] = [];
  const most = Math.max(LEAST_IN_A_BATCH, Math.floor(room / ROOM_FOR_A_TEST));
  for (const reading of readings) {
    const last = batches.at(-1) ?? [];
    const size = [...last, reading].reduce((total, { start, end }) => total + end - start + 30, ROOM_FOR_WORDS);
    if (last[0]?.source === reading.source && last.length < most && size <= room) last.push(reading);
    else batches.push([reading]);
  }
  return batches;
}

function agreementWith(measured: JudgedTest[]): Finding['standing'] {
  if (measured.some((test) => test.strength === 'discriminating' && !isSuspect(test))) return 'contradicted';
  return measured.some(isSuspect) ? 'corroborated' : 'unchecked';
}

/** Undefined where the request came to nothing. */
export async function review(seat: Seat, language: string, batch: TestToReview[]): Promise<Review | undefined> {
  const texts = batch.map((each) => each.source.slice(each));
  const item = batch.map(({ source, start }) => `${source.path}:${source.positionAt(start).line}`)[0] ?? '';
  const replied = await seat.ask(critiqueQuestion(item, language, texts));
  if (!replied) return undefined;
  const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const claims = replied.reply.findings.filter((each, index, all) => all.findIndex(({ test }) => test === each.test) === index);
  const findings = claims.flatMap(({ test: number, quote, reason }): Finding[] => {
    const reading = batch[number - 1];
    if (!reading || flat(quote).length < LEAST_QUOTE || !flat(texts[number - 1] ?? '').includes(flat(quote))) return [];
    const { source, nameSpan, measured } = reading;
    return [
      {
        test: measured[0]?.id ?? null,
        file: source.path,
        name: measured[0]?.name ?? source.slice(nameSpan),
        location: source.locate(nameSpan),
        quote: flat(quote).slice(0, 300),
        reason: flat(reason).slice(0, 300),
        standing: agreementWith(measured),
      },
    ];
  });
  const countOf = (wanted: Finding['standing']): number => findings.filter((each) => each.standing === wanted).length;
  replied.credit({
    proposed: claims.length,
    valid: findings.length,
    proven: countOf('corroborated'),
    contradicted: countOf('contradicted'),
  });
  return { findings, discarded: claims.length - findings.length };
}
