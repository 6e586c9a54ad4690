/** The gaps that were signed, each with what is left of it now. Unlike a squiggle's, such a gap's id holds as its faults are caught. */
import { gapsIn, type ShownGap } from '../report/gaps.ts';
import { onceFor } from '../support/collections.ts';
import type { Layer } from './layer.ts';
import type { Mark } from './marks.ts';
import type { Standing } from './standing.ts';

export interface SignedGap {
  gap: ShownGap;
  standing: Standing;
  layer: Layer;
  /** None if its code has been edited since. */
  marks: Mark[];
}

const gapsOf = onceFor(gapsIn);

/** Those of the newest audit first, in its own order. */
export function signedGaps(standings: Standing[]): SignedGap[] {
  const all = standings.flatMap((standing) =>
    standing.layers.flatMap((layer, index) => {
      const isRetried = ({ lead }: ShownGap): boolean =>
        standing.layers
          .slice(0, index)
          .some(
            ({ functions, mutants }) =>
              mutants.has(lead.id) || functions.some(({ name, isPart }) => name === lead.function && !isPart),
          );
      const marks = new Map(standing.placed.marks.filter((mark) => mark.layer === layer).map((mark) => [mark.mutant.id, mark]));
      return (layer.verdict ? gapsOf(layer.verdict) : [])
        .map((gap, rank) => ({ gap, rank, standing, layer, marks: gap.mutants.flatMap((id) => marks.get(id) ?? []) }))
        .filter(({ gap }) => gap.file === standing.path && !isRetried(gap));
    }),
  );
  const ageOf = ({ layer }: SignedGap): number => layer.verdict?.provenance?.sequence ?? Number.MAX_SAFE_INTEGER;
  return all.sort((a, b) => ageOf(b) - ageOf(a) || a.rank - b.rank);
}
