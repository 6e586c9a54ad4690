/** How a test file is written, and the names that it has. */
import { onceFor } from '../../../support/collections.ts';
import { ofType, type SyntaxNode } from '../../../syntax/tree.ts';
import type { ErrorValue } from '../../../verdict/values.ts';
import { preferredMark } from '../../escapes.ts';

export const isImport = ofType('import_statement', 'import_from_statement', 'future_import_statement');

const markIn = onceFor((root: SyntaxNode) =>
  preferredMark(
    root.findAll(ofType('string')).map(({ text }) => text),
    '"',
  ),
);

export const markOf = (root: SyntaxNode | undefined): string => (root ? markIn(root) : '"');

export const indentOf = (text: string): string => /:\r?\n([ \t]+)\S/.exec(text)?.[1] ?? '    ';

export function binds(root: SyntaxNode | undefined, name: string): boolean {
  const bound = root?.parts.filter(isImport).flatMap(({ children }) => children.filter(({ role }) => role === 'name'));
  return bound?.some((each) => (each.field('alias') ?? each).text === name) ?? false;
}

/** Collects the imports that the names used in a test need. */
export class Names {
  readonly imports: string[] = [];

  constructor(private readonly file: SyntaxNode | undefined) {}

  of(module: string, name: string): string {
    if (module === 'builtins' || binds(this.file, name)) return name;
    if (binds(this.file, module)) return `${module}.${name}`;
    this.imports.push(`from ${module} import ${name}`);
    return name;
  }

  module(name: string): string {
    if (!binds(this.file, name)) this.imports.push(`import ${name}`);
    return name;
  }

  /** The head of a block that must raise this error. Undefined for a private class. */
  raising({ module = 'builtins', name }: ErrorValue, pattern: string | undefined, isUnittest: boolean): string | undefined {
    if (name.startsWith('_')) return undefined;
    const type = this.of(module, name);
    return isUnittest
      ? `with self.assertRaises${pattern ? `Regex(${type}, ${pattern})` : `(${type})`}:`
      : `with ${this.module('pytest')}.raises(${type}${pattern ? `, match=${pattern}` : ''}):`;
  }
}
