/** Adds imports to a Python file where isort and ruff would put them, so that the project's lint still passes. */
import { groupBy } from '../../../support/collections.ts';
import { endOfLineAt } from '../../../syntax/line-ends.ts';
import type { SyntaxNode } from '../../../syntax/tree.ts';
import { indentAt, type Insertion } from '../../editing.ts';
import type { Parsed } from '../../proving.ts';
import { isDocstring } from '../grammar.ts';
import { isImport } from './style.ts';

const FROM_IMPORT = /^from (\S+) import (.+)$/;
/** The modules of the standard library that tests commonly use. Any other is taken for an installed package. */
const STANDARD =
  /^(abc|argparse|asyncio|base64|collections|contextlib|copy|csv|dataclasses|datetime|decimal|enum|fractions|functools|hashlib|hmac|http|importlib|inspect|io|itertools|json|logging|math|operator|os|pathlib|pickle|random|re|shutil|socket|sqlite3|string|struct|subprocess|sys|tempfile|textwrap|threading|time|types|typing|unittest|urllib|uuid|warnings|weakref|zoneinfo)$/;

const moduleOf = (line: string): string => line.split(/[\s,]+/)[1] ?? '';
const packageOf = (line: string): string => moduleOf(line).split('.')[0] ?? '';

/** In their order: the future, the standard library, packages, and relative imports. */
function sectionOf(line: string): number {
  const name = packageOf(line);
  if (name === '__future__') return 0;
  if (STANDARD.test(name)) return 1;
  return name === '' ? 3 : 2;
}

/** In a block, each `import` goes before each `from`. */
const orderOfLine = (line: string): string => `${Number(line.startsWith('from'))} ${line.replace(/^\w+ /, '').toLowerCase()}`;
/** Constants go first, then classes, then the rest. */
const orderOfName = (name: string): string =>
  `${/^[A-Z][A-Z\d_]+\b/.test(name) ? 0 : /^[A-Z]/.test(name) ? 1 : 2} ${name.toLowerCase()}`;

const orderOfLineAndName = (line: string): string =>
  orderOfLine(line.replace(FROM_IMPORT, (_, module: string, name: string) => `from ${module} ${orderOfName(name)}`));

function sortedBy(texts: string[], order: (text: string) => string): string[] {
  return texts.toSorted((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The imports at the top of the file, in the blocks that empty lines part. */
function blocksOf({ root, source }: Parsed): SyntaxNode[][] {
  const blocks: SyntaxNode[][] = [];
  for (const part of root.parts.filter((each) => !isDocstring(each))) {
    if (!isImport(part)) break;
    const last = blocks.at(-1)?.at(-1);
    if (last && !/\n\s*\n/.test(source.text.slice(last.end, part.start))) blocks.at(-1)?.push(part);
    else blocks.push([part]);
  }
  return blocks;
}

/** Undefined unless the file imports names from that module already. */
function intoStatement(line: string, imports: SyntaxNode[], { source }: Parsed): Insertion | undefined {
  const [, module, name = ''] = FROM_IMPORT.exec(line) ?? [];
  const statement = imports.find((each) => module !== undefined && each.field('module_name')?.text === module);
  const names = statement?.children.filter(({ role }) => role === 'name') ?? [];
  const last = names.at(-1);
  if (!last) return undefined;
  const space = statement?.text.includes('\n') ? `\n${indentAt(source, last)}` : ' ';
  const next = names.find(({ text }) => orderOfName(text) > orderOfName(name));
  return next ? [next.start, `${name},${space}`] : [last.end, `,${space}${name}`];
}

/** Undefined unless the file has a block for such imports. */
function intoBlock(line: string, blocks: SyntaxNode[][], { source }: Parsed): Insertion | undefined {
  const sharing = (of: (line: string) => unknown): SyntaxNode[] | undefined =>
    blocks.find((block) => block.some(({ text }) => of(text) === of(line)));
  const block = sharing(packageOf) ?? sharing(sectionOf);
  const next = block?.find(({ text }) => orderOfLine(text) > orderOfLine(line));
  const last = block?.at(-1);
  if (next) return [next.start, `${line}\n`];
  return last && [endOfLineAt(source.text, last.end), `\n${line}`];
}

function asNewBlock(lines: string[], imports: SyntaxNode[], { source, root }: Parsed): Insertion {
  const text = lines.join('\n');
  const next = imports.find((each) => sectionOf(each.text) > sectionOf(text));
  if (next) return [next.start, `${text}\n\n`];
  const last = imports.at(-1) ?? root.parts.slice(0, 1).find(isDocstring);
  return last ? [endOfLineAt(source.text, last.end), `\n\n${text}`] : [root.parts[0]?.start ?? 0, `${text}\n`];
}

/** One line for each module. */
function merged(lines: string[]): string[] {
  return [...groupBy(lines, (line) => FROM_IMPORT.exec(line)?.[1] ?? line).values()].map((same) =>
    same.map((line, at) => (at === 0 ? line : FROM_IMPORT.exec(line)?.[2])).join(', '),
  );
}

/** Each of the `lines` imports one name. */
export function importInsertions(lines: string[], file: Parsed): Insertion[] {
  const blocks = blocksOf(file);
  const imports = blocks.flat();
  const modules = imports.flatMap((each) => each.field('module_name')?.text ?? []);
  const hasOneNameALine = new Set(modules).size < modules.length && !imports.some(({ text }) => text.includes(','));
  const insertions: Insertion[] = [];
  const ownLines: string[] = [];
  for (const line of sortedBy(lines, hasOneNameALine ? orderOfLine : orderOfLineAndName)) {
    const insertion = hasOneNameALine ? undefined : intoStatement(line, imports, file);
    if (insertion) insertions.push(insertion);
    else ownLines.push(line);
  }
  const homeless: string[] = [];
  for (const line of hasOneNameALine ? ownLines : merged(ownLines)) {
    const insertion = intoBlock(line, blocks, file);
    if (insertion) insertions.push(insertion);
    else homeless.push(line);
  }
  const sections = [...groupBy(homeless, sectionOf)].sort(([a], [b]) => a - b);
  return [...insertions, ...sections.map(([, section]) => asNewBlock(section, imports, file))];
}
