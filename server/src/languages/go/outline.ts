/** Walks a Go file once and gathers its functions, faults, statements and loops. */
import { mapInTurns } from '../../support/turns.ts';
import { contains, type Source, type Span, type Splice } from '../../syntax/source.ts';
import { ofType, type SyntaxNode, unparsedRegions } from '../../syntax/tree.ts';
import { weave } from '../../syntax/weave.ts';
import { markEquivalents } from '../equivalence.ts';
import type { Fault, FunctionOutline, Outline } from '../language.ts';
import { noiseIn } from '../noise.ts';
import { writesIn } from '../writes.ts';
import { changesOf, fakesOf } from './faults.ts';
import { isDeclaredFunction, holdsNoFault, parametersOf, Uses } from './grammar.ts';
import { type Host, type HostedSite, hostOf, isHostNode } from './hosts.ts';
import { signalled } from './signals.ts';
import { ACTS, TICK } from './switches.ts';
import { accessFaults } from './access-faults.ts';
import { equivalenceRules } from './equivalence.ts';
import { noiseTables } from './noise.ts';
import { shape } from './shape.ts';
import { writeSyntax } from './writes.ts';

function functionOutline(node: SyntaxNode): FunctionOutline {
  const { start, end, text } = node.field('name') ?? node;
  const receiver = /\w+/.exec(parametersOf(node.field('receiver'))[0]?.type ?? '')?.[0];
  return { name: receiver ? `${receiver}.${text}` : text, nameSpan: { start, end }, start: node.start, end: node.end };
}

function loopEntries(node: SyntaxNode): number[] {
  return node.findAll(ofType('for_statement')).map((loop) => (loop.field('body')?.start ?? 0) + 1);
}

/** The host's text with the change made, its loops counted, and a report just before the statement that holds the change. */
function armOf(source: Source, host: Host, site: HostedSite, loops: number[], { start, end, replacement }: Splice): string {
  const ticks = loops.filter((at) => at <= start || at >= end).map((at) => ({ start: at, end: at, render: () => TICK }));
  const acts =
    site.kind === 'statement' && site.start <= start ? [{ start: site.start, end: site.start, render: () => ACTS }] : [];
  const shift = <Each extends Span>(each: Each): Each => ({
    ...each,
    start: each.start - host.start,
    end: each.end - host.start,
  });
  return weave(source.slice(host), [...ticks, ...acts, { start, end, render: () => replacement }].map(shift));
}

export async function outline(source: Source, isNoise?: (callee: string) => boolean): Promise<Outline> {
  const root = await shape.parse(source);
  const unparsed = unparsedRegions(root, ofType('source_file', 'statement_list'));
  const uses = new Uses(root);
  const result: Outline = {
    functions: [],
    faults: [],
    noise: noiseIn(root, shape, noiseTables, isNoise),
    statements: [],
    loops: loopEntries(root).map((at) => ({ start: at, end: at, kind: 'loop' })),
    writes: writesIn(root, writeSyntax),
    prologueEnd: source.text.length,
    unparsed,
    comments: root.findAll(ofType('comment')),
  };

  const statements: { node: SyntaxNode; site: HostedSite; loops: number[] }[] = [];
  result.placementOf = (change) => {
    const { site, loops = [] } = statements.findLast(({ node }) => contains(node, change)) ?? {};
    return site?.host && { site, arm: armOf(source, site.host, site, loops, change) };
  };

  /** `site` is where a mutant here counts as reached: the start of its statement, or of its host. */
  function visit(node: SyntaxNode, site: HostedSite | undefined, loops: number[]): void {
    if (unparsed.includes(node) || holdsNoFault(node)) return;
    if (isHostNode(node)) {
      const host = hostOf(node);
      const entry =
        host &&
        (host.valueType
          ? { start: host.start, end: host.end, kind: 'value' }
          : { start: host.start + 1, end: host.start + 1, kind: 'entry' });
      [site, loops] = [entry && { ...entry, host }, loopEntries(node)];
    }
    // A `goto` would jump over a probe that stood before a label.
    if (node.parent?.type === 'statement_list' && node.named && node.type !== 'labeled_statement') {
      site = { start: node.start, end: node.start, kind: 'statement', host: site?.host };
      result.statements.push(site);
      statements.push({ node, site, loops });
    }
    if (isDeclaredFunction(node)) result.functions.push(functionOutline(node));
    const changes = [
      ...(isDeclaredFunction(node) ? fakesOf(node, uses) : []),
      ...changesOf(node, uses),
      ...accessFaults(node, uses),
    ];
    const host = site?.host;
    result.faults.push(
      ...changes.map((each): Fault =>
        site && host && contains(host, each) ? { ...each, site, arm: armOf(source, host, site, loops, each) } : each,
      ),
    );
    for (const child of node.children) visit(child, site, loops);
  }
  if (!unparsed.includes(root)) await mapInTurns(root.children, (node) => visit(node, undefined, []));
  return { ...result, faults: markEquivalents(signalled(root, result.faults), root, shape, equivalenceRules) };
}
