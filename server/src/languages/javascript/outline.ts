/** Walks a script once and gathers its functions, faults, statements and loops. */
import { contains, type Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';
import { markEquivalents } from '../equivalence.ts';
import type { Outline, Site } from '../language.ts';
import { noiseIn } from '../noise.ts';
import { writesIn } from '../writes.ts';
import { withinComponent } from './component-outline.ts';
import { isComponent } from './components.ts';
import { withReaders } from './constants.ts';
import { expressionFaults } from './expression-faults.ts';
import { fakesOf } from './fakes.ts';
import { namedFunctions } from './functions.ts';
import { afterPrologue, isLoop, isStatementList } from './grammar.ts';
import { holdsNoFault } from './inert.ts';
import { withShadows } from './shadows.ts';
import { callsSuper, statementFaults, statementSite } from './statement-faults.ts';
import { steeringOf } from './steering.ts';
import { stepsOf, stepsOfRuns } from './steps.ts';
import type { LoopSite } from './switches.ts';
import { twinsIn } from './twins.ts';
import { accessFaults } from './access-faults.ts';
import { equivalenceRules } from './equivalence.ts';
import { noiseTables } from './noise.ts';
import { shape } from './shape.ts';
import { writeSyntax } from './writes.ts';

const isDeclaration = ofType('lexical_declaration', 'variable_declaration');
const isAction = ofType(
  'expression_statement',
  'return_statement',
  'throw_statement',
  'break_statement',
  'continue_statement',
  'if_statement',
  'switch_statement',
  'try_statement',
  'for_statement',
  'for_in_statement',
  'while_statement',
  'do_statement',
);

export async function outline(source: Source, isNoise?: (callee: string) => boolean): Promise<Outline> {
  const root = await shape.parse(source);
  const unparsed = unparsedRegions(root, (node) => isStatementList(node) || node.type === 'class_body');
  const functions = namedFunctions(root).filter((each) => !unparsed.some((region) => contains(region, each)));
  const named = new Set(functions.map((each) => each.node));
  const result: Outline = {
    functions,
    faults: [],
    noise: noiseIn(root, shape, noiseTables, isNoise),
    statements: [],
    loops: [],
    writes: writesIn(root, writeSyntax),
    prologueEnd: afterPrologue(root),
    unparsed,
    comments: root.findAll(ofType('comment')),
  };

  const [statements, loops] = [new Map<SyntaxNode, Site>(), new Map<SyntaxNode, SyntaxNode>()];
  await root.walkInTurns((node) => {
    if (unparsed.includes(node) || holdsNoFault(node)) return false;
    if (named.has(node)) result.faults.push(...fakesOf(node));
    result.faults.push(...statementFaults(node), ...expressionFaults(node), ...accessFaults(node));
    const body = node.field('body');
    if (isLoop(node) && body) loops.set(node, body);
    if (isDeclaration(node) && node.parent && isStatementList(node.parent)) {
      statements.set(node, { start: node.start, end: node.start, kind: 'declaration' });
    } else if (isAction(node) && canWrap(node)) statements.set(node, statementSite(node));
    else if (node.type === 'arrow_function' && body && body.type !== 'statement_block') {
      statements.set(body, { start: body.start, end: body.end, kind: 'expression' });
    }
    return true;
  });
  result.faults = markEquivalents(result.faults, root, shape, equivalenceRules);
  const steps = stepsOfRuns([...statements.keys()]);
  result.statements = [...statements].map(([node, site]) => ({ ...site, steps: steps.get(node) ?? 0 }));
  result.loops = [...loops].flatMap(([loop, body]) => loopSites(loop, body, steps));
  // A shadow would read reactive state, and so add to what a render depends on.
  if (isComponent(source.path))
    return withinComponent({ ...result, twins: twinsIn(root, result.faults, unparsed) }, root, source);
  const faults = await withShadows(source, root, withReaders(root, result.faults));
  return { ...result, faults, twins: twinsIn(root, faults, unparsed) };
}

function loopSites(loop: SyntaxNode, body: SyntaxNode, stepsOfHeads: Map<SyntaxNode, number>): LoopSite[] {
  const [steering, condition] = [steeringOf(loop), loop.field('condition')];
  const bodySteps = stepsOfHeads.get(body.type === 'statement_block' ? (body.parts[0] ?? body) : body) ?? 0;
  const turn = { start: body.start, end: body.end, kind: 'turn', steps: condition ? stepsOf(condition) : 1, bodySteps, steering };
  return steering ? [{ start: loop.start, end: loop.end, kind: 'steered' }, turn] : [turn];
}

function canWrap(node: SyntaxNode): boolean {
  const isLoopHeader = node.role === 'condition' || node.role === 'initializer';
  return (
    !isLoopHeader && node.parent?.type !== 'labeled_statement' && !callsSuper(node) && node.parts[0]?.type !== 'internal_module'
  );
}
