/** Says whether a test that caught a fault still stands as it did. Lines may be added to it, but none taken or switched off. */
import { Drift } from './drift.ts';

const SWITCHES_OFF =
  /\.(only|skip|todo)\b|\b[fx](it|describe|test)\b|\b([sS]kip\w*|xfail|pending)\b|\/\*(?!\*)(?!.*\*\/)|^=begin|^\s*return;?$/;
export const HARMLESS = /^\s*(import|from|require|#|\/\/|\/?\*)|\brequire\(/;

export class TestEdits {
  private readonly drift: Drift;

  /** `starts` are the lines on which the tests of the earlier text begin, where those are known. */
  constructor(
    earlier: string,
    now: string,
    private readonly starts: number[] = [],
  ) {
    const trimmed = (text: string): string => text.replace(/^[ \t]+|[ \t]+$/gm, '');
    this.drift = new Drift(trimmed(earlier), trimmed(now));
  }

  get switchesOff(): boolean {
    return this.drift.hunks.some(({ added }) => added.some(({ text }) => SWITCHES_OFF.test(text)));
  }

  /** For the test that begins on this line, or for all. What stands before the first test may serve any of them. */
  spares(start?: number): boolean {
    const [first, next] = [Math.min(...this.starts), Math.min(...this.starts.filter((each) => each > (start ?? 0)))];
    const matters = (line: number): boolean => start === undefined || line < first || (start <= line && line < next);
    return (
      !this.switchesOff &&
      this.drift.hunks.every(({ removed, added }) =>
        // A line that has only been given something in front, such as a name for its result, is all still there.
        removed.every(
          ({ number, text }) => !matters(number) || HARMLESS.test(text) || added.some((each) => each.text.endsWith(` = ${text}`)),
        ),
      )
    );
  }
}
