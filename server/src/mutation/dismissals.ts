/** Mutants that are not tried, each with a reason: the user dismissed it in `corral.json` or by a comment, or it can change nothing. */
import type { Config } from '../project/config.ts';
import type { Mutant, PlantedFile } from './plant.ts';

/** `corral-ignore: REASON`, or `corral-ignore OPERATOR, …: REASON` for some of a line's mutants. */
const COMMENT = /corral-ignore\b([\w ,-]*):\s*(\S.*?)\s*(?:\*\/)?$/m;

/** A comment after code speaks for its own line; one on a line of its own, for the next. */
export function dismissalsIn({ source, outline, mutants }: PlantedFile, { dismissed = [] }: Config): Map<Mutant, string> {
  const comments = outline.comments.flatMap((span) => {
    const [, operators = '', reason] = COMMENT.exec(source.slice(span)) ?? [];
    const { start, end } = source.locate(span);
    const isAlone = source.text.slice(span.start - start.column + 1, span.start).trim() === '';
    return reason
      ? [{ line: isAlone ? end.line + 1 : start.line, operators: operators.split(/[ ,]+/).filter(Boolean), reason }]
      : [];
  });
  return new Map(
    mutants.flatMap((mutant): [Mutant, string][] => {
      const comment = comments.find(
        ({ line, operators }) =>
          line === mutant.location.start.line && (operators.length === 0 || operators.includes(mutant.operator)),
      );
      const reason = (dismissed.find(({ id }) => id === mutant.id) ?? comment)?.reason ?? mutant.fault.equivalent;
      return reason ? [[mutant, reason]] : [];
    }),
  );
}
