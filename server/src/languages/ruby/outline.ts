/** Walks a Ruby file once and gathers its methods, faults, statements and loops. */
import type { Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';
import { markEquivalents } from '../equivalence.ts';
import type { FunctionOutline, Outline, Site } from '../language.ts';
import { noiseIn } from '../noise.ts';
import { writesIn } from '../writes.ts';
import { expressionFaults } from './expression-faults.ts';
import { fakesOf } from './fakes.ts';
import {
  canRepeatBody,
  heredocCutter,
  isList,
  isMethod,
  holdsNoFault,
  isSingleton,
  namespaceOf,
  statementsOf,
} from './grammar.ts';
import { signalled } from './signals.ts';
import { isStatement, statementFaults } from './statement-faults.ts';
import { accessFaults } from './access-faults.ts';
import { noiseTables } from './noise.ts';
import { shape } from './shape.ts';
import { writeSyntax } from './writes.ts';

const isLoop = ofType('while', 'until', 'while_modifier', 'until_modifier');
const isDefinition = ofType('method', 'singleton_method', 'class', 'module', 'singleton_class', 'begin_block');

function functionOutline(node: SyntaxNode): FunctionOutline {
  const { start, end, text } = node.field('name') ?? node;
  const owner = namespaceOf(node);
  const name = owner ? `${owner}${isSingleton(node) ? '.' : '#'}${text}` : text;
  return { name, nameSpan: { start, end }, start: node.start, end: node.end };
}

function twinOf(method: SyntaxNode): Site[] {
  const [head, body] = [method.field('parameters') ?? method.field('name'), method.field('body')];
  const last = body?.type === 'body_statement' ? statementsOf(body).at(-1) : undefined;
  return head && last && !method.above(isMethod) && canRepeatBody(method)
    ? [{ start: head.end, end: last.end, kind: 'body' }]
    : [];
}

export async function outline(source: Source, isNoise?: (callee: string) => boolean): Promise<Outline> {
  const root = await shape.parse(source);
  const unparsed = unparsedRegions(root, isList);
  const cutsHeredoc = heredocCutter(root);
  const result: Outline = {
    functions: [],
    faults: [],
    noise: noiseIn(root, shape, noiseTables, isNoise),
    statements: [],
    loops: [],
    twins: [],
    writes: writesIn(root, writeSyntax),
    prologueEnd: statementsOf(root)[0]?.start ?? source.text.length,
    unparsed,
    comments: root.findAll(ofType('comment')),
  };

  await root.walkInTurns((node) => {
    if (node.type === 'heredoc_body') result.faults.push(...accessFaults(node));
    if (unparsed.includes(node) || holdsNoFault(node)) return false;
    if (isMethod(node)) result.functions.push(functionOutline(node));
    if (isMethod(node)) result.twins?.push(...twinOf(node).filter((site) => !cutsHeredoc(site)));
    const faults = [
      ...(isMethod(node) ? fakesOf(node) : []),
      ...statementFaults(node),
      ...expressionFaults(node),
      ...accessFaults(node),
    ];
    result.faults.push(...faults.filter((fault) => !cutsHeredoc(fault) && !(fault.site && cutsHeredoc(fault.site))));
    if (isStatement(node) && !isDefinition(node))
      result.statements.push({ start: node.start, end: node.start, kind: 'statement' });
    const condition = isLoop(node) ? node.field('condition') : undefined;
    if (condition) result.loops.push({ start: condition.start, end: condition.end, kind: 'loop' });
    return true;
  });
  return { ...result, faults: markEquivalents(signalled(root, result.faults), root, shape) };
}
