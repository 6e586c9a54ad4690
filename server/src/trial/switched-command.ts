/** Runs the project's own command on the switched code, with no runner. */
import type { Exit } from '../jail/process.ts';
import type { Step } from '../languages/language.ts';
import { switchedFilesIn, type SwitchedProject, buildRunner } from '../runner/build.ts';
import { BASELINE_DEADLINE_MS } from '../runner/limits.ts';
import { prepareExchange, hitsIn } from '../runner/process.ts';
import { refusalIn } from '../verdict/refusal.ts';

export async function runSwitched(
  project: SwitchedProject,
  step: Step,
  mutants: number[],
  deadlineMs: number,
): Promise<Exit & { reached: Set<number> }> {
  const { jail, toolchain } = project;
  const cell = jail.takeCell();
  prepareExchange(cell, mutants);
  const added = Object.entries(step.traceEnv ?? {}).map(
    ([name, value]) => [name, `${toolchain.env[name] ?? ''} ${value}`.trim()] as const,
  );
  const env = { ...step.env, ...Object.fromEntries(added), CORRAL_EXCHANGE: cell.inside.exchange };
  const exit = await jail.run({ ...step, toolchain, env, files: switchedFilesIn(cell, project) }, deadlineMs, cell);
  const reached = new Set(hitsIn(cell));
  jail.returnCell(cell);
  return { ...exit, reached };
}

/** The numbers that the command reaches with no mutant on, or undefined where it does not pass. */
export async function traceCommand(project: SwitchedProject, step: Step): Promise<Set<number> | undefined> {
  // A compiler must first weed out the mutants that it rejects. If it cannot, the trace fails and all are tried.
  await buildRunner(project, step).catch(refusalIn);
  const { code, reached } = await runSwitched(project, step, [], BASELINE_DEADLINE_MS);
  return code === 0 ? reached : undefined;
}
