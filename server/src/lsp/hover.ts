/** The hover on a mark: each missed fault as a diff, with the tests that ran it and its witness. */
import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { diffOf } from '../report/diff.ts';
import { describeFakes } from '../report/evidence.ts';
import { count, shortened } from '../report/wording.ts';
import { unique } from '../support/collections.ts';
import { fenceFor } from '../syntax/fence.ts';
import { nameIn } from '../verdict/test-id.ts';
import { type FunctionMark, tallyOf, isKill, isMiss, type Mark } from '../workspace/marks.ts';
import type { Standing } from '../workspace/standing.ts';
import { dismissedOn, missedAt } from './actions.ts';

const MOST_FAULTS = 4;
const MOST_TESTS = 3;
const LONGEST = { text: 200, testName: 80 };

function code(text: string, longest = LONGEST.text): string {
  const line = shortened(text.replace(/\s*\n\s*/g, ' '), longest);
  return `${fenceFor(line, 1)} ${line} ${fenceFor(line, 1)}`;
}

function testsIn(ids: string[]): string {
  return (
    ids
      .slice(0, MOST_TESTS)
      .map((id) => code(nameIn(id), LONGEST.testName))
      .join(', ') + (ids.length > MOST_TESTS ? ' and more' : '')
  );
}

function aboutFunction({ name, judged, marks, isEdited }: FunctionMark): string[] {
  if (isEdited) return [`${code(name)} has been edited since its audit.`];
  if (marks.some(({ isOutdated }) => isOutdated))
    return [`Code that the tests of ${code(name)} run has been edited since its audit.`];
  const { caught, missed, stale } = tallyOf(marks);
  if (!judged || caught + missed + stale === 0) return [];
  const kills = marks.filter(isKill).map(({ mutant }) => mutant);
  const killers = unique(kills.flatMap(({ killedBy = [] }) => killedBy));
  const accidents = kills.filter(({ cause }) => cause === 'crash' || cause === 'timeout').length;
  const fakes = marks.every((each) => each.mutant.origin !== 'fake' || isMiss(each)) ? describeFakes(judged) : undefined;
  const sentences = [
    `The tests catch ${caught} of the ${count(caught + missed + stale, 'fault')} planted in ${code(name)}${killers.length > 0 ? `: ${testsIn(killers)}` : ''}.`,
    accidents > 0 && `They catch ${accidents} only by crashing or hanging.`,
    stale > 0 && `${stale} more were caught by tests that have since changed.`,
    fakes && `${fakes}.`,
  ];
  return [sentences.filter(Boolean).join(' ')];
}

function aboutFault({ mutant, layer }: Mark): string {
  const { witness, unproven, coveredBy, outcome, breaks } = mutant;
  const { before, after } = diffOf(mutant, layer.source);
  const diff = [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)].join('\n');
  const facts = [
    outcome === 'uncovered' ? 'No test runs this' : coveredBy?.length && `These run it and still pass: ${testsIn(coveredBy)}`,
    breaks && `The model says: ${code(breaks)}`,
    witness && `Call: ${code(witness.call)}`,
    witness && `Today: ${code(witness.today)}. With this fault: ${code(witness.mutated)}`,
    unproven && `Corral looked for a test that catches it, and found none: ${code(unproven)}`,
  ];
  return [`${fenceFor(diff, 3)}diff`, diff, fenceFor(diff, 3), ...facts.filter(Boolean).map((fact) => `- ${fact}`)].join('\n');
}

function introduce(missed: Mark[]): string {
  const changes = missed.length === 1 ? 'this change to a copy of the code' : 'each of these changes to a copy of the code';
  const proviso = missed.some(({ isOutdated }) => isOutdated) ? ' That was before an edit, and may no longer hold.' : '';
  return `**Corral** made ${changes}, and no test failed.${proviso}`;
}

export function hover(marks: Standing, position: Position): Hover | undefined {
  const { missed, named } = missedAt(marks, position);
  const parts = [
    ...(missed.length > 0 ? [introduce(missed)] : []),
    ...missed.slice(0, MOST_FAULTS).map(aboutFault),
    ...(missed.length > MOST_FAULTS ? [`And ${count(missed.length - MOST_FAULTS, 'more fault')}.`] : []),
    ...(missed.some(({ mutant }) => mutant.witness) ? ["A proving test pins today's result. Is that what you intend?"] : []),
    ...(named ? aboutFunction(named) : []),
    ...dismissedOn(marks, position.line).map(
      ({ mutant }) =>
        `Dismissed: ${code(mutant.original)} to ${code(mutant.replacement || 'nothing')}. The reason: ${code(mutant.reason ?? '')}`,
    ),
  ];
  return parts.length > 0 ? { contents: { kind: MarkupKind.Markdown, value: parts.join('\n\n') } } : undefined;
}
