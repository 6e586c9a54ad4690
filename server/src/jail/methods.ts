/** The ways of jailing that this machine may have, and what to tell the user where it has none. */
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runnersFolder } from '../installation.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Method } from './confinement.ts';
import type { Tools } from './enclosure.ts';
import { findProgram } from './toolchain.ts';

export const JAIL_CHOICES = ['auto', 'bubblewrap', 'util-linux', 'sandbox-exec', 'none'] as const;

export type JailChoice = (typeof JAIL_CHOICES)[number];

export const OPT_OUT = 'To run them unjailed, in a copy of the project, pass --jail none.';
/** The copy of `unshare` that the shipped AppArmor profile names. */
const PROFILED_UNSHARE = '/usr/local/libexec/corral/unshare';

export function sandboxProgram(choice: JailChoice): string | undefined {
  if (!usesSandbox(choice)) return undefined;
  const program = findProgram('sandbox-exec');
  if (!program) throw new Refusal('no-jail', `The tests cannot be jailed. ${whyNoJail({ ...THIS_MACHINE, platform: 'darwin' })}`);
  return program;
}

/** The sandbox of macOS has no network of its own. */
export function usesSandbox(choice: JailChoice): boolean {
  return choice === 'sandbox-exec' || (choice === 'auto' && process.platform === 'darwin');
}

export function methods(choice: JailChoice, root: string): Method[] {
  if (process.platform !== 'linux') return [];
  const bwrap = choice === 'util-linux' ? undefined : findProgram('bwrap');
  const unshare = mayRun(PROFILED_UNSHARE) ? PROFILED_UNSHARE : findProgram('unshare');
  const tools: Tools[] = [];
  if (bwrap) tools.push({ name: 'bubblewrap', bwrap });
  if (bwrap && unshare) tools.push({ name: 'bubblewrap', bwrap, unshare });
  if (unshare && choice !== 'bubblewrap') tools.push({ name: 'util-linux', unshare });
  // The jail drops root's privileges, so through an overlay another user's files could not be written.
  const layers: Method['layer'][] = statSync(root).uid === process.getuid?.() ? ['overlay', 'copy'] : ['copy'];
  return layers.flatMap((layer) => tools.map((each) => ({ tools: each, layer })));
}

function mayRun(program: string): boolean {
  try {
    accessSync(program, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export interface Machine {
  platform: string;
  env?: Record<string, string | undefined>;
  /** A file's trimmed text, or undefined where there is none. */
  read(path: string): string | undefined;
}

const THIS_MACHINE: Machine = {
  platform: process.platform,
  env: process.env,
  read: (path) => (existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined),
};

function containerFix(env: Record<string, string | undefined>): string {
  const flags = ['seccomp', 'apparmor', 'systempaths'].flatMap((name) => ['--security-opt', `${name}=unconfined`]);
  if (!env.CODESPACES && !env.REMOTE_CONTAINERS && !env.DEVCONTAINER) return `Start it with ${flags.join(' ')}.`;
  const line = `"runArgs": ${JSON.stringify(flags).replaceAll(',', ', ')}`;
  return `Add this line to .devcontainer/devcontainer.json, and run "Rebuild Container":\n  ${line}`;
}

export function whyNoJail({ platform, env = {}, read }: Machine = THIS_MACHINE): string {
  if (platform === 'win32') return 'Corral needs Linux: run it inside WSL 2.';
  if (platform === 'darwin') return `The jail needs sandbox-exec, which macOS has in /usr/bin. ${OPT_OUT}`;
  if (platform !== 'linux') return `This system has no Linux namespaces. ${OPT_OUT}`;
  const isRestricted = read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns') === '1';
  const isInContainer = read('/.dockerenv') !== undefined || read('/run/.containerenv') !== undefined;
  if (read('/proc/sys/user/max_user_namespaces') === '0') {
    const where = isInContainer ? ', on the host of this container,' : '';
    return `User namespaces are switched off. Allow them${where} with: sudo sysctl user.max_user_namespaces=15000\n${OPT_OUT}`;
  }
  if (isInContainer) {
    const onHost = "The host's AppArmor forbids them too. Run there: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";
    return [`This container forbids user namespaces. ${containerFix(env)}`, ...(isRestricted ? [onHost] : []), OPT_OUT].join(
      '\n',
    );
  }
  if (isRestricted) {
    return `AppArmor forbids user namespaces. Allow them for Corral alone with: sudo sh "${join(runnersFolder, 'jail', 'allow-apparmor.sh')}"\n${OPT_OUT}`;
  }
  return `Install bubblewrap (sudo apt-get install bubblewrap) and allow user namespaces. ${OPT_OUT}`;
}
