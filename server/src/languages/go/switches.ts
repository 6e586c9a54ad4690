/** How a Go package holds all its mutants at once, and the whole-file edits of the cold path. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import { groupBy } from '../../support/collections.ts';
import type { ColdEdits, Switch, Switches } from '../language.ts';
import { weaveSwitches } from '../switches.ts';
import type { Host, HostedSite } from './hosts.ts';

export const TICK = 'corralTick();';
/** Stands in a mutant's copy until the mutant has its number. */
export const ACTS = '\0';
/** The file name under which the compiler reports an error in a mutant's copy. */
export const MUTANT_IN_ERROR = /corral-mutant-(\d+)\.go:/g;

const hostOf = ({ site }: Switch): Host | undefined => (site as HostedSite).host;
const acts = (number: number): string => `corralActs(${number});`;
const copyName = (number: number): string => `corralMutant${number}`;

/** The comparison with `true` leaves the type to the condition, which may be any kind of `bool`. */
function watched({ signals }: Switch, inner: string): string {
  const looks = signals.map(({ number, agrees }) => `corralSignal(${number}, func() bool { return ${agrees} })`);
  return looks.length > 0 ? `((corral.tracing && (${looks.join(' || ')})) == true || ${inner})` : inner;
}

export function switched(source: Source, switches: Switches): string {
  const armsByHost = new Map(
    [...groupBy(switches.sites, hostOf)].map(([host, sites]) => [host, sites.flatMap(({ arms }) => arms)]),
  );
  const handOvers = (host: Host | undefined): string => {
    const cases = (armsByHost.get(host) ?? []).map(
      ({ number, text }) => `case ${number}: ${text.includes(ACTS) ? '' : acts(number)} ${host?.handOver(copyName(number))};`,
    );
    return `for _, corralMutant := range corral.mutants { switch corralMutant { ${cases.join(' ')} } };`;
  };
  // Every host needs a place to hand over from, even if no mutant is reached there.
  const entries = [...armsByHost.keys()]
    .filter(
      (host): host is Host =>
        host !== undefined && !switches.sites.some((each) => hostOf(each) === host && each.site.kind !== 'statement'),
    )
    .map((host): Switch => {
      const site: HostedSite = host.valueType
        ? { ...host, kind: 'value', host }
        : { start: host.start + 1, end: host.start + 1, kind: 'entry', host };
      return { site, arms: [], signals: [] };
    });

  function switchAt(each: Switch, inner: string): string {
    if (each.site.kind === 'watch') return watched(each, inner);
    const numbers = [each.probe, ...each.arms.map(({ number }) => number)].filter((number) => number !== undefined);
    const reached = `if corral.watching { corralReach(${numbers.join(', ')}) };`;
    if (each.site.kind === 'statement') return reached;
    const start = handOvers(hostOf(each)) + reached;
    return each.site.kind === 'value' ? `func() ${hostOf(each)?.valueType} { ${start} return ${inner} }()` : start;
  }

  const woven = weaveSwitches(
    source,
    { ...switches, sites: [...entries, ...switches.sites] },
    {
      prologue: `\nvar _ = corralReach(${switches.loadProbe})\n`,
      nesting: ['value', 'entry', 'statement', 'watch'],
      switchAt,
      loopAt: () => TICK,
    },
  );
  const copies = [...armsByHost].flatMap(([host, arms]) =>
    arms.map(
      ({ number, text }) =>
        `//line corral-mutant-${number}.go:1\n//go:noinline\n${host?.declare(copyName(number), text.replace(ACTS, acts(number)))}\n`,
    ),
  );
  return woven + copies.join('');
}

/** The runtime, as one more file in each audited package. */
export function companions(sources: Source[], exchange: string): Map<string, string> {
  const runtime = readFileSync(join(runnersFolder, 'go', 'switches', 'switches.go'), 'utf8').replace('"/corral"', () =>
    JSON.stringify(exchange),
  );
  return new Map(
    sources
      .filter(({ text }) => !/^\/\/(go:build| \+build) ignore/m.test(text))
      .map(({ path, text }) => [
        posix.join(posix.dirname(path), 'corral_switches.go'),
        runtime.replace(
          /^package switches$/m,
          /^package [\p{L}\w]+/mu.exec(text.replace(/\/\/.*|\/\*[^]*?\*\//g, ''))?.[0] ?? '',
        ),
      ]),
  );
}

export const cold: ColdEdits = {
  unchecked: (text) => text,
  harmless: (text) => `${text}\nfunc   _( )  {\n  if 1==2 {   println( ) }   }\n`,
  broken: (text) => `${text}\nfunc init() { panic("Corral planted this failure") }\n`,
  signs: {
    assertion: /^(?![^]*\n(panic|fatal error): )[^]*--- FAIL: /,
    crash: /^(panic|fatal error): /m,
    invalid: /\[(build|setup) failed\]/,
  },
};
