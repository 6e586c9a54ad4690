/** The hover on a mark: each missed fault as a diff, with the tests that ran it and its witness. */
import { type Hover, MarkupKind, type Position } from 'vscode-languageserver';
import { diffOf } from '../report/diff.ts';
import { countsIn, describeFakes } from '../report/evidence.ts';
import { count } from '../report/wording.ts';
import { fenceFor } from '../syntax/fence.ts';
import { nameIn } from '../verdict/test-id.ts';
import { unique } from '../support/collections.ts';
import { countCauses } from '../verdict/grading.ts';
import { missedAt } from './actions.ts';
import { type FunctionMark, isKill, isMiss, type Mark, type Marks } from './marks.ts';

const MOST_FAULTS = 4;
const MOST_TESTS = 3;

function code(text: string): string {
  const line = text.replace(/\s*\n\s*/g, ' ').slice(0, 200);
  return `${fenceFor(line, 1)} ${line} ${fenceFor(line, 1)}`;
}

function testsIn(ids: string[]): string {
  return (
    ids
      .slice(0, MOST_TESTS)
      .map((id) => code(nameIn(id)))
      .join(', ') + (ids.length > MOST_TESTS ? ' and more' : '')
  );
}

function aboutFunction({ judged, marks, isStale }: FunctionMark): string[] {
  if (!judged || isStale) return [];
  const kills = marks.filter(isKill).map(({ mutant }) => ({ ...mutant, outcome: 'killed' as const }));
  const killers = unique(kills.flatMap(({ killedBy = [] }) => killedBy));
  const fakes = marks.every((each) => each.mutant.origin !== 'fake' || isMiss(each)) ? describeFakes(judged) : undefined;
  return [
    ...(fakes ? [`${fakes}.`] : []),
    `Protection: ${judged.protection}. Kills: ${countsIn(countCauses(kills))}${killers.length > 0 ? `, by ${testsIn(killers)}` : ''}.`,
  ];
}

function aboutFault({ mutant, layer }: Mark): string {
  const { witness, unproven, coveredBy, outcome, breaks } = mutant;
  const { before, after } = diffOf(mutant, layer.source);
  const diff = [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)].join('\n');
  const facts = [
    outcome === 'uncovered' ? 'No test runs this' : coveredBy?.length && `Passed by ${testsIn(coveredBy)}`,
    breaks && `The model says: ${code(breaks)}`,
    witness && `Call: ${code(witness.call)}`,
    witness && `Today: ${code(witness.today)}. With this fault: ${code(witness.mutated)}`,
    unproven && `No proof: ${code(unproven)}`,
  ];
  return [`${fenceFor(diff, 3)}diff`, diff, fenceFor(diff, 3), ...facts.filter(Boolean).map((fact) => `- ${fact}`)].join('\n');
}

export function hover(marks: Marks, position: Position): Hover | undefined {
  const { missed, named } = missedAt(marks, position);
  const parts = [
    ...(named ? aboutFunction(named) : []),
    ...missed.slice(0, MOST_FAULTS).map(aboutFault),
    ...(missed.length > MOST_FAULTS ? [`And ${count(missed.length - MOST_FAULTS, 'more fault')}.`] : []),
    ...(missed.some(({ mutant }) => mutant.witness) ? ["A proving test pins today's result. Is that what you intend?"] : []),
  ];
  return parts.length > 0 ? { contents: { kind: MarkupKind.Markdown, value: parts.join('\n\n') } } : undefined;
}
