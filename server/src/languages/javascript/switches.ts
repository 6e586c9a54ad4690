/** How a script holds all its mutants at once, and the whole-file edits of the cold path. */
import { join } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import type { ColdEdits, Site, Switch, Switches, Twin } from '../language.ts';
import { tableOfShadows } from '../shadows.ts';
import { HARMLESS, tableOfTwins, weaveSwitches } from '../switches.ts';
import { isComponent, withModuleCode } from './components.ts';
import { isTypeScript } from './grammar.ts';

export const runnerFile = (name: string): string => join(runnersFolder, 'javascript', name);

const DEAD_CODE = 'var corral_unused = 1  ==  "1"\n  if (corral_unused) { debugger;; corral_unused = corral_unused.nothing( ) }';

const HARMLESS_CODE = `void function   corral_harmless( ) {\n\t${DEAD_CODE} }   \n`;
const FAILURE = "throw new Error('Corral planted this failure');";

export interface LoopSite extends Site {
  /** Of the statements with which each turn begins. */
  bodySteps?: number;
  /** The variables that decide whether the loop goes on, where those are known. */
  steering?: string[] | undefined;
}

/** The look into the array is written out, since a function with many switches is too large for its calls to be inlined. */
const isWatched = (number: number): string => `(__corral_states||0)[${number}]!==0`;
const isOn = (number: number): string => `${isWatched(number)}&&__corral(${number})`;
/** A Vue template can name only its component's members, and a few standard objects. */
const IN_TEMPLATE = 'Math.__corral';
const count = (steps: number | string): string => `__corral_step(${steps})`;
/** A plain copy keeps its count in a variable, and hands it on now and then. */
const OWN_STEPS = '__corral_steps';
const countLater = (steps: number): string =>
  `(${OWN_STEPS}+=${steps})>255&&(${count(OWN_STEPS)}?!(${OWN_STEPS}=0):${OWN_STEPS}=0)`;

/** The grammar counts a line comment as part of a statement that has no semicolon. */
const closed = (text: string): string => (text.includes('//', text.lastIndexOf('\n')) ? `${text}\n` : text);

function switchAt({ site, arms, probe, watch }: Switch, woven: string): string {
  const inner = closed(woven);
  if (watch) {
    const inputs = new Map(watch.shadows.flatMap(([, { inputs = [] }]) => inputs.map((each) => [each.split(':')[0], each])));
    return `(${isWatched(watch.number)}&&__corral_see(${watch.number},{${[...inputs.values()].join()}}),${inner})`;
  }
  const probed = probe === undefined ? '' : isOn(probe) + (site.steps ? `,${count(site.steps)}` : '');
  const branches = arms.map(({ number, text }) => `if(${isOn(number)}){${closed(text)}}`);
  switch (site.kind) {
    // Without the comma, older TypeScript takes `(a):(function…)` for the start of an arrow function.
    case 'expression':
      return `(${probed && `${probed},`}${arms.map(({ number, text }) => `${isOn(number)}?(0,${closed(text)}):`).join('')}(${inner}))`;
    case 'template':
      return `(${arms.map(({ number, text }) => `${IN_TEMPLATE}(${number})?(0,${text}):`).join('')}(${woven}))`;
    case 'statement':
      return `{${probed};${[...branches, `{${inner}}`].join('else ')}}`;
    case 'entry':
      return `;${probed};${branches.join('')}`;
    // The statement before may have no semicolon. If it is a type, Node strips the first of these along with it.
    default:
      return `;;${probed};`;
  }
}

function twinAt({ site, number }: Twin, switched: string, plain: string): string {
  if (site.kind !== 'body') return `(${isWatched(number)}?(0,${closed(switched)}):(0,${closed(plain)}))`;
  const counted = plain.includes(OWN_STEPS) ? `{let ${OWN_STEPS}=0;try${plain}finally{${count(OWN_STEPS)}}}` : plain;
  return `{if(${isWatched(number)})${switched}else${counted}}`;
}

function loopAt({ kind, steps = 1, bodySteps = 0, steering }: LoopSite, inner: string, isPlain: boolean): string {
  if (kind === 'steered') return `{let __corral_turns=void 0;${closed(inner)}}`;
  const compare = steering ? `&&(__corral_turns=__corral_runtime.turn(__corral_turns,[${steering.join()}]))` : '';
  return `{${isPlain ? countLater(steps + bodySteps) : count(steps)}${compare};${closed(inner)}}`;
}

/**
 * The functions are declared last and hoisted, so that they work before the file has run, as in an import cycle, and
 * are small enough to be inlined. A process that no runner prepared, such as a test's child, loads the runtime itself.
 */
function epilogue(exchange: string, switches: Switches): string {
  const { sites, end } = switches;
  const [runtime, folder] = [JSON.stringify(runnerFile('runtime.cjs')), JSON.stringify(exchange)];
  // As Base64, no bundler or framework can take any of it for code.
  const shadows = Buffer.from(tableOfShadows(sites)).toString('base64');
  return `
var __corral_runtime, __corral_states;
function __corral(n) { var s = (__corral_states || __corral_start())[n]; return s !== 0 && (s === 2 || __corral_runtime.reach(n)); }
function __corral_step(n) { var r = __corral_runtime || (__corral_start(), __corral_runtime); return (r.steps += n) > r.wary && r.checkSteps(); }
function __corral_see(n, inputs) { if ((__corral_states || __corral_start())[n] !== 0) __corral_runtime.see(n, inputs, "${shadows}"); }
function __corral_start() { return __corral_states = (__corral_runtime = globalThis.__corral__ || __corral_load(globalThis.process, ${runtime})).watch(${end}, __corral, "${tableOfTwins(switches)}"); }
function __corral_load(p, file) { return (p.getBuiltinModule ? p.getBuiltinModule("module").createRequire(file)(file) : p.mainModule.require(file)).attach(${folder}); }
`;
}

export function switched(source: Source, switches: Switches, exchange: string): string {
  const start = `;__corral(${switches.loadProbe});if(__corral(${HARMLESS})){void 0}`;
  const woven = weaveSwitches(source, switches, {
    prologue: isComponent(source.path) ? '' : start,
    nesting: ['entry', 'declaration', 'statement', 'twin', 'watch', 'expression', 'template'],
    switchAt,
    loopAt,
    twinAt,
  });
  if (!isComponent(source.path)) return woven + epilogue(exchange, switches);
  const lent = `Object.defineProperty(Math, "__corral", { value: __corral, configurable: true });`;
  return withModuleCode(source.path, woven, epilogue(exchange, switches) + lent + start);
}

export const cold: ColdEdits = {
  unchecked: (text, path) =>
    isTypeScript(path) || (text.includes('@ts-check') && !isComponent(path))
      ? text.replace(/^(#!.*\n)?/, '$1// @ts-nocheck\n')
      : text,
  harmless: (text, path) => (isComponent(path) ? withModuleCode(path, text, HARMLESS_CODE) : `${text}\n;${HARMLESS_CODE}`),
  broken: (text, at, path) =>
    isComponent(path) ? withModuleCode(path, text, FAILURE) : `${text.slice(0, at)};${FAILURE}${text.slice(at)}`,
  signs: {
    assertion: /AssertionError|ERR_ASSERTION|expect\(.*\)\.|Snapshot .*(mismatch|failed)|^\s+operator: (?!error|fail)/m,
    nonsense: /SyntaxError(?!.*JSON)|Transform failed|Parse (error|failure)|PARSE_ERROR|error TS1\d{3}|ReferenceError: /,
    crash: /^\s*(?:\w+: )?'?(?:Uncaught )?(?:Type|Reference|Range|Syntax|URI)?Error\b/m,
  },
};
