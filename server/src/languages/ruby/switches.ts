/** How a Ruby file holds all its mutants at once, and the whole-file edits of the cold path. */
import { join } from 'node:path';
import { runnersFolder } from '../../installation.ts';
import type { Source } from '../../syntax/source.ts';
import type { ColdEdits, Switch, Switches } from '../language.ts';
import { HARMLESS, LOOP_TICK, tableOfTwins, weaveSwitches } from '../switches.ts';

export const runnerFile = (name: string): string => join(runnersFolder, 'ruby', name);

/** A global, which even a `BasicObject` can see. */
const step = (number: number): string => `$corral.step(${number})`;
/** An index into an array costs a fifth of a method call, and most switches are off. */
const isOn = (number: number): string => `($corral_watched[${number}] && $corral[${number}])`;
const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

function switchAt({ site, arms, probe, signals }: Switch, inner: string): string {
  const looks = signals.map(({ number, agrees }) => `$corral_watched[${number}] && $corral.signal(${number}) { ${agrees} } || `);
  if (site.kind === 'watch') return `(${looks.join('')}(${inner}))`;
  if (site.kind === 'statement') return probe === undefined ? '' : `${step(probe)}; `;
  if (site.kind === 'entry') return arms.map(({ number, text }) => `${text} if ${isOn(number)}; `).join('');
  return `(${arms.map(({ number, text }) => `${isOn(number)} ? (${text}) : `).join('')}(${inner}))`;
}

export function switched(source: Source, switches: Switches, exchange: string): string {
  const attach = `require ${quoted(runnerFile('runtime.rb'))}; ::CorralRunner.attach(${quoted(exchange)})`;
  return weaveSwitches(source, switches, {
    prologue: `${switches.prologueEnd === source.text.length ? '\n' : ''}${attach}.watch(${switches.end}, ${tableOfTwins(switches)}); ${step(switches.loadProbe)}; ${step(HARMLESS)}; `,
    nesting: ['entry', 'statement', 'watch', 'expression'],
    switchAt,
    twinAt: ({ number }, inner, plain) => `; if $corral_watched[${number}]; ${inner}; else; ${plain}; end`,
    loopAt: (_site, inner) => `(${step(LOOP_TICK)} || (${inner}))`,
  });
}

export const cold: ColdEdits = {
  unchecked: (text) => text,
  harmless: (text) =>
    text.replace(/^__END__\r?$|$(?![^])/m, '\nif  __FILE__.empty?  then\n      corralUnused=1 ;  nothing( )   \nend\n$&'),
  broken: (text, at) => `${text.slice(0, at)}\nraise "Corral planted this failure"\n${text.slice(at)}`,
  signs: {
    assertion: /^\s*(\d+\) )?(Failure:|FAIL\b)(?!\/)|^\s+expected[: ]|^\s+\(.*\)\.\w+[?!]?\(.*\)$|, [1-9]\d* failures, 0 errors/m,
    crash: /\b[A-Z]\w*(Error|Exception)\b|, [1-9]\d* errors?\b/,
    invalid: /\(SyntaxError\)|^SyntaxError:/m,
    nonsense: /undefined local variable|uninitialized constant/,
  },
};
