/** Faults inside a regular expression, in the syntax that most languages share. */
import { RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { type Splice, splice } from '../syntax/source.ts';

const parser = new RegExpParser();
/** Such as `(?i)`, which JavaScript's parser lacks. */
const INLINE_FLAGS = /^(\(\?[ims]+\))([^]+)$/;

/** Each changed pattern. One that this parser cannot read gives none. */
export function mutatePattern(pattern: string, flags = ''): string[] {
  const [setting = '', rest = ''] = INLINE_FLAGS.exec(pattern)?.slice(1) ?? [];
  if (setting) return [rest, ...mutatePattern(rest, flags).map((each) => setting + each)];
  const read = (text: string): ReturnType<RegExpParser['parsePattern']> | undefined => {
    try {
      return parser.parsePattern(text, 0, text.length, { unicode: flags.includes('u'), unicodeSets: flags.includes('v') });
    } catch {
      return undefined;
    }
  };
  const tree = read(pattern);
  if (!tree) return [];
  const edits: Splice[] = [];
  const edit = (start: number, end: number, replacement: string): number => edits.push({ start, end, replacement });
  visitRegExpAST(tree, {
    onAssertionEnter(node) {
      if (node.kind === 'start' || node.kind === 'end' || node.kind === 'word') edit(node.start, node.end, '');
      else
        edit(
          node.start,
          node.end,
          node.raw.replace(/[=!]/, (sign) => (sign === '=' ? '!' : '=')),
        );
    },
    onQuantifierEnter: (node) => edit(node.element.end, node.end, ''),
    onCharacterClassEnter: (node) => edit(node.start, node.start + (node.negate ? 2 : 1), node.negate ? '[' : '[^'),
    onCharacterSetEnter(node) {
      const letter = node.raw.charAt(1);
      if (node.kind !== 'any') edit(node.start + 1, node.start + 2, node.negate ? letter.toLowerCase() : letter.toUpperCase());
    },
  });
  return edits.map((each) => splice(pattern, each)).filter((text) => text !== '' && read(text));
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
