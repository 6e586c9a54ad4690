// Runs one comparison on one prepared project, its two sides one after the other. See docs/performance.md.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { afterEdits, againstCold, againstFirstAudit, againstPeer, againstPlain, againstRelease } from './bench/comparisons.mjs';
import { againstSmaller } from './bench/scale.mjs';
import { againstNearest, atActivation, inEditor, onSave } from './bench/editor.mjs';
import { againstUnswitched, withSwitchesOff } from './bench/switches.mjs';
import { Subject } from './bench/subject.mjs';

const MODES = {
  peer: againstPeer,
  plain: againstPlain,
  cold: againstCold,
  again: againstFirstAudit,
  edits: afterEdits,
  editor: inEditor,
  activation: atActivation,
  first: againstNearest,
  save: onSave,
  scale: againstSmaller,
  release: againstRelease,
  switches: withSwitchesOff,
  idle: againstUnswitched,
};
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '3' },
    mode: { type: 'string', default: 'peer' },
    release: { type: 'string' },
    nearest: { type: 'string' },
    command: { type: 'string' },
    testFile: { type: 'string' },
    newTest: { type: 'string' },
  },
});
const [given, ...paths] = positionals;
if (
  !Object.hasOwn(MODES, values.mode) ||
  !(Number(values.runs) >= 1) ||
  (!given && values.mode !== 'scale') ||
  (values.mode === 'release' && !values.release) ||
  (['first', 'editor'].includes(values.mode) && !(values.nearest && paths.length === 1)) ||
  (values.mode === 'edits' && !(values.nearest && values.testFile && values.newTest && paths.length === 1)) ||
  (values.mode === 'save' && !(values.nearest && paths.length === 2))
) {
  console.error(
    `usage: npm run bench -- DIR [PATH...] [--mode ${Object.keys(MODES).join('|')}] [--runs N] [--release CLI] [--nearest LINE] [--command LINE] [--testFile PATH --newTest CODE]`,
  );
  process.exit(2);
}
const fromHere = (path) => resolve(process.env.INIT_CWD ?? '.', path);
const subject = new Subject(fromHere(given ?? '.'), paths, Number(values.runs), values.command);
await MODES[values.mode](subject, { ...values, release: values.release && fromHere(values.release) });
