/** How a test file is written. */
import { onceFor } from '../../../support/collections.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import { preferredMark } from '../../escapes.ts';
import type { Parsed } from '../../proving.ts';

interface Style {
  mark: string;
  end: string;
  indent: string;
  /** What declares a test, such as `it`. */
  verb: string;
  arrows: boolean;
}

export const punctuationOf = onceFor((root: SyntaxNode): Pick<Style, 'mark' | 'end'> => {
  const statements = root.findAll(ofType('expression_statement'));
  const strings = root.findAll(ofType('string')).map(({ text }) => text);
  return {
    mark: preferredMark(strings, "'"),
    end: statements.filter(({ text }) => text.endsWith(';')).length * 2 >= statements.length ? ';' : '',
  };
});

export function styleOf(model: Parsed | undefined, framework: string): Style {
  const text = model?.source.text ?? '';
  const [its, tests] = [/\bit[.(]/g, /(?<!\.)\btest[.(]/g].map((pattern) => text.match(pattern)?.length ?? 0);
  return {
    ...(model ? punctuationOf(model.root) : { mark: "'", end: ';' }),
    indent: /^([ \t]+)(?![ \t*])/m.exec(text)?.[1] ?? '  ',
    verb:
      /^((t|tap)\.test|tape)(?=\()/m.exec(text)?.[0] ??
      ((its ?? 0) > (tests ?? 0) || (framework === 'mocha' && !tests) ? 'it' : 'test'),
    arrows: text.split('=>').length >= text.split(/function ?\(/).length,
  };
}
