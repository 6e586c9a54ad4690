/** Has the project's own formatter lay out the code of each draft, in the jail, and takes nothing else of what it does. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { foldersUpFrom } from '../jail/paths.ts';
import { quote } from '../jail/quote.ts';
import { dedented, indentAt } from '../languages/editing.ts';
import type { Parsed } from '../languages/proving.ts';
import { languageOf } from '../languages/registry.ts';
import { groupBy } from '../support/collections.ts';
import { withLineEnds } from '../syntax/line-ends.ts';
import { type Span, Source } from '../syntax/source.ts';
import { type CheckContext, fileAt, filesWith } from './context.ts';
import type { Draft } from './drafts.ts';
import { canGrow } from './growth/host.ts';
import { sourceOfPieces } from './insertion.ts';
import { essenceOf, hostOf, sourceAfter } from './placing.ts';

const DEADLINE_MS = 60_000;

/** A formatter may also add parentheses, and quote keys or not. */
const tokensOf = (code: string): string => essenceOf(code).replace(/[()'"\\]/g, '');

async function runFormatter({ trial: { jail, toolchain }, step }: CheckContext, file: Source): Promise<Parsed | undefined> {
  const proving = languageOf(file.path)?.proving;
  const command = proving?.formatter?.(
    posix.relative(step.folder, file.path),
    foldersUpFrom(join(jail.root, step.folder), jail.root),
  );
  if (!proving || !command) return undefined;
  const cell = jail.takeCell();
  try {
    writeFileSync(join(cell.exchange, 'unformatted'), file.text);
    const [input, output] = ['unformatted', 'formatted'].map((name) => quote(join(cell.inside.exchange, name)));
    const { code } = await jail.run(
      { command: `${command} <${input} >${output}`, folder: step.folder, toolchain, services: false },
      DEADLINE_MS,
      cell,
    );
    const source = code === 0 ? new Source(file.path, readFileSync(join(cell.exchange, 'formatted'))) : undefined;
    return source && { source, root: await proving.parse(source) };
  } finally {
    jail.returnCell(cell);
  }
}

/** The neighbouring nodes of the formatted file that say what this code says. */
function spanOf(code: string, { root }: Parsed): Span | undefined {
  const wanted = tokensOf(code);
  const isWithin = ({ start, end }: Span): boolean => end - start < 3 * code.length;
  const firsts = root.findAll(
    (node) => node.named && isWithin(node) && tokensOf(node.text) !== '' && wanted.startsWith(tokensOf(node.text)),
  );
  for (const { start, parent } of firsts) {
    const ends = parent?.children.map(({ end }) => end).filter((end) => end > start && isWithin({ start, end })) ?? [];
    const end = ends.findLast((each) => tokensOf(root.sourceText.slice(start, each)) === wanted);
    if (end !== undefined) return { start, end };
  }
  return undefined;
}

async function laidOut(draft: Draft, formatted: Parsed, context: CheckContext): Promise<Draft> {
  const { language } = context.trial;
  const take = (code: string): string => {
    const span = spanOf(code, formatted);
    if (!span) return code;
    const text = dedented(formatted.source, span);
    return code.trimEnd().endsWith(',') ? text : text.replace(/,$/, '');
  };
  const { test } = draft;
  if (test.insertions) {
    // In a file that the formatter would indent anew, its layout would stand out.
    const insertions = test.insertions.map(({ before, code }) => {
      const span = spanOf(code, formatted);
      const indent = /^[ \t]*/.exec(code)?.[0] ?? '';
      return {
        before,
        code:
          span && indentAt(formatted.source, span) === indent ? indent + withLineEnds(formatted.source.slice(span), '\n') : code,
      };
    });
    return { ...draft, test: { ...test, insertions, source: sourceOfPieces(insertions) } };
  }
  if (!test.edit) return { ...draft, test: { ...test, source: take(test.source) } };
  const edit = { ...test.edit, text: take(test.edit.text), ...(test.edit.becomes && { becomes: take(test.edit.becomes) }) };
  const source = fileAt(draft.file, context);
  const host =
    source && canGrow(language)
      ? await hostOf(test, { source, root: await language.proving.parse(source) }, language)
      : undefined;
  return { ...draft, test: { ...test, edit, source: (host && sourceAfter(host, { ...test, edit }, language)) ?? test.source } };
}

/** Where there is no formatter, or it fails, they stay as they are. */
export async function formatted(drafts: Draft[], context: CheckContext): Promise<Draft[]> {
  const byFile = [...groupBy(drafts, ({ file }) => file).values()].map(async (own) => {
    const [file] = await filesWith(own, context);
    const result = file && (await runFormatter(context, file));
    return result ? Promise.all(own.map((draft) => laidOut(draft, result, context))) : own;
  });
  return (await Promise.all(byFile)).flat();
}
