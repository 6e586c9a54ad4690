/** Writes a call that the search found as a row of a table whose test makes such calls. */
import { rewritten } from '../../languages/editing.ts';
import { replacing } from '../../languages/growing.ts';
import type { Splice } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import { type Call, keyOf, type Value } from '../../verdict/values.ts';
import type { Origin } from './experiment.ts';
import { type GrowingLanguage, isCall } from './host.ts';

const SPREAD = /^(\.{3}|\*)/;

/** What makes a row give these values for those arguments. Undefined if it cannot. */
function passing(
  values: Value[],
  args: SyntaxNode[],
  cells: Map<string, SyntaxNode>,
  { host, file }: Origin,
  { proving, growing }: GrowingLanguage,
): Splice[] | undefined {
  if (values.length > args.length && !SPREAD.test(args.at(-1)?.text ?? '')) return undefined;
  const each = args.map((argument, index): Splice[] | undefined => {
    const value: Value | undefined = SPREAD.test(argument.text) ? { t: 'list', v: values.slice(index) } : values[index];
    const cell = cells.get(argument.text.replace(SPREAD, ''));
    const present = proving.literal(cell ?? argument);
    if (!value) return !cell && host.columns.has(argument.text) ? [] : undefined;
    if (present && keyOf(present) === keyOf(value)) return [];
    return cell && [replacing(cell, growing.literal(value, file))];
  });
  return each.every((splices) => splices !== undefined) ? each.flat() : undefined;
}

/** The new row, and the one that it is made from: the last of those that need the fewest changes. It still expects what that one does. */
export function rowCalling(
  { steps: [step, method] }: Call,
  name: string,
  origin: Origin,
  language: GrowingLanguage,
): { after: SyntaxNode; text: string } | undefined {
  const { table, body } = origin.host;
  const values = step?.args?.slice(0, step.args.findLastIndex(Boolean) + 1);
  const calls = body.findAll((node) => isCall(node, language)).flatMap((node) => language.proving.call(node) ?? []);
  const args = calls.find((call) => call.name === name)?.args.map(({ node }) => node);
  if (!table || !args || method || !values?.every((value) => value !== null)) return undefined;
  const rows = table.rows.flatMap((after) => {
    const splices = passing(values, args, table.cellsOf(after), origin, language);
    return splices?.length ? [{ after, splices }] : [];
  });
  const [best] = rows.reverse().sort((a, b) => a.splices.length - b.splices.length);
  return best && { after: best.after, text: rewritten(best.after, best.splices) };
}
