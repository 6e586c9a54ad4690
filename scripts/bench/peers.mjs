// The tools that Corral is timed against. Each is set up to mutate the same files with the same number of workers.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measure } from './measure.mjs';

function check(name, run) {
  if (run.code !== 0) throw new Error(`${name} failed:\n${run.stdout.slice(-2000)}${run.stderr.slice(-2000)}`);
  return run;
}

const stryker = {
  name: 'StrykerJS',
  extension: /\.[cm]?[jt]sx?$/,
  async run({ folder, files, jobs, scratch }) {
    const testRunner = ['vitest', 'jest', 'mocha', 'tap'].find((name) =>
      existsSync(join(folder, `node_modules/@stryker-mutator/${name}-runner`)),
    );
    if (!testRunner) throw new Error('Install @stryker-mutator/core and its runner for this framework in the project first.');
    const [configFile, report] = [join(scratch, 'stryker.json'), join(scratch, 'report.json')];
    const config = {
      testRunner,
      plugins: [`@stryker-mutator/${testRunner}-runner`],
      mutate: files,
      concurrency: jobs,
      coverageAnalysis: 'perTest',
      reporters: ['json'],
      jsonReporter: { fileName: report },
    };
    writeFileSync(configFile, JSON.stringify(config));
    const run = check('Stryker', await measure([join(folder, 'node_modules/.bin/stryker'), 'run', configFile], folder));
    const mutants = Object.entries(JSON.parse(readFileSync(report, 'utf8')).files).flatMap(([file, { mutants }]) =>
      mutants.map((mutant) => ({ ...mutant, file, line: mutant.location.start.line })),
    );
    const survivors = mutants.filter(({ status }) => status === 'Survived' || status === 'NoCoverage');
    return { ...run, mutants: mutants.length, survivors };
  },
};

const mutmut = {
  name: 'mutmut',
  extension: /\.py$/,
  async run({ folder, jobs }) {
    const [program, results] = [join(folder, '.venv/bin/mutmut'), join(folder, 'mutants')];
    if (existsSync(results)) throw new Error(`Remove ${results} first: mutmut would reuse its results.`);
    try {
      const run = check('mutmut', await measure([program, 'run', '--max-children', String(jobs)], folder));
      return { ...run, mutants: Number([...run.stdout.matchAll(/\d+\/(\d+) /g)].at(-1)?.[1]) };
    } finally {
      rmSync(results, { recursive: true, force: true });
    }
  },
};

const gremlins = {
  name: 'gremlins',
  extension: /\.go$/,
  async run({ folder, jobs, scratch }) {
    const report = join(scratch, 'report.json');
    // Its default deadline is a multiple of a suite that takes milliseconds, and would cut off every compile.
    const argv = ['gremlins', 'unleash', '--workers', String(jobs), '--timeout-coefficient', '20', '--output', report];
    const run = check('gremlins', await measure(argv, folder));
    return { ...run, mutants: JSON.parse(readFileSync(report, 'utf8')).files.flatMap((file) => file.mutations).length };
  },
};

export const peers = [stryker, mutmut, gremlins];
