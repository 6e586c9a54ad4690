/** Parses with tree-sitter and copies the result into plain objects, which are quick to walk and need no freeing. */
import { join } from 'node:path';
import { Language, Parser, type TreeCursor } from 'web-tree-sitter';
import { grammarsFolder } from '../installation.ts';
import { unique } from '../support/collections.ts';
import { giveWay, inTurn, mapInTurns } from '../support/turns.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Span } from './source.ts';

export const MAX_DEPTH = 1000;
const SHORT_PIECE = 1000;
/** Named nodes that may stand between any two tokens, and mean nothing. */
const LAYOUT = new Set(['comment', 'line_continuation']);

export class TooDeeplyNested extends Refusal {
  constructor() {
    super('too-deep', `A file is nested more than ${MAX_DEPTH} levels deep, so Corral cannot read it.`);
  }
}

/** For a promise's `catch`: gives undefined for text that is nested too deeply, and passes on any other error. */
export function unlessTooDeep(error: unknown): undefined {
  if (!(error instanceof TooDeeplyNested)) throw error;
}

export class SyntaxNode implements Span {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly named: boolean;
  /** The grammar could not parse this node, or had to invent it. */
  readonly broken: boolean;
  /** This node's role in its parent. */
  readonly role: string | null;
  readonly parent: SyntaxNode | undefined;
  readonly children: SyntaxNode[] = [];
  readonly sourceText: string;

  constructor(cursor: TreeCursor, parent: SyntaxNode | undefined, sourceText: string) {
    this.type = cursor.nodeType;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
    this.named = cursor.nodeIsNamed;
    this.broken = this.type === 'ERROR' || (this.start === this.end && cursor.nodeIsMissing);
    this.role = cursor.currentFieldName;
    this.parent = parent;
    this.sourceText = sourceText;
  }

  get text(): string {
    return this.sourceText.slice(this.start, this.end);
  }

  /** The character at an offset into the whole source. */
  characterAt(offset: number): string {
    return this.sourceText.charAt(offset);
  }

  /** The named children, less comments and the backslashes that join lines. */
  get parts(): SyntaxNode[] {
    return this.children.filter((child) => child.named && !LAYOUT.has(child.type));
  }

  field(role: string): SyntaxNode | undefined {
    return this.children.find((child) => child.role === role);
  }

  child(type: string): SyntaxNode | undefined {
    return this.children.find((child) => child.type === type);
  }

  /** The nearest ancestor that passes the test. */
  above(test: (node: SyntaxNode) => boolean): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !test(node)) node = node.parent;
    return node;
  }

  /** Visits this node and those below it in source order. Returning false skips a node's children. */
  walk(visit: (node: SyntaxNode) => boolean): void {
    if (visit(this)) for (const child of this.children) child.walk(visit);
  }

  /** As `walk`, for a visitor that does so much that it must give way between the pieces of a long file. */
  async walkInTurns(visit: (node: SyntaxNode) => boolean): Promise<void> {
    if (this.end - this.start < SHORT_PIECE) return this.walk(visit);
    if (visit(this)) await mapInTurns(this.children, (child) => child.walkInTurns(visit));
  }

  /** This node and those below it that pass the test, without looking inside descendants that are `opaque`. */
  findAll(test: (node: SyntaxNode) => boolean, opaque?: (node: SyntaxNode) => boolean): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    this.walk((node) => {
      if (test(node)) found.push(node);
      return node === this || !opaque?.(node);
    });
    return found;
  }
}

export function ofType(...types: string[]): (node: SyntaxNode) => boolean {
  const wanted = new Set(types);
  return (node) => node.named && wanted.has(node.type);
}

let started: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  await (started ??= Parser.init({ locateFile: (name: string) => join(grammarsFolder, name) }));
  const language = await Language.load(join(grammarsFolder, `tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

/** `disguise` is parsed in place of `text`, to steer a grammar round its faults. It must be as long as `text`. */
export async function parse(grammar: string, text: string, disguise = text): Promise<SyntaxNode> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  const root = await inTurn(() => treeOf(parser, text, disguise));
  // Its caller is about to walk it.
  await giveWay();
  return root;
}

function treeOf(parser: Parser, text: string, disguise: string): SyntaxNode {
  const tree = parser.parse(disguise);
  if (!tree) throw new Error('The parser returned no tree.');
  const cursor = tree.walk();
  try {
    return copy(cursor, undefined, text, 0);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function copy(cursor: TreeCursor, parent: SyntaxNode | undefined, text: string, depth: number): SyntaxNode {
  if (depth > MAX_DEPTH) throw new TooDeeplyNested();
  const node = new SyntaxNode(cursor, parent, text);
  if (cursor.gotoFirstChild()) {
    do node.children.push(copy(cursor, node, text, depth + 1));
    while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }
  return node;
}

/** The listed statements that hold a syntax error: nothing that the grammar says about their inside can be trusted. */
export function unparsedRegions(root: SyntaxNode, isList: (node: SyntaxNode) => boolean): SyntaxNode[] {
  const isListed = ({ parent }: SyntaxNode): boolean => parent !== undefined && isList(parent);
  return unique(root.findAll((node) => node.broken).map((error) => (isListed(error) ? error : (error.above(isListed) ?? error))));
}

export function operatorOf(node: SyntaxNode | undefined): string | undefined {
  return node?.field('operator')?.text;
}
