/** How a C file holds all its mutants at once, and the whole-file edits of the cold path. */
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import { shortId } from '../../support/hash.ts';
import type { ColdEdits, Switch, Switches } from '../language.ts';
import { HARMLESS, LOOP_TICK, weaveSwitches } from '../switches.ts';
import { CRASH } from './signs.ts';

export const runnerFile = (name: string): string => join(runnersFolder, 'c', name);
/** The file beside a source through which the witness search makes its calls. */
export const callsFileOf = (path: string): string => `${path}.corral-calls.h`;

/** Each mutant's text is given lines of its own, so that the compiler's error names it. */
const [FIRST_ARM_LINE, LINES_PER_ARM] = [1_000_000, 1000];

export function mutantsInErrors(output: string): number[] {
  return [...output.matchAll(/\.[ch]:(\d{7,}):/g)].map(([, line]) => Math.floor((Number(line) - FIRST_ARM_LINE) / LINES_PER_ARM));
}

/** gcc and clang raise no warning in a system header, which only an included file can be. So the file includes itself. */
function withoutWarnings(text: string, path: string): string {
  const guard = `CORRAL_INSIDE_${shortId(path)}`;
  const outside = `#ifndef ${guard}\n#define ${guard}\n#include "${posix.basename(path)}"\n#undef ${guard}`;
  return `${outside}\n#else\n#pragma GCC system_header\n#line 1\n${text}\n#endif\n`;
}

const on = (number: number): string => `corral_on(${number})`;
const step = (number: number): string => `corral_step(${number})`;

export function switched(source: Source, switches: Switches, exchange: string): string {
  function switchAt({ site, arms, probe, signals }: Switch, inner: string): string {
    const backToSource = `\n#line ${source.positionAt(site.start).line}\n`;
    const each = (write: (test: string, text: string) => string): string =>
      arms.map(({ number, text }) => `\n#line ${FIRST_ARM_LINE + number * LINES_PER_ARM}\n${write(on(number), text)}`).join('') +
      (arms.length > 0 ? backToSource : '');
    const choice = (cast: string): string =>
      `(${probe === undefined ? '' : `${step(probe)}, `}${each((test, text) => `${test} ? ${cast}(${text}) : `)}${cast}(${inner}))`;
    switch (site.kind) {
      case 'watch':
        return `(${signals.map(({ number, agrees }) => `corral_signal(${number}, ${agrees}), `).join('')}${inner})`;
      case 'entry':
        return each((test, text) => `if (${test}) ${text}`);
      case 'statement':
        return `{ ${probe === undefined ? '' : `${step(probe)}; `}${each((test, text) => `if (${test}) { ${text} } else`)} { ${inner} } }`;
      default:
        return arms.length === 0 && probe === undefined ? inner : choice({ condition: '!!', effect: '(void)' }[site.kind] ?? '');
    }
  }

  const woven = weaveSwitches(source, switches, {
    prologue: `${readFileSync(runnerFile('switches.h'), 'utf8')}#line 1\n`,
    nesting: ['entry', 'statement', 'condition', 'effect', 'value', 'watch'],
    switchAt,
    loopAt: (_site, inner) => `{ ${step(LOOP_TICK)}; ${inner} }`,
  });
  const calls = JSON.stringify(posix.basename(callsFileOf(source.path)));
  const once = `CORRAL_LOADED_${switches.loadProbe}`;
  return [
    woven,
    `#ifndef ${once}\n#define ${once}`,
    '#line 1',
    readFileSync(runnerFile('runtime.h'), 'utf8').replace('"/corral"', () => JSON.stringify(exchange)),
    `__attribute__((constructor)) static void corral_load_${switches.loadProbe}(void) { ${on(switches.loadProbe)}; ${on(HARMLESS)}; }`,
    `#if __has_include(${calls})\n#include ${calls}\n#endif\n#endif\n`,
  ].join('\n');
}

export const cold: ColdEdits = {
  unchecked: withoutWarnings,
  harmless: (text) => `${text}\n#if 1\n   extern  int corralUnused( ) ;   \n#endif\n`,
  broken: (text) =>
    `${text}\n#ifndef CORRAL_BROKEN\n#define CORRAL_BROKEN\n__attribute__((constructor)) static void corral_fail(void) { __builtin_trap(); }\n#endif\n`,
  signs: {
    assertion: /Assertion .*failed|:FAIL\b|^not ok\b|^\W*FAIL(ED)?\b|\*\*\*Failed/m,
    crash: CRASH,
    invalid: /\.[ch]:\d+(:\d+)?: (fatal )?error: |undefined reference to|ld returned \d/,
  },
};
