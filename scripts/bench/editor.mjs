// What a person waits for in the editor, beside one plain run of the suite.
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from '../../test/support/lsp.ts';
import { newFolder, until } from '../../test/support/project.ts';
import { Workbench } from '../../test/support/workbench.ts';
import { JOBS, medianOf, printRatio } from './subject.mjs';

const OPTIONS = { prove: false, settings: { jobs: JOBS } };
const HOVER_EVERY_MS = 25;
/** Between two saves. */
const TYPING_MS = 3000;
const MOST_SAVES = 4;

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

/** Audits a file in a new server, hovering all the while, and then audits it again after each edit. */
async function sitting(subject, path, edits) {
  const client = await Client.start(subject.folder, { CORRAL_HOME: newFolder() });
  const original = client.open(path);
  const auditEdits = async (text) => {
    client.edit(path, text);
    const run = await timed(() => client.audit(path, { ...OPTIONS, edited: true }));
    if (run.answer.state !== 'done') throw new Error(`The audit of an edit was ${JSON.stringify(run.answer)}`);
    return run;
  };
  try {
    const { seconds, slowestHover } = await hovering(client, path, client.audit(path, OPTIONS));
    const again = [];
    for (const { name, text } of edits) {
      again.push({ name, seconds: (await auditEdits(text)).seconds });
      await auditEdits(original);
    }
    return { seconds, slowestHover, again };
  } finally {
    await client.stop();
  }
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

export async function inEditor(subject) {
  const { verdict } = await subject.audit();
  const [{ path }] = verdict.files;
  const edits = subject.editsFor(verdict).filter(({ source }) => source.path === path);
  const plain = await subject.plainSuite(verdict);
  const { seconds, slowestHover, again } = await subject.median(() => sitting(subject, path, edits));
  console.table(
    Object.fromEntries(again.map((each) => [`after an edit to ${each.name}`, { seconds: Number(each.seconds.toFixed(2)) }])),
  );
  console.log(`A plain run of the suite: ${plain.seconds.toFixed(1)} s`);
  printRatio('The first squiggle, in plain runs', seconds, plain.seconds);
  printRatio('The median edit, in plain runs', medianOf(again).seconds, plain.seconds);
  printRatio('The slowest edit, in plain runs', Math.max(...again.map((each) => each.seconds)), plain.seconds);
  console.log(`The slowest hover during the audit: ${Math.round(slowestHover * 1000)} ms`);
  const blocked = await subject.median(() => activation(subject.folder));
  console.log(`Activation blocks the extension host for ${Math.round(blocked.seconds * 1000)} ms`);
}
