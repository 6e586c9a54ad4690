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
import { languageOf } from '../languages/registry.ts';
import { without, unique } from '../support/collections.ts';
import { endOfLineAt } from '../syntax/line-ends.ts';
import { contains, Source, type Splice } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { UsageError } from '../verdict/refusal.ts';
import { nameIn } from '../verdict/test-id.ts';
import { canGrow, type GrowingLanguage, type Host, hostNamed } from './growth/host.ts';
import { type Piece, spliceFor } from './insertion.ts';

const STRING_OR_LAYOUT = /(["'])((?:\\.|(?!\1).)*)\1|[\s,;]/g;

type Edit = NonNullable<WrittenTest['edit']>;

/** Layout and quotes aside, since a formatter may have been through the file. */
export function essenceOf(code: string): string {
  return code.replace(STRING_OR_LAYOUT, (_match, _quote, content?: string) => (content === undefined ? '' : `'${content}'`));
}

/** A line is looked for in as much of the text as its host, with a few more such lines, could fill. */
export function holds(text: string, { source, edit, form, name, insertions }: WrittenTest): boolean {
  if (insertions) return insertions.every(({ code }) => essenceOf(text).includes(essenceOf(code)));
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

/** In a file of a language that Corral does not know, they go at the top. */
async function withImports(source: Source, imports: string[]): Promise<Source> {
  const proving = languageOf(source.path)?.proving;
  const missing = imports.filter((line) => !source.text.includes(line));
  const top = /^#!.*\n/.exec(source.text)?.[0].length ?? 0;
  const splices = proving
    ? asSplices(proving.insertions([], imports, { source, root: await proving.parse(source) }))
    : missing.map((line) => inserting(top, `${line}\n`));
  const text = spliceAll(source.text, splices);
  return new Source(source.path, source.encode(source.text === '' ? text.replace(/\n+$/, '\n') : text));
}

/** Adds tests as a model wrote them. A helper that several of them share goes in once. */
async function withInsertions(file: Source, tests: WrittenTest[]): Promise<Source> {
  const missing = tests.filter((test) => !holds(file.text, test));
  const present = essenceOf(file.text);
  const isThere = ({ code }: Piece): boolean => code.trim().includes('\n') && present.includes(essenceOf(code));
  const pieces = new Map(missing.flatMap(({ insertions = [] }) => insertions).map((each) => [JSON.stringify(each), each]));
  const start = file.text === '' ? await withImports(file, unique(missing.flatMap(({ imports }) => imports))) : file;
  const splices = [...pieces.values()].flatMap((piece) => {
    const splice = isThere(piece) ? [] : spliceFor(start, piece);
    if (!splice) throw new UsageError(`${file.path} has no line ${JSON.stringify(piece.before)} to put a test before.`);
    return splice;
  });
  const placed = new Source(file.path, file.encode(spliceAll(start.text, splices)));
  return withImports(placed, unique(missing.flatMap(({ imports }) => imports)));
}

/** `file` is undefined if it does not exist yet. What is already there is not added again. */
export async function withTests(
  path: string,
  file: Source | undefined,
  tests: WrittenTest[],
  more: { splices: Splice[]; imports: string[] } = { splices: [], imports: [] },
): Promise<Source> {
  const asWritten = tests.filter(({ insertions }) => insertions);
  const built = without(tests, asWritten);
  const first = built.length + more.splices.length > 0 ? await withBuiltTests(path, file, built, more) : file;
  // A new file may have to begin with the name of its package, which a model gives among the imports.
  const head = asWritten.flatMap(({ imports }) => imports).find((line) => line.startsWith('package '));
  const source = first ?? new Source(path, Buffer.from(head ? `${head}\n` : ''));
  return asWritten.length > 0 ? withInsertions(source, asWritten) : source;
}

async function withBuiltTests(
  path: string,
  file: Source | undefined,
  tests: WrittenTest[],
  more: { splices: Splice[]; imports: string[] },
): Promise<Source> {
  const language = languageOf(path);
  const proving = language?.proving;
  if (!language || !proving) throw new UsageError(`${path} is not a test file of this project.`);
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
