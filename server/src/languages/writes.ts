/** Finds where code may write to state that outlives its function: a module's, an argument's, a global's, the machine's. */
import type { Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';

/** Methods that change their receiver, in the usual libraries of every language, whether or not the result is used. */
const CHANGES =
  /^(add|append|clear|close|create|del|delete|discard|extend|insert|load_?or_?store|pop|popitem|push|put|register|remove|save|set|setdefault|shift|splice|store|unshift|update|write)(?![a-z])|!$/i;

export interface WriteSyntax {
  isFunction(node: SyntaxNode): boolean;
  isLoop(node: SyntaxNode): boolean;
  /** What a node assigns to, updates or deletes. */
  targetsOf(node: SyntaxNode): SyntaxNode[];
  /** For a call: its name, what it is called on, and whether it is made for its effect alone. */
  callOf(node: SyntaxNode): { name: string; receiver: SyntaxNode | undefined; isStatement: boolean } | undefined;
  /** The names that a node declares for its function, with the value that they start from, if that is known. */
  declared(node: SyntaxNode): { names: string[]; value: SyntaxNode | undefined } | undefined;
  /** The value is a new object, not one that was looked up. */
  isNew(value: SyntaxNode): boolean;
  /** Whether a name stands for the object that this function is constructing. */
  isConstructed?(name: string, within: SyntaxNode): boolean;
}

function rootOf(node: SyntaxNode): string {
  const [first] = node.parts;
  return first ? rootOf(first) : node.text;
}

/**
 * Each span runs from the start of a function to a write in it, or to the end of a loop that may come round to that
 * write again: a fault in there can skip the write, or feed it. Scopes inside a function are not told apart.
 */
export function writesIn(root: SyntaxNode, syntax: WriteSyntax): Span[] {
  const outermost = root.findAll(syntax.isFunction, syntax.isFunction);
  const writes: Span[] = [];
  const writers = new Set<string>();
  const calls: [name: string, SyntaxNode][] = [];
  const add = (node: SyntaxNode): void => {
    const owner = node.above(syntax.isFunction);
    let whole = node;
    for (let above = node.parent; above && above !== owner; above = above.parent) if (syntax.isLoop(above)) whole = above;
    writes.push({ start: (owner ?? whole).start, end: whole.end });
    writers.add(owner?.field('name')?.text ?? '');
  };

  const visit = (scope: SyntaxNode): void => {
    const [names, objects] = [new Set<string>(), new Set<string>()];
    const own = scope.findAll(() => true, syntax.isFunction);
    for (const { names: declared, value } of own.flatMap((node) => syntax.declared(node) ?? []))
      for (const name of declared) (value && syntax.isNew(value) ? objects : names).add(name);
    const isOwnObject = (node: SyntaxNode): boolean =>
      objects.has(rootOf(node)) || (syntax.isConstructed?.(rootOf(node), scope) ?? false);
    for (const node of own) {
      if (node !== scope && syntax.isFunction(node)) visit(node);
      const call = syntax.callOf(node);
      const assigns = syntax.targetsOf(node).some((target) => !isOwnObject(target) && !names.has(target.text));
      const isForeign = call !== undefined && !(call.receiver && isOwnObject(call.receiver));
      if (assigns || (isForeign && (call.isStatement || (call.receiver !== undefined && CHANGES.test(call.name))))) add(node);
      else if (isForeign) calls.push([call.name, node]);
    }
  };
  outermost.forEach(visit);

  for (let count = -1; count !== writes.length;) {
    count = writes.length;
    for (const [index, [name, node]] of [...calls.entries()].reverse())
      if (name && writers.has(name) && calls.splice(index, 1)) add(node);
  }
  return writes;
}
