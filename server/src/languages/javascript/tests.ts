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
/** What a table fills in, and the holes of a template. */
const HOLE = /%[sdifjop#$]|\$\{[^}]*\}|\$[\w.]+/;
const isCall = ofType('call_expression');

/** The title of a call such as `it.each(rows)(title, body)`. */
function titleOf(call: SyntaxNode, kind: RegExp): SyntaxNode | undefined {
  const isWhole = isCall(call) && call.role !== 'function' && kind.test(call.field('function')?.text ?? '');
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
  return root.findAll(isCall).flatMap((call) => {
    const title = titleOf(call, TEST) ?? (call.above(isCall) ? undefined : titleOf(call, OUTERMOST_TEST));
    if (!title) return [];
    const titles = [patternOf(title)];
    for (let block = call.above(isCall); block; block = block.above(isCall)) {
      const outer = titleOf(block, BLOCK);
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
