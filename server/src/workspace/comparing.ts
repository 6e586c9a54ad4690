/** Comparing two versions of a file means parsing both, and the same pair is asked about for as long as neither changes. */
import { onceFor } from '../support/collections.ts';
import type { Source } from '../syntax/source.ts';

/** The answers last as long as the object for the present version does. */
export function comparedOnce<Answer>(compare: (before: Source, now: Source) => Answer): (before: Source, now: Source) => Answer {
  const answersFor = onceFor<Source, Map<string, Answer>>(() => new Map());
  return (before, now) => {
    const answers = answersFor(now);
    const answer = answers.get(before.text) ?? compare(before, now);
    answers.set(before.text, answer);
    return answer;
  };
}
