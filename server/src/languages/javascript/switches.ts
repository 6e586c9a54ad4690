/** How a script holds all its mutants at once, and the whole-file edits of the cold path. */
import { join } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import type { ColdEdits, Switch, Switches } from '../language.ts';
import { HARMLESS, LOOP_TICK, weaveSwitches } from '../switches.ts';
import { isTypeScript } from './grammar.ts';

export const runnerFile = (name: string): string => join(runnersFolder, 'javascript', name);

const DEAD_CODE = 'var corral_unused = 1  ==  "1"\n  if (corral_unused) { debugger;; corral_unused = corral_unused.nothing( ) }';

function switchAt({ site, arms, probe }: Switch, inner: string): string {
  const [name, ...members] = site.receiver ?? [];
  const args = [probe, name, members.length > 0 && `"${members.join('.')}"`].filter(Boolean);
  const probed = probe === undefined ? '' : `__corral(${args.join()})`;
  const branches = arms.map(({ number, text }) => `if(__corral(${number})){${text}}`);
  switch (site.kind) {
    case 'expression':
      return `(${probed && `${probed},`}${arms.map(({ number, text }) => `__corral(${number})?(${text}):`).join('')}(${inner}))`;
    case 'statement':
      return `{${probed};${[...branches, `{${inner}}`].join('else ')}}`;
    case 'entry':
      return `;${probed};${branches.join('')}`;
    default:
      return `${probed};`;
  }
}

/**
 * The function is declared last and hoisted, so that it works before the file has run, as in an import
 * cycle. A process that no runner prepared, such as a test's child, loads the runtime itself.
 */
function epilogue(exchange: string): string {
  const [runtime, folder] = [JSON.stringify(runnerFile('runtime.cjs')), JSON.stringify(exchange)];
  return `
var __corral_on;
function __corral(n, r, m) { return (__corral_on || (__corral_on = globalThis.__corral__ || __corral_load(globalThis.process, ${runtime})))(n, r, m); }
function __corral_load(p, file) { return (p.getBuiltinModule ? p.getBuiltinModule("module").createRequire(file)(file) : p.mainModule.require(file)).attach(${folder}); }
`;
}

export function switched(source: Source, switches: Switches, exchange: string): string {
  const woven = weaveSwitches(source, switches, {
    prologue: `;__corral(${switches.loadProbe});if(__corral(${HARMLESS})){void 0}`,
    nesting: ['entry', 'declaration', 'statement', 'expression'],
    switchAt,
    loopAt: (_site, inner) => `{__corral(${LOOP_TICK});${inner}}`,
  });
  return woven + epilogue(exchange);
}

export const cold: ColdEdits = {
  unchecked: (text, path) =>
    isTypeScript(path) || text.includes('@ts-check') ? text.replace(/^(#!.*\n)?/, '$1// @ts-nocheck\n') : text,
  harmless: (text) => `${text}\n;void function   corral_harmless( ) {\n\t${DEAD_CODE} }   \n`,
  broken: (text, at) => `${text.slice(0, at)};throw new Error('Corral planted this failure');${text.slice(at)}`,
  signs: {
    assertion: /AssertionError|ERR_ASSERTION|expect\(.*\)\.|Snapshot .*(mismatch|failed)|^\s+operator: (?!error|fail)/m,
    nonsense: /SyntaxError(?!.*JSON)|Transform failed|Parse (error|failure)|PARSE_ERROR|error TS1\d{3}|ReferenceError: /,
    crash: /^\s*(?:\w+: )?'?(?:Uncaught )?(?:Type|Reference|Range|Syntax|URI)?Error\b/m,
  },
};
