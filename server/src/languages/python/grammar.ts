/** Parses Python, and names the kinds of node that the rest of this folder asks about, and the code that is left alone. */
import { ofType, parse, type SyntaxNode } from '../../syntax/tree.ts';

const TYPE_PARAMETERS = /^[ \t]*(?:class|(?:async )?def|type) \w+\[(?:[^[\]]|\[(?:[^[\]]|\[[^[\]]*\])*\])*\]/gm;

/** The grammar knows no default for a type parameter, so `[T = int]` is shown as `[T | int]`. */
export function parsePython(text: string): Promise<SyntaxNode> {
  return parse(
    'python',
    text,
    text.replace(TYPE_PARAMETERS, (head) => head.replaceAll('=', '|')),
  );
}

export const isFunction = ofType('function_definition');
export const isScope = ofType('function_definition', 'class_definition', 'lambda');
export const isBlock = ofType('module', 'block');
export const isText = ofType('string', 'concatenated_string');

const isNotRun = ofType(
  'import_statement',
  'import_from_statement',
  'future_import_statement',
  'type',
  'type_parameter',
  'type_alias_statement',
  'decorator',
  'case_pattern',
  'comment',
  'interpolation',
);
const TYPING_CALLS = /^(?:\w+\.)?(?:TypeVar|NewType|ParamSpec|TypeVarTuple|NamedTuple|TypedDict|namedtuple|getLogger)$/;
const TYPING_NAMES =
  /^(?:(?:t|typing|cabc|te)\.\w+|Union|Optional|Literal|Callable|Annotated|Generic|Protocol|List|Dict|Tuple|Type|list|dict|tuple|set|type)$/;
const NEVER_IN_TESTS = /^(?:\w+\.)?TYPE_CHECKING$/;

export function calleeOf(node: SyntaxNode | undefined): string {
  return node?.type === 'call' ? (node.field('function')?.text ?? '') : '';
}

export function isDocstring(node: SyntaxNode): boolean {
  return node.type === 'expression_statement' && node.parts.every((part) => isText(part) || part.type === 'ellipsis');
}

/** The statements of a block that do something. */
export function statementsOf(block: SyntaxNode | undefined): SyntaxNode[] {
  return block?.parts.filter((part) => !isDocstring(part) && part.type !== 'future_import_statement') ?? [];
}

export function holdsNoFault(node: SyntaxNode): boolean {
  if (isNotRun(node) || isDocstring(node)) return true;
  switch (node.type) {
    case 'call':
      return TYPING_CALLS.test(calleeOf(node));
    case 'subscript':
      return TYPING_NAMES.test(node.field('value')?.text ?? '');
    case 'assignment':
    case 'augmented_assignment':
      return (
        /^__(all|slots|version|author|match_args)__$/.test(node.field('left')?.text ?? '') ||
        /TypeAlias$/.test(node.field('type')?.text ?? '')
      );
    case 'block':
      return node.role === 'consequence' && NEVER_IN_TESTS.test(node.parent?.field('condition')?.text ?? '');
    case 'decorated_definition':
      return node.parts.some((part) => /^@(\w+\.)?overload$/.test(part.text));
    default:
      if (node.role === 'condition') return NEVER_IN_TESTS.test(node.text) || /^__name__\s*==/.test(node.text);
      return /^(\w+\.)?cast$/.test(calleeOf(node.parent?.parent)) && node.parent?.parts[0] === node;
  }
}

/** The white space before a statement that begins its line, or undefined if other code comes first, on it or on one joined to it. */
export function indentOf({ sourceText, start }: Pick<SyntaxNode, 'sourceText' | 'start'>): string | undefined {
  const lineStart = sourceText.lastIndexOf('\n', start - 1) + 1;
  const indent = sourceText.slice(lineStart, start);
  const lineBefore = sourceText.slice(sourceText.lastIndexOf('\n', lineStart - 2) + 1, lineStart);
  return /^\s*$/.test(indent) && !/^[^#]*\\\r?\n$/.test(lineBefore) ? indent : undefined;
}

/** Taking a `yield` away changes what kind of function this is, which no switch can do. */
export function yields(node: SyntaxNode): boolean {
  return node.findAll(ofType('yield'), isScope).length > 0;
}
