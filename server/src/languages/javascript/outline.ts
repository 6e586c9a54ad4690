/** Walks a script once and gathers its functions, faults, statements and loops. */
import { contains, type Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';
import type { Outline } from '../language.ts';
import { writesIn } from '../writes.ts';
import { expressionFaults } from './expression-faults.ts';
import { fakesOf } from './fakes.ts';
import { namedFunctions } from './functions.ts';
import { afterPrologue, isLoop, isStatementList, parseScript } from './grammar.ts';
import { isNoise } from './noise.ts';
import { callsSuper, statementFaults, statementSite } from './statement-faults.ts';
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

export async function outline(source: Source): Promise<Outline> {
  const root = await parseScript(source.path, source.text);
  const unparsed = unparsedRegions(root, (node) => isStatementList(node) || node.type === 'class_body');
  const functions = namedFunctions(root).filter((each) => !unparsed.some((region) => contains(region, each)));
  const named = new Set(functions.map((each) => each.node));
  const result: Outline = {
    functions,
    faults: [],
    statements: [],
    loops: [],
    writes: writesIn(root, writeSyntax),
    prologueEnd: afterPrologue(root),
    unparsed,
    comments: root.findAll(ofType('comment')),
  };

  root.walk((node) => {
    if (unparsed.includes(node) || isNoise(node)) return false;
    if (named.has(node)) result.faults.push(...fakesOf(node));
    result.faults.push(...statementFaults(node), ...expressionFaults(node));
    const body = node.field('body');
    if (isLoop(node) && body) result.loops.push(statementSite(body));
    if (isDeclaration(node) && node.parent && isStatementList(node.parent)) {
      result.statements.push({ start: node.start, end: node.start, kind: 'declaration' });
    } else if (isAction(node) && canWrap(node)) result.statements.push(statementSite(node));
    else if (node.type === 'arrow_function' && body && body.type !== 'statement_block') {
      result.statements.push({ start: body.start, end: body.end, kind: 'expression' });
    }
    return true;
  });
  return result;
}

function canWrap(node: SyntaxNode): boolean {
  const isLoopHeader = node.role === 'condition' || node.role === 'initializer';
  return (
    !isLoopHeader && node.parent?.type !== 'labeled_statement' && !callsSuper(node) && node.parts[0]?.type !== 'internal_module'
  );
}
