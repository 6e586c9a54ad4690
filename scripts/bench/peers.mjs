// The tools that Corral is timed against. Each is set up to mutate the same files with the same number of workers.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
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
    const testRunner = ['vitest', 'jest', 'mocha'].find((name) => existsSync(join(folder, `node_modules/@stryker-mutator/${name}-runner`)));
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
    const mutants = Object.values(JSON.parse(readFileSync(report, 'utf8')).files).flatMap((file) => file.mutants);
    return { ...run, mutants: mutants.length };
  },
};

export const peers = [stryker];
