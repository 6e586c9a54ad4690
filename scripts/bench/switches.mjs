// Whether switching changes what a project does: its own tests must pass on the switched code, with no mutant on.
import { fileSetsWithMutants } from '../../server/src/audit/file-sets.ts';
import { withJail } from '../../server/src/audit/jail.ts';
import { plantAll } from '../../server/src/audit/plant.ts';
import { survey } from '../../server/src/audit/survey.ts';
import { traceCommand } from '../../server/src/trial/cold-trial.ts';
import { contextFor } from '../../server/src/trial/trial.ts';

export async function withSwitchesOff({ folder, paths, command }) {
  const scope = { cwd: folder, paths };
  const execution = { settings: {}, command };
  const { project, files } = await plantAll(await survey(scope), scope, execution);
  const sets = fileSetsWithMutants(project, files, execution);
  await withJail(project, sets, execution, async (jail) => {
    for (const set of sets) {
      const [plan] = await set.plans();
      const context = contextFor({ ...set, jail, jobs: 1, codeFiles: project.files }, plan);
      const traces = [];
      for (const step of plan.steps) traces.push(await traceCommand(context, step));
      const { board } = context;
      const numbers = set.files.flatMap(({ mutants }) => mutants.flatMap((mutant) => board.numberOf(mutant) ?? []));
      const switches = numbers.filter((number) => !board.invalid.has(number));
      const reached = switches.filter((number) => traces.some((trace) => trace?.has(number)));
      const passes = !traces.includes(undefined) && reached.length > 0;
      console.log(
        `${set.files.length} files, ${switches.length} switches, ${reached.length} reached: ${passes ? 'pass' : 'FAIL'}`,
      );
      if (!passes) process.exitCode = 1;
    }
  });
}
