/** Weaves a language's switches, probes and loop counters into a source. */
import type { Source } from '../syntax/source.ts';
import { weave, type Wrap } from '../syntax/weave.ts';
import type { Site, Switch, Switches } from './language.ts';

/** Numbers with a fixed meaning in every runtime. Probes and mutants are numbered from `FIRST_NUMBER`. */
export const LOOP_TICK = 0;
export const HARMLESS = 1;
export const FIRST_NUMBER = 2;

export interface SwitchSyntax {
  prologue: string;
  /** Site kinds from the outermost in, for sites that cover the same text. */
  nesting: readonly string[];
  switchAt(each: Switch, inner: string): string;
  loopAt(site: Site, inner: string): string;
}

export function weaveSwitches(source: Source, { sites, loops, prologueEnd }: Switches, syntax: SwitchSyntax): string {
  const rank = ({ site }: Switch): number => syntax.nesting.indexOf(site.kind);
  const wraps: Wrap[] = [
    { start: prologueEnd, end: prologueEnd, render: () => syntax.prologue },
    ...loops.map((site) => ({ ...site, render: (inner: string) => syntax.loopAt(site, inner) })),
    ...sites
      .toSorted((a, b) => rank(a) - rank(b))
      .map((each) => ({ ...each.site, render: (inner: string) => syntax.switchAt(each, inner) })),
  ];
  return weave(source.text, wraps);
}
