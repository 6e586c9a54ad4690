/** Finds where a Ruby file declares its tests: `def test_…`, or a block with a description. */
import type { Source } from '../../syntax/source.ts';
import { parse, type SyntaxNode } from '../../syntax/tree.ts';
import type { DeclaredTest } from '../declared-test.ts';
import { escapePattern } from '../patterns.ts';
import { isMethod, methodOf, namespaceOf } from './grammar.ts';

function isExample(node: SyntaxNode): boolean {
  return node.type === 'call' && !node.field('receiver') && /^[xf]?(it|specify|example|scenario|test)$/.test(methodOf(node));
}

function patternOf(node: SyntaxNode, source: Source): [SyntaxNode, string] | undefined {
  const name = node.field('name');
  if (name) return name.text.startsWith('test_') ? [name, `#${escapePattern(name.text)}`] : undefined;
  const title = node.field('arguments')?.parts[0];
  if (title?.type !== 'string') return [node.field('method') ?? node, `at line ${source.positionAt(node.start).line}`];
  const words = title.parts.map(({ type, text }) => (type === 'string_content' ? escapePattern(text) : '.*')).join('');
  // Rails makes a method's name of the title.
  return [title, words.replaceAll(' ', '[ _]')];
}

export async function testsIn(source: Source): Promise<DeclaredTest[]> {
  const root = await parse('ruby', source.text);
  return root
    .findAll((node) => isMethod(node) || isExample(node))
    .flatMap((node): DeclaredTest[] => {
      const [nameSpan, pattern] = patternOf(node, source) ?? [];
      if (!nameSpan) return [];
      const group = node.above((each) => /^(describe|context)$/.test(methodOf(each)))?.field('arguments')?.parts[0];
      const owner = escapePattern(group?.text.replace(/^["']|["']$/g, '') ?? namespaceOf(node));
      const names = [`${owner}.?${pattern}`, pattern].map((each) => new RegExp(`${each}( \\(\\d+\\))?$`, 's'));
      return [{ start: node.start, end: node.end, nameSpan, names, isProperty: false }];
    });
}
