/** Finds where a test file declares its tests. */
import type { Source } from '../../syntax/source.ts';
import { ofType } from '../../syntax/tree.ts';
import type { DeclaredTest } from '../declared-test.ts';
import { parseGo } from './grammar.ts';

export async function testsIn(source: Source): Promise<DeclaredTest[]> {
  const root = await parseGo(source.text);
  return root.parts.filter(ofType('function_declaration', 'method_declaration')).flatMap((node) => {
    const name = node.field('name');
    if (!name || !/^(Test|Example|Fuzz)/.test(name.text)) return [];
    const isMethod = node.type === 'method_declaration';
    const isProperty = name.text.startsWith('Fuzz') || /\bquick\.Check(Equal)?\(/.test(node.text);
    return {
      start: node.start,
      end: node.end,
      nameSpan: name,
      // A suite's method is a subtest of the function that runs the suite. Any other subtest is declared by its test.
      names: isMethod ? [new RegExp(`/${name.text}$`)] : [new RegExp(`^${name.text}$`), new RegExp(`^${name.text}/`)],
      isProperty,
      isLikelyHelper: name.text === 'TestMain' || isMethod,
    };
  });
}
