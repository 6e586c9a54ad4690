/** Asks a program of the user's own toolchain a question, outside the jail. Never for project code. */
import { execa, execaSync } from 'execa';

export interface Answer {
  ok: boolean;
  stdout: string;
  /** What the program said about a failure. */
  complaint: string;
}

const optionsFor = (cwd: string, env?: Record<string, string>) =>
  ({ cwd, env: { ...env, CORRAL_SIGNING_KEY: undefined }, reject: false, stdin: 'ignore', timeout: 60_000 }) as const;

export async function askHost(program: string, args: string[], cwd: string, env?: Record<string, string>): Promise<Answer> {
  const result = await execa(program, args, optionsFor(cwd, env));
  return { ok: !result.failed, stdout: result.stdout, complaint: result.stderr || (result.shortMessage ?? '') };
}

/** For a question that may take minutes. Only the signal ends it. */
export async function askHostWithInput(
  program: string,
  args: string[],
  cwd: string,
  input: string,
  signal: AbortSignal,
): Promise<Answer> {
  const options = { cwd, env: { CORRAL_SIGNING_KEY: undefined, PWD: cwd }, reject: false, input, cancelSignal: signal };
  const result = await execa(program, args, options);
  return { ok: !result.failed, stdout: result.stdout, complaint: result.stderr };
}

/** Undefined if the program fails. */
export async function askHostForBytes(program: string, args: string[], cwd: string): Promise<Buffer | undefined> {
  const { failed, stdout } = await execa(program, args, { ...optionsFor(cwd), encoding: 'buffer', stripFinalNewline: false });
  return failed ? undefined : Buffer.from(stdout);
}

/** For a quick question in code that cannot wait. The answer is empty if the program fails. */
export function askHostNow(program: string, args: string[], cwd: string): string {
  const { failed, stdout } = execaSync(program, args, optionsFor(cwd));
  return failed ? '' : stdout;
}
