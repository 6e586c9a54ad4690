/** Chooses the code that is also kept plain. It holds no function, since one made by the plain copy would stay plain for later runs. */
import { contains, finderOf } from '../../syntax/source.ts';
import type { SyntaxNode } from '../../syntax/tree.ts';
import type { Fault, Site } from '../language.ts';
import { isClass, isDirective, isFunction, isLoop } from './grammar.ts';
import { callsSuper } from './statement-faults.ts';

const makesFunctions = (node: SyntaxNode): boolean => isFunction(node) || isClass(node);

/** Whole bodies; and since a mutant may keep its own function's loop turning, each expression in a loop. */
export function twinsIn(root: SyntaxNode, faults: Fault[], unparsed: SyntaxNode[]): Site[] {
  const makers = root.findAll(makesFunctions, (node) => unparsed.includes(node));
  const barsIn = finderOf([...makers, ...unparsed], (node) => node);
  const bodies = makers.flatMap((node): Site[] => {
    const body = isFunction(node) ? node.field('body') : undefined;
    if (!body || barsIn(body).length > 0) return [];
    if (body.type !== 'statement_block') return [{ start: body.start, end: body.end, kind: 'twin' }];
    return body.parts.some((part) => isDirective(part) || callsSuper(part))
      ? []
      : [{ start: body.start, end: body.end, kind: 'body' }];
  });

  const places = faults.flatMap((fault) => [fault, ...(fault.readers ?? [])]);
  const sites = places.flatMap(({ site, shadow }) => [
    ...(site?.kind === 'expression' ? [site] : []),
    ...(shadow ? [shadow.site] : []),
  ]);
  const expressions: Site[] = [];
  const inLoops = root.findAll(isLoop, isLoop).flatMap(finderOf(sites, (site) => site));
  for (const site of inLoops.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = expressions.at(-1);
    if (!(last && contains(last, site)) && barsIn(site).length === 0) expressions.push({ ...site, kind: 'twin' });
  }
  return [...bodies, ...expressions];
}
