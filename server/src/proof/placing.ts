/** Puts proofs into the text of their file as it now stands: a new test, a copy beside its host, or a line or a row in it. */
import {
  asSplices,
  following,
  followingItem,
  hanging,
  indentOfNode,
  ownLinesOf,
  rewritten,
  spliceAll,
} from '../languages/editing.ts';
import { inserting, replacing, type TestParts } from '../languages/growing.ts';
import type { Language } from '../languages/language.ts';
import type { Parsed, WrittenTest } from '../languages/proving.ts';
import { unique } from '../support/collections.ts';
import { endOfLineAt } from '../syntax/line-ends.ts';
import { contains, Source, type Splice } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { UsageError } from '../verdict/refusal.ts';
import { nameIn } from '../verdict/test-id.ts';
import { canGrow, type GrowingLanguage, type Host, hostNamed } from './growth/host.ts';

const STRING_OR_LAYOUT = /(["'])((?:\\.|(?!\1).)*)\1|[\s,;]/g;

type Edit = NonNullable<WrittenTest['edit']>;

/** Layout and quotes aside, since a formatter may have been through the file. */
export function essenceOf(code: string): string {
  return code.replace(STRING_OR_LAYOUT, (_match, _quote, content?: string) => (content === undefined ? '' : `'${content}'`));
}

/** A line is looked for in as much of the text as its host, with a few more such lines, could fill. */
export function holds(text: string, { source, edit, form, name }: WrittenTest): boolean {
  if (!edit || form === 'row') return essenceOf(text).includes(essenceOf(edit?.text ?? source));
  return text
    .split(name)
    .slice(1)
    .some((rest) => essenceOf(rest.slice(0, 2 * source.length)).includes(essenceOf(edit.text)));
}

export function anchorOf(node: SyntaxNode, all: SyntaxNode[]): Pick<Edit, 'after' | 'skip'> {
  return { after: rewritten(node), skip: alike(all, node.text).indexOf(node) };
}

/** Another proof may have given a name to the statement's result. */
function alike(nodes: SyntaxNode[], code: string): SyntaxNode[] {
  const essence = essenceOf(code);
  return nodes.filter(({ text }) => [text, text.replace(/^(const )?\w+ = \(?/, '')].map(essenceOf).includes(essence));
}

/** Before the host, that is also before its comments. */
export function besideHost({ whole }: TestParts, text: string, isBefore: boolean, { growing }: GrowingLanguage): Splice {
  const indent = indentOfNode(whole);
  const gap = (indent === '' ? growing.topLevelGap : undefined) ?? '\n\n';
  if (!isBefore)
    return inserting(
      ownLinesOf(whole) ? endOfLineAt(whole.sourceText, whole.end) : whole.end,
      gap + indent + hanging(text, indent),
    );
  const earlier = whole.parent?.children.filter(({ end }) => end <= whole.start) ?? [];
  const comments = earlier.slice(earlier.findLastIndex((each) => each.type !== 'comment' || !ownLinesOf(each)) + 1);
  return inserting((comments[0] ?? whole).start, hanging(text, indent) + gap + indent);
}

/** None if it is there already, and undefined if what it follows is gone. */
function splicesFor(host: Host, form: WrittenTest['form'], { text, after, skip, becomes }: Edit): Splice[] | undefined {
  const nodes = form === 'row' ? (host.table?.rows ?? []) : host.steps.map(({ node }) => node);
  const anchor = alike(nodes, after)[skip];
  if (!anchor) return undefined;
  if (form === 'row') return alike(nodes, text).length > 0 ? [] : [followingItem(anchor, text)];
  const later = host.steps.slice(nodes.indexOf(anchor) + 1);
  const checks = later.filter((_, index) => later.slice(0, index).every(({ assertion }) => assertion));
  if (checks.some(({ node }) => essenceOf(node.text) === essenceOf(text))) return [];
  const isNamed = becomes === undefined || essenceOf(anchor.text) !== essenceOf(after);
  return [...(isNamed ? [] : [replacing(anchor, hanging(becomes, indentOfNode(anchor)))]), following(anchor, text)];
}

/** The host with an edit made, and its table too if that stands apart. */
export function sourceAfter(
  host: Host,
  { form, edit }: Pick<WrittenTest, 'form' | 'edit'>,
  { shape }: Language,
): string | undefined {
  const splices = edit && splicesFor(host, form, edit);
  if (!splices?.[0]) return undefined;
  if (contains(host.whole, splices[0]) || form !== 'row') return rewritten(host.whole, splices);
  const table = host.table?.rows[0]?.above(({ parent }) => parent !== undefined && shape.isList(parent));
  return table && `${rewritten(table, splices)}\n\n${rewritten(host.whole)}`;
}

/** The host with this proof's edit and no other. A table that stands apart is brought in, with only the new row. */
export function editsAlone(host: Host, { form, edit }: WrittenTest): Splice[] | undefined {
  return (
    edit &&
    (form === 'row' && !host.table?.rows.every((row) => contains(host.whole, row))
      ? host.table?.only(edit.text)
      : splicesFor(host, form, edit))
  );
}

export async function hostOf({ host = '' }: WrittenTest, file: Parsed, language: GrowingLanguage): Promise<Host | undefined> {
  return hostNamed(nameIn(host), file, language);
}

async function grownSplices(test: WrittenTest, file: Parsed, language: GrowingLanguage): Promise<Splice[]> {
  const host = await hostOf(test, file, language);
  const splices =
    host &&
    (test.edit ? splicesFor(host, test.form, test.edit) : [besideHost(host, test.source, test.precedesHost ?? false, language)]);
  if (splices) return splices;
  throw new UsageError(
    `A proof grows from "${nameIn(test.host ?? '')}" in ${file.source.path}, which has changed since the audit. Audit it again.`,
  );
}

/** `file` is undefined if it does not exist yet. What is already there is not added again. */
export async function withTests(
  language: Language,
  path: string,
  file: Source | undefined,
  tests: WrittenTest[],
  more: { splices: Splice[]; imports: string[] } = { splices: [], imports: [] },
): Promise<Source> {
  const { proving } = language;
  if (!proving) throw new UsageError(`${path} is not a test file of this project.`);
  const source = file ?? new Source(path, Buffer.from(tests[0] ? proving.fileWith(tests[0]) : ''));
  const present = essenceOf(source.text);
  const distinct = new Map(tests.map((test) => [essenceOf(test.source), test]));
  const missing = [...distinct].flatMap(([essence, test]) => (present.includes(essence) ? [] : test));
  if (missing.length + more.splices.length === 0) return source;
  const parsed = { source, root: await proving.parse(source) };
  const grown = canGrow(language)
    ? await Promise.all(missing.filter(({ host }) => host).map((test) => grownSplices(test, parsed, language)))
    : [];
  const added = proving.insertions(
    missing.filter(({ host }) => !host),
    unique([...missing, more].flatMap(({ imports }) => imports)),
    parsed,
  );
  return new Source(path, source.encode(spliceAll(source.text, [...grown.flat(), ...asSplices(added), ...more.splices])));
}
