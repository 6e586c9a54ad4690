/** Makes a jail's databases once, so that each launch has only to copy them. */
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../verdict/refusal.ts';
import type { Jail } from './jail.ts';
import { SERVICE_FAILED, type ServicePlan } from './service-plan.ts';
import type { Toolchain } from './toolchain.ts';

const DEADLINE_MS = 1_800_000;
const NO_PRODUCT = /\/(__pycache__|\.cache|logs?|tmp)(\/|$)|\.log$/;

async function makeTemplate(
  jail: Jail,
  toolchain: Toolchain,
  plan: Partial<ServicePlan>,
): Promise<{ template: string; wroteFiles: boolean }> {
  const cell = jail.takeCell();
  const [folder, keepIn] = [join(cell.exchange, 'data'), join(cell.inside.exchange, 'data')];
  // A set-up that failed has left one.
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  try {
    const { code, output } = await jail.run(
      { command: 'true', folder: '.', toolchain, services: { ...plan, keepIn } },
      DEADLINE_MS,
      cell,
    );
    const [cause = 'a service did not start.', ...said] = output.replace(SERVICE_FAILED, '').split('\n');
    if (code !== 0) throw new Refusal('service-failed', `In the jail, ${cause}`, said.join('\n'));
    return { template: jail.keep(folder), wroteFiles: cell.wroteToProject(NO_PRODUCT) };
  } finally {
    jail.returnCell(cell);
  }
}

/** The set-up is part of the template, unless it writes files or may have told a project's own service something. Then each launch runs it. */
async function prepareServices(jail: Jail, toolchain: Toolchain): Promise<void> {
  const { services } = jail;
  if (services.plan.template !== undefined || (!services.holdData && services.plan.setup === undefined) || !jail.hasNamespaces)
    return;
  const { setup, commands } = services.plan;
  const { template } = await makeTemplate(jail, toolchain, { setup: undefined, commands: [] });
  const filled = setup !== undefined || commands.length > 0 ? await makeTemplate(jail, toolchain, { template }) : undefined;
  const isWhole = filled && !filled.wroteFiles && commands.length === 0 && services.holdData;
  services.plan = { ...services.plan, ...(isWhole ? { template: filled.template, setup: undefined } : { template }) };
}

/** Does the work with the services set up. If it is refused for want of a database or a user, they get that, and it is done again. */
export async function withServices<Result>(
  jail: Jail,
  toolchain: Toolchain | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    try {
      if (toolchain) await prepareServices(jail, toolchain);
      return await work();
    } catch (error) {
      const named = error instanceof Refusal ? jail.services.named(error.reason.output ?? '') : undefined;
      if (!named) throw error;
      jail.services = named;
    }
  }
}
