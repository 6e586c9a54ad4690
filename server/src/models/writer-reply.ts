/** Turns the test-writer's reply into drafts. Its text stays as it was written. Each draft gets all that it needs to stand alone. */
import { posix } from 'node:path';
import { mentions } from '../languages/editing.ts';
import type { ImportLine } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import type { Draft } from '../proof/drafts.ts';
import { type Piece, sourceOfPieces } from '../proof/insertion.ts';
import { without, groupBy, joinOverlapping, unique } from '../support/collections.ts';
import { clipped } from '../support/words.ts';
import { withLineEnds, linesOf } from '../syntax/line-ends.ts';
import { Source } from '../syntax/source.ts';
import { unlessTooDeep } from '../syntax/tree.ts';
import type { OpenGap, Fitted } from './writer-fit.ts';
import type { WriterReply } from './writer-question.ts';

type Entry = WriterReply['tests'][number];

const DEFINITION = /^(?:export )?(?:async )?(?:def|function|const|let|var|class|func|type|static [\w *]+?)[ (:*]+(\w+)/gm;
/** One that interpolates nothing, so no name is used in it. */
const PLAIN_STRING = /(["'])(?:\\.|(?!\1)[^{\n])*\1/g;
const TITLE = /(["'`])((?:\\.|(?!\1).){3,})\1/;
/** A row, or a call whose first argument is a text. In an added assertion no text is a title, so its first line names it. */
const BEGINS_WITH_TITLE = /^\s*([[{("'`]|[\w.]+[( ]\s*["'`])/;

function pieceOf({ before, code }: Entry): Piece {
  const unfenced = withLineEnds(code, '\n').replace(/^\s*```\w*\n|\n\s*```\s*$/g, '');
  return { before, code: unfenced.replace(/^\s*\n|\s+$/g, '') };
}

/** The names that an entry defines at its own top level. */
function namesDefinedBy(entry: Entry): string[] {
  return [...sourceOfPieces([pieceOf(entry)]).matchAll(DEFINITION)].map(([, name = '']) => name);
}

/** Entries for the same gaps are one test. So is one that uses what another test's entry defines. */
function testsAmong(entries: Entry[], original: string): Entry[][] {
  const helpers = entries.filter(({ gaps }) => gaps.length === 0);
  const tests = without(entries, helpers);
  const uses = (user: Entry, other: Entry): boolean =>
    user !== other &&
    namesDefinedBy(other).some(
      (name) =>
        mentions(user.code, name) > 0 && mentions(original, name) === 0 && !new RegExp(`\\b${name}\\b *:?=[^=]`).test(user.code),
    );
  const sets = [
    ...groupBy(tests, ({ gaps }) => gaps.toSorted().join()).values(),
    ...tests.map((test) => [test, ...tests.filter((other) => uses(test, other))]),
  ];
  const groups = joinOverlapping(tests, sets).map((own) => {
    const needed = new Set(own);
    for (const entry of needed) for (const helper of helpers) if (uses(entry, helper)) needed.add(helper);
    return entries.filter((entry) => needed.has(entry));
  });
  // The numbers are only a hint, so an entry with none that no test uses may be a test itself.
  return [...groups, ...without(helpers, groups.flat()).map((entry) => [entry])];
}

/** A model may list an import under the wrong test. Each test gets those that it uses, from the whole reply. */
function importsFor(own: Entry[], all: Entry[], file: string): string[] {
  const split =
    languageOf(file)?.proving?.importsIn ?? ((line: string): ImportLine[] => [{ line: line.trim(), name: undefined }]);
  const code = own.map((entry) => entry.code.replace(PLAIN_STRING, '')).join('\n');
  const lines = all.flatMap((entry) =>
    entry.imports
      .flatMap((statement) => split(statement))
      .filter(({ line, name }) =>
        name === undefined ? own.includes(entry) || line.startsWith('package ') : mentions(code, name) > 0,
      ),
  );
  return unique(lines.map(({ line }) => line));
}

async function nameOf(entries: Entry[], file: string): Promise<string> {
  const tests = entries.filter(({ gaps }) => gaps.length > 0);
  const source = new Source(file, Buffer.from(sourceOfPieces((tests.length > 0 ? tests : entries).map(pieceOf))));
  const [declared] = (await languageOf(file)?.testsIn(source).catch(unlessTooDeep)) ?? [];
  const written = declared && declared.nameSpan.end > declared.nameSpan.start ? source.slice(declared.nameSpan) : undefined;
  const named = /\b(test_?\w+|Test\w+) *\(/.exec(source.text)?.[1];
  const title = BEGINS_WITH_TITLE.test(source.text) ? TITLE.exec(source.text)?.[2] : undefined;
  const name = written?.replace(/^(["'`])(.*)\1$/s, '$2') ?? named ?? title;
  return clipped(name ?? linesOf(source.text)[0] ?? '', 200);
}

export interface Read {
  drafts: Draft[];
  /** Entries for a file that the model was not shown. They go no further. */
  strays: { gaps: OpenGap[]; code: string }[];
}

export async function draftsIn(
  reply: WriterReply,
  { task, gaps }: Fitted,
  author: string,
  originalOf: (path: string) => string,
): Promise<Read> {
  const allowed = task.newFile ? [task.newFile] : [...task.tests, ...task.helpers].map(({ path }) => path);
  const gapsOf = (entries: Entry[]): OpenGap[] =>
    unique(entries.flatMap((entry) => entry.gaps.flatMap((number) => gaps[number - 1] ?? [])));
  const read: Read = { drafts: [], strays: [] };
  for (const [given, entries] of groupBy(
    reply.tests.filter(({ code }) => code.trim() !== ''),
    (entry) => posix.normalize(entry.file),
  )) {
    const file = allowed.find((path) => path === given) ?? allowed.find((path) => path.endsWith(`/${given}`));
    if (file === undefined) {
      read.strays.push(...entries.map((entry) => ({ gaps: gapsOf([entry]), code: entry.code })));
      continue;
    }
    for (const own of testsAmong(entries, originalOf(file))) {
      const insertions = own.map(pieceOf);
      const members = gapsOf(own).flatMap((gap) => gap.members);
      const subject = members[0]?.function ?? task.source.path;
      const test = {
        name: await nameOf(own, file),
        subject,
        source: sourceOfPieces(insertions),
        imports: importsFor(own, entries, file),
        insertions,
      };
      read.drafts.push({ file, test, author, claims: new Map(members.map((mutant) => [mutant, undefined])) });
    }
  }
  return read;
}
