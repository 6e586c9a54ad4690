/** Walks a C file once and gathers its functions, faults, statements and loops. */
import { mapInTurns } from '../../support/turns.ts';
import { contains, type Source } from '../../syntax/source.ts';
import { ofType, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';
import { markEquivalents } from '../equivalence.ts';
import { queryChangesIn } from '../access.ts';
import type { Fault, Outline, Site } from '../language.ts';
import { noiseIn } from '../noise.ts';
import { writesIn } from '../writes.ts';
import { fakesOf, faultsOf } from './faults.ts';
import { declaratorsOf, isFunction, isList, holdsNoFault, nameOf } from './grammar.ts';
import { signalled } from './signals.ts';
import { equivalenceRules } from './equivalence.ts';
import { noiseTables } from './noise.ts';
import { shape } from './shape.ts';
import { writeSyntax } from './writes.ts';

const isSimple = ofType('expression_statement', 'return_statement', 'break_statement', 'continue_statement', 'goto_statement');
const isLoop = ofType('for_statement', 'while_statement', 'do_statement');

/** A switch wraps a whole statement or a whole expression, so that it needs to know no type and is never inside a macro's arguments. */
function kindOf(node: SyntaxNode): string | undefined {
  const { parent, role } = node;
  if (isSimple(node)) return 'statement';
  if (parent?.type === 'for_statement' && node.type !== 'declaration')
    return role === 'condition' ? 'condition' : role === 'initializer' || role === 'update' ? 'effect' : undefined;
  if (parent?.role === 'condition' && parent.parent?.type.endsWith('_statement') && node.named)
    return parent.parent.type === 'switch_statement' ? 'value' : 'condition';
  const isInitial =
    role === 'value' ? /^init(_declarator|ializer_pair)$/.test(parent?.type ?? '') : parent?.type === 'initializer_list';
  return isInitial && node.named && !node.type.startsWith('initializer_') && isComputedEachTime(node) ? 'value' : undefined;
}

/** A static's value must be a constant, and a string that fills an array must be a literal. */
function isComputedEachTime(value: SyntaxNode): boolean {
  const [declarator, declaration] = [value.above(ofType('init_declarator')), value.above(ofType('declaration'))];
  if (!declarator || !declaration?.above(isFunction) || /\b(static|constexpr)\b/.test(declaration.text.split('=')[0] ?? ''))
    return false;
  const fillsArray = value.parent !== declarator || declaratorsOf(declarator).some(ofType('array_declarator'));
  return !(fillsArray && value.type.includes('string'));
}

export async function outline(source: Source, isNoise?: (callee: string) => boolean): Promise<Outline> {
  const root = await shape.parse(source);
  const unparsed = unparsedRegions(root, isList);
  const comments = root.findAll(ofType('comment'));
  const writes = writesIn(root, writeSyntax);
  const result: Outline = {
    functions: [],
    faults: [],
    noise: noiseIn(root, shape, noiseTables, isNoise),
    statements: [],
    loops: [],
    writes,
    prologueEnd: 0,
    unparsed,
    comments,
  };
  const sites = new Map<SyntaxNode, Site>();

  /** The grammar may find its feet again in the middle of a statement, and take the rest for a whole one. */
  const continuesUnparsed = ({ start }: SyntaxNode): boolean =>
    unparsed.some(({ end, text }) => end <= start && !/[;{}]\s*$/.test(text) && !/[;{}\n]/.test(source.text.slice(end, start)));

  /** Directives cannot be copied or wrapped. */
  function siteAt(node: SyntaxNode | undefined): Site | undefined {
    const kind = node?.above(isFunction) && !/\n\s*#/.test(node.text) && !continuesUnparsed(node) ? kindOf(node) : undefined;
    if (node && kind && !sites.has(node)) sites.set(node, { start: node.start, end: node.end, kind });
    return node && sites.get(node);
  }

  function place(fault: Fault, node: SyntaxNode, around: Site | undefined): Fault {
    const condition = node.field('condition');
    const own = siteAt(condition?.type === 'parenthesized_expression' ? condition.parts[0] : condition);
    const site = around ?? (own && (fault.arm !== undefined || contains(own, fault)) ? own : undefined);
    return site && (site === own || fault.arm === undefined) ? { ...fault, site } : { ...fault, arm: undefined };
  }

  function visit(node: SyntaxNode, outer: Site | undefined): void {
    if (unparsed.includes(node) || holdsNoFault(node)) return;
    const site = outer ?? siteAt(node);
    if (isFunction(node)) {
      const name = nameOf(node);
      result.functions.push({
        name: name.text,
        nameSpan: { start: name.start, end: name.end },
        start: node.start,
        end: node.end,
      });
      result.faults.push(...fakesOf(node));
    }
    if (site && !outer && /statement|condition/.test(site.kind)) result.statements.push(site);
    const body = isLoop(node) ? node.field('body') : undefined;
    if (body && !outer && !/\n\s*#/.test(body.text)) result.loops.push({ start: body.start, end: body.end, kind: 'body' });
    if (node.type === 'goto_statement') result.loops.push({ start: node.start, end: node.end, kind: 'body' });
    result.faults.push(...[...faultsOf(node), ...queryChangesIn(node, shape)].map((fault) => place(fault, node, site)));
    for (const child of node.children) visit(child, site);
  }
  if (!unparsed.includes(root)) await mapInTurns(root.children, (node) => visit(node, undefined));
  return { ...result, faults: markEquivalents(signalled(root, result.faults), root, shape, equivalenceRules) };
}
