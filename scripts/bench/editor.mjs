// What a person waits for in the editor, beside one plain run of the suite.
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { Client } from '../../test/support/lsp.ts';
import { cli, newFolder, until } from '../../test/support/project.ts';
import { Workbench } from '../../test/support/workbench.ts';
import { JOBS, medianOf, printRatio } from './subject.mjs';

const OPTIONS = { prove: false, settings: { jobs: JOBS } };
const HOVER_EVERY_MS = 25;
/** Between two saves. */
const TYPING_MS = 3000;
const MOST_SAVES = 4;
const MOST_EDITS = 2;

async function timed(task) {
  const began = performance.now();
  const answer = await task();
  return { answer, seconds: (performance.now() - began) / 1000 };
}

/** Until the audit ends. `seconds` is the time to its first squiggle. */
async function hovering(client, path, running) {
  const began = performance.now();
  let [seconds, slowestHover, isOver] = [undefined, 0, false];
  const audit = running.finally(() => (isOver = true));
  while (!isOver) {
    const hover = await timed(() => client.ask('hover', path, { position: { line: 0, character: 0 } }));
    slowestHover = Math.max(slowestHover, hover.seconds);
    if (client.diagnostics.get(client.uri(path))?.length) seconds ??= (performance.now() - began) / 1000;
    await setTimeout(HOVER_EVERY_MS);
  }
  await audit;
  return { seconds, slowestHover };
}

/** Saves a text, and audits it as a save does. `seconds` is the time until every fault of the edited function has its mark. */
async function save(client, path, text) {
  const shows = async (pattern) => (await client.lenses(path)).some((lens) => pattern.test(lens));
  client.save(path, text);
  await until('the edit is seen', () => shows(/Edited since its audit/));
  let isOver = false;
  const whole = timed(() => client.audit(path, { ...OPTIONS, edited: true, gentle: true })).finally(() => (isOver = true));
  const whileShown = (pattern) =>
    timed(async () => {
      while (!isOver && (await shows(pattern))) await setTimeout(HOVER_EVERY_MS);
    });
  const first = await whileShown(/Edited since its audit| 0 of \d+ caught so far/);
  const rest = await whileShown(/Edited since its audit|so far/);
  const { answer, seconds: all } = await whole;
  if (answer.state !== 'done') throw new Error(`The audit of an edit was ${JSON.stringify(answer)}`);
  return { first: first.seconds, seconds: first.seconds + rest.seconds, all };
}

/** Takes the place of the installed entry point, and times the two calls in which the real one holds the extension host. */
const stopwatch = (report) => `const began = performance.now();
const real = require('./real.cjs');
const loading = performance.now() - began;
exports.activate = (context) => {
  const called = performance.now();
  real.activate(context);
  require('node:fs').writeFileSync(${JSON.stringify(report)}, String((loading + performance.now() - called) / 1000));
};`;

async function activation(folder) {
  const [bench, report] = [await Workbench.start(), join(newFolder(), 'seconds')];
  try {
    const installed = readdirSync(bench.extensions).find((name) => name.includes('corral'));
    const entry = join(bench.extensions, installed, 'dist/client/extension.cjs');
    renameSync(entry, join(entry, '../real.cjs'));
    writeFileSync(entry, stopwatch(report));
    await bench.openFolder(folder);
    await until('the extension is active', () => existsSync(report) && readFileSync(report, 'utf8'));
    return { seconds: Number(readFileSync(report, 'utf8')) };
  } finally {
    await bench.stop();
  }
}

async function firstSquiggle(subject, path) {
  const client = await Client.start(subject.folder, { CORRAL_HOME: newFolder() });
  try {
    client.open(path);
    let isOver = false;
    const began = performance.now();
    void client
      .audit(path, OPTIONS)
      .catch(() => undefined)
      .finally(() => (isOver = true));
    while (!client.diagnostics.get(client.uri(path))?.length) {
      if (isOver) throw new Error(`The audit of ${path} showed no gap.`);
      await setTimeout(HOVER_EVERY_MS);
    }
    return { seconds: (performance.now() - began) / 1000 };
  } finally {
    await client.stop();
  }
}

export async function againstNearest(subject, { nearest }) {
  const first = await subject.median(() => firstSquiggle(subject, subject.paths[0]));
  const plain = await subject.plainRun(nearest);
  printRatio(`The first squiggle, in plain runs of ${plain.seconds.toFixed(1)} s`, first.seconds, plain.seconds);
}

/** Audits a source with proofs, hovering all the while. Then it adds one proof at a time to a test file, and checks that as a save does. */
export async function onSave(subject, { nearest }) {
  const [path, testFile] = subject.paths;
  const client = await Client.start(subject.folder, { CORRAL_HOME: newFolder() });
  const shown = async () => (await client.standing(path)).shown;
  const check = async (text) => {
    await setTimeout(TYPING_MS);
    client.edit(testFile, text);
    let isOver = false;
    const whole = timed(() => client.execute('check', testFile, OPTIONS)).finally(() => (isOver = true));
    const { seconds } = await timed(async () => {
      while (!isOver && !(await shown()).settled.some(({ how }) => how.startsWith('Caught by'))) await setTimeout(HOVER_EVERY_MS);
    });
    const { answer, seconds: all } = await whole;
    if (answer.refusal || answer.tried === 0) throw new Error(`The check was ${JSON.stringify(answer)}`);
    return { seconds, all, tried: answer.tried };
  };
  try {
    [path, testFile].forEach((each) => client.open(each));
    const { slowestHover } = await hovering(client, path, client.audit(path, { ...OPTIONS, prove: true }));
    const previews = (await shown()).proofs.map((id) =>
      client.connection.sendRequest('corral/preview', { uri: client.uri(path), ids: [id] }),
    );
    const texts = (await Promise.all(previews)).flat().flatMap(({ uri, after }) => (uri === client.uri(testFile) ? after : []));
    if (texts.length < 2) throw new Error(`${testFile} gets fewer than two proofs.`);
    const checks = [];
    for (const text of texts.slice(0, MOST_SAVES)) checks.push(await check(text));
    const [first, later, plain] = [checks[0], medianOf(checks.slice(1)), await subject.plainRun(nearest)];
    console.log(`${first.tried} open faults. A plain run of ${testFile}: ${plain.seconds.toFixed(1)} s`);
    printRatio('The first save, until its kill shows, in plain runs', first.seconds, plain.seconds);
    printRatio('A later save, until its kill shows', later.seconds, plain.seconds);
    printRatio('That save, until the check is over', later.all, plain.seconds);
    console.log(`The slowest hover during the audit: ${Math.round(slowestHover * 1000)} ms`);
  } finally {
    await client.stop();
  }
}

/** Audits a file, hovering all the while. Then it saves a one-line edit in each of a few functions, and restores the file. */
export async function inEditor(subject, { nearest }) {
  const [path] = subject.paths;
  const env = { CORRAL_HOME: newFolder() };
  const client = await Client.start(subject.folder, env);
  const original = client.open(path);
  try {
    const { seconds, slowestHover } = await hovering(client, path, client.audit(path, OPTIONS));
    const { stdout } = await execa(process.execPath, [cli, 'show', '--json'], { cwd: subject.folder, env, reject: false });
    const saves = [];
    for (const { text } of subject.editsFor(JSON.parse(stdout)).slice(0, MOST_EDITS)) {
      for (const each of [text, original]) {
        await setTimeout(TYPING_MS);
        saves.push(await save(client, path, each));
      }
    }
    const plain = await subject.plainRun(nearest);
    console.log(`A plain run of the nearest test file: ${plain.seconds.toFixed(2)} s`);
    printRatio('The first squiggle, in plain runs', seconds, plain.seconds);
    printRatio("The median save, until its function's first mark", medianOf(saves).first, plain.seconds);
    printRatio('The median save, until all the marks of that function', medianOf(saves).seconds, plain.seconds);
    printRatio('The slowest save, until then', Math.max(...saves.map((each) => each.seconds)), plain.seconds);
    printRatio('The median save, until nothing is stale', medianOf(saves).all, plain.seconds);
    console.log(`The slowest hover during the audit: ${Math.round(slowestHover * 1000)} ms`);
  } finally {
    client.write(path, original);
    await client.stop();
  }
}

export async function atActivation(subject) {
  const blocked = await subject.median(() => activation(subject.folder));
  console.log(`Activation blocks the extension host for ${Math.round(blocked.seconds * 1000)} ms`);
}
