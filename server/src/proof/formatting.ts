/** Has the project's own formatter lay out the code of each draft, in the jail, and takes nothing else of what it does. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { foldersUpFrom } from '../jail/paths.ts';
import { quote } from '../jail/quote.ts';
import { rewritten } from '../languages/editing.ts';
import type { Parsed } from '../languages/proving.ts';
import { groupBy } from '../support/collections.ts';
import { Source } from '../syntax/source.ts';
import { filesWith, type ProofContext } from './context.ts';
import type { Draft } from './drafts.ts';
import { canGrow } from './growth/host.ts';
import { essenceOf, hostOf, sourceAfter } from './placing.ts';

const DEADLINE_MS = 60_000;

/** A formatter may also add parentheses, and quote keys or not. */
const tokensOf = (code: string): string => essenceOf(code).replace(/[()'"\\]/g, '');

async function runFormatter(
  { trial: { jail, toolchain }, step, proving }: ProofContext,
  file: Source,
): Promise<Parsed | undefined> {
  const command = proving.formatter?.(
    posix.relative(step.folder, file.path),
    foldersUpFrom(join(jail.root, step.folder), jail.root),
  );
  if (!command) return undefined;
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

async function laidOut(draft: Draft, formatted: Parsed, { trial: { language }, tests }: ProofContext): Promise<Draft> {
  const take = (code: string): string => {
    const wanted = tokensOf(code);
    const isAsLong = ({ start, end }: { start: number; end: number }): boolean => end - start >= wanted.length;
    const [same] = formatted.root.findAll(
      (node) =>
        node.named &&
        isAsLong(node) &&
        node.end - node.start < 3 * code.length &&
        tokensOf(node.text) === wanted &&
        !language.shape.isList(node),
      (node) => !isAsLong(node),
    );
    return same ? rewritten(same) : code;
  };
  const { test } = draft;
  if (!test.edit) return { ...draft, test: { ...test, source: take(test.source) } };
  const edit = { ...test.edit, text: take(test.edit.text), ...(test.edit.becomes && { becomes: take(test.edit.becomes) }) };
  const file = tests.find(({ source }) => source.path === draft.file);
  const host = file && canGrow(language) ? await hostOf(test, file, language) : undefined;
  return { ...draft, test: { ...test, edit, source: (host && sourceAfter(host, { ...test, edit }, language)) ?? test.source } };
}

/** Where there is no formatter, or it fails, they stay as they are. */
export async function formatted(drafts: Draft[], context: ProofContext): Promise<Draft[]> {
  const byFile = [...groupBy(drafts, ({ file }) => file).values()].map(async (own) => {
    const [file] = await filesWith(own, context);
    const result = file && (await runFormatter(context, file));
    return result ? Promise.all(own.map((draft) => laidOut(draft, result, context))) : own;
  });
  return (await Promise.all(byFile)).flat();
}
