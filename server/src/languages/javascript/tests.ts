/** Finds where a test file declares its tests. */
import type { Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode } from '../../syntax/tree.ts';
import type { DeclaredTest } from '../declared-test.ts';
import { escapePattern } from '../patterns.ts';
import { parseScript } from './grammar.ts';

const TEST = /^([fx]?(it|test|specify))\b(?!\.(extend|before|after|describe))/;
/** Inside another test these declare subtests, which belong to that one. */
const OUTERMOST_TEST = /^((t|tap)\.test|tape)$/;
const BLOCK = /^([fx]?(describe|context|suite)|test\.describe)\b/;
const DECLARES = /^[fx]?(it|test|specify|describe|context|suite)($|\.(skip|only|todo|concurrent|skipIf|runIf|extend|each)\b)/;
/** What a table fills in, and the holes of a template. */
const HOLE = /%[sdifjop#$]|\$\{[^}]*\}|\$[\w.]+/;
const isCall = ofType('call_expression');

/** The expressions that a value may turn out to be: both arms of `hasZstd ? it : it.skip`. */
function choicesIn(value: SyntaxNode | undefined): SyntaxNode[] {
  if (value?.type === 'ternary_expression')
    return [...choicesIn(value.field('consequence')), ...choicesIn(value.field('alternative'))];
  if (value?.type === 'parenthesized_expression') return choicesIn(value.parts[0]);
  return value ? [value] : [];
}

/** The framework's own name for each name that the file gives to `it`, `describe` and their like. */
function aliasesIn(root: SyntaxNode): Map<string, string> {
  const aliases = new Map<string, string>();
  for (const node of root.findAll(ofType('variable_declarator', 'import_specifier', 'pair_pattern'))) {
    const isImport = node.type === 'import_specifier';
    const isPattern = node.type === 'pair_pattern';
    const alias = node.field(isImport ? 'alias' : isPattern ? 'value' : 'name')?.text;
    const meanings = choicesIn(node.field(isImport ? 'name' : isPattern ? 'key' : 'value')).map(({ text }) =>
      resolved(text, aliases),
    );
    const meaning = meanings.map((text) => DECLARES.exec(text)?.[1]).find(Boolean);
    if (alias && meaning && !DECLARES.test(alias)) aliases.set(alias, meaning);
  }
  return aliases;
}

function resolved(callee: string, aliases: Map<string, string>): string {
  return callee.replace(/^[\w$]+/, (name) => aliases.get(name) ?? name);
}

/** The title of a call such as `it.each(rows)(title, body)`. */
function titleOf(call: SyntaxNode, kind: RegExp, aliases: Map<string, string>): SyntaxNode | undefined {
  const callees = isCall(call) && call.role !== 'function' ? choicesIn(call.field('function')) : [];
  const isWhole = callees.some(({ text }) => kind.test(resolved(text, aliases)));
  return isWhole ? call.field('arguments')?.parts[0] : undefined;
}

function patternOf(title: SyntaxNode): string {
  if (title.type !== 'string' && title.type !== 'template_string') return '.*';
  const text = title.text.slice(1, -1).replace(/\\(['"`\\])/g, '$1');
  return text
    .split(new RegExp(`${HOLE.source}|\\\\.|\\r?\\n`))
    .map(escapePattern)
    .join('.*');
}

export async function testsIn(source: Source): Promise<DeclaredTest[]> {
  const root = await parseScript(source.path, source.text);
  const aliases = aliasesIn(root);
  return root.findAll(isCall).flatMap((call) => {
    const title = titleOf(call, TEST, aliases) ?? (call.above(isCall) ? undefined : titleOf(call, OUTERMOST_TEST, aliases));
    if (!title) return [];
    const titles = [patternOf(title)];
    for (let block = call.above(isCall); block; block = block.above(isCall)) {
      const outer = titleOf(block, BLOCK, aliases);
      if (outer) titles.unshift(patternOf(outer));
    }
    return {
      start: call.start,
      end: call.end,
      nameSpan: title,
      names: [titles.join(' > '), titles.at(-1)].map((pattern) => new RegExp(`(^| > )${pattern}( \\(\\d+\\))?$`, 's')),
      isProperty: /\bfc\.(assert|check)\(|^[\w.]+\.prop\(/.test(call.text),
    };
  });
}
