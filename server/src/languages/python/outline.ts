/** Walks a Python module once and gathers its functions, faults, statements and loops. */
import type { Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';
import { markEquivalents } from '../equivalence.ts';
import type { FunctionOutline, Outline, Site } from '../language.ts';
import { noiseIn } from '../noise.ts';
import { writesIn } from '../writes.ts';
import { expressionFaults } from './expression-faults.ts';
import { fakesOf } from './fakes.ts';
import { isBlock, isFunction, holdsNoFault, statementsOf } from './grammar.ts';
import { withShadows } from './shadows.ts';
import { statementFaults, statementSite } from './statement-faults.ts';
import { twinOf } from './twins.ts';
import { accessFaults } from './access-faults.ts';
import { noiseTables } from './noise.ts';
import { shape } from './shape.ts';
import { writeSyntax } from './writes.ts';

const isSimple = ofType(
  'expression_statement',
  'return_statement',
  'raise_statement',
  'break_statement',
  'continue_statement',
  'delete_statement',
  'assert_statement',
);
const isLoop = ofType('for_statement', 'while_statement');
const isDefinition = ofType('function_definition', 'class_definition');
/** The expression that a compound statement evaluates first, which carries its probe. */
const HEADERS: Record<string, string> = {
  if_statement: 'condition',
  elif_clause: 'condition',
  while_statement: 'condition',
  for_statement: 'right',
};

function qualifiedName(node: SyntaxNode): string {
  const outer = node.above(isDefinition);
  return (outer ? `${qualifiedName(outer)}.` : '') + (node.field('name')?.text ?? '');
}

function functionOutline(node: SyntaxNode): FunctionOutline {
  const { start, end } = node.field('name') ?? node;
  const accessor = /\.(setter|deleter)$/m.exec(node.parent?.child('decorator')?.text ?? '')?.[0] ?? '';
  return { name: qualifiedName(node) + accessor, nameSpan: { start, end }, start: node.start, end: node.end };
}

function probeSite(node: SyntaxNode): Site | undefined {
  if (isSimple(node))
    return node.parts[0]?.type === 'assignment' && !node.parts[0].field('right') ? undefined : statementSite(node);
  const header = node.field(HEADERS[node.type] ?? '');
  return header && !holdsNoFault(header) ? { start: header.start, end: header.end, kind: 'expression' } : undefined;
}

export async function outline(source: Source, isNoise?: (callee: string) => boolean): Promise<Outline> {
  const root = await shape.parse(source);
  const unparsed = unparsedRegions(root, isBlock);
  const prologueEnd = statementsOf(root)[0]?.start ?? source.text.length;
  const result: Outline = {
    functions: [],
    faults: [],
    noise: noiseIn(root, shape, noiseTables, isNoise),
    statements: [],
    loops: [],
    twins: [],
    writes: writesIn(root, writeSyntax),
    prologueEnd,
    unparsed,
    comments: root.findAll(ofType('comment')),
  };

  await root.walkInTurns((node) => {
    if (unparsed.includes(node) || holdsNoFault(node)) return false;
    if (isFunction(node)) {
      result.functions.push(functionOutline(node));
      result.faults.push(...fakesOf(node));
      result.twins?.push(...twinOf(node));
    }
    result.faults.push(...statementFaults(node), ...expressionFaults(node), ...accessFaults(node));
    const site = probeSite(node);
    if (site) result.statements.push(site);
    const first = isLoop(node) ? node.field('body')?.parts[0] : undefined;
    if (first) result.loops.push({ start: first.start, end: first.start, kind: 'entry' });
    return true;
  });
  return { ...result, faults: markEquivalents(withShadows(source, root, result.faults), root, shape) };
}
