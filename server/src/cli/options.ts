/** Flags that several commands share. */
import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { GapRequest } from '../commands/check-gaps.ts';
import { JAIL_CHOICES, type JailChoice } from '../jail/methods.ts';
import { SERVICE_NAMES, type ServiceName } from '../jail/service-plan.ts';
import { findRoot } from '../project/root.ts';
import { userSettings, type UserSettings } from '../project/user.ts';

/** What every command is given, besides its own arguments. */
export interface Invocation {
  /** What followed `--`, as a shell command line. */
  testCommand: string | undefined;
  signal: AbortSignal;
}

export interface JailFlags {
  jail?: JailChoice;
  jobs?: number;
  passEnv?: string[];
  mount?: string[];
  allowNetwork?: boolean;
  allowPort?: number[];
  service?: ServiceName[];
}

export const JSON_FLAG = ['--json', 'print one JSON document'] as const;

export const ALL_FAULTS_FLAG = ['--all-faults', 'plant faults in logging and other noise too'] as const;

export const THOROUGH_FLAG = [
  '--thorough',
  "measure every test's strength, and give the built-in search for proofs all the time that it can use",
] as const;
export const VERBOSE_FLAG = ['--verbose', 'list every gap, and every missed fault under it'] as const;

export const SINCE_FLAG = ['--since <ref>', 'only the lines that changed since the merge base with this ref'] as const;
export const FUNCTION_FLAG = ['--function <name>', 'only the function of this name; give it again for more', collect] as const;
export const PATHS_ARGUMENT = ['[path...]', 'files, folders, or lines as FILE:10-40 (default: the whole project)'] as const;
export const KEY_FLAG = ['--key <pem>', "the signer's public key (default: your own)", collect] as const;

export function numberFrom(least: number, most: number, whole: boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? 'whole ' : ''}number from ${least} to ${most}.`);
  };
}

export function secondsFrom(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds above 0.');
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function variableName(name: string, earlier?: string[]): string[] {
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new InvalidArgumentError('Give the name of a variable, without its value.');
  return collect(name, earlier);
}

function port(text: string, earlier: number[] = []): number[] {
  return [...earlier, numberFrom(1024, 65_535, true)(text)];
}

function serviceName(text: string, earlier: ServiceName[] = []): ServiceName[] {
  const name = SERVICE_NAMES.find((each) => each === text);
  if (!name)
    throw new InvalidArgumentError(`Give one of ${SERVICE_NAMES.join(', ')}. Any other goes in corral.json, with its command.`);
  return [...earlier, name];
}

export function withJailFlags(command: Command): Command {
  return command
    .option('--jobs <n>', 'workers (default: from the cores and memory available)', numberFrom(1, 256, true))
    .addOption(new Option('--jail <kind>', 'how to jail the tests; "none" runs them unjailed, in a copy').choices(JAIL_CHOICES))
    .option('--pass-env <name>', 'let the tests see an environment variable', variableName)
    .option('--mount <path>', 'let the tests read a path', collect)
    .addOption(
      new Option('--service <name>', `start a private server in each jail: ${SERVICE_NAMES.join(', ')}`).argParser(serviceName),
    )
    .option('--allow-port <n>', "let the tests reach one port of this machine's loopback", port)
    .option('--allow-network', 'let the tests use the network');
}

export function settingsFrom({ jail, jobs, passEnv, mount, allowNetwork, allowPort, service }: JailFlags): UserSettings {
  return { jail, jobs, passEnv, mounts: mount, allowNetwork, allowPorts: allowPort, services: service };
}

/** For a command that runs the tests of the project that the user is in. */
export function requestHere(flags: JailFlags, { testCommand: command, signal }: Invocation): GapRequest {
  const cwd = realpathSync(process.cwd());
  const root = findRoot(cwd);
  return { root, folder: relative(root, cwd) || '.', command, signal, settings: userSettings(settingsFrom(flags)) };
}
