/** How a script holds all its mutants at once, and the whole-file edits of the cold path. */
import { join } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import type { ColdEdits, Switch, Switches } from '../language.ts';
import { HARMLESS, LOOP_TICK, weaveSwitches } from '../switches.ts';
import { isTypeScript } from './grammar.ts';

export const runnerFile = (name: string): string => join(runnersFolder, 'javascript', name);

const DEAD_CODE = 'var corral_unused = 1  ==  "1"\n  if (corral_unused) { debugger;; corral_unused = corral_unused.nothing( ) }';

/** The look into the array is written out, since a function with many switches is too large for its calls to be inlined. */
const isOn = (number: number): string => `(__corral_states||0)[${number}]!==0&&__corral(${number})`;
const step = (number: number): string => `__corral_step(${number})`;

/** The grammar counts a line comment as part of a statement that has no semicolon. */
const closed = (text: string): string => (text.includes('//', text.lastIndexOf('\n')) ? `${text}\n` : text);

function switchAt({ site, arms, probe }: Switch, woven: string): string {
  const inner = closed(woven);
  const probed = probe === undefined ? '' : step(probe);
  const branches = arms.map(({ number, text }) => `if(${isOn(number)}){${closed(text)}}`);
  switch (site.kind) {
    // Without the comma, older TypeScript takes `(a):(function…)` for the start of an arrow function.
    case 'expression':
      return `(${probed && `${probed},`}${arms.map(({ number, text }) => `${isOn(number)}?(0,${closed(text)}):`).join('')}(${inner}))`;
    case 'statement':
      return `{${probed};${[...branches, `{${inner}}`].join('else ')}}`;
    case 'entry':
      return `;${probed};${branches.join('')}`;
    default:
      return `${probed};`;
  }
}

/**
 * The functions are declared last and hoisted, so that they work before the file has run, as in an import cycle, and
 * are small enough to be inlined. A process that no runner prepared, such as a test's child, loads the runtime itself.
 */
function epilogue(exchange: string, end: number): string {
  const [runtime, folder] = [JSON.stringify(runnerFile('runtime.cjs')), JSON.stringify(exchange)];
  return `
var __corral_runtime, __corral_states;
function __corral(n) { var s = (__corral_states || __corral_start())[n]; return s !== 0 && (s === 2 || __corral_runtime.reach(n)); }
function __corral_step(n) { var s = (__corral_states || __corral_start())[n]; if (++__corral_runtime.steps > __corral_runtime.limit || s !== 0) __corral_runtime.reach(n); }
function __corral_start() { return __corral_states = (__corral_runtime = globalThis.__corral__ || __corral_load(globalThis.process, ${runtime})).watch(${end}, __corral); }
function __corral_load(p, file) { return (p.getBuiltinModule ? p.getBuiltinModule("module").createRequire(file)(file) : p.mainModule.require(file)).attach(${folder}); }
`;
}

export function switched(source: Source, switches: Switches, exchange: string): string {
  const woven = weaveSwitches(source, switches, {
    prologue: `;${step(switches.loadProbe)};if(__corral(${HARMLESS})){void 0}`,
    nesting: ['entry', 'declaration', 'statement', 'expression'],
    switchAt,
    loopAt: (_site, inner) => `{${step(LOOP_TICK)};${closed(inner)}}`,
  });
  return woven + epilogue(exchange, switches.end);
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
