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
  /** Site kinds from the outermost in, for sites that cover the same text. A twin of any other kind, and then a loop, goes outside them. */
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
  const rank = ({ kind }: Site): number => syntax.nesting.indexOf(kind);
  const twinned = (twin: Twin): Wrap & Site => {
    const loopsInside = rank(twin.site) < 0 ? loopsIn(twin.site) : [];
    const plain = (): string => weave(source.text, counting(loopsInside, true), twin.site);
    return { ...twin.site, render: (inner) => syntax.twinAt?.(twin, inner, plain()) ?? inner };
  };
  const ranked = [
    ...twins.map(twinned),
    ...counting(loops, false).map((wrap) => ({ ...wrap, kind: '' })),
    ...sites.map((each) => ({ ...each.site, render: (inner: string) => syntax.switchAt(each, inner) })),
  ];
  const wraps: Wrap[] = [
    { start: prologueEnd, end: prologueEnd, render: () => syntax.prologue },
    ...ranked.toSorted((a, b) => rank(a) - rank(b)),
  ];
  return weave(source.text, wraps);
}
