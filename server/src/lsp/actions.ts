/** Quick fixes and hovers for a file's marks. */
import {
  type CodeAction,
  CodeActionKind,
  type Diagnostic,
  type Hover,
  MarkupKind,
  type Position,
  type Range,
} from 'vscode-languageserver';
import type { Mutant } from '../mutation/plant.ts';
import { countsIn } from '../report/evidence.ts';
import { count, describeChange } from '../report/wording.ts';
import { nameOfTest } from '../trial/protocol.ts';
import { unique } from '../verdict/collections.ts';
import { countCauses } from '../verdict/grading.ts';
import { type Marks, rangeOf } from './marks.ts';
import { DISMISS_PROMPT, INSERT_COMMAND } from './messages.ts';

const MOST_IN_HOVER = 6;

function touches(range: Range, { line, character }: Position): boolean {
  return range.start.line === line && range.start.character <= character && character <= range.end.character;
}

/** The missed mutants that a position speaks of: a function's, on its name, and otherwise the line's. */
function missedAt(marks: Marks, position: Position): { mutants: Mutant[]; name: string | undefined } {
  const { outline, source } = marks.file;
  const named = outline.functions.find(({ nameSpan }) => touches(rangeOf(source.locate(nameSpan)), position));
  const isHere = (mutant: Mutant): boolean =>
    named ? mutant.function === named.name : mutant.location.start.line === position.line + 1;
  return { mutants: marks.missed().filter(isHere), name: named?.name };
}

export function codeActions(
  uri: string,
  marks: Marks,
  { start }: Range,
  diagnostics: Diagnostic[],
  canPrompt: boolean,
): CodeAction[] {
  const { mutants, name } = missedAt(marks, start);
  const proofsOf = (list: Mutant[]): string[] => unique(list.flatMap(({ id }) => marks.results.get(id)?.proof ?? []));
  const action = (title: string, command: string, args: unknown[], isPreferred = false): CodeAction => ({
    title,
    kind: CodeActionKind.QuickFix,
    isPreferred,
    diagnostics: diagnostics.filter(({ source }) => source === 'Corral'),
    command: { title, command, arguments: [uri, ...args] },
  });
  const [here, all] = [proofsOf(mutants), proofsOf(marks.missed())];
  return [
    ...(here.length > 0
      ? [
          action(
            here.length === 1 ? 'Insert proving test' : `Insert proving tests (${here.length})`,
            INSERT_COMMAND,
            [here],
            true,
          ),
        ]
      : []),
    ...(mutants.length > 0 && all.length > here.length
      ? [action('Insert all proving tests for this file', INSERT_COMMAND, [all])]
      : []),
    ...(canPrompt && name === undefined
      ? mutants.map((mutant) => action(`Dismiss with a reason: ${describeChange(mutant)}`, DISMISS_PROMPT, [mutant.id]))
      : []),
  ];
}

/** Code from the project stays text, whatever it holds. */
function code(text: string): string {
  const line = text.replace(/\s*\n\s*/g, ' ').slice(0, 200);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence} ${line} ${fence}`;
}

function standingOf(marks: Marks, name: string): string[] {
  const judged = marks.judged(name);
  if (!judged) return [];
  const results = marks.file.mutants.flatMap((mutant) => (mutant.function === name ? (marks.results.get(mutant.id) ?? []) : []));
  const killers = unique(results.flatMap(({ killedBy = [] }) => killedBy));
  const byWhom = killers.length > 0 ? `, by ${count(killers.length, 'test')} such as ${code(nameOfTest(killers[0] ?? ''))}` : '';
  return [`Protection: ${judged.protection}. Kills: ${countsIn(countCauses(results))}${byWhom}.`];
}

export function hover(marks: Marks, position: Position): Hover | undefined {
  const { mutants, name } = missedAt(marks, position);
  const standing = name === undefined ? [] : standingOf(marks, name);
  if (mutants.length + standing.length === 0) return undefined;
  const parts = mutants.slice(0, MOST_IN_HOVER).map(({ id, original, replacement }) => {
    const { witness, unproven } = marks.results.get(id) ?? {};
    const change = `${code(original.slice(0, 60))} ${replacement ? `→ ${code(replacement)}` : 'deleted'}`;
    if (!witness) return unproven ? `${change}: no proof (${code(unproven)})` : change;
    return [
      change,
      `- Call: ${code(witness.call)}`,
      `- Today: ${code(witness.today)}`,
      `- With this fault: ${code(witness.mutated)}`,
    ].join('\n');
  });
  const more = mutants.length > MOST_IN_HOVER ? [`And ${count(mutants.length - MOST_IN_HOVER, 'more fault')}.`] : [];
  const caution = mutants.some(({ id }) => marks.results.get(id)?.witness)
    ? ["A proving test pins today's result. Is that what you intend?"]
    : [];
  return { contents: { kind: MarkupKind.Markdown, value: [...standing, ...parts, ...more, ...caution].join('\n\n') } };
}
