/** Weaves a language's switches, probes and loop counters into a source. */
import { finderOf, type Source } from '../syntax/source.ts';
import { weave, type Wrap } from '../syntax/weave.ts';
import type { Site, Switch, Switches, Twin } from './language.ts';

/** Numbers with a fixed meaning in every runtime. Probes and mutants are numbered from `FIRST_NUMBER`. */
export const LOOP_TICK = 0;
export const HARMLESS = 1;
export const FIRST_NUMBER = 2;

export interface SwitchSyntax {
  prologue: string;
  /** Site kinds from the outermost in, for sites that cover the same text. */
  nesting: readonly string[];
  switchAt(each: Switch, inner: string): string;
  /** In a twin's plain copy the loop's counter is the only one. */
  loopAt(site: Site, inner: string, isPlain: boolean): string;
  twinAt?(twin: Twin, switched: string, plain: string): string;
}

/** For a runtime: each twin's number, and then those of its mutants. */
export function tableOfTwins({ twins }: Switches): string {
  return JSON.stringify(twins.map(({ number, mutants }) => [number, ...mutants]));
}

export function weaveSwitches(source: Source, { sites, loops, twins, prologueEnd }: Switches, syntax: SwitchSyntax): string {
  const loopsIn = finderOf(loops, (site) => site);
  const counting = (some: Site[], isPlain: boolean): Wrap[] =>
    some.map((site) => ({ ...site, render: (inner) => syntax.loopAt(site, inner, isPlain) }));
  const plainOf = ({ site }: Twin): string => weave(source.text, counting(loopsIn(site), true), site);
  const rank = ({ site }: Switch): number => syntax.nesting.indexOf(site.kind);
  const wraps: Wrap[] = [
    { start: prologueEnd, end: prologueEnd, render: () => syntax.prologue },
    ...twins.map((twin) => ({ ...twin.site, render: (inner: string) => syntax.twinAt?.(twin, inner, plainOf(twin)) ?? inner })),
    ...counting(loops, false),
    ...sites
      .toSorted((a, b) => rank(a) - rank(b))
      .map((each) => ({ ...each.site, render: (inner: string) => syntax.switchAt(each, inner) })),
  ];
  return weave(source.text, wraps);
}
