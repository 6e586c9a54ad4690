/** A runner names a C test by its program, so that is declared at `main`. Each other function may be a test by its own name. */
import type { Source } from '../../syntax/source.ts';
import type { DeclaredTest } from '../declared-test.ts';
import { isFunction, nameOf, parseC } from './grammar.ts';

export async function testsIn(source: Source): Promise<DeclaredTest[]> {
  return (await parseC(source.text)).findAll(isFunction).map((node) => {
    const nameSpan = nameOf(node);
    const isMain = nameSpan.text === 'main';
    const span = isMain ? { start: 0, end: source.text.length } : { start: node.start, end: node.end };
    return {
      ...span,
      nameSpan,
      names: [isMain ? /^/ : /(?!)/, new RegExp(`^${nameSpan.text.replace(/\W/g, '.')}$`)],
      isProperty: false,
      isLikelyHelper: !isMain,
    };
  });
}
