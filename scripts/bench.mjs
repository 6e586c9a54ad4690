// Runs one comparison on one prepared project, its two sides one after the other. See docs/performance.md.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { againstCold, againstFirstAudit, againstPeer } from './bench/comparisons.mjs';
import { againstSmaller } from './bench/scale.mjs';
import { inEditor } from './bench/editor.mjs';
import { Subject } from './bench/subject.mjs';

const MODES = { peer: againstPeer, cold: againstCold, again: againstFirstAudit, editor: inEditor, scale: againstSmaller };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' }, mode: { type: 'string', default: 'peer' } },
});
const [given, ...paths] = positionals;
if (!Object.hasOwn(MODES, values.mode) || !(Number(values.runs) >= 1) || (!given && values.mode !== 'scale')) {
  console.error(`usage: npm run bench -- DIR [PATH...] [--mode ${Object.keys(MODES).join('|')}] [--runs N]`);
  process.exit(2);
}
await MODES[values.mode](new Subject(resolve(process.env.INIT_CWD ?? '.', given ?? '.'), paths, Number(values.runs)));
