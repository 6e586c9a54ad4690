/** How a Python module holds all its mutants at once, and the whole-file edits of the cold path. */
import { join } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import type { ColdEdits, Site, Switch, Switches, Twin } from '../language.ts';
import { tableOfShadows } from '../shadows.ts';
import { HARMLESS, LOOP_TICK, tableOfTwins, weaveSwitches } from '../switches.ts';
import { indentOf } from './grammar.ts';
import type { BodySite } from './twins.ts';

export const runnerFile = (name: string): string => join(runnersFolder, 'python', name);

/** Builtins, so that they add no name to the module; with two trailing underscores, so that classes do not mangle them. */
const on = (number: number): string => `__corral_on__[${number}] and __corral__(${number})`;
const step = (number: number): string => `__corral_step__(${number})`;

function twinAt({ site, number }: Twin, switched: string, plain: string): string {
  const { indent, docstring }: BodySite = site;
  return `\n${indent}${docstring}\n${indent}if __corral_on__[${number}]:${switched}\n${indent}else:${plain}`;
}

export function switched(source: Source, switches: Switches, exchange: string): string {
  /** What separates a new statement from the one at this site. */
  function separator({ start }: Site): string {
    const indent = indentOf({ sourceText: source.text, start });
    return indent === undefined ? '; ' : `\n${indent}`;
  }

  function switchAt({ site, arms, probe, watch }: Switch, inner: string): string {
    if (watch) return `(__corral_on__[${watch.number}] and __corral_see__(${watch.number}) or (${inner}))`;
    const probed = probe === undefined ? '' : step(probe);
    const branches = arms.map(({ number, text }) => `if ${on(number)}: ${text}${separator(site)}`);
    switch (site.kind) {
      case 'expression':
        return `(${probed && `${probed} or `}(${arms.map(({ number, text }) => `(${text}) if ${on(number)} else `).join('')}(${inner})))`;
      case 'entry':
        return branches.join('');
      default:
        return (probed && probed + separator(site)) + (arms.length > 0 ? `${branches.join('el')}else: ${inner}` : inner);
    }
  }

  const attach = `__import__("runpy").run_path(${JSON.stringify(runnerFile('corral_runtime.py'))})["attach"](${JSON.stringify(exchange)})`;
  const shadows = Buffer.from(tableOfShadows(switches.sites)).toString('base64');
  const start = `hasattr(__import__("builtins"), "__corral__") or ${attach}; __corral_watch__(${switches.end}, "${shadows}", ${tableOfTwins(switches)}); ${step(switches.loadProbe)}; ${on(HARMLESS)}`;
  return weaveSwitches(source, switches, {
    prologue: `${switches.prologueEnd === source.text.length ? '\n' : ''}${start}\n`,
    nesting: ['entry', 'line', 'inline', 'watch', 'expression'],
    switchAt,
    twinAt,
    loopAt: (site) => step(LOOP_TICK) + separator(site),
  });
}

export const cold: ColdEdits = {
  unchecked: (text) => text,
  harmless: (text) => `${text}\nif  not  __name__ :\n  corral_unused:int="1" ;  corral_unused . nothing( )   \n`,
  broken: (text, at) => `${text.slice(0, at)}\nraise RuntimeError("Corral planted this failure")\n${text.slice(at)}`,
  signs: {
    assertion: /AssertionError|^E\s+assert |Failed: DID NOT|^Expected:$/m,
    nonsense: /\b(Syntax|Indentation|Tab|Name)Error\b/,
    crash: /^(E\s+)?[\w.]*(Error|Exception)\b/m,
  },
};
