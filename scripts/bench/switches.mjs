// What switching does to a project with no mutant on: its own tests must pass, and take about as long.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileSetsWithMutants } from '../../server/src/audit/file-sets.ts';
import { withJail } from '../../server/src/audit/jail.ts';
import { plantChosen } from '../../server/src/audit/choose.ts';
import { openScope } from '../../server/src/audit/open.ts';
import { buildRunner } from '../../server/src/runner/build.ts';
import { BASELINE_DEADLINE_MS } from '../../server/src/runner/limits.ts';
import { prepareExchange } from '../../server/src/runner/process.ts';
import { traceCommand } from '../../server/src/trial/switched-command.ts';
import { contextFor } from '../../server/src/trial/trial.ts';
import { medianOf, printRatio } from './subject.mjs';

async function forEachPlan({ folder, paths, command }, work) {
  const scope = { cwd: folder, paths };
  const execution = { settings: {}, command };
  const opened = await openScope(scope);
  const { project } = opened;
  const { files } = await plantChosen(opened, scope);
  const sets = fileSetsWithMutants(project, files, execution);
  await withJail(project, sets, execution, async (jail) => {
    for (const set of sets) {
      const [plan] = await set.plans();
      await work(contextFor({ ...set, jail, jobs: 1, codeFiles: project.files }, plan), plan);
    }
  });
}

export function withSwitchesOff(subject) {
  return forEachPlan(subject, async (context, plan) => {
    const traces = [];
    for (const step of plan.steps) traces.push(await traceCommand(context, step));
    const { board } = context;
    const numbers = board.files.flatMap(({ mutants }) => mutants.flatMap((mutant) => board.numberOf(mutant) ?? []));
    const switches = numbers.filter((number) => !board.invalid.has(number));
    const reached = switches.filter((number) => traces.some((trace) => trace?.has(number)));
    const passes = !traces.includes(undefined) && reached.length > 0;
    console.log(
      `${board.files.length} files, ${switches.length} switches, ${reached.length} reached: ${passes ? 'pass' : 'FAIL'}`,
    );
    if (!passes) process.exitCode = 1;
  });
}

/** The two take turns, each in a cell of its own, after one run that fills any build cache. */
export function againstUnswitched(subject) {
  return forEachPlan(subject, async (context, { steps: [step] }) => {
    const { jail, board, toolchain } = context;
    await buildRunner(context, step);
    const [plain, switched] = [false, true].map((isSwitched) => ({ isSwitched, cell: jail.takeCell(), runs: [] }));
    for (let round = 0; round <= subject.runs; round++)
      for (const { isSwitched, cell, runs } of [plain, switched]) {
        prepareExchange(cell);
        writeFileSync(join(cell.exchange, 'state'), '0 0\n');
        const env = { ...step.env, ...step.traceEnv, CORRAL_EXCHANGE: cell.inside.exchange };
        const files = isSwitched ? board.switchedFiles(cell.inside.exchange) : undefined;
        const { code, output, ms } = await jail.run({ ...step, toolchain, env, files }, BASELINE_DEADLINE_MS, cell);
        if (code !== 0) throw new Error(`${step.command} failed:\n${output.slice(-2000)}`);
        if (round > 0) runs.push({ seconds: ms / 1000 });
      }
    const [ours, theirs] = [switched, plain].map(({ runs }) => medianOf(runs).seconds);
    printRatio(`Switched code, in plain runs of ${theirs.toFixed(1)} s`, ours, theirs);
  });
}
