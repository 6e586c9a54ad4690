/** Follows the lines of an audited text into the text as it is now. */
import { diffArrays } from 'diff';
import type { Range } from 'vscode-languageserver';
import { linesOf } from '../syntax/line-ends.ts';
import { withoutMark } from '../syntax/source.ts';
import type { Location } from '../verdict/verdict.ts';

/** Past this many changed lines, nothing is followed. */
const MOST_EDITS = 2000;

export function rangeOf({ start, end }: Location, shift = 0): Range {
  return {
    start: { line: start.line - 1 + shift, character: start.column - 1 },
    end: { line: end.line - 1 + shift, character: end.column - 1 },
  };
}

export class Drift {
  readonly isNone: boolean;
  /** For each line of the audited text, the run of unchanged lines that it is in. */
  private readonly runs: ({ shift: number } | undefined)[] = [];

  constructor(audited: string, now: string) {
    const changes = diffArrays(linesOf(withoutMark(audited)), linesOf(withoutMark(now)), { maxEditLength: MOST_EDITS });
    let shift = 0;
    for (const { added, removed, count } of changes ?? []) {
      const run = added || removed ? undefined : { shift };
      shift += added ? count : removed ? -count : 0;
      for (let line = 0; !added && line < count; line++) this.runs.push(run);
    }
    this.isNone = changes?.every(({ added, removed }) => !added && !removed) ?? false;
  }

  /** Where a location is now; undefined if any of its lines was edited, or a line put between them. */
  follow(location: Location): Range | undefined {
    const run = this.runs[location.start.line - 1];
    return run && run === this.runs[location.end.line - 1] ? rangeOf(location, run.shift) : undefined;
  }
}
