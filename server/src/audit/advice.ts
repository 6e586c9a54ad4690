/** When tests fail in the jail, says what the jail withheld that they may need, and how to grant it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Jail } from '../jail/jail.ts';
import { isInside, textOrNothing } from '../jail/paths.ts';
import { findProgram } from '../jail/toolchain.ts';
import type { Plan } from '../languages/language.ts';
import { needsPassing, isPlainSwitch } from '../project/variables.ts';
import { unique } from '../support/collections.ts';
import { FailingTests } from '../trial/failing-tests.ts';
import type { Refusal } from '../verdict/refusal.ts';
import { showTest } from '../verdict/test-id.ts';
import type { Reason } from '../verdict/verdict.ts';
import { serviceAdvice } from './service-advice.ts';

const NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|fetch failed|name resolution|Name or service not known|[Nn]etwork is unreachable|[Cc]onnection refused|no such host/;
const MISSING_PROGRAM =
  /(?:^|: )([\w.+-]+): (?:command )?not found|env: .([\w.+-]+).: No such file|spawn(?:Sync)? ([\w.+-]+) ENOENT/m;
const MISSING_FILE = /ENOENT|[Nn]o such file|[Nn]ot found|[Cc]annot (find|open)|[Cc]an't open|Operation not permitted|\bEPERM\b/;
const MOST_NAMED = 3;

export function advise(refusal: Refusal, jail: Jail, plan: Plan | undefined): Reason {
  const tests = refusal instanceof FailingTests ? refusal.failures.slice(0, MOST_NAMED).map(({ id }) => showTest(id)) : undefined;
  const reason = { ...refusal.reason, ...(tests && { tests }) };
  if (reason.code !== 'failing-tests' && reason.code !== 'missing-program') return reason;
  const output = reason.output ?? '';
  const program = MISSING_PROGRAM.exec(output)?.slice(1).find(Boolean);
  const onHost = program && jail.confines ? findProgram(program) : undefined;
  if (onHost) return unusableInJail(onHost, output);
  if (reason.code === 'missing-program') return reason;
  if (plan?.missing.sign.test(output))
    return { code: 'missing-dependency', message: `${reason.message}\n${plan.missing.fix}`, output };

  const place = { root: jail.root, folder: plan?.steps[0]?.folder ?? '.', migration: plan?.migration };
  const wanted = jail.hasNamespaces && !jail.grants.network ? serviceAdvice(output, jail.services, place) : undefined;
  if (wanted) return { ...reason, ...wanted, message: `${reason.message}\n${wanted.message}` };
  if (jail.confines && !jail.grants.network && NETWORK.test(output)) {
    const fix =
      'The jail has no network, and cannot reach servers on this machine: grant both with --allow-network, or leave those tests out: corral audit -- COMMAND';
    return { ...reason, message: `${reason.message}\n${fix}`, needs: { passEnv: [], mounts: [], network: true } };
  }
  const needs = {
    passEnv: withheldVariables(refusal, jail),
    mounts: jail.confines ? withheldPaths(output, jail) : [],
    network: false,
  };
  const hints = [
    ...needs.passEnv.map((name) => `The jail withheld the variable ${name}: grant it with --pass-env ${name}.`),
    ...needs.mounts.map((path) => `The jail hid ${path}: grant it with --mount ${path}.`),
  ];
  const general =
    'Mend the tests first. If they pass outside Corral, grant what the jail withholds: --pass-env NAME, --mount PATH or --allow-network.';
  return {
    ...reason,
    message: [reason.message, ...(hints.length > 0 ? hints : [general])].join('\n'),
    ...(hints.length > 0 && { needs }),
  };
}

export function unusableInJail(program: string, output: string): Reason {
  const message = `${program} is installed on the host but unusable in the jail. Grant the folder that it is installed in with --mount PATH.`;
  return { code: 'unusable-in-jail', message, output: output.trim() };
}

function withheldVariables(refusal: Refusal, { root, grants }: Jail): string[] {
  const files = refusal instanceof FailingTests ? unique(refusal.failures.map(({ id }) => join(root, id.file))) : [];
  const texts = files.map(textOrNothing);
  const words = new Set([refusal.reason.output, ...texts].join(' ').match(/\b[A-Z][A-Z\d_]+\b/g));
  return Object.entries(process.env)
    .filter(([name, value = '']) => words.has(name) && needsPassing(name) && !isPlainSwitch(name, value))
    .map(([name]) => name)
    .filter((name) => !grants.passEnv.includes(name))
    .slice(0, MOST_NAMED);
}

function withheldPaths(output: string, { root, grants }: Jail): string[] {
  const lines = output.split('\n').filter((line) => MISSING_FILE.test(line));
  const paths = lines.flatMap((line) => line.match(/(?<![\w.])\/[^\s'"`:,)]{2,}/g) ?? []);
  const isShown = (path: string): boolean => [root, '/usr', '/bin', ...grants.mounts].some((folder) => isInside(path, folder));
  return unique(paths)
    .filter((path) => !isShown(path) && existsSync(path))
    .slice(0, MOST_NAMED);
}
