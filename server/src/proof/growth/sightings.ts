/**
 * Reads what watched tests reported. Each line is "EXPERIMENT STEP SUBJECT VALUE". A subject is an index into what was
 * looked at after that step, or one of the numbers below. Step -1 is the start of the test.
 */
import { parseJson } from '../../support/attempt.ts';
import { append } from '../../support/collections.ts';
import { keyOf, type Value, valueSchema } from '../../verdict/values.ts';

/** The result of the step's own call; what the test threw; and only that the step is over. */
export const [RESULT, THROWN, MARK] = [-1, -2, -3];

export class Sightings {
  /** The last step that was over when something was thrown. An opaque error is a failed assertion. */
  thrown: { after: number; error: Value } | undefined;
  private last = -1;
  private readonly texts = new Map<string, string[]>();

  note(step: number, subject: number, text: string): void {
    if (subject === MARK) this.last = step;
    else if (subject === THROWN) this.thrown ??= { after: this.last, error: valueIn(text) };
    else append(this.texts, `${step} ${subject}`, text);
  }

  /** One for each time that the step ran. Most are equal to today's, and comparing their text saves reading them. */
  at(step: number, subject: number): string[] {
    return this.texts.get(`${step} ${subject}`) ?? [];
  }

  equals(other: Sightings): boolean {
    return keyOf([this.thrown, ...this.texts]) === keyOf([other.thrown, ...other.texts]);
  }

  /** The code failed by an error of the language's own, which no test should pin or rely on. */
  get crashed(): boolean {
    return this.thrown?.error.t === 'error' && this.thrown.error.native === true;
  }
}

export function valueIn(text: string): Value {
  return valueSchema.safeParse(parseJson(text)).data ?? { t: 'opaque' };
}

export function sightingsIn(report: string): Map<number, Sightings> {
  const all = new Map<number, Sightings>();
  for (const [, experiment, step, subject, text = ''] of report.matchAll(/^(\d+) (-?\d+) (-?\d+) ([^\n]*)/gm)) {
    const own = all.get(Number(experiment)) ?? new Sightings();
    all.set(Number(experiment), own);
    own.note(Number(step), Number(subject), text);
  }
  return all;
}
