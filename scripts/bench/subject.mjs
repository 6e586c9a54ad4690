// A prepared project, and the ways in which the benchmark runs it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../server/src/jail/quote.ts';
import { languageOf } from '../../server/src/languages/registry.ts';
import { Source, splice } from '../../server/src/syntax/source.ts';
import { cli, newFolder } from '../../test/support/project.ts';
import { measure } from './measure.mjs';

export const JOBS = 2;

export const medianOf = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(runs.length / 2)];
export const printRatio = (what, a, b) => console.log(`${what}: ${(a / b).toFixed(2)}`);

export class Subject {
  proves = false;

  constructor(folder, paths, runs, command) {
    Object.assign(this, { folder, paths, runs, command });
  }

  async median(run) {
    const runs = [];
    while (runs.length < this.runs) runs.push(await run());
    return medianOf(runs);
  }

  /** With a new `home`, the default, nothing is reused. */
  async audit(flags = ['--no-cache'], home = newFolder(), program = cli) {
    const argv = [process.execPath, program, 'audit', ...this.paths, '--json', '--jobs', String(JOBS), ...flags];
    if (!this.proves) argv.push('--no-prove');
    if (this.command) argv.push('--', this.command);
    const run = await measure(argv, this.folder, { CORRAL_HOME: home, NODE_DEBUG: 'corral' });
    if (run.code > 1) throw new Error(`Corral failed:\n${run.stdout.slice(0, 2000)}${run.stderr.slice(-2000)}`);
    const verdict = JSON.parse(run.stdout);
    return { ...run, verdict, mutants: verdict.mutants.filter(({ outcome }) => outcome !== 'invalid').length };
  }

  /** Of the gaps of the last audit in this `home`. */
  async check(home) {
    const run = await measure([process.execPath, cli, 'check', '--json', '--jobs', String(JOBS)], this.folder, {
      CORRAL_HOME: home,
    });
    if (run.code > 1 || JSON.parse(run.stdout).refusals.length > 0)
      throw new Error(`The check failed:\n${run.stdout}${run.stderr}`);
    return run;
  }

  /** The file with a comment added at its end. */
  commentIn(path) {
    const source = new Source(path, readFileSync(join(this.folder, path)));
    return { source, text: `${source.text}${languageOf(path).lineComment} A remark.\n` };
  }

  /** The commands that judged a verdict, with no Corral and no jail. */
  plainSuite({ run: { suites } }) {
    return this.plainRun(suites.map(({ folder, command }) => `(cd ${quote(folder)} && ${command})`).join(' && '));
  }

  plainRun(line) {
    const PATH = ['node_modules/.bin', '.venv/bin'].map((each) => `${join(this.folder, each)}:`).join('') + process.env.PATH;
    return this.median(async () => {
      const run = await measure(['sh', '-c', line], this.folder, { PATH, GOFLAGS: '-count=1' });
      if (run.code !== 0) throw new Error(`${line} failed:\n${run.stdout.slice(-2000)}${run.stderr.slice(-2000)}`);
      return run;
    });
  }

  /** For each function that has a survivor, a one-line edit that its tests pass: that survivor. */
  editsFor({ mutants }) {
    const survivors = mutants.filter(
      ({ outcome, location, function: name }) => name && outcome === 'survived' && location.start.line === location.end.line,
    );
    return [...new Map(survivors.map((mutant) => [`${mutant.file} ${mutant.function}`, mutant])).values()].map((mutant) => {
      const source = new Source(mutant.file, readFileSync(join(this.folder, mutant.file)));
      const [start, end] = [mutant.location.start, mutant.location.end].map((position) => source.offsetAt(position));
      return { name: mutant.function, source, text: splice(source.text, { start, end, replacement: mutant.replacement }) };
    });
  }

  async withEdit({ source, text }, run) {
    writeFileSync(join(this.folder, source.path), source.encode(text));
    try {
      return await run();
    } finally {
      writeFileSync(join(this.folder, source.path), source.bytes);
    }
  }
}
