/** Finds where a test module declares its tests. */
import type { Source } from '../../syntax/source.ts';
import { ofType } from '../../syntax/tree.ts';
import type { DeclaredTest } from '../declared-test.ts';
import { isFunction, parsePython } from './grammar.ts';

export async function testsIn(source: Source): Promise<DeclaredTest[]> {
  const root = await parsePython(source.text);
  const functions = root.findAll(isFunction, isFunction).flatMap((node): DeclaredTest[] | DeclaredTest => {
    const name = node.field('name');
    if (!name) return [];
    const owner = node.above(ofType('class_definition'))?.field('name')?.text;
    const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
    // The second form finds a test that a class inherits.
    const starts = [owner ? `(^|::|\\.)${owner}(::|\\.)` : '^', '^[\\w:.]*(::|\\.)'];
    return {
      start: whole.start,
      end: whole.end,
      nameSpan: name,
      names: starts.map((start) => new RegExp(`${start}${name.text}(\\[.*\\])?( \\(\\d+\\))?$`, 's')),
      isLikelyHelper: !name.text.startsWith('test'),
      isProperty: whole.parts.some(({ type, text }) => type === 'decorator' && /^@(\w+\.)?given\(/.test(text)),
    };
  });
  // A test that is inherited from another module is marked on its class.
  const classes = root.findAll(ofType('class_definition'), isFunction).flatMap((node) => {
    const name = node.field('name');
    return name
      ? {
          start: name.start,
          end: name.end,
          nameSpan: name,
          names: [/(?!)/, /(?!)/, new RegExp(`^${name.text}(::|\\.)`)],
          isProperty: false,
          isLikelyHelper: true,
          isHeir: true,
        }
      : [];
  });
  return [...functions, ...classes];
}
