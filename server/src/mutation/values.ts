/** Follows the value that a fault changes to the places that use it, within its file. It goes by names, and knows no language. */
import { ancestry, isArm, nameOfFunction, nodeAt, type Shape, statementsIn } from '../languages/shape.ts';
import { groupBy, unique } from '../support/collections.ts';
import { contains, type Span } from '../syntax/source.ts';
import type { SyntaxNode } from '../syntax/tree.ts';

const MOST_USES = 8;
const BINDS = /assignment|declarator$|_spec$|parameter$|short_var_declaration|field_definition|named_expression/;
/** Such as `self.limit`. Go names the object with a letter or two. */
const OWN_MEMBER = /^(?:self|this|cls|[a-z]{1,2})(?:\??\.|->)(#?\w+[?!]?)$/;
const MEMBER_ROLES = ['property', 'attribute', 'field', 'method'];

/** Where a value gets a name: in an assignment, as the default of a parameter, or as all that a function returns. */
export interface Binding {
  kind: 'variable' | 'default' | 'result';
  node: SyntaxNode;
  target: SyntaxNode;
}

function partsOfBinding(node: SyntaxNode): { target: SyntaxNode; value: SyntaxNode } | undefined {
  if (!node.named || !BINDS.test(node.type)) return undefined;
  const target = node.field('left') ?? node.field('name') ?? node.field('pattern') ?? node.field('declarator') ?? node.parts[0];
  const value = node.field('right') ?? node.field('value');
  return target && value && { target, value };
}

function isMemberName(node: SyntaxNode): boolean {
  return MEMBER_ROLES.includes(node.role ?? '') && node.start > (node.parent?.start ?? 0);
}

export class Values {
  private readonly leaves: Map<string, SyntaxNode[]>;

  constructor(
    private readonly root: SyntaxNode,
    private readonly shape: Shape,
  ) {
    const names = root.findAll(({ named, type }) => named && /identifier|variable$|^constant$/.test(type));
    this.leaves = groupBy(names, ({ text }) => text);
  }

  /** The binding whose value holds this span, or which the span deletes. */
  bindingOf(span: Span): Binding | undefined {
    const inner = nodeAt(this.root, span);
    const start = inner.type === 'expression_statement' ? (inner.parts[0] ?? inner) : inner;
    for (const node of ancestry(start)) {
      if (this.shape.isFunction(node)) return this.asResult(node);
      const { target, value } = partsOfBinding(node) ?? {};
      if (!target || !value || !(contains(value, span) || contains(span, value) || contains(target, span))) continue;
      return { kind: /parameter/.test(node.type + node.parent?.type) ? 'default' : 'variable', node, target };
    }
    return undefined;
  }

  /** The function around this span, as a name for what it does. */
  functionAround(span: Span): Binding | undefined {
    const owner = ancestry(nodeAt(this.root, span)).findLast(this.shape.isFunction);
    const target = owner && this.nameNodeOf(owner);
    return target && { kind: 'result', node: owner, target };
  }

  /** The places that read it come first, and then those that read a copy of it, as after `self.path = path`. */
  usesOf(binding: Binding): SyntaxNode[] {
    const direct = this.readsOf(binding).slice(0, MOST_USES);
    const copies = direct.filter((use) => use.parent && partsOfBinding(use.parent)?.value === use);
    const derived = copies.flatMap((use) => this.bindingOf(use) ?? []).flatMap((copy) => this.readsOf(copy));
    return unique([...direct, ...derived]).slice(0, MOST_USES);
  }

  /** Where a function's name is written: its last mention before the body. */
  private nameNodeOf(owner: SyntaxNode): SyntaxNode | undefined {
    const bodyStart = owner.field('body')?.start ?? 0;
    return this.leaves.get(nameOfFunction(owner))?.findLast(({ start }) => start < bodyStart);
  }

  /** A function of one plain statement, such as a property, is a name for a value. */
  private asResult(owner: SyntaxNode): Binding | undefined {
    const body = owner.field('body');
    const isDocumentation = (statement: SyntaxNode): boolean => statement.parts.length === 1 && statement.text.startsWith('"""');
    const [only, other] = body ? statementsIn(body, this.shape).filter((each) => !isDocumentation(each)) : [];
    const target = this.nameNodeOf(owner);
    return only && !other && !only.parts.some(isArm) && target ? { kind: 'result', node: owner, target } : undefined;
  }

  private readsOf({ kind, node, target }: Binding): SyntaxNode[] {
    const [, member] = OWN_MEMBER.exec(target.text) ?? [];
    const owner = kind === 'result' || target.text.startsWith('@') ? undefined : node.above(this.shape.isFunction);
    const isOwnMember = (use: SyntaxNode): boolean =>
      isMemberName(use) && OWN_MEMBER.test(use.sourceText.slice(use.parent?.start, use.end));
    const isBare = (use: SyntaxNode): boolean => !isMemberName(use) && use.role !== 'name' && use.role !== 'key';
    const isInScope = (use: SyntaxNode): boolean => {
      if (member !== undefined) return isOwnMember(use);
      if (owner) return isBare(use) && contains(owner, use) && use.start >= node.end;
      return isOwnMember(use) || (isBare(use) && !this.isShadowed(use));
    };
    const isWritten = (use: SyntaxNode): boolean =>
      ancestry(use).some((each) => each.end === use.end && each.parent && partsOfBinding(each.parent)?.target === each);
    return this.namesIn(target, member)
      .flatMap((name) => this.leaves.get(name) ?? [])
      .filter((use) => !contains(node, use) && isInScope(use) && !isWritten(use))
      .sort((a, b) => a.start - b.start);
  }

  /** Whether the function around this name has a parameter or a variable of its own with that name. */
  private isShadowed(use: SyntaxNode): boolean {
    const owner = use.above(this.shape.isFunction);
    if (!owner || use.text.startsWith('@')) return false;
    const parameters = owner.field('parameters');
    const declares = (each: SyntaxNode): boolean =>
      (parameters !== undefined && contains(parameters, each) && each.role !== 'value') ||
      (each.parent !== undefined && partsOfBinding(each.parent)?.target === each);
    return (this.leaves.get(use.text) ?? []).some((each) => contains(owner, each) && declares(each));
  }

  /** An element or another object's field has no name of its own. */
  private namesIn(target: SyntaxNode, member: string | undefined): string[] {
    if (member !== undefined) return [member];
    if (/[.[(]/.test(target.text) && !/pattern/.test(target.type)) return [];
    return target.findAll(({ children, named }) => named && children.length === 0).map(({ text }) => text);
  }
}
